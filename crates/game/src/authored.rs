//! What an author places in a zone by hand, each under an id of its own.

use marchland_space::Solid;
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

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Portal {
    /// Defaults to the portal's id.
    pub name: Option<String>,
    pub at: [f32; 2],
    #[serde(default = "doorway")]
    pub radius: f32,
    /// A zone. Only in an instanced zone may it be left out, to lead back the way one came.
    pub to: Option<String>,
    /// Defaults to somewhere in that zone's `spawn`.
    pub arrive_at: Option<[f32; 2]>,
}

fn doorway() -> f32 {
    1.5
}

impl Portal {
    /// At height 0.
    pub fn volume(&self) -> Solid {
        SolidShape { height: 4.0, radius: Some(self.radius), width: None, depth: None }.placed(self.at, 0.0)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trigger {
    /// Defaults to the trigger's id.
    pub name: Option<String>,
    pub at: [f32; 2],
    pub shape: SolidShape,
    #[serde(default)]
    pub yaw: f32,
    /// To each player in it, once a second.
    #[serde(default)]
    pub damage: f32,
    #[serde(default)]
    pub heal: f32,
}

impl Trigger {
    /// At height 0.
    pub fn volume(&self) -> Solid {
        self.shape.placed(self.at, self.yaw)
    }
}
