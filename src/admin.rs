//! `marchland admin`. What it says goes to standard error, since a backup may go to standard output.

use std::{
    fs,
    io::{self, IsTerminal, Read, Write},
    path::Path,
    process::ExitCode,
    time::{Duration, Instant, UNIX_EPOCH},
};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use marchland_admin::{AdminClient, GameStatus};
use marchland_durability::{BackupFile, Contents};
use marchland_game::Game;
use tempfile::NamedTempFile;

use crate::cli::{AdminArgs, AdminCommand};

/// Regions switch within a second, unless the store is away.
const SWITCH_TIMEOUT: Duration = Duration::from_secs(30);
const SWITCH_POLL_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(args: &AdminArgs) -> Result<ExitCode> {
    let token = args.admin_token.as_ref().context("give --admin-token, or set MARCHLAND_ADMIN_TOKEN")?;
    let client = AdminClient::connect(&args.url, token)?;
    match &args.command {
        AdminCommand::Export { file } => export(&client, file)?,
        AdminCommand::Import { file } => import(&client, file)?,
        AdminCommand::Publish { folder } => {
            await_switch(&client, client.publish(&Game::load(folder)?.files)?)?
        }
        AdminCommand::Rollback => await_switch(&client, client.roll_back()?)?,
        AdminCommand::Versions => show_versions(&client.game_status()?),
    }
    Ok(ExitCode::SUCCESS)
}

fn await_switch(client: &AdminClient, mut status: GameStatus) -> Result<()> {
    let deadline = Instant::now() + SWITCH_TIMEOUT;
    while let behind @ 1.. = status.regions.iter().filter(|it| it.game != status.current).count() {
        ensure!(
            Instant::now() < deadline,
            "version {} is current, but {behind} regions still run another; see `marchland admin versions`, and their nodes' logs",
            status.current
        );
        std::thread::sleep(SWITCH_POLL_INTERVAL);
        status = client.game_status()?;
    }
    eprintln!(
        "Version {} is current, and all {} running regions have it.",
        status.current,
        status.regions.len()
    );
    Ok(())
}

fn show_versions(status: &GameStatus) {
    println!("current  {}\nhistory  {}\n", status.current, status.history.join(" "));
    println!("{:<28} {:<18} GAME", "REGION", "NODE");
    status.regions.iter().for_each(|it| println!("{:<28} {:<18} {}", it.region, it.node, it.game));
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
