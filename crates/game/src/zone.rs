//! The `[zones.*]` sections of `game.toml`.

use std::collections::BTreeMap;

use marchland_space::{Rect, Vec2};
use serde::Deserialize;

use crate::{Area, Circle, Heightmap, Named, PlacedModel, PlacedObject, PlacedSolid, Span, Water, Waypoint};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Zone {
    /// Its former names. The first seeds its ground, so that a new name leaves that as it is.
    pub was: Vec<String>,
    pub bounds: Area,
    pub chunk_size: f32,
    /// The side of a region, in chunks.
    pub region_chunks: u32,
    /// Where characters appear: the new, the respawned, and those from portals. Defaults to the whole zone.
    pub spawn: Option<Named<Area>>,
    pub terrain: Terrain,
    pub water: Water,
    /// Biomes that are neighbours in this list are neighbours on the ground.
    pub biomes: Vec<String>,
    pub objects: Vec<String>,
    /// No objects grow in them.
    pub clearings: Vec<Circle>,
    pub placed: BTreeMap<String, PlacedObject>,
    pub solids: BTreeMap<String, PlacedSolid>,
    pub models: BTreeMap<String, PlacedModel>,
    /// With the empties of its models.
    pub waypoints: BTreeMap<String, Waypoint>,
    /// With this, the zone exists only as instances.
    pub instances: Option<Instancing>,
    /// What `terrain.heightmap` names.
    #[serde(skip)]
    pub heightmap: Option<Heightmap>,
}

impl Default for Zone {
    fn default() -> Self {
        Self {
            was: Vec::new(),
            bounds: Area { centre: [0.0; 2], size: [4000.0; 2] },
            chunk_size: 50.0,
            region_chunks: 8,
            spawn: None,
            terrain: Terrain::default(),
            biomes: Vec::new(),
            objects: Vec::new(),
            clearings: Vec::new(),
            placed: BTreeMap::new(),
            solids: BTreeMap::new(),
            models: BTreeMap::new(),
            water: Water::default(),
            waypoints: BTreeMap::new(),
            instances: None,
            heightmap: None,
        }
    }
}

impl Zone {
    pub fn spawn_area(&self) -> Rect {
        match &self.spawn {
            None => self.bounds.rect(),
            Some(Named::Given(area)) => area.rect(),
            Some(Named::Waypoint(name)) => Rect::around(self.waypoints[name].at.into(), 0.0),
        }
    }

    pub fn point(&self, place: &Named<[f32; 2]>) -> Vec2 {
        match place {
            Named::Given(point) => Vec2::from(*point),
            Named::Waypoint(name) => self.waypoints[name].at.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Terrain {
    /// A PNG in the game's folder, stretched over the zone in place of the hills.
    pub heightmap: Option<String>,
    /// The heights of its black and its white.
    pub heights: Span<f32>,
    /// The ground stays between this far below zero and this far above.
    pub amplitude: f32,
    /// The size of the largest hills.
    pub wavelength: f32,
    pub octaves: u32,
    pub biome_size: f32,
    /// Cells of the height grid along a chunk's side.
    pub resolution: u32,
    /// Each cell of the grid that one of these overlaps has no ground.
    pub holes: Vec<Area>,
}

impl Default for Terrain {
    fn default() -> Self {
        Self {
            heightmap: None,
            heights: Span(0.0, 50.0),
            amplitude: 36.0,
            wavelength: 480.0,
            octaves: 4,
            biome_size: 900.0,
            resolution: 20,
            holes: Vec::new(),
        }
    }
}

/// How the instances of a dungeon are dealt out.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Instancing {
    /// Those who enter one portal within this time of the first are a party, and share an instance.
    pub gather_time: f32,
    pub party_size: u32,
    /// How long an instance stays open with no player in it.
    pub close_after: f32,
    /// How many may be open at once, for each portal.
    pub limit: u32,
}

impl Default for Instancing {
    fn default() -> Self {
        Self { gather_time: 20.0, party_size: 5, close_after: 60.0, limit: 100 }
    }
}
