//! The chunks that a client holds, and the runs that they make on the sheets.

use marchland_space::ChunkPos;

use crate::{
    grid::in_rows,
    sheet::Run,
    tier::{Band, Tier},
};

pub(crate) struct Held {
    pub chunk: ChunkPos,
    pub key: usize,
    pub tier: Tier,
    pub band: Band,
}

#[derive(Default)]
pub(crate) struct Holdings {
    held: Vec<Held>,
    /// `None` when they are out of date.
    runs: Option<Runs>,
}

pub(crate) struct Runs {
    pub rows: Vec<Run>,
    /// Those rows, cut wherever the band or the tier changes.
    pub motion: Vec<(Run, Band, Tier)>,
}

impl Holdings {
    pub fn iter(&self) -> impl Iterator<Item = &Held> {
        self.held.iter()
    }

    pub fn edit(&mut self) -> &mut Vec<Held> {
        self.runs = None;
        &mut self.held
    }

    pub fn runs(&mut self) -> &Runs {
        self.runs.get_or_insert_with(|| {
            self.held.sort_by_key(|held| in_rows(held.chunk));
            let follows = |a: &Held, b: &Held| b.chunk == ChunkPos { x: a.chunk.x + 1, ..a.chunk };
            let run =
                |held: &[Held]| Run { first: held[0].key as u32, last: held[held.len() - 1].key as u32 };
            let alike = self.held.chunk_by(|a, b| follows(a, b) && (a.band, a.tier) == (b.band, b.tier));
            Runs {
                rows: self.held.chunk_by(follows).map(run).collect(),
                motion: alike.map(|held| (run(held), held[0].band, held[0].tier)).collect(),
            }
        })
    }
}
