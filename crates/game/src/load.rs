//! Puts a game together from its files, or says all that is wrong with them.

use std::{fs, io, path::Path};

use encoding_rs::UTF_8;
use rust_embed::Embed;
use sha2::{Digest, Sha256};

use crate::{
    Art, Files, Folder, Game, GameError, Problem, SCRIPTS_FOLDER,
    assets::{self, Reader},
    folder, is_script,
    manifest::{FILE_NAME, Manifest, Sources},
    normal_path, pack,
    problem::line_at,
    table::{self, Schema},
    validate,
};

/// Every region compiles them.
const MAX_SCRIPTS_MIB: usize = 32;

#[derive(Embed)]
#[folder = "default"]
struct BuiltIn;

impl Game {
    pub fn built_in(schema: &Schema) -> Result<Self, GameError> {
        let files = BuiltIn::iter()
            .filter_map(|name| Some((name.to_string(), BuiltIn::get(&name)?.data.to_vec().into())));
        Self::from_files(&files.collect(), schema)
    }

    /// From a folder, or from the file that `marchland pack` has made of one.
    pub fn load(path: &Path, schema: &Schema) -> Result<Self, GameError> {
        if !path.is_file() {
            return Self::from_folder(path, schema);
        }
        let files = pack::unpack(path).map_err(|cause| {
            let text = format!(
                "it is no whole pack ({cause}); name the game's folder, or what `marchland pack` makes of it"
            );
            let problem = Problem { file: String::new(), line: None, text };
            GameError { folder: path.into(), problems: vec![problem], scripts: Files::new() }
        })?;
        Self::from_files(&files, schema).map_err(|error| GameError { folder: path.into(), ..error })
    }

    fn from_folder(folder: &Path, schema: &Schema) -> Result<Self, GameError> {
        // Looked at first, so that a folder which is no game is not searched.
        let listing = fs::metadata(folder.join(FILE_NAME))
            .map_err(|cause| no_manifest(folder, cause))
            .and_then(|_| Folder::list(folder).map_err(unreadable("")));
        let listing = listing.map_err(|problem| GameError {
            folder: folder.into(),
            problems: vec![problem],
            scripts: Files::new(),
        })?;
        Self::assemble(schema, &Vec::from_iter(listing.names().cloned()), &|name| listing.read(name))
            .map_err(|error| GameError { folder: folder.into(), ..error })
    }

    pub fn from_files(files: &Files, schema: &Schema) -> Result<Self, GameError> {
        Self::assemble(schema, &Vec::from_iter(files.keys().cloned()), &|name| {
            let bytes =
                files.get(name).or(files.get(&folder::listed_name(name))).ok_or(io::ErrorKind::NotFound)?;
            folder::check_size(name, bytes.len() as u64).map(|()| bytes.clone())
        })
    }

    fn assemble(schema: &Schema, names: &[String], read: Reader) -> Result<Self, GameError> {
        let (game, mut problems) = match read_text(FILE_NAME, read) {
            Ok(text) => Self::from_manifest(schema, text, names, read),
            Err(problem) => (None, vec![problem]),
        };
        let scripts = read_scripts(names, read, &mut problems);
        problems.extend(scripts.keys().next().filter(|_| !schema.runs_scripts).map(|file| Problem {
            file: file.clone(),
            line: None,
            text: "it would not run, since this server has no plugin that runs scripts".into(),
        }));
        let art = game
            .as_ref()
            .and_then(|game| Art::read(names, &game.files, read).map_err(|it| problems.push(it)).ok());
        match game.zip(art).filter(|_| problems.is_empty()) {
            Some((game, art)) => {
                let lua_files =
                    names.iter().filter(|name| name.ends_with(".lua")).map(|it| normal_path(it)).collect();
                Ok(Self { files: game.files.into_iter().chain(scripts).collect(), lua_files, ..game }
                    .with_range()
                    .with_art(art))
            }
            None => Err(GameError { folder: Default::default(), problems, scripts }),
        }
    }

    fn from_manifest(
        schema: &Schema,
        text: String,
        names: &[String],
        read: Reader,
    ) -> (Option<Self>, Vec<Problem>) {
        let (sources, problems) = Sources::gather(text, names, |name| read_text(name, read));
        let (mut manifest, game) = Manifest::read(&sources, problems, |root| schema.read(root));
        let Some(mut game) = game else { return (None, manifest.into_problems()) };
        // First, since other tables name the empties of models.
        let flaws = assets::load(&mut game, names, read);
        let mut check = validate::check_game(&game);
        table::check_all(&mut check);
        flaws.into_iter().chain(check.flaws).for_each(|flaw| manifest.report(flaw));
        game.renames = check.renames;
        game.files.extend(sources.files.clone());
        (Some(game), manifest.into_problems())
    }

    /// Also computes the game's hashes.
    fn with_art(self, art: Art) -> Self {
        let add = |hash: Sha256, part: &[u8]| {
            hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part)
        };
        let without_art =
            self.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]).fold(Sha256::new(), add);
        let whole = art
            .names
            .iter()
            .flat_map(|(path, name)| [path, name].map(String::as_bytes))
            .fold(without_art.clone(), add);
        let [hash_without_art, hash] = [without_art, whole].map(|it| hex::encode(&it.finalize()[..8]));
        Self { art, hash, hash_without_art, ..self }
    }
}

fn read_scripts(names: &[String], read: Reader, problems: &mut Vec<Problem>) -> Files {
    problems.extend(names.iter().filter_map(|name| misnaming(name)));
    let (mut scripts, mut bytes) = (Files::new(), 0);
    for name in names.iter().filter(|name| is_script(name)) {
        match read_text(name, read).inspect(|source| bytes += source.len()) {
            Ok(_) if bytes > MAX_SCRIPTS_MIB << 20 => {
                let text = format!("with it, the game has over {MAX_SCRIPTS_MIB} MiB of scripts");
                problems.push(Problem { file: name.clone(), line: None, text });
                break;
            }
            Ok(source) => _ = scripts.insert(normal_path(name), source.into()),
            Err(problem) => problems.push(problem),
        }
    }
    scripts
}

/// Why a file that looks meant to run would not.
fn misnaming(path: &str) -> Option<Problem> {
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

/// With no byte-order mark and no CRLF, so that a checkout on any system is the same version of the game.
pub fn read_text(name: &str, read: Reader) -> Result<String, Problem> {
    let bytes = read(name).map_err(unreadable(name))?;
    let (text, _, is_malformed) = UTF_8.decode(&bytes);
    let (culprit, complaint) = match is_malformed {
        true => (char::REPLACEMENT_CHARACTER, "this line is in another encoding"),
        // Luau would take it for the end of the file.
        false => ('\0', "this line holds a NUL byte"),
    };
    match text.find(culprit) {
        Some(offset) => Err(Problem {
            file: name.into(),
            line: Some(line_at(text.as_bytes(), offset)),
            text: format!("{complaint}; save it as UTF-8"),
        }),
        None => Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")),
    }
}

fn unreadable(name: &str) -> impl Fn(io::Error) -> Problem {
    move |cause| Problem { file: name.into(), line: None, text: format!("cannot read it: {cause}") }
}

fn no_manifest(folder: &Path, cause: io::Error) -> Problem {
    let names = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().display().to_string());
    let hint =
        match names.take(1000).find(|name| name != FILE_NAME && name.to_lowercase().starts_with(FILE_NAME)) {
            Some(alike) => format!("; should {alike} have that name?"),
            None => String::new(),
        };
    Problem { file: FILE_NAME.into(), line: None, text: format!("cannot read it: {cause}{hint}") }
}
