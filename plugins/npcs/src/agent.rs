//! Walks each NPC towards its goal, by the same step that players take.

use marchland_kernel::{family::Passive, prelude::*, space::Intent};
use marchland_movement::{Moving, Stepper};
use marchland_physics_plugin::Blocked;
use serde::{Deserialize, Serialize};

use crate::{
    mind::{Mind, Npc},
    words::Progress,
};

/// A step that gets less than this share of the way has met something that sliding will not get round.
const MIN_HEADWAY: f32 = 0.6;
/// The arrival radius in a fight: less than any attack's range.
const CLOSE_METRES: f32 = 0.25;
const SIDESTEP_METRES: f32 = 1.5;
/// One that has this many corners ahead of it is stepping to and fro between bodies.
const MAX_CORNERS: usize = 64;

#[derive(Component, Default, Serialize, Deserialize)]
pub struct NavAgent {
    pub goal: Vec2,
    /// The corners before the goal; the next is last.
    pub path: Vec<Vec2>,
    /// In metres per second.
    pub pace: f32,
    pub progress: Progress,
}

impl NavAgent {
    /// Goes straight, with no thought of what is in the way.
    pub fn head_for(&mut self, goal: Vec2, pace: f32) {
        (self.goal, self.pace, self.progress) = (goal, pace, Progress::Walking);
        self.path.clear();
    }

    pub fn halt(&mut self) {
        self.progress = Progress::Resting;
        self.path.clear();
    }

    pub fn is_under_way(&self) -> bool {
        matches!(self.progress, Progress::Walking | Progress::WantsPath | Progress::Blocked)
    }
}

/// Paths know nothing of bodies, so one that physics has stopped tries to the side.
pub fn sidestep(world: &mut World, &mut Blocked { entity, wanted_shift }: &mut Blocked) {
    let corner =
        world.entity(entity).position().xz() + wanted_shift.normalize_or_zero().perp() * SIDESTEP_METRES;
    let Some(mut agent) = world.get_mut::<NavAgent>(entity) else { return };
    agent.path.push(corner);
    if agent.path.len() > MAX_CORNERS {
        agent.progress = Progress::Lost;
        agent.path.clear();
    }
}

type Walker<'a> = (Moving, &'a Npc, &'a mut Mind, &'a mut NavAgent);

pub fn walk_npcs(tick: Res<Tick>, mut stepper: Stepper, mut npcs: Query<Walker, Without<Passive>>) {
    for (mut body, npc, mut mind, mut agent) in &mut npcs {
        if !mind.is_active(&tick) {
            continue;
        }
        let (here, motion) = (body.placement.position.xz(), body.movement.motion);
        let arrival_radius =
            if mind.opponent.is_some() { CLOSE_METRES } else { npc.archetype.kind.arrival_radius };
        let is_walking = agent.is_under_way() && !mind.is_held();
        if is_walking && agent.path.is_empty() && here.distance(agent.goal) <= arrival_radius {
            (agent.progress, mind.startled) = (Progress::Arrived, true);
        } else if is_walking {
            let speed = agent.pace * npc.speed_multiplier * mind.speed_factor();
            let (way, stride) = (agent.path.last().unwrap_or(&agent.goal) - here, speed * tick.seconds);
            let (distance, step) =
                (way.length(), stepper.step(&mut body, Intent::walk(way / stride), speed, &mut 0.0));
            if step.shift.dot(way) < MIN_HEADWAY * stride.min(distance) * distance {
                mind.startled |= std::mem::replace(&mut agent.progress, Progress::Blocked)
                    == Progress::Walking
                    && mind.opponent.is_none();
            } else if distance <= stride {
                agent.path.pop();
            }
            continue;
        }
        if !motion.grounded || motion.velocity.xz() != Vec2::ZERO {
            stepper.step(&mut body, Intent::default(), 0.0, &mut 0.0);
        }
    }
}
