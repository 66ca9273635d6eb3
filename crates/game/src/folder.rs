//! The files in a game's folder, by paths that are the same on every system.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use icu_normalizer::ComposingNormalizer;
use walkdir::WalkDir;

/// By their paths in the game's folder.
pub type Files = BTreeMap<String, Bytes>;

/// Every file in it runs when the game loads. Others run only if one of those requires them.
pub const SCRIPTS_FOLDER: &str = "scripts/";
/// Not part of the game: `marchland test` runs them.
pub const TESTS_FOLDER: &str = "tests/";

/// Deeper than any game.
const MAX_DEPTH: usize = 16;
pub(crate) const MAX_ENTRIES: usize = 200_000;
const MAX_TEXT_MIB: usize = 4;
/// The largest heightmap fits with no compression, at up to three bytes a pixel.
const MAX_IMAGE_MIB: usize = 256;

/// Whether the file at this path in the folder is code of the game itself.
pub fn is_script(path: &str) -> bool {
    path.ends_with(".luau") && !path.ends_with(".d.luau") && !path.starts_with(TESTS_FOLDER)
}

/// With `/` between its parts and in normal form C, as a Mac and Windows would not write it by themselves.
pub fn normal_path(path: &str) -> String {
    ComposingNormalizer::new_nfc().normalize(&path.replace('\\', "/")).into()
}

/// The name under which a folder or a pack lists a path: `./maps//a.png` is `maps/a.png`. An absolute path stays
/// absolute, so that it is not taken for a file of the game.
pub(crate) fn listed_name(path: &str) -> String {
    let path = normal_path(path);
    let parts = Vec::from_iter(path.split('/').filter(|part| !["", "."].contains(part)));
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// A listing that leaves out hidden files, such as editors' backups.
pub struct Folder {
    root: PathBuf,
    /// Where each file is on disk, by its [normal path](normal_path).
    files: BTreeMap<String, PathBuf>,
}

impl Folder {
    pub fn list(root: &Path) -> io::Result<Self> {
        let walk = WalkDir::new(root).follow_links(true).min_depth(1).max_depth(MAX_DEPTH + 1);
        let mut files = BTreeMap::new();
        for (count, entry) in walk.into_iter().filter_entry(|entry| !is_ignored(entry.path())).enumerate() {
            if count == MAX_ENTRIES {
                return Err(io::Error::other(format!("it holds over {MAX_ENTRIES} files")));
            }
            let path = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                Err(error) => match error.path() {
                    Some(path)
                        if error.depth() > 0 && (error.loop_ancestor().is_some() || is_ignored(path)) =>
                    {
                        continue;
                    }
                    // A broken link is a problem only if the game reads it.
                    Some(path) if error.depth() > 0 && !path.exists() => path.into(),
                    _ => return Err(error.into()),
                },
            };
            files.insert(normal_path(&path.strip_prefix(root).unwrap_or(&path).to_string_lossy()), path);
        }
        Ok(Self { root: root.into(), files })
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    /// A game may also name a file that is not listed, such as a hidden one.
    pub fn locate(&self, name: &str) -> PathBuf {
        self.files.get(&listed_name(name)).cloned().unwrap_or_else(|| self.root.join(name))
    }

    /// Refuses a file that is too large before it reads any of it.
    pub fn read(&self, name: &str) -> io::Result<Bytes> {
        let path = self.locate(name);
        let metadata = fs::metadata(&path)?;
        // Opening a pipe would wait for ever.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        check_size(name, metadata.len())?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }
}

fn is_ignored(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || ["node_modules", "lost+found"].contains(&&*name)
}

pub(crate) fn check_size(name: &str, bytes: u64) -> io::Result<()> {
    let most = if [".luau", ".toml", ".csv"].iter().any(|it| name.to_lowercase().ends_with(it)) {
        MAX_TEXT_MIB
    } else {
        MAX_IMAGE_MIB
    };
    match bytes <= (most as u64) << 20 {
        true => Ok(()),
        false => {
            Err(io::Error::other(format!("it has {} MiB, and the most is {most}", bytes.div_ceil(1 << 20))))
        }
    }
}
