//! The `[zones.*]` sections of `game.toml`.

use std::collections::BTreeMap;

use marchland_space::{Rect, Vec2};
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Zone {
    pub bounds: Area,
    pub chunk_size: f32,
    /// The side of a region, in chunks.
    pub region_chunks: u32,
    /// Where new characters appear. Defaults to the whole zone.
    pub spawn: Option<Area>,
    pub terrain: Terrain,
    /// Biomes that are neighbours in this list are neighbours on the ground.
    pub biomes: Vec<String>,
    pub objects: Vec<String>,
    pub clearings: Vec<Clearing>,
    pub spawners: BTreeMap<String, Spawner>,
}

impl Default for Zone {
    fn default() -> Self {
        Self {
            bounds: Area { centre: [0.0; 2], size: [4000.0; 2] },
            chunk_size: 50.0,
            region_chunks: 8,
            spawn: None,
            terrain: Terrain::default(),
            biomes: Vec::new(),
            objects: Vec::new(),
            clearings: Vec::new(),
            spawners: BTreeMap::new(),
        }
    }
}

impl Zone {
    pub fn spawn_area(&self) -> Rect {
        self.spawn.unwrap_or(self.bounds).rect()
    }
}

/// A rectangle, as `[x, z]` pairs.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    #[serde(default, alias = "center")]
    pub centre: [f32; 2],
    pub size: [f32; 2],
}

impl Area {
    pub fn rect(self) -> Rect {
        let (centre, half) = (Vec2::from(self.centre), Vec2::from(self.size) / 2.0);
        Rect { min: centre - half, max: centre + half }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Terrain {
    /// The ground stays between this far below zero and this far above.
    pub amplitude: f32,
    /// The size of the largest hills.
    pub wavelength: f32,
    pub octaves: u32,
    pub biome_size: f32,
    /// Cells of the height grid along a chunk's side.
    pub resolution: u32,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { amplitude: 36.0, wavelength: 480.0, octaves: 4, biome_size: 900.0, resolution: 20 }
    }
}

/// A circle in which no objects grow.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clearing {
    #[serde(alias = "center")]
    pub centre: [f32; 2],
    pub radius: f32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawner {
    pub npc: String,
    pub count: u32,
    /// Defaults to the whole zone.
    pub area: Option<Area>,
}
