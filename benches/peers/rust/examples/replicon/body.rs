//! How a player or an NPC moves. `colyseus/body.js` has the same rules.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use peers::{Heading, Random, TURN_CHANCE};

use crate::protocol::Pose;

pub const PLAYER_STRIDE_METRES: f32 = 0.5;
pub const NPC_STRIDE_METRES: f32 = 0.3;
const CHUNK_METRES: f32 = 50.0;
const MAX_HEIGHT_METRES: f32 = 8.0;

pub struct Body {
    pub entity: Entity,
    pub chunk: IVec2,
    position: Vec2,
    yaw: f32,
    last_input: Option<Heading>,
}

impl Body {
    pub fn scattered(entity: Entity, side_metres: f32, random: &mut Random) -> Self {
        let position = Vec2::new(random.fraction(), random.fraction()) * side_metres;
        let yaw = random.fraction() * TAU;
        Self { entity, chunk: chunk_at(position), position, yaw, last_input: None }
    }

    /// A repeated heading is ignored, so that it does not undo a bounce.
    pub fn steer(&mut self, heading: Heading) {
        if self.last_input.replace(heading) != Some(heading) {
            self.yaw = heading.radians();
        }
    }

    pub fn wander(&mut self, random: &mut Random) {
        if random.fraction() < TURN_CHANCE {
            self.yaw = random.fraction() * TAU;
        }
    }

    /// Takes one step, and bounces at the bounds.
    pub fn walk(&mut self, stride_metres: f32, side_metres: f32) {
        let ahead = self.position + Vec2::from_angle(self.yaw) * stride_metres;
        if !(0.0..side_metres).contains(&ahead.x) {
            self.yaw = PI - self.yaw;
        }
        if !(0.0..side_metres).contains(&ahead.y) {
            self.yaw = -self.yaw;
        }
        self.position += Vec2::from_angle(self.yaw) * stride_metres;
        self.chunk = chunk_at(self.position);
    }

    pub fn pose(&self, side_metres: f32) -> Pose {
        let across = self.position / side_metres;
        let up = (height_at(self.position) + MAX_HEIGHT_METRES) / (2.0 * MAX_HEIGHT_METRES);
        Pose::quantise([across.x, up, across.y], self.yaw)
    }
}

fn chunk_at(position: Vec2) -> IVec2 {
    (position / CHUNK_METRES).as_ivec2()
}

fn height_at(position: Vec2) -> f32 {
    4.0 * (position.x * 0.05).sin() + 4.0 * (position.y * 0.05).cos()
}
