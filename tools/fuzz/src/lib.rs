//! Fuzz targets, for libFuzzer and for the seeded tests alike. Internal: no stable API.

mod blocks;
mod files;
mod framing;
mod messages;
mod world;

use crate::messages::{Encoding, Messages};

pub trait Target {
    /// Valid inputs, to mutate.
    fn examples(&self) -> Vec<Vec<u8>>;

    /// Whether the input was taken with no complaint. Any fault is a panic.
    fn run(&mut self, input: &[u8]) -> bool;
}

pub fn target(name: &str) -> Option<Box<dyn Target>> {
    Some(match name {
        "binary" => Box::new(Messages::new(Encoding::Binary)),
        "json" => Box::new(Messages::new(Encoding::Json)),
        "blocks" => Box::new(blocks::Blocks),
        "game" => Box::new(files::GameFiles),
        _ => return None,
    })
}
