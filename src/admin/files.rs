//! Backups and recordings, from and to files.

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use marchland_admin::{Method, Progress, shapes};
use marchland_durability::{BackupReader, Contents};
use tempfile::NamedTempFile;

use super::Operator;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
const BUFFER_BYTES: usize = 256 << 10;

impl Operator {
    pub fn export(&self, file: &Path) -> Result<()> {
        check_target(file)?;
        let download = self.get(&["backup"]).stream()?;
        let contents = self.with_progress(|| write(file, |target| copy_backup(download, target)))?;
        eprintln!("Exported {}.", describe(&contents));
        Ok(())
    }

    pub fn import(&self, file: &Path, reshape: bool) -> Result<()> {
        let source: Box<dyn Read + Send> = match file == "-" {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(file).with_context(|| format!("cannot read {}", file.display()))?),
        };
        let (upload, pipe) = io::pipe()?;
        let copying = thread::spawn(move || copy_backup(source, pipe));
        let call = self.client.call(Method::PUT, &["backup"], &[("reshape", Some(reshape.to_string()))]);
        let answer = self.with_progress(|| call.with_stream(upload).bytes());
        match (copying.join().expect("it does not panic"), answer) {
            (Ok(contents), Ok(_)) => {
                eprintln!("Imported {}.", describe(&contents));
                Ok(())
            }
            // What is wrong with the file comes first, unless it is only that the server has stopped reading.
            (Err(cause), _)
                if cause
                    .downcast_ref::<io::Error>()
                    .is_none_or(|it| it.kind() != io::ErrorKind::BrokenPipe) =>
            {
                Err(cause.context(file.display().to_string()))
            }
            (_, answer) => Ok(answer.map(drop)?),
        }
    }

    pub fn record(&self, region: &str, file: &Path, seconds: Option<u32>) -> Result<()> {
        check_target(file)?;
        let query = [("seconds", seconds.map(|seconds| seconds.to_string()))];
        let bytes = self.client.call(Method::GET, &["regions", region, "recording"], &query).bytes()?;
        write(file, |target| Ok(target.write_all(&bytes)?))?;
        eprintln!("Saved {} kB, for `marchland replay`.", bytes.len().div_ceil(1000));
        Ok(())
    }

    /// Says every few seconds how far the gateway has come.
    pub(super) fn with_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        let (done, until_done) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                while until_done.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if let Ok(Some(Progress { task, records, bytes })) = self.get(&["progress"]).json() {
                        let size =
                            if bytes > 0 { format!(", {} MB", bytes / 1_000_000) } else { String::new() };
                        eprintln!("The {task} has been through {records} records{size}.");
                    }
                }
            });
            (work(), drop(done)).0
        })
    }
}

/// Checks it on the way.
fn copy_backup(mut from: impl Read, mut to: impl Write) -> Result<Contents> {
    let (mut reader, mut buffer) = (BackupReader::default(), vec![0; BUFFER_BYTES]);
    while let count @ 1.. =
        from.read(&mut buffer).context("the backup broke off; the gateway's log may say why")?
    {
        reader.push(&buffer[..count])?;
        to.write_all(&buffer[..count])?;
    }
    Ok(reader.finish()?.1)
}

fn check_target(file: &Path) -> Result<()> {
    ensure!(file == "-" || !file.exists(), "{} is there already; choose another name", file.display());
    ensure!(file != "-" || !io::stdout().is_terminal(), "it is not text; send it to a file");
    Ok(())
}

/// A file appears only once all of it is on disk, and only its owner can read it.
fn write<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let write = || -> Result<T> {
        if path == "-" {
            return Ok((fill(&mut io::stdout())?, io::stdout().flush()?).0);
        }
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        let outcome = fill(&mut file)?;
        file.as_file().sync_all()?;
        Ok(file.persist_noclobber(path).map(|_| outcome).map_err(|failure| failure.error)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn describe(Contents { taken_at, characters, regions, letters, bytes, .. }: &Contents) -> String {
    let (time, kilobytes) = (shapes::time(taken_at.millis()), bytes.div_ceil(1000));
    let [characters, regions, letters] =
        [(*characters, "character"), (regions.len(), "region"), (*letters, "letter")]
            .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
    format!("the world as of {time}: {characters}, {regions}, {letters} in flight, {kilobytes} kB")
}
