//! `game.toml` and the files that it names, back to back in one text. So one offset says which file something is in,
//! and where.

use std::{collections::BTreeMap, ops::Range};

use glob::{MatchOptions, Pattern};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    FILE_NAME,
    cells::{Notation, Reading},
    sheet::{MAX_DEPTH, Sheet},
    tree::{self, Node},
};
use crate::{
    Files, Problem,
    folder::listed_name,
    nearest,
    problem::{MAX_PROBLEMS, line_at},
};

/// Of all the files together.
const MAX_MIB: usize = 32;

#[derive(Default)]
pub struct Sources {
    pub text: String,
    parts: Vec<Part>,
    /// By the offset of a cell.
    pub readings: BTreeMap<usize, Reading>,
    /// As they were read.
    pub files: Files,
}

struct Part {
    file: String,
    span: Range<usize>,
    /// `None` if it is TOML.
    sheet: Option<(Keys, Vec<Row>)>,
}

/// The parts of a dotted key.
type Keys = Vec<Range<usize>>;

struct Row {
    number: usize,
    id: Range<usize>,
    cells: Vec<(Keys, Range<usize>)>,
}

impl Sources {
    /// Keys of the wrong type are passed over here, and reported with all other mistakes.
    pub fn gather(
        manifest: String,
        names: &[String],
        read: impl Fn(&str) -> Result<String, Problem>,
    ) -> (Self, Vec<Problem>) {
        let (mut sources, mut problems) = (Self::default(), Vec::new());
        sources.add(FILE_NAME, manifest.clone(), None, &mut problems);
        let root = DeTable::parse_recoverable(&manifest).0.into_inner();
        let listed = root.get("include").and_then(|it| it.get_ref().as_array()).into_iter().flatten();
        let tomls = listed.filter_map(|it| Some((it.get_ref().as_str()?, it.span(), None)));
        let mapped = root.get("csv").and_then(|it| it.get_ref().as_table()).into_iter().flatten();
        let sheets =
            mapped.filter_map(|(key, it)| Some((&**key.get_ref(), key.span(), Some(it.get_ref().as_str()?))));
        let mut tables = BTreeMap::new();
        for (pattern, span, table) in tomls.chain(sheets) {
            let found = match table.filter(|it| it.split('.').count() > MAX_DEPTH) {
                Some(_) => Err(format!("the name of a table has at most {MAX_DEPTH} parts")),
                None => matching(pattern, names, table.is_some()),
            };
            let found = found.map_err(|text| problems.push(sources.problem(Some(span.start), text)));
            for name in found.unwrap_or_default() {
                let bytes: usize = sources.files.values().map(|file| file.len()).sum();
                match read(name) {
                    _ if *tables.entry(name).or_insert(table) != table => {
                        problems.push(
                            sources.problem(Some(span.start), format!("{name} is given to two tables")),
                        );
                    }
                    _ if sources.files.contains_key(name) => {}
                    Ok(text) if bytes + text.len() <= MAX_MIB << 20 => {
                        sources.add(name, text, table, &mut problems)
                    }
                    Ok(_) => {
                        let text = format!("with it, the game has over {MAX_MIB} MiB of tables");
                        problems.push(Problem { file: name.clone(), line: None, text });
                        return (sources, problems);
                    }
                    Err(problem) => problems.push(problem),
                }
            }
        }
        (sources, problems)
    }

    /// Each file as a table, with offsets into the whole text.
    pub fn parse(&self, problems: &mut Vec<Problem>) -> Vec<DeTable<'_>> {
        let parse = |part: &Part| match &part.sheet {
            None => {
                let (table, errors) = DeTable::parse_recoverable(&self.text[part.span.clone()]);
                let mut found = Vec::from_iter(errors.iter().take(MAX_PROBLEMS).map(|error| {
                    let span = error.span().unwrap_or_default();
                    let text = match (error.message(), self.text[part.span.clone()].get(span.clone())) {
                        ("duplicate key", Some(key)) => {
                            format!("duplicate key `{key}`: this file has set it already")
                        }
                        (message, _) => plain_syntax(message),
                    };
                    self.problem(Some(part.span.start + span.start), text)
                }));
                // The rest of a line that is not TOML only confuses the parser.
                found.sort_by_key(|problem| problem.line);
                found.dedup_by_key(|problem| problem.line);
                problems.extend(found);
                tree::shift_table(table.into_inner(), part.span.start)
            }
            Some((table, rows)) => {
                let mut entries = DeTable::new();
                for row in rows {
                    let mut entry = DeTable::new();
                    for (keys, cell) in &row.cells {
                        let clashes = tree::merge(&mut entry, self.nest(keys, self.cell(cell)));
                        let complain =
                            |(key, at, _)| self.problem(Some(at), format!("`{key}` is in two columns"));
                        problems.extend(clashes.into_iter().map(complain));
                    }
                    entries.insert(self.key(&row.id), Spanned::new(row.id.clone(), DeValue::Table(entry)));
                }
                self.nest(table, Spanned::new(table[table.len() - 1].clone(), DeValue::Table(entries)))
            }
        };
        self.parts.iter().map(parse).collect()
    }

    /// With no offset, it is about `game.toml` as a whole.
    pub fn problem(&self, offset: Option<usize>, text: String) -> Problem {
        let part = &self.parts[self.parts.partition_point(|part| part.span.start <= offset.unwrap_or(0)) - 1];
        let line = offset.and_then(|offset| match &part.sheet {
            None => Some(line_at(self.text[part.span.clone()].as_bytes(), offset - part.span.start)),
            Some((_, rows)) => {
                rows[..rows.partition_point(|row| row.id.start <= offset)].last().map(|row| row.number)
            }
        });
        Problem { file: part.file.clone(), line, text }
    }

    pub fn is_a_sheet(&self, file: &str) -> bool {
        self.parts.iter().any(|part| part.file == file && part.sheet.is_some())
    }

    /// `table` is what a CSV file's rows are entries of.
    fn add(&mut self, file: &str, text: String, table: Option<&str>, problems: &mut Vec<Problem>) {
        let start = self.text.len();
        let sheet = match table {
            None => {
                self.text += &text;
                None
            }
            Some(table) => {
                let keys = self.push_keys(table);
                let sheet = Sheet::read(file, &text, problems);
                Some((keys, sheet.map(|sheet| self.push_rows(&sheet)).unwrap_or_default()))
            }
        };
        self.parts.push(Part { file: file.into(), span: start..self.text.len(), sheet });
        // An error at the very end of this file is not in the next.
        self.text.push('\n');
        self.files.insert(file.into(), text.into());
    }

    fn push_rows(&mut self, sheet: &Sheet) -> Vec<Row> {
        let cells = sheet.entries.iter().flat_map(|entry| &entry.cells);
        let (notation, mut rows) = (
            Notation::of(cells.map(|(key, cell)| (key.as_str(), cell.as_str())), sheet.delimiter),
            Vec::new(),
        );
        for entry in &sheet.entries {
            let mut row = Row { number: entry.row, id: self.push(&entry.id), cells: Vec::new() };
            for (key, cell) in &entry.cells {
                let (keys, span) = (self.push_keys(key), self.push(cell));
                self.readings.insert(span.start, notation.read(key, cell));
                row.cells.push((keys, span));
            }
            rows.push(row);
        }
        rows
    }

    fn push_keys(&mut self, dotted: &str) -> Keys {
        dotted.split('.').map(|key| self.push(key)).collect()
    }

    fn push(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.extend([text, " "]);
        start..start + text.len()
    }

    fn key(&self, span: &Range<usize>) -> Spanned<toml::de::DeString<'_>> {
        Spanned::new(span.clone(), self.text[span.clone()].into())
    }

    /// A list or a table is written as in TOML.
    fn cell(&self, span: &Range<usize>) -> Node<'_> {
        let text = &self.text[span.clone()];
        match text.starts_with(['[', '{']).then(|| DeValue::parse(text).ok()).flatten() {
            Some(value) => tree::shift(value, span.start),
            None => Spanned::new(span.clone(), DeValue::String(text.into())),
        }
    }

    fn nest<'a>(&'a self, keys: &[Range<usize>], value: Node<'a>) -> DeTable<'a> {
        let value = match keys.len() {
            1 => value,
            _ => Spanned::new(keys[0].clone(), DeValue::Table(self.nest(&keys[1..], value))),
        };
        DeTable::from_iter([(self.key(&keys[0]), value)])
    }
}

/// The files of a pattern, of which there must be one.
fn matching<'a>(pattern: &str, names: &'a [String], are_sheets: bool) -> Result<Vec<&'a String>, String> {
    let wanted = &*listed_name(pattern);
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let glob = Pattern::new(wanted).ok();
    let matches =
        |name: &&String| *name == wanted || glob.as_ref().is_some_and(|it| it.matches_with(name, options));
    let found = Vec::from_iter(names.iter().filter(matches));
    let ending = if are_sheets { ".csv" } else { ".toml" };
    match (found.iter().find(|name| !name.to_lowercase().ends_with(ending)), nearest(wanted, names)) {
        (Some(other), _) => {
            Err(format!("{other} is no {ending} file; `include` names TOML, and [csv] names CSV"))
        }
        _ if !found.is_empty() => Ok(found),
        (_, Some(nearest)) => Err(format!("the game has no file {pattern:?}; did you mean {nearest}?")),
        (_, None) => Err(format!("the game has no file {pattern:?}")),
    }
}

fn plain_syntax(message: &str) -> String {
    match message.contains("escape") {
        true => "a backslash in double quotes begins an escape; write / or use single quotes".into(),
        false => message.into(),
    }
}
