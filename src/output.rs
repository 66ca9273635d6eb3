//! Where commands write their results.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::Path,
};

use anyhow::{Context, Result};

/// Makes the file's folder too.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// A reader that has had enough, such as `head`, is no failure.
pub fn print(text: &str) -> io::Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .or_else(|cause| if cause.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) })
}

/// As `println!`, which would panic. It is for remarks to people, so it also goes on if they cannot be written.
macro_rules! say {
    ($($format:tt)*) => {
        _ = $crate::output::print(&(format!($($format)*) + "\n"))
    };
}

pub(crate) use say;
