//! `marchland new`, `check`, `pack` and `test`.

use std::{fs, path::Path, process::ExitCode, sync::Arc};

use anyhow::{Context, Result, ensure};
use marchland_game::{Folder, Game, GameError, TESTS_FOLDER};
use marchland_rehearsal::Stage;
use marchland_scripting::{TYPE_DEFINITIONS, Vm, syntax_errors, testing::Suite};
use rust_embed::Embed;

use crate::cli::{PackArgs, TestArgs};

#[derive(Embed)]
#[folder = "template"]
struct Template;

pub fn new(folder: &Path) -> Result<ExitCode> {
    let name = folder.display();
    let is_free = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{name} is there already, and is not an empty folder");
    let files = Template::iter().filter_map(|path| Some((path.clone(), Template::get(&path)?.data)));
    for (path, bytes) in files.chain([("marchland.d.luau".into(), TYPE_DEFINITIONS.as_bytes().into())]) {
        let path = folder.join(&*path);
        let written =
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    println!("Made a game in {name}.");
    println!("  marchland test {}", for_a_shell(folder));
    println!("  marchland dev --game {} --data {}", for_a_shell(folder), for_a_shell(&folder.join(".world")));
    Ok(ExitCode::SUCCESS)
}

fn for_a_shell(path: &Path) -> String {
    match path.display().to_string() {
        plain if plain.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it)) => plain,
        other => format!("'{}'", other.replace('\'', r"'\''")),
    }
}

pub fn check(folder: &Path) -> Result<ExitCode> {
    let game = load(folder)?;
    println!("{} is valid. Its version is {}, of:", game.name, game.hash);
    game.files.keys().for_each(|path| println!("  {path}"));
    Ok(ExitCode::SUCCESS)
}

pub fn pack(PackArgs { folder, file }: &PackArgs) -> Result<ExitCode> {
    let game = load(folder)?;
    let packed = marchland_game::pack(&game.files)?;
    fs::write(file, &packed).with_context(|| format!("cannot write {}", file.display()))?;
    println!(
        "Packed version {} of {} into {}, of {} bytes.",
        game.hash,
        game.name,
        file.display(),
        packed.len()
    );
    Ok(ExitCode::SUCCESS)
}

pub fn test(TestArgs { folder, filter }: &TestArgs) -> Result<ExitCode> {
    let game = load(folder)?;
    let (mut files, listing) = (game.files.clone(), Folder::list(folder)?);
    for path in listing.names().filter(|path| path.starts_with(TESTS_FOLDER) && path.ends_with(".luau")) {
        files.insert(path.clone(), listing.read(path).with_context(|| format!("cannot read {path}"))?);
    }

    let (suite, mut passed, mut failed) = (Suite::load(&files)?, 0, 0);
    for test in suite.tests().filter(|test| filter.as_ref().is_none_or(|filter| test.title.contains(filter)))
    {
        let report = suite.run(&test, Box::new(Stage::new(Arc::clone(&game))));
        println!("{} {}", if report.faults.is_empty() { "ok    " } else { "FAILED" }, test.title);
        report.printed.iter().for_each(|line| println!("    {line}"));
        report.faults.iter().for_each(|fault| println!("    {}", fault.to_string().replace('\n', "\n    ")));
        *(if report.faults.is_empty() { &mut passed } else { &mut failed }) += 1;
    }
    ensure!(passed + failed > 0, "there is no test to run in {}", folder.join(TESTS_FOLDER).display());
    println!("{passed} passed, {failed} failed.");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn load(folder: &Path) -> Result<Arc<Game>> {
    let game = Arc::new(read(folder)?);
    Vm::check(&game)?;
    Ok(game)
}

/// Runs no script.
pub fn read(folder: &Path) -> Result<Game, GameError> {
    Game::load(folder).map_err(|mut error| {
        error.problems.extend(syntax_errors(&error.scripts));
        error
    })
}
