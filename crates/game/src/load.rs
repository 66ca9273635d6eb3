use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::{Game, validate};

const FILE_NAME: &str = "game.toml";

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
        include_str!("../default/game.toml").parse().expect("the default game is valid")
    }

    pub fn load(folder: &Path) -> Result<Self, GameError> {
        let path = folder.join(FILE_NAME);
        match fs::read_to_string(&path) {
            Ok(text) => Self::parse(&text, path),
            Err(cause) => Err(GameError::Unreadable { path, cause }),
        }
    }

    fn parse(text: &str, path: PathBuf) -> Result<Self, GameError> {
        let game = match toml::from_str(text) {
            Ok(game) => Self { source: text.into(), ..game },
            Err(cause) => return Err(GameError::Syntax { path, cause: Box::new(cause) }),
        };
        let problems = validate::problems(&game);
        if problems.is_empty() { Ok(game) } else { Err(GameError::Invalid { path, problems }) }
    }
}

impl std::str::FromStr for Game {
    type Err = GameError;

    fn from_str(text: &str) -> Result<Self, GameError> {
        Self::parse(text, FILE_NAME.into())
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
        let text = format!("\u{feff}{}", include_str!("../default/game.toml").replace('\n', "\r\n"));
        fs::write(folder.path().join(FILE_NAME), &text).unwrap();
        assert_eq!(Game::load(folder.path()).unwrap(), Game { source: text, ..Game::built_in() });
    }

    #[test]
    fn a_misspelt_key_is_named_with_its_line() {
        let error = error("seed = 1\n[movement]\nsped = 3");
        assert!(error.contains("line 3") && error.contains("sped"), "{error}");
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
