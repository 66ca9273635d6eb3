//! The tables of `game.toml` that plugins bring.

use std::{
    any::{Any, TypeId},
    collections::BTreeMap,
    fmt,
    sync::Arc,
};

use marchland_protocol::{self as protocol, Catalogue};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Game,
    manifest::{Error, Strict},
    shared,
    validate::Checker,
};

/// A plugin's table in `game.toml`. A `BTreeMap<String, T>` of them is one too, whose entries go by ids.
pub trait Table: Any + Send + Sync {
    /// Reports what is wrong with it. Keys are relative to the table.
    fn check(&self, _check: &mut Checker) {}

    /// Adds to what clients are told of the game. `id` is that of an entry, and else empty.
    fn describe(&self, _id: &str, _catalogue: &mut Catalogue) {}

    /// Likewise, for a table of a zone.
    fn describe_zone(&self, _id: &str, _zone: &mut protocol::Zone) {}

    /// How far from an entity its rules look for others, in metres. Regions know that much of their neighbours. Only
    /// a table at the top of the file is asked.
    fn range(&self) -> f32 {
        0.0
    }
}

impl<T: Table> Table for BTreeMap<String, T> {
    fn check(&self, check: &mut Checker) {
        check.entries(self, |check, entry| entry.check(check));
    }

    fn describe(&self, _: &str, catalogue: &mut Catalogue) {
        self.iter().for_each(|(id, entry)| entry.describe(id, catalogue));
    }

    fn describe_zone(&self, _: &str, zone: &mut protocol::Zone) {
        self.iter().for_each(|(id, entry)| entry.describe_zone(id, zone));
    }

    fn range(&self) -> f32 {
        self.values().map(T::range).fold(0.0, f32::max)
    }
}

/// What a game may have beyond the engine's own tables.
#[derive(Default)]
pub struct Schema {
    tables: Vec<Reader>,
    pub runs_scripts: bool,
}

/// Where a table stands: at the top of the file, or in each zone.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Game,
    Zone,
}

type Read = fn(Option<Strict>) -> Result<Arc<dyn Table>, Error>;

struct Reader {
    key: &'static str,
    level: Level,
    /// Without the table, its default.
    read: Read,
}

impl Schema {
    pub fn add<T: Table + DeserializeOwned + Default>(&mut self, level: Level, key: &'static str) {
        let read = |given: Option<Strict>| Ok(Arc::new(given.map_or(Ok(T::default()), T::deserialize)?) as _);
        self.tables.push(Reader { key, level, read });
    }

    pub(crate) fn read(&self, root: Strict) -> Result<Game, Error> {
        let owner = |level| if level == Level::Game { "Game" } else { "Zone" };
        let foreign = Vec::from_iter(self.tables.iter().map(|table| (owner(table.level), table.key)));
        let mut game = Game::deserialize(root.passing_over(&foreign))?;
        game.tables = self.read_level(Level::Game, Some(root))?;
        for name in game.zones.keys().map(String::as_str).chain([shared::ZONE_NAME]) {
            let tables = self.read_level(Level::Zone, root.get("zones").and_then(|zones| zones.get(name)))?;
            game.zone_tables.insert(name.into(), tables);
        }
        Ok(game)
    }

    fn read_level(&self, level: Level, parent: Option<Strict>) -> Result<Tables, Error> {
        let read = |table: &Reader| Ok((table.key, (table.read)(parent.and_then(|it| it.get(table.key)))?));
        self.tables
            .iter()
            .filter(|table| table.level == level)
            .map(read)
            .collect::<Result<_, _>>()
            .map(Tables)
    }
}

/// The plugins' tables of the game, or of one zone.
#[derive(Clone, Default)]
pub struct Tables(Vec<(&'static str, Arc<dyn Table>)>);

impl Tables {
    /// `None` if its plugin is left out.
    pub fn get<T: Table>(&self) -> Option<&T> {
        self.0.iter().find_map(|(_, table)| (&**table as &dyn Any).downcast_ref())
    }

    pub fn share<T: Table>(&self) -> Option<Arc<T>> {
        let (_, table) = self.0.iter().find(|(_, table)| (**table).type_id() == TypeId::of::<T>())?;
        (Arc::clone(table) as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    pub(crate) fn range(&self) -> f32 {
        self.0.iter().map(|(_, table)| table.range()).fold(0.0, f32::max)
    }

    pub(crate) fn describe(&self, catalogue: &mut Catalogue) {
        self.0.iter().for_each(|(_, table)| table.describe("", catalogue));
    }

    pub(crate) fn describe_zone(&self, mut zone: protocol::Zone) -> protocol::Zone {
        self.0.iter().for_each(|(_, table)| table.describe_zone("", &mut zone));
        zone
    }

    fn check(&self, prefix: &str, check: &mut Checker) {
        for (key, table) in &self.0 {
            check.section = format!("{prefix}{key}.");
            table.check(check);
        }
    }
}

pub(crate) fn check_all(check: &mut Checker) {
    let game = check.game;
    game.tables.check("", check);
    for name in game.zones.keys() {
        check.zone_name = name;
        game.zone_tables[name].check(&format!("zones.{name}."), check);
    }
}

impl fmt::Debug for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(key, _)| key)).finish()
    }
}
