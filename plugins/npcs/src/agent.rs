//! Moves each NPC towards its goal, by the same step that players take.

use marchland_kernel::{
    family::Passive,
    prelude::*,
    protocol::{Locomotion, MovementRules},
    space::{Intent, facing},
};
use marchland_movement::{Moving, MovingItem, Stepper, modified_speed};
use marchland_physics_plugin::Blocked;
use marchland_vitals::Modifiers;
use serde::{Deserialize, Serialize};

use crate::{
    mind::{Mind, Npc},
    words::Progress,
};

/// A step that gets less than this share of the way has met something that sliding will not get round.
const MIN_HEADWAY: f32 = 0.6;
/// The arrival radius in a fight: less than any attack's range.
const CLOSE_METRES: f32 = 0.25;
/// A vehicle is on course if the cosine of its error is more than this. It is at a corner if it is this near.
const ON_COURSE: f32 = 0.95;
const CORNER_METRES: f32 = 0.4;
const CRAWL_SPEED: f32 = 0.2;
const SIDESTEP_METRES: f32 = 1.5;
/// One that has this many corners ahead of it is stepping to and fro between bodies.
const MAX_CORNERS: usize = 256;
/// A path will do for a goal that has moved no further than this.
const DRIFT_METRES: f32 = 3.0;

#[derive(Component, Default, Serialize, Deserialize)]
pub struct NavAgent {
    pub goal: Vec3,
    /// The corners before the goal; the next is last.
    path: Vec<Vec3>,
    /// In metres per second.
    pub pace: f32,
    pub progress: Progress,
    #[serde(default)]
    course: Course,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Course {
    /// It stands until it has a path.
    #[default]
    Unknown,
    /// Its path ends this far from where it was asked to.
    Planned(f32),
    /// Straight on, with no thought of what is in the way.
    Blind,
}

impl NavAgent {
    pub fn head_for(&mut self, goal: Vec3, pace: f32) {
        *self = Self { goal, path: Vec::new(), pace, progress: Progress::Walking, course: Course::Blind };
    }

    /// Meanwhile it keeps to its path, if that leads near enough.
    pub fn want_path_to(&mut self, goal: Vec3) {
        if !self.is_under_way() || self.course == Course::Blind || self.goal.distance(goal) > DRIFT_METRES {
            (self.course, self.path) = (Course::Unknown, Vec::new());
        }
        (self.goal, self.progress) = (goal, Progress::WantsPath);
    }

    pub fn is_waiting_for(&self, goal: Vec3) -> bool {
        self.progress == Progress::WantsPath && self.goal.distance(goal) <= DRIFT_METRES
    }

    /// `corners` are in order.
    pub fn follow(&mut self, mut corners: Vec<Vec3>, end: Vec3) {
        corners.reverse();
        self.course = Course::Planned(end.distance(self.goal));
        (self.goal, self.path, self.progress) = (end, corners, Progress::Walking);
    }

    /// Whether its path ends this near to what it wants. One that goes straight on, or waits for a path, has none.
    pub fn has_path_to_within(&self, metres: f32) -> bool {
        matches!(self.course, Course::Planned(shortfall) if shortfall <= metres)
    }

    pub fn halt(&mut self) {
        self.progress = Progress::Resting;
        self.path.clear();
    }

    pub fn give_up(&mut self) {
        self.progress = Progress::Lost;
        self.path.clear();
    }

    pub fn is_under_way(&self) -> bool {
        matches!(self.progress, Progress::Walking | Progress::WantsPath | Progress::Blocked)
    }
}

/// Paths know nothing of bodies, so one that physics has stopped tries to the side.
pub fn sidestep(world: &mut World, &mut Blocked { entity, wanted_shift }: &mut Blocked) {
    let aside = wanted_shift.normalize_or_zero().perp() * SIDESTEP_METRES;
    let corner = world.entity(entity).position() + Vec3::new(aside.x, 0.0, aside.y);
    let Some(mut agent) = world.get_mut::<NavAgent>(entity) else { return };
    agent.path.push(corner);
    if agent.path.len() > MAX_CORNERS {
        agent.give_up();
    }
}

type Walker<'a> = (Moving, &'a Npc, &'a mut Mind, &'a mut NavAgent, Option<&'a Modifiers>);

pub fn walk_npcs(tick: Res<Tick>, mut stepper: Stepper, mut npcs: Query<Walker, Without<Passive>>) {
    for (mut body, npc, mut mind, mut agent, modifiers) in &mut npcs {
        if !mind.is_active(&tick) {
            continue;
        }
        let (rules, way) = (*stepper.rules_of(&body), agent.goal - body.placement.position);
        let arrival_radius =
            if mind.opponent.is_some() { CLOSE_METRES } else { npc.archetype.kind.arrival_radius };
        let is_waiting = agent.progress == Progress::WantsPath && agent.course == Course::Unknown;
        let is_walking = agent.is_under_way() && !is_waiting && !mind.is_held();
        let distance = if dives(&rules) { way.length() } else { way.xz().length() };
        if is_walking && agent.path.is_empty() && distance <= arrival_radius {
            if agent.progress != Progress::WantsPath {
                (agent.progress, mind.startled) = (Progress::Arrived, true);
            }
        } else if is_walking {
            let speed = modified_speed(agent.pace, modifiers) * npc.speed_multiplier * mind.speed_factor();
            let speed = if is_driven(&rules) {
                driving_speed(&rules, &body, &agent, speed, mind.opponent.is_some())
            } else {
                speed
            };
            if !advance(&mut stepper, &mut body, &mut agent, (speed, tick.seconds))
                && agent.progress == Progress::Walking
            {
                agent.progress = Progress::Blocked;
                mind.startled |= mind.opponent.is_none();
            }
            continue;
        }
        if !body.movement.motion.is_at_rest() || body.movement.motion.velocity != Vec3::ZERO {
            stepper.step(&mut body, Intent::default(), 0.0, &mut 0.0);
        }
    }
}

/// It chooses its height.
pub fn dives(rules: &MovementRules) -> bool {
    matches!(rules.locomotion(), Locomotion::Fly | Locomotion::Swim)
}

fn is_driven(rules: &MovementRules) -> bool {
    matches!(rules.locomotion(), Locomotion::Boat | Locomotion::Vehicle)
}

/// A vehicle keeps to its path by braking before each corner, and crawling until it has turned. It does not brake for its prey.
fn driving_speed(
    rules: &MovementRules,
    body: &MovingItem,
    agent: &NavAgent,
    speed: f32,
    is_chasing: bool,
) -> f32 {
    let way = (agent.path.last().unwrap_or(&agent.goal) - body.placement.position).xz();
    match facing(body.placement.yaw).dot(way.normalize_or_zero()) {
        ..ON_COURSE => speed.min(CRAWL_SPEED),
        _ if is_chasing && agent.path.is_empty() => speed,
        _ => speed.min((rules.acceleration * way.length()).sqrt()),
    }
}

/// Takes a step towards the next corner. Returns whether it has made headway.
fn advance(
    stepper: &mut Stepper,
    body: &mut MovingItem,
    agent: &mut Mut<NavAgent>,
    (speed, seconds): (f32, f32),
) -> bool {
    let (rules, placement, movement) = (*stepper.rules_of(body), *body.placement, *body.movement);
    let (way, stride) = (agent.path.last().unwrap_or(&agent.goal) - placement.position, speed * seconds);
    // One that dives eases into its height, and comes to it as it arrives.
    let rising = || (way.y / way.xz().length().max(speed / 2.0)).clamp(-1.0, 1.0);
    let intent = Intent::walk(way.xz() / stride);
    let step =
        stepper.step(body, if dives(&rules) { intent.rising(rising()) } else { intent }, speed, &mut 0.0);

    let (distance, motion) = (way.xz().length(), body.movement.motion);
    if agent.course == Course::Blind
        && movement.motion.grounded
        && !motion.grounded
        && !motion.afloat
        && !dives(&rules)
    {
        // It does not wander off a ledge.
        (*body.placement, *body.movement) = (placement, movement);
        return false;
    }
    // A vehicle that is still turning or gathering speed cannot tell yet.
    let expected = if is_driven(&rules) { movement.motion.momentum.length() * seconds } else { stride };
    let is_turning = is_driven(&rules) && speed <= CRAWL_SPEED && body.placement.yaw != placement.yaw;
    let is_blocked = step.blocked
        && !is_turning
        && step.shift.dot(way.xz()) < MIN_HEADWAY * expected.max(0.01).min(distance) * distance;
    // A corner may be a little nearer to a wall than it can get.
    let is_there = distance <= stride.max(if is_driven(&rules) { CORNER_METRES } else { 0.0 })
        || (is_blocked && distance <= rules.radius);
    !is_blocked | (is_there && agent.path.pop().is_some())
}
