//! What all that move by the step have in common.

use bevy_ecs::{query::QueryData, system::SystemParam};
use marchland_kernel::{
    frame::Animation,
    prelude::*,
    protocol::{Locomotion, MovementRules},
    sight::Marks,
    space::{Intent, Motion, Mover, Stride, Surroundings},
};
use marchland_vitals::{CONCEALED, Health, STUNNED};
use serde::{Deserialize, Serialize};

use crate::footing::Footing;

/// One that falls this fast under the ground, with nothing below it, has fallen out of the world.
const ABYSS_SPEED: f32 = 25.0;

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[require(Animation, Footing, Posture)]
pub struct Movement {
    /// At a walk.
    #[serde(skip)]
    pub speed: f32,
    #[serde(skip)]
    pub locomotion: Locomotion,
    pub motion: Motion,
}

impl Default for Movement {
    fn default() -> Self {
        Self {
            speed: 0.0,
            locomotion: Locomotion::default(),
            motion: Motion { grounded: true, ..Motion::default() },
        }
    }
}

/// What another plugin has it show while it is alive and on the ground.
#[derive(Component, Default, PartialEq)]
pub struct Posture(pub Option<AnimationState>);

/// Numbered as `Pose.animation` says.
#[derive(Clone, Copy, PartialEq)]
pub enum AnimationState {
    Idle = 0,
    Walk = 1,
    Run = 2,
    Airborne = 3,
    Harvest = 4,
    Dead = 5,
    Stunned = 6,
    Cast = 7,
    Defend = 8,
    Sneak = 9,
    Swim = 10,
    Fly = 11,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Moving {
    entity: Entity,
    pub id: &'static NetId,
    pub placement: &'static mut Placement,
    pub movement: &'static mut Movement,
    footing: &'static mut Footing,
    rules: Option<&'static OwnRules>,
}

/// This tick's steps, for physics to check.
#[derive(Resource, Default)]
pub struct Strides(pub Vec<(EntityId, Entity, Stride)>);

/// Only on a mover whose rules are not the game's.
#[derive(Component, PartialEq)]
pub struct OwnRules(pub MovementRules);

impl OwnRules {
    pub(crate) fn marks(&self) -> Marks {
        Marks::of_size(self.0.radius, self.0.height)
    }
}

pub fn rules_of(world: &World, entity: EntityRef) -> MovementRules {
    entity.get::<OwnRules>().map_or(world.resource::<RegionInfo>().movement, |own| own.0)
}

/// Those that this tick's steps have found falling fast.
#[derive(Resource, Default)]
pub struct Plummeting(pub(crate) Vec<EntityId>);

impl Plummeting {
    #[inline]
    pub fn note(&mut self, id: EntityId, motion: &Motion) {
        self.0.extend((motion.velocity.y < -ABYSS_SPEED).then_some(id));
    }
}

#[derive(SystemParam)]
pub struct Stepper<'w> {
    region: Res<'w, RegionInfo>,
    terrain: Res<'w, Terrain>,
    pub(crate) strides: ResMut<'w, Strides>,
    plummeting: ResMut<'w, Plummeting>,
}

impl Stepper<'_> {
    #[inline]
    pub fn rules_of<'a>(&'a self, body: &'a MovingItem) -> &'a MovementRules {
        body.rules.map_or(&self.region.movement, |own| &own.0)
    }

    #[inline]
    pub fn step(&mut self, body: &mut MovingItem, intent: Intent, speed: f32, energy: &mut f32) -> Stride {
        let (Placement { position, yaw }, motion) = (*body.placement, body.movement.motion);
        let mut mover = Mover { position, yaw, speed, energy: *energy, motion };
        let rules = body.rules.map_or(&self.region.movement, |own| &own.0);
        let aim = position.xz() + intent.direction() * speed * rules.step_seconds;
        let stride = mover.step(
            intent,
            rules,
            &body.footing.at(position.xz(), aim, &self.terrain, rules.max_gradient),
        );
        if stride.embedded {
            mover.position = Surroundings::new(&*self.terrain, rules).way_out(position);
            mover.motion = Motion { grounded: false, remainder: Vec3::ZERO, ..mover.motion };
        }
        self.plummeting.note(body.id.0, &mover.motion);

        body.placement.set_if_neq(Placement { position: mover.position, yaw: mover.yaw });
        (body.movement.motion, *energy) = (mover.motion, mover.energy);
        if stride.shift != Vec2::ZERO {
            self.strides.0.push((body.id.0, body.entity, stride));
        }
        stride
    }
}

type Animated<'a> = (&'a Movement, &'a Posture, Option<&'a Health>, Option<&'a Cooldowns>, &'a mut Animation);

pub fn animate_movers(mut movers: Query<Animated>) {
    for (movement, Posture(posture), health, cooldowns, mut animation) in &mut movers {
        let is = |name| cooldowns.is_some_and(|it| it.is_running(name));
        let pace = movement.motion.velocity.xz().length() / movement.speed.max(f32::EPSILON);
        let (state, blend) = match (*posture, pace) {
            _ if health.is_some_and(|it| !it.is_alive()) => (AnimationState::Dead, 1.0),
            _ if movement.motion.afloat => match movement.locomotion {
                Locomotion::Fly => (AnimationState::Fly, pace.min(1.0)),
                _ => (AnimationState::Swim, pace.min(1.0)),
            },
            _ if !movement.motion.grounded => (AnimationState::Airborne, 1.0),
            (Some(posture), _) => (posture, 1.0),
            _ if is(STUNNED) => (AnimationState::Stunned, 1.0),
            _ if is(CONCEALED) => (AnimationState::Sneak, 1.0),
            (None, 1.3..) => (AnimationState::Run, 1.0),
            (None, 0.02..) => (AnimationState::Walk, pace.min(1.0)),
            (None, _) => (AnimationState::Idle, 0.0),
        };
        animation.set_if_neq(Animation { state: state as u16, blend });
    }
}
