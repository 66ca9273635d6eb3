//! The files in a game's folder, however their names and text were saved.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use bytes::Bytes;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};

use crate::{Problem, problem::line_at};

/// Every file in it runs when the game loads. Others run only if one of those requires them.
pub const SCRIPTS_FOLDER: &str = "scripts/";
/// Not part of the game: `marchland test` runs them.
pub const TESTS_FOLDER: &str = "tests/";

/// Deeper than any game, and an end to a link that leads back up.
const MAX_DEPTH: usize = 16;
/// Links that lead back up multiply, so depth alone is no bound.
pub(crate) const MAX_ENTRIES: usize = 200_000;
const MAX_TEXT_MIB: usize = 4;
/// The largest heightmap fits with no compression, at up to three bytes a pixel.
const MAX_IMAGE_MIB: usize = 256;

/// Whether the file at this path in the folder is code of the game itself.
pub fn is_script(path: &str) -> bool {
    path.ends_with(".luau") && !path.ends_with(".d.luau") && !path.starts_with(TESTS_FOLDER)
}

/// Why a file that looks meant to run would not.
pub(crate) fn misnaming(path: &str) -> Option<Problem> {
    let (folder, rest) =
        path.split_once('/').filter(|(folder, _)| SCRIPTS_FOLDER == folder.to_lowercase() + "/")?;
    let (stem, _) =
        rest.rsplit_once('.').filter(|(_, ending)| ["lua", "luau"].contains(&&*ending.to_lowercase()))?;
    let proper = format!("{}/{stem}.luau", folder.to_lowercase());
    (proper != path).then(|| Problem {
        file: path.into(),
        line: None,
        text: format!("it would not run; name it {proper}"),
    })
}

/// Their paths in the folder, with `/` between the parts. Hidden ones, such as editors' backups, are left out.
pub fn all_files(folder: &Path) -> io::Result<Vec<String>> {
    let (mut found, mut pending) = (Vec::new(), vec![String::new()]);
    let mut entries = 0..MAX_ENTRIES;
    while let Some(prefix) = pending.pop() {
        for entry in fs::read_dir(folder.join(&prefix))? {
            let (entry, _) = (
                entry?,
                entries
                    .next()
                    .ok_or_else(|| io::Error::other(format!("it holds over {MAX_ENTRIES} files")))?,
            );
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') || ["node_modules", "lost+found"].contains(&name.as_str()) {
                continue;
            }
            if entry.path().is_dir() {
                pending.extend((prefix.matches('/').count() < MAX_DEPTH).then(|| format!("{prefix}{name}/")));
            } else {
                found.push(format!("{prefix}{name}"));
            }
        }
    }
    found.sort();
    Ok(found)
}

/// With `/` between its parts and in normal form C, as a Mac and Windows would not write it by themselves.
pub fn normal_path(path: &str) -> String {
    ComposingNormalizer::new_nfc().normalize(&path.replace('\\', "/")).into()
}

/// Refuses one that is too large before it reads any of it.
pub fn read_file(folder: &Path, name: &str) -> io::Result<Bytes> {
    let spellings = [name.into(), normal_path(name), DecomposingNormalizer::new_nfd().normalize(name).into()];
    let path = spellings.iter().map(|name: &String| folder.join(name)).find(|path| path.exists());
    let path = path.unwrap_or_else(|| folder.join(name));
    // Opening a pipe would wait for ever.
    let metadata =
        Some(fs::metadata(&path)?).filter(|it| it.is_file()).ok_or(io::Error::other("it is not a file"))?;
    check_size(name, metadata.len())?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

pub(crate) fn check_size(name: &str, bytes: u64) -> io::Result<()> {
    let most = if name.ends_with(".luau") || name.ends_with(".toml") { MAX_TEXT_MIB } else { MAX_IMAGE_MIB };
    match bytes <= (most as u64) << 20 {
        true => Ok(()),
        false => {
            Err(io::Error::other(format!("it has {} MiB, and the most is {most}", bytes.div_ceil(1 << 20))))
        }
    }
}

/// With no byte-order mark and no CRLF, so that a checkout on any system is the same version of the game.
pub(crate) fn text(name: &str, bytes: &[u8]) -> Result<String, Problem> {
    let problem =
        |line, text: &str| Problem { file: name.into(), line, text: format!("{text}; save it as UTF-8") };
    match str::from_utf8(bytes) {
        _ if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") => {
            Err(problem(None, "it is UTF-16"))
        }
        // Luau would take it for the end of the file.
        Ok(text) if let Some(offset) = text.find('\0') => {
            Err(problem(Some(line_at(bytes, offset)), "this line holds a NUL byte"))
        }
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")),
        Err(cause) => {
            Err(problem(Some(line_at(bytes, cause.valid_up_to())), "this line is in another encoding"))
        }
    }
}
