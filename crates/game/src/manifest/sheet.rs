//! A CSV file as a spreadsheet saves it: a header that has the column `id`, and under it a row for each entry.

use std::collections::{BTreeMap, BTreeSet};

use csv::ReaderBuilder;

use crate::Problem;

const DELIMITERS: [u8; 4] = *b",;\t|";
const ID: &str = "id";
/// Of a dotted key's parts.
pub const MAX_DEPTH: usize = 16;
/// What a formula leaves that has failed.
const ERRORS: [&str; 7] = ["#REF!", "#N/A", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#ERROR!"];

pub struct Sheet {
    pub delimiter: u8,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub row: usize,
    pub id: String,
    /// Those that are not empty, each with its dotted key.
    pub cells: Vec<(String, String)>,
}

/// With its number, as a spreadsheet shows it.
type Row = (usize, Vec<String>);

impl Sheet {
    /// Leaves out the rows that it has found a problem in.
    pub fn read(file: &str, text: &str, problems: &mut Vec<Problem>) -> Option<Self> {
        let mut report = |line, text: String| problems.push(Problem { file: file.into(), line, text });
        let candidates = DELIMITERS.into_iter().filter_map(|delimiter| {
            let header = rows(text, delimiter).find(|(_, cells)| cells.iter().any(|it| key_of(it) == ID))?;
            Some((delimiter, header))
        });
        let Some((delimiter, (first, headings))) = candidates.min_by_key(|&(_, (row, _))| row) else {
            report(
                None,
                format!("no row has the heading `{ID}`; give it to the column that names the entries"),
            );
            return None;
        };
        let keys = Vec::from_iter(headings.iter().map(|heading| key_of(heading)));
        let mut seen = BTreeSet::new();
        if let Some(twice) = keys.iter().find(|key| !key.is_empty() && !seen.insert(*key)) {
            report(Some(first), format!("two columns have the heading `{twice}`"));
            return None;
        }
        if let Some(deep) = keys.iter().find(|key| key.split('.').count() > MAX_DEPTH) {
            report(Some(first), format!("a heading has over {MAX_DEPTH} parts: `{deep}`"));
            return None;
        }

        // The reader would take all the rest of the file for one cell.
        let with_one_more = format!("{text}\n{ID}");
        if let Some((row, _)) = rows(&with_one_more, delimiter).last().filter(|(_, cells)| *cells != [ID]) {
            report(Some(row), "a cell begins with a quote that is never closed".into());
            return None;
        }

        let (mut entries, mut known, mut last) = (Vec::new(), BTreeMap::new(), first);
        for (row, cells) in rows(text, delimiter).filter(|(row, cells)| *row > first && *cells != headings) {
            let follows_a_gap = std::mem::replace(&mut last, row) + 1 < row;
            let entry =
                Entry::of(row, cells, &keys).and_then(|entry| match known.insert(entry.id.clone(), row) {
                    Some(earlier) => Err(format!("the id `{}` is in row {earlier} too", entry.id)),
                    None if entry.cells.is_empty()
                        && (follows_a_gap
                            || entry.id.contains(' ')
                            || !entry.id.starts_with(|it: char| it.is_lowercase() || it.is_numeric()))
                        && keys.len() > 1 =>
                    {
                        Err(format!(
                            "`{}` stands alone, and may be a note; delete it, or fill in another cell",
                            entry.id
                        ))
                    }
                    None => Ok(entry),
                });
            entries.extend(entry.map_err(|complaint| report(Some(row), complaint)));
        }
        Some(Self { delimiter, entries })
    }
}

impl Entry {
    fn of(row: usize, cells: Vec<String>, keys: &[String]) -> Result<Self, String> {
        let mut entry = Self { row, id: String::new(), cells: Vec::new() };
        for (column, cell) in cells.into_iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            match keys.get(column).map_or("", String::as_str) {
                // A column of remarks.
                heading if heading.starts_with('#') => {}
                _ if ERRORS.contains(&cell.as_str()) => {
                    return Err(format!("a formula has failed with {cell}"));
                }
                "" => return Err(format!("`{cell}` is in column {}, which has no heading", column + 1)),
                ID => entry.id = cell,
                key => entry.cells.push((key.into(), cell)),
            }
        }
        if entry.id.is_empty() { Err(format!("the row has no {ID}")) } else { Ok(entry) }
    }
}

/// Those that are not empty.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let numbered = reader.into_records().flatten().scan(0, |row, record| {
        // The reader passes over blank lines, and a spreadsheet counts them.
        let start = record.position().map_or(0, |it| it.byte() as usize);
        *row += 1 + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        Some((*row, Vec::from_iter(record.iter().map(|cell| cell.trim().to_owned()))))
    });
    numbered.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

/// `Max stack` is `max_stack`. A heading that is written as a key stays as it is.
fn key_of(heading: &str) -> String {
    match heading.starts_with(char::is_uppercase) || heading.contains(char::is_whitespace) {
        true => Vec::from_iter(heading.split_whitespace()).join("_").to_lowercase(),
        false => heading.into(),
    }
}
