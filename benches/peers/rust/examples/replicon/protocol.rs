//! What is sent each way. Numbers are byte arrays, since postcard writes a `u16` in up to 3 bytes.

use std::f32::consts::TAU;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// All of an entity's state in one component, since replicon visits every client once per component.
#[derive(Component, Serialize, Deserialize)]
pub struct Appearance {
    pub pose: Pose,
    health: u8,
    animation: u8,
}

impl Default for Appearance {
    fn default() -> Self {
        Self { pose: Pose::default(), health: 100, animation: 1 }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Pose {
    position: [[u8; 2]; 3],
    yaw: u8,
}

impl Pose {
    /// Each coordinate is given as a fraction of its range.
    pub fn quantise(position: [f32; 3], yaw_radians: f32) -> Self {
        Self {
            position: position.map(|fraction| ((fraction * 65_535.0) as u16).to_le_bytes()),
            // By way of `i32`, so that an angle outside one turn wraps.
            yaw: (yaw_radians / TAU * 256.0) as i32 as u8,
        }
    }
}

#[derive(Message, Serialize, Deserialize)]
pub struct Input {
    pub heading: [u8; 2],
}
