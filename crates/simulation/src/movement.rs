//! What players and NPCs share when they move.

use bevy_ecs::{prelude::*, query::QueryData, system::SystemParam};
use marchland_space::{Intent, Land, Motion, Mover, Stride, Vec3, Vec3Swizzles};

use crate::{
    border::handoff,
    entity::{
        NetId,
        traits::{self, Carried},
    },
    footing::Footing,
    harvest::Harvesting,
    land::Terrain,
    npcs::Mind,
    physics::{bodies, sweeps::Sweeps},
    players::timers::Timers,
    points::inside,
    setting::Setting,
    vitals::Health,
};

/// One that is put no higher than this above the ground stands on it.
const STANDING_METRES: f32 = 0.05;
/// Nothing is put higher or lower: physics would refuse the whole region's requests.
pub const MAX_HEIGHT_METRES: f32 = 20_000.0;

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Placement {
    pub position: Vec3,
    pub yaw: f32,
}

#[derive(Component, Clone, Copy, PartialEq)]
#[require(Animation, Footing)]
pub struct Movement {
    /// At a walk.
    pub speed: f32,
    pub motion: Motion,
}

#[derive(Component, Clone, Copy, Default, PartialEq)]
pub struct Animation {
    pub state: AnimationState,
    /// From 0 to 1.
    pub blend: f32,
}

/// Numbered as `Pose.animation` says.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum AnimationState {
    #[default]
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

/// How a mover gets about just now.
#[derive(Clone, Copy)]
pub enum Mode {
    Walking,
    Jumping,
    Falling,
    Carried,
}

impl Mode {
    /// As scripts name them, in the order of their numbers.
    pub const NAMES: [&str; 4] = ["walking", "jumping", "falling", "carried"];

    pub fn of(entity: EntityRef) -> Option<Self> {
        Some(match entity.get::<Movement>()?.motion {
            _ if entity.contains::<Carried>() => Self::Carried,
            Motion { grounded: true, .. } => Self::Walking,
            Motion { velocity, .. } if velocity.y > 0.0 => Self::Jumping,
            _ => Self::Falling,
        })
    }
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

/// Takes movement steps, and has physics check those that pass near a solid.
#[derive(SystemParam)]
pub struct Stepper<'w> {
    setting: Res<'w, Setting>,
    terrain: Res<'w, Terrain>,
    sweeps: ResMut<'w, Sweeps>,
}

impl Stepper<'_> {
    pub fn step(&mut self, body: &mut MovingItem, intent: Intent, speed: f32, energy: &mut f32) -> Stride {
        let (Placement { position, yaw }, motion) = (*body.placement, body.movement.motion);
        let mut mover = Mover { position, yaw, speed, energy: *energy, motion };
        let stride =
            mover.step(intent, &self.setting.movement, &body.footing.at(position.xz(), &self.terrain));

        body.placement.set_if_neq(Placement { position: mover.position, yaw: mover.yaw });
        body.movement.motion = mover.motion;
        *energy = mover.energy;
        self.sweeps.consider(body.id.0, body.entity, stride);
        stride
    }
}

/// Moves anything at once, within the zone. A mover is not put under the ground, and falls from above it.
pub fn put_at(world: &mut World, entity: Entity, wanted: Vec3) {
    let (terrain, wanted) =
        (world.resource::<Terrain>(), wanted.with_y(wanted.y.clamp(-MAX_HEIGHT_METRES, MAX_HEIGHT_METRES)));
    let point = inside(terrain.layout().bounds, wanted.xz());
    let ground = world.entity(entity).contains::<Movement>().then(|| terrain.distant_ground_at(point));
    let parts = world.entity_mut(entity).into_components_mut::<(&mut Placement, Option<&mut Movement>)>();
    let Ok((mut placement, movement)) = parts else { return };
    placement.position = Vec3::new(point.x, ground.map_or(wanted.y, |ground| ground.max(wanted.y)), point.y);
    if let Some((mut movement, ground)) = movement.zip(ground) {
        movement.motion.grounded = wanted.y <= ground + STANDING_METRES;
    }
    bodies::wake(world, entity);
    traits::note_change(world, entity);
    handoff::note_displacement(world, entity);
}

type Animated<'a> =
    (&'a Movement, &'a Health, Option<&'a Mind>, Option<&'a Timers>, Has<Harvesting>, &'a mut Animation);

pub fn animate_movers(mut movers: Query<Animated>) {
    for (movement, health, mind, timers, harvesting, mut animation) in &mut movers {
        let posture = match () {
            () if !health.is_alive() => Some(AnimationState::Dead),
            () if !movement.motion.grounded => Some(AnimationState::Airborne),
            () if harvesting => Some(AnimationState::Harvest),
            () => mind.and_then(Mind::posture).or_else(|| timers?.posture()),
        };
        let pace = movement.motion.velocity.xz().length() / movement.speed.max(f32::EPSILON);
        let (state, blend) = match (posture, pace) {
            (Some(posture), _) => (posture, 1.0),
            (None, 1.3..) => (AnimationState::Run, 1.0),
            (None, 0.02..) => (AnimationState::Walk, pace.min(1.0)),
            (None, _) => (AnimationState::Idle, 0.0),
        };
        animation.set_if_neq(Animation { state, blend });
    }
}
