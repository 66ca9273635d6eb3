//! The admin token that `dev` makes for itself. It is kept with the world, so an open console outlives a restart.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result};
use marchland_admin::Token;
use tempfile::NamedTempFile;

use crate::process::entropy;

const FILE: &str = "admin-token";

pub fn read(data: &Path) -> Option<String> {
    let text = fs::read_to_string(data.join(FILE)).ok()?;
    text.parse::<Token>().ok().map(|_| text.trim().into())
}

pub fn read_or_make(data: &Path) -> Result<String> {
    if let Some(token) = read(data) {
        return Ok(token);
    }
    let token = format!("{:032x}", u128::from_le_bytes(entropy()?));
    // Only its owner can read a temporary file.
    let written = NamedTempFile::new_in(data).and_then(|mut file| {
        writeln!(file, "{token}")?;
        file.persist(data.join(FILE)).map_err(|failure| failure.error)
    });
    written.map(|_| token).with_context(|| format!("cannot write {}", data.join(FILE).display()))
}
