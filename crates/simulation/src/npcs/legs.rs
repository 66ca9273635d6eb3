//! Walks each NPC towards its goal, by the same step that players take.

use bevy_ecs::prelude::*;
use marchland_space::{Intent, Vec2, Vec3Swizzles};

use super::{Mind, Npc, words::Progress};
use crate::{
    entity::traits::Passive,
    movement::{Moving, Stepper},
    setting::Tick,
};

/// A step that gets less than this share of the way has met something that sliding will not get round.
const MIN_HEADWAY: f32 = 0.6;
/// The arrival radius in a fight: less than any attack's range.
const CLOSE_METRES: f32 = 0.25;
const SIDESTEP_METRES: f32 = 1.5;
/// One that has this many corners ahead of it is stepping to and fro between bodies.
const MAX_CORNERS: usize = 64;

#[derive(Component)]
pub struct Legs {
    pub(super) goal: Vec2,
    /// The corners before the goal; the next is last.
    pub(super) path: Vec<Vec2>,
    /// In metres per second.
    pub(super) pace: f32,
    pub(super) progress: Progress,
}

impl Legs {
    /// Goes straight, with no thought of what is in the way.
    pub(super) fn head_for(&mut self, goal: Vec2, pace: f32) {
        (self.goal, self.pace, self.progress) = (goal, pace, Progress::Walking);
        self.path.clear();
    }

    /// Paths know nothing of bodies, so one that physics has stopped tries to the side.
    pub fn sidestep(&mut self, here: Vec2, blocked: Vec2) {
        self.path.push(here + blocked.normalize_or_zero().perp() * SIDESTEP_METRES);
        if self.path.len() > MAX_CORNERS {
            self.progress = Progress::Lost;
            self.path.clear();
        }
    }

    pub(super) fn halt(&mut self) {
        self.progress = Progress::Resting;
        self.path.clear();
    }

    pub(super) fn is_under_way(&self) -> bool {
        matches!(self.progress, Progress::Walking | Progress::WantsPath | Progress::Blocked)
    }
}

type Walker<'a> = (Moving, &'a Npc, &'a mut Mind, &'a mut Legs);

pub fn walk_npcs(tick: Res<Tick>, mut stepper: Stepper, mut npcs: Query<Walker, Without<Passive>>) {
    for (mut body, npc, mut mind, mut legs) in &mut npcs {
        if !mind.is_active(&tick) {
            continue;
        }
        let (here, motion) = (body.placement.position.xz(), body.movement.motion);
        let arrival_radius =
            if mind.quarry.is_some() { CLOSE_METRES } else { npc.calling.kind.arrival_radius };
        let is_walking = legs.is_under_way() && !mind.is_held();
        if is_walking && legs.path.is_empty() && here.distance(legs.goal) <= arrival_radius {
            (legs.progress, mind.startled) = (Progress::Arrived, true);
        } else if is_walking {
            let speed = legs.pace * npc.speed_multiplier * mind.speed_factor();
            let (way, stride) = (legs.path.last().unwrap_or(&legs.goal) - here, speed * tick.seconds);
            let (distance, step) =
                (way.length(), stepper.step(&mut body, Intent::walk(way / stride), speed, &mut 0.0));
            if step.shift.dot(way) < MIN_HEADWAY * stride.min(distance) * distance {
                mind.startled |= std::mem::replace(&mut legs.progress, Progress::Blocked)
                    == Progress::Walking
                    && mind.quarry.is_none();
            } else if distance <= stride {
                legs.path.pop();
            }
            continue;
        }
        if !motion.grounded || motion.velocity.xz() != Vec2::ZERO {
            stepper.step(&mut body, Intent::default(), 0.0, &mut 0.0);
        }
    }
}
