//! The script API, by the Luau tests of the games beside this file.

mod reference;
mod signatures;

use std::{fs, sync::Arc};

use crate::support::{
    games::{ENGINE, load, scripted},
    luau::run_suite,
};

fn run(file: &str) {
    run_suite("plugins/scripts/tests/game", file);
}

#[test]
fn actions_and_scopes() {
    run("actions");
}

#[test]
fn entities() {
    run("entities");
}

#[test]
fn players_and_the_built_in_rules() {
    run("players");
}

#[test]
fn properties() {
    run("properties");
}

#[test]
fn corners() {
    run("corners");
}

#[test]
fn faults() {
    run("faults");
}

#[test]
fn budgets_and_guards() {
    run_suite("plugins/scripts/tests/guarded", "guards");
}

#[test]
fn require_follows_luaus_rules_and_names_a_file_with_the_wrong_ending() {
    let check = |files: &[(&str, &str)]| {
        let folder = tempfile::TempDir::new().unwrap();
        for (path, text) in files.iter().chain(&[("game.toml", "")]) {
            fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
            fs::write(folder.path().join(path), text).unwrap();
        }
        ENGINE.check(&Arc::new(load(folder.path()).unwrap())).map_err(|faults| faults.to_string())
    };
    let library = "return require('@self/inner') + require('./beside') + require('./inner')";
    let main = ("scripts/main.luau", "assert(require('../lib/kit') == 12)");
    check(&[
        main,
        ("lib/kit/init.luau", library),
        ("lib/kit/inner.luau", "return 1"),
        ("lib/beside.luau", "return 10"),
    ])
    .unwrap();
    assert!(check(&[main, ("lib/kit.lua", "return 12")]).unwrap_err().contains("rename lib/kit.lua"));
}

#[test]
fn what_does_not_load_is_named_with_its_place() {
    for (source, complaint) in [
        ("\nlocal x = = 1", "scripts/main.luau:2:"),
        ("\n\nerror('early')", "scripts/main.luau:3: early"),
        ("while true do end", "scripts.work"),
        ("Timer.onn('a', print)", "Timer has no function `onn`"),
        ("Entity.all()", "no world while the scripts load"),
        ("Entity.declare('a', 'secret')", "public, private or local"),
        ("Timer.on('a', print) Timer.on('a', print)", "has a handler already"),
        ("System.add('a', { kind = 'monster' }, print)", "no kind `monster`"),
        ("require('./main')", "requires itself"),
        ("require('./missing')", "no scripts/missing.luau"),
        ("require('../../secret')", "outside the game's folder"),
        ("require('/etc/passwd')", "begins with ./ or ../"),
        ("\u{6}\u{3}\u{1}\u{1}", "scripts/main.luau is not UTF-8 text"),
    ] {
        let error = ENGINE.check(&Arc::new(scripted("", source))).unwrap_err().to_string();
        assert!(error.contains(complaint), "{source}: {error}");
    }
    ENGINE.check(&Arc::new(scripted("", "\u{feff}-- Saved on Windows.\r\nprint(\"é\")\r\n"))).unwrap();
}

/// Finding out which locals can be assigned to writes to each, at whatever point the collector has reached.
#[test]
fn many_assignable_locals_load() {
    let counters = "
        for index = 1, 3000 do
            local count = 0
            count += index
            Events.on('count', function() return count, table.create(index) end)
        end";
    ENGINE.check(&Arc::new(scripted("", counters))).unwrap();
}
