//! Games and characters for tests.

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use bytes::Bytes;
use marchland::DefaultPlugins;
use marchland_cluster_proto::{CharacterRecord, Container, EntityRecord, names};
use marchland_game::{Files, Game, GameError};
use marchland_kernel::Engine;
use marchland_protocol::{EntityKind, ItemStack};
use marchland_space::{Motion, Vec3, wire};
use marchland_value::codec;
use serde::{Serialize, de::DeserializeOwned};

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(DefaultPlugins).unwrap());

pub fn built_in() -> Game {
    Game::built_in(ENGINE.schema()).unwrap()
}

pub fn parse(toml: &str) -> Result<Game, GameError> {
    from_files(&[("game.toml".into(), toml.to_owned().into())].into())
}

pub fn from_files(files: &Files) -> Result<Game, GameError> {
    ENGINE.game_from(files)
}

pub fn load(path: &Path) -> Result<Game, GameError> {
    ENGINE.load_game(path)
}

pub fn component<T: DeserializeOwned>(record: &EntityRecord, name: &str) -> Option<T> {
    record.components.get(name).map(|bytes| codec::decode(bytes).unwrap())
}

/// Flat and empty, with four regions that meet at the origin. `settings` are top-level lines of
/// game.toml, and `zone` are lines of the zone's table.
pub fn plain_with(settings: &str, zone: &str) -> Game {
    let bounds = if zone.split("[zones.").next().unwrap().contains("bounds") {
        ""
    } else {
        "bounds.size = [800, 800]"
    };
    let text = format!(
        r#"
        {settings}
        items.wood = {{}}
        items.stone = {{}}
        items.berries.restores = {{ health = 20, energy = 30 }}
        items.sword.max_stack = 1

        [objects.bush]
        per_chunk = [6, 6]
        resource = "berries"
        yields = [2, 4]
        harvest_time = 0.3
        respawn_time = 60

        [objects.tree]
        per_chunk = [20, 20]
        resource = "wood"
        yields = [3, 8]
        harvest_time = 3
        respawn_time = 300
        solid = {{ radius = 0.5, height = 7 }}

        [zones.overworld]
        terrain = {{ amplitude = 0, resolution = 1 }}
        {bounds}
        {zone}
        "#
    );
    parse(&text).unwrap()
}

pub fn plain() -> Game {
    plain_with("", "")
}

pub fn woods() -> Game {
    plain_with("", r#"objects = ["tree", "bush"]"#)
}

/// Flat and empty too, with one script. `settings` are top-level lines of game.toml.
pub fn scripted(settings: &str, script: &str) -> Game {
    let bounds = if settings.contains("bounds") { "" } else { "zones.overworld.bounds.size = [800, 800]" };
    let toml = format!(
        "{settings}\n{bounds}\nitems.wood = {{}}\nzones.overworld.terrain = {{ amplitude = 0, resolution = 1 }}"
    );
    let files = [("game.toml", toml), ("scripts/main.luau", script.into())];
    from_files(&files.map(|(path, text)| (path.into(), text.into())).into()).unwrap()
}

pub fn stack(item: &str, quantity: u32) -> ItemStack {
    ItemStack { item: item.into(), quantity, ..ItemStack::default() }
}

/// With an id made of this byte.
pub fn sword(instance: u8) -> ItemStack {
    ItemStack { instance: vec![instance; 16].into(), ..stack("sword", 1) }
}

/// A character to put in the store before its player logs in.
#[derive(Clone)]
pub struct Character {
    pub entity: EntityRecord,
    pub role: CharacterRecord,
}

pub fn at(x: f32, z: f32) -> Character {
    let entity = EntityRecord {
        position: wire::vector3(Vec3::new(x, 0.0, z)),
        kind: EntityKind::Player.into(),
        name: "Ada".into(),
        class: "Mage".into(),
        ..Default::default()
    };
    let character = Character { entity, role: CharacterRecord::default() };
    character
        .with("movement", Motion { grounded: true, ..Motion::default() })
        .with_health(100.0)
        .with_stats(50.0, 100.0)
}

impl Character {
    /// From the first slot on.
    pub fn carrying(mut self, stacks: impl IntoIterator<Item = ItemStack>) -> Self {
        let bag = Container { slots: (0..).zip(stacks).collect(), ..Container::default() };
        self.entity.containers.insert(names::BAG.into(), bag);
        self
    }

    pub fn with_a_full_bag(self) -> Self {
        self.carrying(vec![stack("stone", 99); 40])
    }

    pub fn with(mut self, name: &str, component: impl Serialize) -> Self {
        self.entity.components.insert(name.into(), codec::encode(&component).into());
        self
    }

    pub fn with_health(self, health: f32) -> Self {
        self.with("health", health)
    }

    pub fn with_stats(self, mana: f32, energy: f32) -> Self {
        self.with("resources", BTreeMap::from([("mana", mana), ("energy", energy)]))
    }

    pub fn into_record(self) -> EntityRecord {
        EntityRecord { character: Some(Box::new(self.role)), ..self.entity }
    }
}

/// A square 16-bit PNG, with the level of each pixel by its column and row.
pub fn heightmap(side: u32, level: impl Fn(u32, u32) -> u16) -> Bytes {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_depth(png::BitDepth::Sixteen);
    let pixels = (0..side * side).flat_map(|index| level(index % side, index / side).to_be_bytes());
    encoder.write_header().unwrap().write_image_data(&Vec::from_iter(pixels)).unwrap();
    file.into()
}

/// The default game's guilds. `toml` needs an NPC `steward`.
pub fn with_guilds(toml: &str) -> Game {
    with_guilds_and(toml, [])
}

/// Likewise, with more files.
pub fn with_guilds_and<'a>(toml: &'a str, more: impl IntoIterator<Item = (&'a str, &'a str)>) -> Game {
    let files = [
        ("game.toml", toml),
        ("scripts/guild.luau", include_str!("../../crates/game/default/scripts/guild.luau")),
        ("lib/interact.luau", include_str!("../../crates/game/default/lib/interact.luau")),
        ("lib/page.luau", include_str!("../../crates/game/default/lib/page.luau")),
    ];
    from_files(
        &files.into_iter().chain(more).map(|(path, text)| (path.into(), text.to_owned().into())).collect(),
    )
    .unwrap()
}
