//! What all that walk have in common.

use bevy_ecs::{query::QueryData, system::SystemParam};
use marchland_kernel::{
    dirty,
    family::{ControlChanged, Passive},
    fields::{self, FieldChanged, StoredFields},
    frame::Animation,
    prelude::*,
    properties::{Placed, Placing},
    space::{Intent, Motion, Mover, Stride},
    value::Field,
};
use marchland_vitals::{CONCEALED, Health, STUNNED};
use serde::{Deserialize, Serialize};

use crate::footing::Footing;

/// A stored field, which overrides the speed that an entity would have.
pub const SPEED: Field = Field::property("speed");
/// One that is put no higher than this above the ground stands on it.
const STANDING_METRES: f32 = 0.05;

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[require(Animation, Footing, Posture)]
pub struct Movement {
    /// At a walk.
    #[serde(skip)]
    pub speed: f32,
    pub motion: Motion,
}

impl Default for Movement {
    fn default() -> Self {
        Self { speed: 0.0, motion: Motion { grounded: true, ..Motion::default() } }
    }
}

/// In place of the game's `movement.speed`.
#[derive(Component)]
pub struct Gait {
    pub speed: f32,
    /// While something else moves it.
    pub passive_speed: f32,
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
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Moving {
    entity: Entity,
    pub id: &'static NetId,
    pub placement: &'static mut Placement,
    pub movement: &'static mut Movement,
    footing: &'static mut Footing,
}

/// This tick's steps, for physics to check.
#[derive(Resource, Default)]
pub struct Strides(pub Vec<(EntityId, Entity, Stride)>);

#[derive(SystemParam)]
pub struct Stepper<'w> {
    region: Res<'w, RegionInfo>,
    terrain: Res<'w, Terrain>,
    pub(crate) strides: ResMut<'w, Strides>,
}

impl Stepper<'_> {
    #[inline]
    pub fn step(&mut self, body: &mut MovingItem, intent: Intent, speed: f32, energy: &mut f32) -> Stride {
        let (Placement { position, yaw }, motion) = (*body.placement, body.movement.motion);
        let mut mover = Mover { position, yaw, speed, energy: *energy, motion };
        let stride =
            mover.step(intent, &self.region.movement, &body.footing.at(position.xz(), &self.terrain));

        body.placement.set_if_neq(Placement { position: mover.position, yaw: mover.yaw });
        (body.movement.motion, *energy) = (mover.motion, mover.energy);
        if stride.shift != Vec2::ZERO {
            self.strides.0.push((body.id.0, body.entity, stride));
        }
        stride
    }
}

pub fn set_gait(world: &mut World, entity: Entity, gait: Gait) {
    world.entity_mut(entity).insert(gait);
    follow_control(world, &mut ControlChanged { entity });
}

pub fn follow_control(world: &mut World, &mut ControlChanged { entity }: &mut ControlChanged) {
    let parts = world.entity(entity);
    let own =
        parts.get::<Gait>().map(|it| if parts.contains::<Passive>() { it.passive_speed } else { it.speed });
    let speed = StoredFields::of(parts)
        .number(&SPEED)
        .or(own)
        .unwrap_or(world.resource::<RegionInfo>().game.movement.speed);
    if let Some(mut movement) = world.get_mut::<Movement>(entity) {
        movement.speed = speed;
        fields::outdate_cache(world, entity);
    }
}

pub fn follow_speed(world: &mut World, FieldChanged { entity, field, .. }: &mut FieldChanged) {
    if *field == SPEED {
        follow_control(world, &mut ControlChanged { entity: *entity });
        dirty::restate(world, *entity);
    }
}

pub fn follow_placement(world: &mut World, &mut Placed { entity, how }: &mut Placed) {
    let Some(&Movement { motion, .. }) = world.get(entity) else { return };
    let mut position = world.entity(entity).position();
    let motion = match how {
        Placing::Turned => return,
        // It is not put under the ground, and falls from above it.
        Placing::Moved => {
            let ground = world.resource::<Terrain>().distant_ground_at(position.xz());
            position.y = position.y.max(ground);
            Motion { grounded: position.y <= ground + STANDING_METRES, ..motion }
        }
        Placing::Landed => Movement::default().motion,
        Placing::Carried => Motion { grounded: true, ..motion },
        // It falls from wherever it has been let go.
        Placing::Retied => Motion { aim_yaw: motion.aim_yaw, ..Motion::default() },
    };
    if let Ok((mut placement, mut movement)) =
        world.entity_mut(entity).into_components_mut::<(&mut Placement, &mut Movement)>()
    {
        placement.set_if_neq(Placement { position, ..*placement });
        movement.motion = motion;
    }
}

type Animated<'a> = (&'a Movement, &'a Posture, Option<&'a Health>, Option<&'a Cooldowns>, &'a mut Animation);

pub fn animate_movers(mut movers: Query<Animated>) {
    for (movement, Posture(posture), health, cooldowns, mut animation) in &mut movers {
        let is = |name| cooldowns.is_some_and(|it| it.is_running(name));
        let pace = movement.motion.velocity.xz().length() / movement.speed.max(f32::EPSILON);
        let (state, blend) = match (*posture, pace) {
            _ if health.is_some_and(|it| !it.is_alive()) => (AnimationState::Dead, 1.0),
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
