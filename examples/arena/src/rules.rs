//! The teams, and the `[arena]` table of `game.toml`.

use std::collections::BTreeMap;

use marchland::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Team {
    Red,
    Blue,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// How many seconds a team must be alone at a point to take it.
    pub capture_time: f32,
    /// A point earns its holder 1 each second.
    pub winning_score: u32,
    pub points: BTreeMap<String, Site>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub at: [f32; 2],
    #[serde(default = "default_radius")]
    pub radius: f32,
}

fn default_radius() -> f32 {
    6.0
}

impl Default for Rules {
    fn default() -> Self {
        Self { capture_time: 5.0, winning_score: 100, points: BTreeMap::new() }
    }
}

impl Table for Rules {
    fn check(&self, check: &mut Checker) {
        check.within("capture_time", self.capture_time, 0.1..=600.0);
        check.within("winning_score", self.winning_score, 1..=1_000_000);
        for (name, site) in &self.points {
            // A region sees 32 m past its border.
            check.within(&format!("points.{name}.radius"), site.radius, 1.0..=24.0);
        }
    }
}
