//! Finds all the scripts that do not load, rather than the first.

use std::{fmt, sync::Arc};

use marchland_game::{Files, Game, Problem};
use mlua::{Error, chunk::Compiler};

use super::{Vm, entry_points};
use crate::{Fault, api::Extensions};

/// Each costs a new VM.
const MAX_FAULTS: usize = 20;

#[derive(Debug)]
pub struct Faults(Vec<Fault>);

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(Fault::to_string)).join("\n"))
    }
}

impl std::error::Error for Faults {}

impl Vm {
    /// Whether the game's scripts load. They cannot ask where they are while they do, so one zone stands for all.
    pub fn check(game: &Arc<Game>, extensions: &Extensions) -> Result<Self, Faults> {
        let (mut paths, mut faults) = (Vec::from_iter(entry_points(&game.files)), Vec::<Fault>::new());
        for _ in 0..MAX_FAULTS {
            let mut loaded = 0;
            let fault = match Self::load_only(
                game,
                game.start_zone().1.zone,
                extensions,
                paths.iter().copied(),
                &mut loaded,
            ) {
                Ok(vm) if faults.is_empty() => return Ok(vm),
                Ok(_) => break,
                Err(fault) => fault,
            };
            // Many may require one file that is at fault.
            faults.extend(
                faults
                    .iter()
                    .all(|known| known.message != fault.message || known.location() != fault.location())
                    .then_some(fault),
            );
            if loaded == paths.len() {
                break;
            }
            paths.remove(loaded);
        }
        Err(Faults(faults))
    }
}

/// All that can be told of scripts with no valid game to run them in.
pub fn syntax_errors(scripts: &Files) -> impl Iterator<Item = Problem> {
    scripts.iter().filter_map(|(path, source)| {
        let Err(Error::SyntaxError { message, .. }) = Compiler::new().compile(source) else {
            return None;
        };
        let (line, text) = message.split_once(": ").unwrap_or(("", &message));
        Some(Problem { file: path.clone(), line: line.parse().ok(), text: text.into() })
    })
}
