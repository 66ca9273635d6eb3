//! One kind of block for every chunk in anyone's view, encoded once and laid out row by row. A client's view is then
//! a few long runs of it, rather than a small copy from each of its chunks.

use std::ops::Range;

use crate::cell::Cell;

#[derive(Default)]
pub(crate) struct Sheet {
    bytes: Vec<u8>,
    /// By key.
    spans: Vec<Range<u32>>,
    is_current: bool,
}

/// Chunks that follow each other in a row, by the keys at its ends.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub first: u32,
    pub last: u32,
}

impl Sheet {
    /// The first call of a beat draws the sheet from `cells`, which are in rows.
    pub fn blocks<'a>(
        &mut self,
        run: Run,
        cells: impl Iterator<Item = &'a Cell>,
        write: impl Fn(&Cell, &mut Vec<u8>),
    ) -> &[u8] {
        if !self.is_current {
            self.draw(cells, write);
        }
        &self.bytes[self.spans[run.first as usize].start as usize..self.spans[run.last as usize].end as usize]
    }

    pub fn expire(&mut self) {
        self.is_current = false;
    }

    #[cold]
    fn draw<'a>(&mut self, cells: impl Iterator<Item = &'a Cell>, write: impl Fn(&Cell, &mut Vec<u8>)) {
        self.bytes.clear();
        for cell in cells.filter(|cell| cell.viewers > 0) {
            let (key, start) = (cell.key as usize, self.bytes.len() as u32);
            write(cell, &mut self.bytes);
            self.spans.resize(self.spans.len().max(key + 1), 0..0);
            self.spans[key] = start..self.bytes.len() as u32;
        }
        self.is_current = true;
    }
}
