//! The movement step: one input moves a mover for one fixed slice of time.

mod intent;
mod messages;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod vectors;

use glam::Vec2Swizzles;
use marchland_protocol::MovementRules;

pub use self::intent::{Intent, NotFinite};
use crate::{Chunk, ChunkPos, Layout, Rect, Solid, Vec2, Vec3, Vec3Swizzles};

/// Enough to slide along one solid into another and stop.
const MAX_SLIDES: usize = 3;
/// The run over which the gradient underfoot is measured.
const PROBE_METRES: f32 = 0.125;

/// The ground that movers walk on.
pub trait Land {
    fn layout(&self) -> &Layout;

    /// A chunk that is not there blocks like a wall.
    fn chunk(&self, position: ChunkPos) -> Option<&Chunk>;

    /// Where a mover's whole body must stay.
    fn bounds(&self) -> Rect {
        self.layout().bounds
    }

    fn ground_at(&self, point: Vec2) -> Option<f32> {
        Some(self.chunk(self.layout().chunk_at(point))?.ground.height_at(point))
    }

    /// A short cut for the step: true only if [`Self::solids_near`] would find nothing.
    #[doc(hidden)]
    fn is_open(&self, _point: Vec2, _distance: f32) -> bool {
        false
    }

    fn chunks_in(&self, area: Rect) -> impl Iterator<Item = &Chunk> {
        self.layout().chunks_in(area).iter().filter_map(|position| self.chunk(position))
    }

    /// The solids that may lie within `distance` of `point`.
    fn solids_near(&self, point: Vec2, distance: f32) -> impl Iterator<Item = &Solid> {
        self.chunks_in(Rect::around(point, distance)).flat_map(|chunk| &chunk.solids).filter(move |solid| {
            let reach = solid.footprint.extent() + distance;
            solid.base.xz().distance_squared(point) < reach * reach
        })
    }
}

/// The direction in which a yaw faces.
pub fn facing(yaw: f32) -> Vec2 {
    Vec2::from_angle(yaw).yx()
}

/// The yaw that faces `direction`.
pub fn yaw_of(direction: Vec2) -> f32 {
    direction.yx().to_angle()
}

/// Everything that the step reads and writes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub struct Mover {
    /// Where the feet are.
    pub position: Vec3,
    /// The body turns to where it walks, whatever the aim.
    pub yaw: f32,
    pub speed: f32,
    pub energy: f32,
    pub motion: Motion,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
#[cfg_attr(feature = "internal", derive(serde::Serialize, serde::Deserialize))]
pub struct Motion {
    pub velocity: Vec3,
    pub aim_yaw: f32,
    pub aim_pitch: f32,
    pub grounded: bool,
    pub air_jumps_used: u32,
    /// Seconds until the next jump is allowed.
    pub jump_cooldown: f32,
    /// Energy ran out. Sprint must be released before it works again, or it would stutter.
    pub winded: bool,
}

impl Motion {
    /// Where it aims, 1 long.
    pub fn aim(&self) -> Vec3 {
        let level = facing(self.aim_yaw) * self.aim_pitch.cos();
        Vec3::new(level.x, self.aim_pitch.sin(), level.y)
    }
}

/// What a step did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub struct Stride {
    pub from: Vec3,
    pub shift: Vec2,
    pub sprinted: bool,
    /// Something cut the move short or turned it aside.
    pub blocked: bool,
    /// A solid was within reach of the move.
    pub near_solid: bool,
}

impl Mover {
    pub fn step(&mut self, intent: Intent, rules: &MovementRules, land: &impl Land) -> Stride {
        let from = self.position;
        let sprinted = self.pay_for_sprint(intent, rules);
        let speed = if sprinted { self.speed * rules.sprint_multiplier } else { self.speed };
        let wanted = intent.direction() * speed * rules.step_seconds;

        // Boxes have square corners for movers too, hence more than one radius.
        let reach = wanted.length() + 1.5 * rules.radius;
        let solids = if land.is_open(from.xz(), reach) {
            Vec::new()
        } else {
            Vec::from_iter(land.solids_near(from.xz(), reach))
        };
        let shift = self.walk(wanted, &solids, rules, land);
        self.position += Vec3::new(shift.x, 0.0, shift.y);
        self.jump(intent.jump && !self.stands_on_a_cliff(rules, land), rules);
        self.fall(shift.length(), &solids, rules, land);

        if wanted != Vec2::ZERO {
            self.yaw = yaw_of(wanted);
        }
        (self.motion.aim_yaw, self.motion.aim_pitch) = intent.aim();
        (self.motion.velocity.x, self.motion.velocity.z) = (shift / rules.step_seconds).into();
        let blocked = shift.distance_squared(wanted) > 1e-4;
        Stride { from, shift, sprinted, blocked, near_solid: !solids.is_empty() }
    }

    fn pay_for_sprint(&mut self, intent: Intent, rules: &MovementRules) -> bool {
        let cost = rules.sprint_cost * rules.step_seconds;
        self.motion.winded = intent.sprint && (self.motion.winded || self.energy < cost);
        let sprinting = intent.sprint && !self.motion.winded && intent.direction() != Vec2::ZERO;
        if sprinting {
            self.energy -= cost;
        }
        sprinting
    }

    /// The first of the wanted move and its two axes that is not too steep, slid along solids.
    fn walk(&self, wanted: Vec2, solids: &[&Solid], rules: &MovementRules, land: &impl Land) -> Vec2 {
        let from = self.position.xz();
        let room = land.bounds().grown(-rules.radius);
        let attempt = |wanted: Vec2| {
            let inside = wanted.max((room.min - from).min(Vec2::ZERO)).min((room.max - from).max(Vec2::ZERO));
            let shift = if solids.is_empty() { inside } else { self.slide(inside, solids, rules) };
            let outside_by = |point: Vec2| room.nearest(point).distance(point);
            let leaves_room =
                !room.contains(from + shift) && outside_by(from + shift) > outside_by(from) + 1e-3;
            let highest = self.position.y + shift.length() * rules.max_gradient;
            (!leaves_room && land.ground_at(from + shift).is_some_and(|ground| ground <= highest))
                .then_some(shift)
        };
        let attempts = [wanted, wanted.with_y(0.0), wanted.with_x(0.0)];
        attempts.into_iter().filter(|&wanted| wanted != Vec2::ZERO).find_map(attempt).unwrap_or(Vec2::ZERO)
    }

    fn slide(&self, mut remaining: Vec2, solids: &[&Solid], rules: &MovementRules) -> Vec2 {
        let (from, feet) = (self.position.xz(), self.position.y);
        let in_the_way =
            |solid: &&&Solid| solid.top() > feet + rules.step_height && solid.base.y < feet + rules.height;
        let mut shift = Vec2::ZERO;
        for _ in 0..MAX_SLIDES {
            let contacts = solids
                .iter()
                .filter(in_the_way)
                .filter_map(|solid| solid.sweep(from + shift, remaining, rules.radius));
            let Some(contact) = contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction)) else {
                return shift + remaining;
            };
            shift += remaining * contact.fraction;
            remaining = (remaining * (1.0 - contact.fraction)).reject_from_normalized(contact.normal);
        }
        shift
    }

    /// Ground that is too steep to walk up gives no footing either, or it could be climbed in hops.
    fn stands_on_a_cliff(&self, rules: &MovementRules, land: &impl Land) -> bool {
        let height = |offset: Vec2| land.ground_at(self.position.xz() + offset).unwrap_or(self.position.y);
        let ground = height(Vec2::ZERO);
        let gradient =
            Vec2::from(Vec2::AXES.map(|axis| (height(axis * PROBE_METRES) - ground) / PROBE_METRES));
        self.motion.grounded
            && self.position.y < ground + rules.step_height
            && gradient.length() > rules.max_gradient
    }

    fn jump(&mut self, wanted: bool, rules: &MovementRules) {
        let motion = &mut self.motion;
        // Repeated subtraction can leave a crumb, which must not cost a whole step more.
        motion.jump_cooldown =
            Some(motion.jump_cooldown - rules.step_seconds).filter(|&left| left > 1e-4).unwrap_or(0.0);
        let has_footing = motion.grounded || motion.air_jumps_used < rules.air_jumps;
        if wanted && has_footing && motion.jump_cooldown == 0.0 {
            motion.air_jumps_used += u32::from(!motion.grounded);
            motion.grounded = false;
            motion.velocity.y = rules.jump_speed;
            motion.jump_cooldown = rules.jump_cooldown;
        }
    }

    fn fall(&mut self, walked: f32, solids: &[&Solid], rules: &MovementRules, land: &impl Land) {
        let (point, feet) = (self.position.xz(), self.position.y);
        let floor = solids
            .iter()
            .filter(|solid| solid.top() <= feet + rules.step_height && solid.covers(point, rules.radius))
            .fold(land.ground_at(point).unwrap_or(feet), |floor, solid| floor.max(solid.top()));

        let motion = &mut self.motion;
        let seconds = rules.step_seconds;
        // The exact arc, so that a jump is equally high at every tick rate.
        let airborne = feet + (motion.velocity.y - rules.gravity * seconds / 2.0) * seconds;
        let keeps_footing =
            motion.grounded && feet - floor <= rules.step_height.max(walked * rules.max_gradient);
        motion.grounded = keeps_footing || airborne <= floor;
        if motion.grounded {
            (self.position.y, motion.velocity.y, motion.air_jumps_used) = (floor, 0.0, 0);
        } else {
            self.position.y = airborne;
            motion.velocity.y -= rules.gravity * seconds;
        }
    }
}
