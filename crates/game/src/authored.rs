//! What an author places in a zone by hand, each under an id of its own.

use serde::Deserialize;

use crate::SolidShape;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlacedObject {
    pub object: String,
    pub at: [f32; 2],
    /// In degrees, as is every yaw in `game.toml`.
    #[serde(default)]
    pub yaw: f32,
    #[serde(default = "natural_size")]
    pub scale: f32,
}

fn natural_size() -> f32 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlacedSolid {
    pub at: [f32; 2],
    pub shape: SolidShape,
    #[serde(default)]
    pub yaw: f32,
    /// Defaults to the solid's id.
    pub asset: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waypoint {
    pub at: [f32; 2],
    /// NPCs walk straight between it and each of these, in either direction.
    #[serde(default)]
    pub links: Vec<String>,
}
