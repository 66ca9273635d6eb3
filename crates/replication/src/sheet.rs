//! One kind of block for every chunk in anyone's view, encoded once and laid out row by row. A client's view is then
//! a few long runs of it, rather than a small copy from each of its chunks.

use std::ops::Range;

use slab::Slab;

use crate::cell::Cell;

#[derive(Default)]
pub(crate) struct Sheet {
    bytes: Vec<u8>,
    /// By key.
    spans: Vec<Range<u32>>,
    is_current: bool,
}

impl Sheet {
    /// Does nothing if it has been drawn in this beat.
    pub fn draw(&mut self, cells: &Slab<Cell>, order: &[u32], write: impl Fn(&Cell, &mut Vec<u8>)) {
        if std::mem::replace(&mut self.is_current, true) {
            return;
        }
        self.bytes.clear();
        self.spans.resize(cells.capacity(), 0..0);
        for &key in order {
            let (cell, start) = (&cells[key as usize], self.bytes.len() as u32);
            if cell.viewers > 0 {
                write(cell, &mut self.bytes);
            }
            self.spans[key as usize] = start..self.bytes.len() as u32;
        }
    }

    pub fn is_current(&self) -> bool {
        self.is_current
    }

    pub fn expire(&mut self) {
        self.is_current = false;
    }

    /// Adds a chunk's block to the run, which is first copied out if the block does not follow it. Returns its size.
    pub fn extend(&self, run: &mut Run, key: u32, out: &mut Vec<u8>) -> usize {
        let span = self.spans[key as usize].clone();
        if span.start != run.0.end {
            self.copy(std::mem::replace(run, Run(span.clone())), out);
        }
        run.0.end = span.end;
        span.len()
    }

    pub fn copy(&self, Run(run): Run, out: &mut Vec<u8>) {
        if !run.is_empty() {
            out.extend_from_slice(&self.bytes[run.start as usize..run.end as usize]);
        }
    }
}

/// Blocks that follow each other on a sheet, and are yet to be copied.
#[derive(Default)]
pub(crate) struct Run(Range<u32>);
