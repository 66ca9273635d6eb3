//! Backups and recordings, from and to files.

use std::{
    fs,
    io::{self, IsTerminal, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use marchland_admin::{Method, shapes};
use marchland_durability::{BackupFile, Contents};
use tempfile::NamedTempFile;

use super::Operator;

impl Operator {
    pub fn export(&self, file: &Path) -> Result<()> {
        check_target(file)?;
        let bytes = self.get(&["backup"]).bytes()?;
        let contents = BackupFile::decode(bytes.clone())?.contents();
        write(file, &bytes).map(|()| eprintln!("Exported {}.", describe(contents, &bytes)))
    }

    pub fn import(&self, file: &Path, reshape: bool) -> Result<()> {
        let mut bytes = Vec::new();
        let read = if file == "-" {
            io::stdin().read_to_end(&mut bytes)
        } else {
            fs::File::open(file).and_then(|mut it| it.read_to_end(&mut bytes))
        };
        read.with_context(|| format!("cannot read {}", file.display()))?;
        let bytes = Bytes::from(bytes);
        let contents =
            BackupFile::decode(bytes.clone()).with_context(|| file.display().to_string())?.contents();
        self.client
            .call(Method::PUT, &["backup"], &[("reshape", Some(reshape.to_string()))])
            .with("application/octet-stream", bytes.clone())
            .bytes()?;
        eprintln!("Imported {}.", describe(contents, &bytes));
        Ok(())
    }

    pub fn record(&self, region: &str, file: &Path, seconds: Option<u32>) -> Result<()> {
        check_target(file)?;
        let query = [("seconds", seconds.map(|seconds| seconds.to_string()))];
        let bytes = self.client.call(Method::GET, &["regions", region, "recording"], &query).bytes()?;
        write(file, &bytes)
            .map(|()| eprintln!("Saved {} kB, for `marchland replay`.", bytes.len().div_ceil(1000)))
    }
}

fn check_target(file: &Path) -> Result<()> {
    ensure!(file == "-" || !file.exists(), "{} is there already; choose another name", file.display());
    ensure!(file != "-" || !io::stdout().is_terminal(), "it is not text; send it to a file");
    Ok(())
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    let written = if file == "-" {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else {
        write_whole(file, bytes)
    };
    written.with_context(|| format!("cannot write {}", file.display()))
}

/// The file appears only once all of it is on disk, and only its owner can read it.
fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

fn describe(Contents { taken_at, characters, regions, letters }: Contents, bytes: &[u8]) -> String {
    let (time, kilobytes) = (shapes::time(taken_at.millis()), bytes.len().div_ceil(1000));
    let [characters, regions, letters] =
        [(characters, "character"), (regions, "region"), (letters, "letter")]
            .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
    format!("the world as of {time}: {characters}, {regions}, {letters} in flight, {kilobytes} kB")
}
