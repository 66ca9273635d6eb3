//! `marchland admin`. What it says goes to standard error, since a backup may go to standard output.

use std::{
    fs,
    io::{self, IsTerminal, Read, Write},
    path::Path,
    process::ExitCode,
    time::{Duration, UNIX_EPOCH},
};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use marchland_admin::AdminClient;
use marchland_durability::{BackupFile, Contents};
use tempfile::NamedTempFile;

use crate::cli::{AdminArgs, AdminCommand};

pub fn run(args: &AdminArgs) -> Result<ExitCode> {
    let token = args.admin_token.as_ref().context("give --admin-token, or set MARCHLAND_ADMIN_TOKEN")?;
    let client = AdminClient::connect(&args.url, token)?;
    match &args.command {
        AdminCommand::Export { file } => export(&client, file)?,
        AdminCommand::Import { file } => import(&client, file)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn export(client: &AdminClient, file: &Path) -> Result<()> {
    let is_stream = file == "-";
    ensure!(is_stream || !file.exists(), "{} is there already; choose another name", file.display());
    ensure!(!is_stream || !io::stdout().is_terminal(), "a backup is not text; send it to a file");
    let bytes = client.export()?;
    let contents = BackupFile::decode(bytes.clone())?.contents();
    let written = if is_stream {
        io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
    } else {
        write_whole(file, &bytes)
    };
    written.with_context(|| format!("cannot write {}", file.display()))?;
    eprintln!("Exported {}.", describe(contents, &bytes));
    Ok(())
}

fn import(client: &AdminClient, file: &Path) -> Result<()> {
    let mut bytes = Vec::new();
    let read = if file == "-" {
        io::stdin().read_to_end(&mut bytes)
    } else {
        fs::File::open(file).and_then(|mut it| it.read_to_end(&mut bytes))
    };
    read.with_context(|| format!("cannot read {}", file.display()))?;
    let bytes = Bytes::from(bytes);
    let contents = BackupFile::decode(bytes.clone()).with_context(|| file.display().to_string())?.contents();
    client.import(bytes.clone())?;
    eprintln!("Imported {}.", describe(contents, &bytes));
    Ok(())
}

/// The file appears only once all of it is on disk, and only its owner can read it.
fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

fn describe(Contents { taken_at, characters, regions, letters }: Contents, bytes: &[u8]) -> String {
    // The last that the formatter can show.
    const YEAR_9999: u64 = 253_402_300_799;
    let time = humantime::format_rfc3339_seconds(
        UNIX_EPOCH + Duration::from_secs((taken_at.millis() / 1000).min(YEAR_9999)),
    );
    let kilobytes = bytes.len().div_ceil(1000);
    format!(
        "the world as of {time}: {characters} characters, {regions} regions, {letters} letters in flight, {kilobytes} kB"
    )
}
