//! The sections of `game.toml` that define things: items, objects, biomes and NPCs.

use std::collections::BTreeMap;

use marchland_space::{Footprint, Solid, Vec2, Vec3};
use serde::Deserialize;

use crate::Gauge;

/// `[least, most]`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Span<T>(pub T, pub T);

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Item {
    /// Defaults to the item's id.
    pub name: Option<String>,
    /// 1 makes every item of this type an instance with an id of its own.
    pub max_stack: u32,
    /// What using one gives. Without it, the item cannot be used.
    pub restores: Option<Restores>,
}

impl Default for Item {
    fn default() -> Self {
        Self { name: None, max_stack: 99, restores: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Restores {
    pub health: f32,
    pub mana: f32,
    pub energy: f32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObjectKind {
    /// Defaults to the object's id.
    pub asset: Option<String>,
    pub per_chunk: Span<u32>,
    #[serde(default = "natural_scale")]
    pub scale: Span<f32>,
    pub resource: String,
    pub yields: Span<u32>,
    pub harvest_time: f32,
    pub respawn_time: f32,
    pub solid: Option<SolidShape>,
}

fn natural_scale() -> Span<f32> {
    Span(0.8, 1.3)
}

/// A cylinder if it has a radius, else a box.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SolidShape {
    pub height: f32,
    pub radius: Option<f32>,
    pub width: Option<f32>,
    pub depth: Option<f32>,
}

impl SolidShape {
    /// The solid at the origin, if the measures make exactly one shape.
    pub fn solid(self) -> Option<Solid> {
        let footprint = match (self.radius, self.width, self.depth) {
            (Some(radius), None, None) => Footprint::Circle { radius },
            (None, Some(width), Some(depth)) => {
                Footprint::Box { half: Vec2::new(width, depth) / 2.0, yaw: 0.0 }
            }
            _ => return None,
        };
        Some(Solid { base: Vec3::ZERO, height: self.height, footprint })
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Biome {
    /// Scales the terrain's height.
    pub roughness: f32,
    /// From -1 to 1: moves an object's count towards the low or high end of its `per_chunk`.
    pub favours: BTreeMap<String, f32>,
}

impl Default for Biome {
    fn default() -> Self {
        Self { roughness: 1.0, favours: BTreeMap::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Npc {
    /// Defaults to the NPC's id, as does `asset`.
    pub name: Option<String>,
    pub asset: Option<String>,
    pub health: Gauge,
    pub speed: f32,
    /// How far it strays from home before it turns back.
    pub leash: f32,
    /// The mean time between decisions.
    pub turn_every: f32,
    /// The share of decisions that are to stand still.
    pub rest_share: f32,
}

impl Default for Npc {
    fn default() -> Self {
        Self {
            name: None,
            asset: None,
            health: Gauge::HEALTH,
            speed: 3.0,
            leash: 50.0,
            turn_every: 2.0,
            rest_share: 0.0,
        }
    }
}
