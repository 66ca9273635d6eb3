use std::{
    collections::BTreeMap,
    fs, io,
    path::{Component, Path, PathBuf},
};

use bytes::Bytes;
use rust_embed::Embed;
use sha2::{Digest, Sha256};

use crate::{Game, Heightmap, is_script, luau_files, skill, validate};

const FILE_NAME: &str = "game.toml";

#[derive(Embed)]
#[folder = "default"]
struct BuiltIn;

/// By their paths in the game's folder.
pub type Files = BTreeMap<String, Bytes>;

#[derive(Debug, thiserror::Error)]
pub enum GameError {
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{path}: {cause}")]
    Syntax { path: PathBuf, cause: Box<toml::de::Error> },
    #[error("{path} is not a valid game:\n  {}", problems.join("\n  "))]
    Invalid { path: PathBuf, problems: Vec<String> },
}

impl Game {
    pub fn built_in() -> Self {
        let files = BuiltIn::iter()
            .filter_map(|name| Some((name.to_string(), BuiltIn::get(&name)?.data.to_vec().into())));
        Self::from_files(&files.collect()).expect("the default game is valid")
    }

    pub fn load(folder: &Path) -> Result<Self, GameError> {
        let read = |name: &str| fs::read(folder.join(name)).map(Bytes::from);
        let unreadable = |path: PathBuf| |cause| GameError::Unreadable { path, cause };
        let mut game = Self::assemble(folder.join(FILE_NAME), read)?;
        for name in
            luau_files(folder).map_err(unreadable(folder.into()))?.into_iter().filter(|it| is_script(it))
        {
            let source = read(&name).map_err(unreadable(folder.join(&name)))?;
            game.files.insert(name, source);
        }
        Ok(game.hashed())
    }

    pub fn from_files(files: &Files) -> Result<Self, GameError> {
        let read = |name: &str| files.get(name).cloned().ok_or(io::ErrorKind::NotFound.into());
        let mut game = Self::assemble(FILE_NAME.into(), read)?;
        game.files.extend(files.clone().into_iter().filter(|(name, _)| is_script(name)));
        Ok(game.hashed())
    }

    fn hashed(self) -> Self {
        let parts = self.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        let hash = parts.fold(Sha256::new(), |hash, part| {
            hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part)
        });
        Self { hash: hex::encode(&hash.finalize()[..8]), ..self }
    }

    /// `path` is for errors.
    fn assemble(path: PathBuf, read: impl Fn(&str) -> io::Result<Bytes>) -> Result<Self, GameError> {
        let source = read(FILE_NAME).map_err(|cause| GameError::Unreadable { path: path.clone(), cause })?;
        let mut game: Self = toml::from_slice(&source)
            .map_err(|cause| GameError::Syntax { path: path.clone(), cause: Box::new(cause) })?;
        game.files.insert(FILE_NAME.into(), source);
        game.add_missing_classes();

        let mut problems = validate::problems(&game);
        for (name, zone) in &mut game.zones {
            let Some(file) = &zone.terrain.heightmap else { continue };
            match read_heightmap(file, &read, &mut game.files) {
                Ok(heightmap) => zone.heightmap = Some(heightmap),
                Err(complaint) => {
                    problems.push(format!("zones.{name}.terrain.heightmap {file:?} {complaint}"))
                }
            }
        }
        if problems.is_empty() { Ok(game) } else { Err(GameError::Invalid { path, problems }) }
    }

    fn add_missing_classes(&mut self) {
        for (name, class) in skill::built_in_classes() {
            self.classes.entry(name).or_insert(class);
        }
    }
}

fn read_heightmap(
    name: &str,
    read: impl Fn(&str) -> io::Result<Bytes>,
    files: &mut Files,
) -> Result<Heightmap, String> {
    // As it may have been typed on Windows.
    let name = name.replace('\\', "/");
    if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err("is not inside the game's folder".into());
    }
    let file = read(&name).map_err(|cause| format!("cannot be read: {cause}"))?;
    Heightmap::decode(files.entry(name).or_insert(file))
}

impl std::str::FromStr for Game {
    type Err = GameError;

    fn from_str(text: &str) -> Result<Self, GameError> {
        Self::from_files(&[(FILE_NAME.into(), Bytes::copy_from_slice(text.as_bytes()))].into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        text.parse::<Game>().unwrap_err().to_string()
    }

    #[test]
    fn an_empty_file_is_a_game_with_the_default_rules() {
        let (empty, built_in): (Game, _) = ("".parse().unwrap(), Game::built_in());
        assert_eq!((empty.tick_rate, empty.view.distance, empty.players.stale_timeout), (10, 6, 300.0));
        assert_eq!(empty.start_zone().1, built_in.start_zone().1);
    }

    #[test]
    fn a_file_saved_on_windows_is_the_same_game() {
        let folder = tempfile::tempdir().unwrap();
        let text = format!("\u{feff}{}", include_str!("../default/game.toml").replace('\n', "\r\n"))
            .replace("\"maps/crypt.png\"", r"'maps\crypt.png'");
        fs::write(folder.path().join(FILE_NAME), &text).unwrap();
        fs::create_dir(folder.path().join("maps")).unwrap();
        fs::write(folder.path().join("maps/crypt.png"), include_bytes!("../default/maps/crypt.png")).unwrap();
        let mut loaded = Game::load(folder.path()).unwrap();
        loaded.zones.get_mut("crypt").unwrap().terrain.heightmap = Some("maps/crypt.png".into());
        assert_eq!(
            loaded,
            Game { files: loaded.files.clone(), hash: loaded.hash.clone(), ..Game::built_in() }
        );
    }

    #[test]
    fn a_misspelt_key_is_named_with_its_line() {
        let error = error("seed = 1\n[movement]\nsped = 3");
        assert!(error.contains("line 3") && error.contains("sped"), "{error}");
    }

    #[test]
    fn what_is_wrong_with_npcs_and_authored_zones_is_named() {
        for (text, complaint) in [
            ("npcs.a.attack.cooldown = 30", "npcs.a.attack.cooldown is 30"),
            ("npcs.a.detection_radius = 40", "npcs.a.detection_radius is 40"),
            ("npcs.a.roles = ['healer']", "needs an ability that heals"),
            ("npcs.a.loot = [{ item = 'gold' }]", "\"gold\""),
            ("npcs.a.behaviour = 'harvest'\nzones.overworld.spawners.s.npc = 'a'", "harvests nothing"),
            ("npcs.a.behaviour = 'patrol'\nzones.overworld.spawners.s.npc = 'a'", "s.route is empty"),
            ("npcs.a = {}\nzones.overworld.spawners.s = { npc = 'a', route = ['gate'] }", "\"gate\""),
            ("zones.overworld.spawners.s.count = 3", "exactly one of"),
            ("players.classes = ['Bard']", "\"Bard\""),
            ("players.stale_timeout = 1", "stale_timeout is 1"),
            ("zones.overworld = { chunk_size = 64, region_chunks = 1 }", "a quarter of view.distance"),
            ("zones.overworld.instances = {}", "start_zone is instanced"),
            ("zones.overworld.portals.p.at = [0, 0]", "p.to is missing"),
            (
                "zones.overworld.portals.p = { at = [0, 0], to = 'overworld', arrive_at = [0, 9e3] }",
                "arrive_at",
            ),
            ("zones.overworld.solids.s = { at = [0, 0], shape = { height = 1 } }", "either a radius"),
            ("zones.overworld.terrain.heightmap = '../up.png'", "not inside the game's folder"),
            ("zones.overworld.terrain.heightmap = 'gone.png'", "\"gone.png\" cannot be read"),
            ("zones.overworld.terrain.heightmap = 'game.toml'", "not a readable PNG"),
        ] {
            assert!(error(text).contains(complaint), "{text}: {}", error(text));
        }
    }

    #[test]
    fn every_bad_value_and_dangling_name_is_reported_at_once() {
        let error = error(
            r#"
            tick_rate = 0
            movement.speed = nan
            [zones."The.Deep"]
            spawn = { centre = [9000, 0], size = [1, 1] }
            spawners.pack = { npc = "wolf", count = 3 }
            "#,
        );
        for part in
            ["tick_rate", "movement.speed", "players.start_zone", "\"The.Deep\"", ".spawn ", "\"wolf\""]
        {
            assert!(error.contains(part), "{part} is missing from: {error}");
        }
    }
}
