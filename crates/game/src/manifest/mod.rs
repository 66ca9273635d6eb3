//! Reads `game.toml` and goes on past its mistakes. Serde stops at the first, so each is noted and then mended or cut
//! out, until what is left can be read.

mod mistake;
mod strict;
mod tree;

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

pub use self::strict::{Error, Strict};
use self::{mistake::Mistake, tree::Path};
use crate::{
    Problem,
    problem::{MAX_PROBLEMS, line_at},
    validate::Flaw,
};

pub const FILE_NAME: &str = "game.toml";

pub struct Manifest<'a> {
    text: &'a str,
    root: Spanned<DeValue<'a>>,
    /// What follows from their absence is not worth reporting.
    cut: Vec<Path>,
    /// Those of them that have had a stand-in. If that did not do, their table goes.
    supplied: Vec<Path>,
    pub problems: Vec<Problem>,
}

impl<'a> Manifest<'a> {
    /// The game is what could be saved of it.
    pub fn read<T>(text: &'a str, read: impl Fn(Strict) -> Result<T, Error>) -> (Self, Option<T>) {
        let (table, syntax_errors) = DeTable::parse_recoverable(text);
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let mut manifest = Self { text, root, cut: Vec::new(), supplied: Vec::new(), problems: Vec::new() };
        for error in syntax_errors.iter().take(MAX_PROBLEMS) {
            manifest.note(error.span().map(|span| span.start), plain_syntax(error.message()));
        }
        // The rest of a line that is not TOML only confuses the parser.
        manifest.problems.sort_by_key(|problem| problem.line);
        manifest.problems.dedup_by_key(|problem| problem.line);
        let game = syntax_errors.is_empty().then(|| manifest.salvage(read)).flatten();
        (manifest, game)
    }

    pub fn report(&mut self, Flaw { key, complaint, missing }: Flaw) {
        let is_cut = |key: &str| self.cut.iter().any(|cut| cut.is_or_holds(key));
        // A stand-in's name is empty.
        let is_excused =
            |missing: &str| is_cut(missing) || (missing.ends_with('.') && !self.supplied.is_empty());
        if !is_cut(&key) && !missing.is_some_and(|it| is_excused(&it)) {
            self.note(tree::locate(self.root.get_ref(), &key), format!("{key} {complaint}"));
        }
    }

    fn salvage<T>(&mut self, read: impl Fn(Strict) -> Result<T, Error>) -> Option<T> {
        for _ in 0..MAX_PROBLEMS {
            let error = match read(Strict::of(&self.root)) {
                Ok(game) => return Some(game),
                Err(error) => error,
            };
            let (span, mistake) = (error.span.unwrap_or_default(), error.mistake);
            let Some(path) = tree::find(self.root.get_ref(), &span) else {
                self.note(None, mistake.explain(&Path::default(), ""));
                return None;
            };

            let is_consequence =
                |cut: &Path| cut.is_child_of(&path) && mistake.may_follow_from_losing(cut.name());
            if !span.is_empty() && !self.cut.iter().any(is_consequence) {
                self.note(Some(span.start), mistake.explain(&path, self.text.get(span).unwrap_or_default()));
            }
            self.mend(path, &mistake);
        }
        None
    }

    fn mend(&mut self, path: Path, mistake: &Mistake) {
        let root = self.root.get_mut();
        match *mistake {
            Mistake::MissingKey(key) if !self.supplied.contains(&path.child(key)) => {
                tree::insert(root, &path, key, strict::stand_in());
                self.cut.push(path.child(key));
                self.supplied.push(path.child(key));
            }
            _ if tree::rename_or_remove(root, &path, mistake.meant_key()) => {}
            _ => self.cut.push(path),
        }
    }

    fn note(&mut self, offset: Option<usize>, text: String) {
        let line = offset.map(|offset| line_at(self.text.as_bytes(), offset));
        self.problems.push(Problem { file: FILE_NAME.into(), line, text });
    }
}

fn plain_syntax(message: &str) -> String {
    match message.contains("escape") {
        true => "a backslash in double quotes begins an escape; write / or use single quotes".into(),
        false => message.into(),
    }
}
