//! Runs the Luau tests of a game: with borders and every region replayed, and with none.

use std::{fs, path::Path, sync::Arc};

use marchland_rehearsal::Stage;
use marchland_scripting::testing::Suite;

use super::games::{ENGINE, load};

/// `game` is a folder of the workspace, and `name` that of a file in its `tests`.
pub fn run_suite(game: &str, name: &str) {
    let (folder, path) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(game), format!("tests/{name}.luau"));
    let (parted, mut failures) = (load(&folder).unwrap(), Vec::new());
    let mut files = parted.files.clone();
    files.retain(|path, _| !path.starts_with("tests/"));
    let support = fs::read_dir(folder.join("tests/support")).into_iter().flatten();
    for path in
        support.map(|file| format!("tests/support/{}", file.unwrap().file_name().display())).chain([path])
    {
        files.insert(path.clone(), fs::read(folder.join(path)).unwrap().into());
    }
    let suite = Suite::load(&files, &marchland_scripts::extensions(ENGINE.registrations())).unwrap();
    let mut whole = parted.clone();
    whole.zones.values_mut().for_each(|zone| zone.region_chunks = 0);

    assert!(suite.tests().next().is_some());
    for (game, staging) in [(Arc::new(parted), "with borders"), (Arc::new(whole), "with none")] {
        for test in suite.tests() {
            let mut stage = Stage::new(ENGINE.clone(), Arc::clone(&game));
            stage.regions.is_replayed = true;
            let faults = suite.run(&test, Box::new(stage)).faults;
            failures
                .extend(faults.iter().take(2).map(|fault| format!("{}, {staging}:\n{fault}", test.title)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
