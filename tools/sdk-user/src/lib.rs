//! Check this package by itself, so that the feature `internal` is off, as it is for users.
#![allow(unused, clippy::all, reason = "the programs are frozen, and never run")]

// For tests alone, since the package has no files from outside its own folder.
#[cfg(test)]
mod v1 {
    include!("../../../tests/frozen/v1/program.rs");
}
