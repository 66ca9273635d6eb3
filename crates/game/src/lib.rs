//! `game.toml`: its types, its validation and the default game. Internal: no stable API.

mod catalogue;
mod content;
mod load;
mod rules;
mod validate;
mod zone;

use std::collections::BTreeMap;

use marchland_space::{Label, Layout};
use serde::Deserialize;

pub use crate::{
    content::{Biome, Item, Npc, ObjectKind, Restores, SolidShape, Span},
    load::GameError,
    rules::{Gauge, GroundItems, Harvest, Movement, Players, View},
    zone::{Area, Clearing, Spawner, Terrain, Zone},
};

/// A region hands an entity over once it is this far past the border: far enough that pacing along
/// the border causes no hand-off.
pub const HANDOFF_MARGIN_METRES: f32 = 4.0;

/// How far past its border a region knows of its neighbours' entities, and lets its own go.
pub const GHOST_MARGIN_METRES: f32 = 32.0;

/// How late an input may be and still count. A gateway keeps inputs this long and a character saves
/// up this much time for steps, so a backlog is always either paid at once or gone.
pub const INPUT_LIFETIME_SECONDS: u32 = 1;

/// How many commands a client may have waiting for their results.
pub const COMMAND_WINDOW: usize = 32;

/// A valid game: every number is in range, and every name refers to something.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Game {
    pub name: String,
    pub seed: u64,
    pub tick_rate: u32,
    pub view: View,
    pub players: Players,
    pub movement: Movement,
    pub harvest: Harvest,
    pub ground_items: GroundItems,
    pub items: BTreeMap<String, Item>,
    pub objects: BTreeMap<String, ObjectKind>,
    pub biomes: BTreeMap<String, Biome>,
    pub npcs: BTreeMap<String, Npc>,
    pub zones: BTreeMap<String, Zone>,
    /// The text of game.toml, for recordings.
    #[serde(skip)]
    pub source: String,
}

impl Default for Game {
    fn default() -> Self {
        Self {
            name: "Untitled".into(),
            seed: 0,
            tick_rate: 10,
            view: View::default(),
            players: Players::default(),
            movement: Movement::default(),
            harvest: Harvest::default(),
            ground_items: GroundItems::default(),
            items: BTreeMap::new(),
            objects: BTreeMap::new(),
            biomes: BTreeMap::new(),
            npcs: BTreeMap::new(),
            zones: [("overworld".into(), Zone::default())].into(),
            source: String::new(),
        }
    }
}

impl Game {
    pub fn tick_seconds(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    pub fn zone(&self, name: Label) -> Option<(&Zone, Layout)> {
        let zone = self.zones.get(name.as_str())?;
        let Zone { bounds, chunk_size, region_chunks, .. } = *zone;
        Some((
            zone,
            Layout { zone: name, bounds: bounds.rect(), chunk_size, region_chunks: region_chunks as i32 },
        ))
    }

    pub fn start_zone(&self) -> (&Zone, Layout) {
        self.players.start_zone.parse().ok().and_then(|name| self.zone(name)).expect("validated on load")
    }

    /// Items that the game no longer defines stack no further than they already do.
    pub fn max_stack(&self, item: &str) -> u32 {
        self.items.get(item).map_or(0, |item| item.max_stack)
    }
}
