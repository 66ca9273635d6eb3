//! Reads `game.toml` and goes on past its mistakes. Serde stops at the first, so each is noted and then mended or cut
//! out, until what is left can be read.

mod mistake;
mod tree;

use serde::Deserialize;
use toml::{
    Spanned,
    de::{DeTable, DeValue, Deserializer},
};

use self::{mistake::Mistake, tree::Path};
use crate::{
    Game, Problem,
    problem::{MAX_PROBLEMS, line_at},
    validate::Flaw,
};

pub const FILE_NAME: &str = "game.toml";

pub struct Manifest<'a> {
    text: &'a str,
    root: Spanned<DeValue<'a>>,
    /// What follows from their absence is not worth reporting.
    cut: Vec<Path>,
    pub problems: Vec<Problem>,
}

impl<'a> Manifest<'a> {
    /// The game is what could be saved of it.
    pub fn read(text: &'a str) -> (Self, Option<Game>) {
        let (table, syntax_errors) = DeTable::parse_recoverable(text);
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let mut manifest = Self { text, root, cut: Vec::new(), problems: Vec::new() };
        for error in syntax_errors.iter().take(MAX_PROBLEMS) {
            manifest.note(error.span().map(|span| span.start), error.message().into());
        }
        // The rest of a line that is not TOML only confuses the parser.
        manifest.problems.sort_by_key(|problem| problem.line);
        manifest.problems.dedup_by_key(|problem| problem.line);
        let game = syntax_errors.is_empty().then(|| manifest.salvage()).flatten();
        (manifest, game)
    }

    pub fn report(&mut self, Flaw { key, complaint, missing }: Flaw) {
        let is_cut = |key: &str| self.cut.iter().any(|cut| cut.is_or_holds(key));
        if !is_cut(&key) && !missing.is_some_and(|it| is_cut(&it)) {
            self.note(tree::locate(self.root.get_ref(), &key), format!("{key} {complaint}"));
        }
    }

    fn salvage(&mut self) -> Option<Game> {
        for _ in 0..MAX_PROBLEMS {
            let table = Spanned::new(self.root.span(), self.root.get_ref().as_table()?.clone());
            let error = match Game::deserialize(Deserializer::from(table)) {
                Ok(game) => return Some(game),
                Err(error) => error,
            };
            let Some((span, path)) =
                error.span().and_then(|span| Some((span.clone(), tree::find(self.root.get_ref(), &span)?)))
            else {
                self.note(None, error.message().into());
                return None;
            };
            let mistake = Mistake::of(error.message());
            if !self
                .cut
                .iter()
                .any(|cut| cut.is_child_of(&path) && mistake.may_follow_from_losing(cut.name()))
            {
                self.note(Some(span.start), mistake.explain(&path, self.text.get(span).unwrap_or_default()));
            }
            if !tree::rename_or_remove(self.root.get_mut(), &path, mistake.meant_key()) {
                self.cut.push(path);
            }
        }
        None
    }

    fn note(&mut self, offset: Option<usize>, text: String) {
        let line = offset.map(|offset| line_at(self.text.as_bytes(), offset));
        self.problems.push(Problem { file: FILE_NAME.into(), line, text });
    }
}
