//! Finds the Luau files in a game's folder.

use std::{fs, io, path::Path};

/// Every file in it runs when the game loads. Others run only if one of those requires them.
pub const SCRIPTS_FOLDER: &str = "scripts/";
/// Not part of the game: `marchland test` runs them.
pub const TESTS_FOLDER: &str = "tests/";

/// Deeper than any game, and an end to a link that leads back up.
const MAX_DEPTH: usize = 16;

/// Whether the file at this path in the folder is code of the game itself.
pub fn is_script(path: &str) -> bool {
    path.ends_with(".luau") && !path.ends_with(".d.luau") && !path.starts_with(TESTS_FOLDER)
}

/// Their paths in the folder, with `/` between the parts. Hidden ones, such as editors' backups, are left out.
pub fn luau_files(folder: &Path) -> io::Result<Vec<String>> {
    let (mut found, mut pending) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = pending.pop() {
        for entry in fs::read_dir(folder.join(&prefix))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') || ["node_modules", "lost+found"].contains(&name.as_str()) {
                continue;
            }
            if entry.path().is_dir() {
                pending.extend((prefix.matches('/').count() < MAX_DEPTH).then(|| format!("{prefix}{name}/")));
            } else if name.ends_with(".luau") {
                found.push(format!("{prefix}{name}"));
            }
        }
    }
    found.sort();
    Ok(found)
}
