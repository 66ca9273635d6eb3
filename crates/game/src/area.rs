//! Shapes on the ground, as `game.toml` writes them.

use marchland_space::{Rect, Vec2};
use serde::Deserialize;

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
#[serde(deny_unknown_fields)]
pub struct Circle {
    #[serde(alias = "center")]
    pub centre: [f32; 2],
    pub radius: f32,
}

impl Circle {
    pub fn contains(self, point: Vec2) -> bool {
        point.distance(self.centre.into()) < self.radius
    }
}
