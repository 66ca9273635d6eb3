//! `marchland check`, `generate`, `pack` and `test`.

use std::{path::Path, process::ExitCode, sync::Arc};

use anyhow::{Result, anyhow, ensure};
use marchland_codegen::Interface;
use marchland_game::{Folder, Game, GameError, TESTS_FOLDER, read_text};
use marchland_kernel::Engine;
use marchland_rehearsal::Stage;
use marchland_scripting::{syntax_errors, testing::Suite};

use crate::{
    cli::{GenerateArgs, Language, PackArgs, TestArgs},
    output::{self, say},
};

pub fn check(engine: &Engine, folder: &Path) -> Result<ExitCode> {
    let game = load(engine, folder)?;
    say!("{} is valid. Its version is {}, of:", game.name, game.hash);
    game.all_files().keys().for_each(|path| say!("  {path}"));
    Ok(ExitCode::SUCCESS)
}

pub fn generate(engine: &Engine, GenerateArgs { lang, output, folder }: &GenerateArgs) -> Result<ExitCode> {
    let game = load(engine, folder)?;
    let interface = Interface::of(engine, &game)?;
    let code = match lang {
        Language::Typescript => interface.to_typescript(),
        Language::Csharp => interface.to_csharp(),
    };
    match output {
        Some(file) => output::write(file, code)?,
        None => output::print(&code)?,
    }
    Ok(ExitCode::SUCCESS)
}

pub fn pack(engine: &Engine, PackArgs { folder, file }: &PackArgs) -> Result<ExitCode> {
    let game = load(engine, folder)?;
    let packed = marchland_game::pack(&game.all_files())?;
    output::write(file, &packed)?;
    say!("Packed version {} of {} into {}, of {} bytes.", game.hash, game.name, file.display(), packed.len());
    Ok(ExitCode::SUCCESS)
}

pub fn test(engine: &Engine, TestArgs { folder, filter }: &TestArgs) -> Result<ExitCode> {
    let game = load(engine, folder)?;
    ensure!(engine.schema().runs_scripts, "tests in Luau need ScriptsPlugin, which is left out");
    let (mut files, listing) = (game.files.clone(), Folder::list(folder)?);
    for path in listing.names().filter(|path| path.starts_with(TESTS_FOLDER) && path.ends_with(".luau")) {
        let source = read_text(path, &|name| listing.read(name)).map_err(|problem| GameError {
            folder: folder.clone(),
            problems: vec![problem],
            scripts: Default::default(),
        })?;
        files.insert(path.clone(), source.into());
    }

    let (suite, mut passed, mut failed) =
        (Suite::load(&files, &marchland_scripts::extensions(engine.registrations()))?, 0, 0);
    for test in suite.tests().filter(|test| filter.as_ref().is_none_or(|filter| test.title.contains(filter)))
    {
        let report = suite.run(&test, Box::new(Stage::new(engine.clone(), Arc::clone(&game))));
        say!("{} {}", if report.faults.is_empty() { "ok    " } else { "FAILED" }, test.title);
        report.printed.iter().for_each(|line| say!("    {line}"));
        report.faults.iter().for_each(|fault| say!("    {}", fault.to_string().replace('\n', "\n    ")));
        *(if report.faults.is_empty() { &mut passed } else { &mut failed }) += 1;
    }
    ensure!(passed + failed > 0, "there is no test to run in {}", folder.join(TESTS_FOLDER).display());
    say!("{passed} passed, {failed} failed.");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn load(engine: &Engine, folder: &Path) -> Result<Arc<Game>> {
    let game = Arc::new(read(engine, folder)?);
    engine.check(&game).map_err(|cause| anyhow!(cause))?;
    Ok(game)
}

/// Runs no script.
pub fn read(engine: &Engine, folder: &Path) -> Result<Game, GameError> {
    engine.load_game(folder).map_err(|mut error| {
        error.problems.extend(syntax_errors(&error.scripts));
        error
    })
}
