//! Rigid bodies. The region holds their state, and physics moves it on by a tick at a time.
//!
//! Ghosts are in the scene as bodies like any other, and are put back each tick to where their owner says.
//! So both regions work out a collision across a border, and each keeps the outcome for its own body.

use std::collections::BTreeMap;

use bevy_ecs::{prelude::*, system::SystemParam};
use marchland_cluster_proto::{BodyMotion, BodyRecord, BodyState, Quaternion, StepResponse, effect};
use marchland_game::BodyKind;
use marchland_space::{EntityId, EulerRot, Land, Quat, Vec3, Vec3Swizzles, wire};

use super::{
    Exchange,
    scene::{self, Scene, State},
};
use crate::{
    border::{effects, ghosts::Ghosts},
    entity::{self, NetId, Parts},
    land::Terrain,
    movement::Placement,
    setting::{Setting, Tick},
    spawners,
};

/// No blow makes a body faster, so none can outrun the ground that its scene has.
const MAX_SPEED: f32 = 25.0;
/// One that is this far under the ground has fallen out of the world.
const ABYSS_METRES: f32 = 10.0;

/// Of one kind, in a cube as large as one of them. Contacts grow with the square of it, so any more wait their turn.
const MAX_HEAPED: usize = 32;

#[derive(Component)]
pub struct Rigid(pub BodyRecord);

impl Rigid {
    pub fn upright(kind: String, yaw: f32) -> BodyRecord {
        BodyRecord { kind, motion: Some(BodyMotion { rotation: upright_at(yaw), ..BodyMotion::default() }) }
    }

    pub fn rotation(&self) -> Quat {
        self.0.motion.map_or(Quat::IDENTITY, rotation_of)
    }

    pub fn velocity(&self) -> Vec3 {
        wire::vec3(self.0.motion.and_then(|motion| motion.velocity))
    }

    /// A change too small for the scene to be told of is none.
    fn speed_up(&mut self, change: Vec3) {
        if change.length() < 2.0 * scene::SLACK_SPEED {
            return;
        }
        let velocity = wire::vector3((self.velocity() + change).clamp_length_max(MAX_SPEED));
        let motion = self.0.motion.get_or_insert_default();
        (motion.velocity, motion.asleep) = (velocity, false);
    }
}

fn upright_at(yaw: f32) -> Option<Quaternion> {
    let [x, y, z, w] = Quat::from_rotation_y(yaw).to_array();
    Some(Quaternion { x, y, z, w })
}

fn rotation_of(motion: BodyMotion) -> Quat {
    motion.rotation.map_or(Quat::IDENTITY, |Quaternion { x, y, z, w }| Quat::from_xyzw(x, y, z, w))
}

/// Call when something other than physics has moved an entity. Like those below, it does nothing to
/// anything but a body.
pub fn wake(world: &mut World, entity: Entity) {
    let Some(mut rigid) = world.get_mut::<Rigid>(entity) else { return };
    rigid.0.motion.get_or_insert_default().asleep = false;
    let id = world.entity(entity).part::<NetId>().0;
    world.resource_mut::<Scene>().outdate(id);
}

/// Stands it up at rest, facing as its placement says.
pub fn set_upright(world: &mut World, entity: Entity) {
    let rotation = upright_at(world.entity(entity).part::<Placement>().yaw);
    if let Some(mut rigid) = world.get_mut::<Rigid>(entity) {
        rigid.0.motion = Some(BodyMotion { rotation, ..BodyMotion::default() });
    }
    wake(world, entity);
}

/// How far above the ground the entity's position is when it is put down: a body's is its centre.
pub fn clearance(world: &World, entity: Entity) -> f32 {
    kind_of(world, entity).map_or(0.0, clearance_of)
}

pub fn clearance_of(kind: &BodyKind) -> f32 {
    kind.shape.height / 2.0 + 0.05
}

fn kind_of(world: &World, entity: Entity) -> Option<&BodyKind> {
    world.resource::<Setting>().game.bodies.get(&world.get::<Rigid>(entity)?.0.kind)
}

pub fn apply_impulse(world: &mut World, entity: Entity, impulse: Vec3) {
    if let Some((mass, mut rigid)) =
        kind_of(world, entity).map(|kind| kind.mass).zip(world.get_mut::<Rigid>(entity))
    {
        rigid.speed_up(impulse / mass);
    }
}

/// Unlike impulses, pushes do not add up: several may be on their way before the first shows.
pub fn push(world: &mut World, entity: Entity, velocity: Vec3) {
    if let Some((mut rigid, direction)) = world.get_mut::<Rigid>(entity).zip(velocity.try_normalize()) {
        let lacking = (velocity - rigid.velocity()).dot(direction).max(0.0);
        rigid.speed_up(direction * lacking);
    }
}

/// The region's own bodies and its ghosts. Those that the game no longer defines are left where they are.
#[derive(SystemParam)]
pub struct Known<'w, 's> {
    setting: Res<'w, Setting>,
    ghosts: Res<'w, Ghosts>,
    own: Query<'w, 's, (&'static NetId, &'static Placement, &'static Rigid)>,
}

impl Known<'_, '_> {
    /// Whether one of the region's own is moving, or might be hit by a ghost.
    pub(super) fn are_astir(&self) -> bool {
        !self.own.is_empty() && self.all().any(|(_, (_, state))| !state.motion.asleep)
    }

    pub(super) fn states(&self) -> BTreeMap<EntityId, (&BodyKind, State)> {
        let (mut states, mut heaps) = (BTreeMap::from_iter(self.all()), BTreeMap::<_, usize>::new());
        states.retain(|_, &mut (kind, state)| {
            let size =
                kind.shape.solid().map_or(1.0, |solid| solid.height.max(2.0 * solid.footprint.extent()));
            let heap = heaps
                .entry((size.to_bits(), (state.position / size).floor().as_ivec3().to_array()))
                .or_default();
            *heap += 1;
            *heap <= MAX_HEAPED
        });
        states
    }

    fn all(&self) -> impl Iterator<Item = (EntityId, (&BodyKind, State))> {
        let ghosts = self
            .ghosts
            .bodies()
            .filter_map(|(id, body)| Some((id, wire::vec3(body.position), body.record.as_ref()?)));
        let own = self.own.iter().map(|(id, placement, rigid)| (id.0, placement.position, &rigid.0));
        ghosts.chain(own).filter_map(|(id, position, record)| {
            Some((
                id,
                (self.setting.game.bodies.get(&record.kind)?, State { position, motion: record.motion? }),
            ))
        })
    }
}

pub fn move_bodies(world: &mut World) {
    world.resource_mut::<Exchange>().response.take().into_iter().for_each(|response| apply(world, response));
}

pub fn catch_up_with_physics(world: &mut World) {
    std::mem::take(&mut world.resource_mut::<Exchange>().late)
        .into_iter()
        .for_each(|late| apply(world, late));
}

/// Leaves out the bodies that have been hit or moved since the request, or the answer would undo that.
pub fn sift_late_answer(world: &World, mut late: StepResponse) -> StepResponse {
    let is_current = |moved: &BodyState| {
        let id = EntityId::try_from(&moved.id).ok()?;
        let body = world.entity(entity::find(world, id)?);
        let state =
            State { position: body.part::<Placement>().position, motion: body.get::<Rigid>()?.0.motion? };
        Some(world.resource::<Scene>().knew_at(late.tick, id, state))
    };
    late.moved.retain(|moved| is_current(moved) != Some(false));
    late
}

fn apply(world: &mut World, response: StepResponse) {
    let origin = scene::origin(world.resource());
    for (id, state) in response.moved.iter().filter_map(|moved| plausible(moved, origin)) {
        world.resource_mut::<Scene>().note_move(id, state);
        if let Some(entity) = entity::find(world, id) {
            adopt(world, entity, state);
        }
    }
    for push in response.pushes {
        if let (Ok(id), Some(velocity)) = (EntityId::try_from(&push.body), push.velocity)
            && entity::find(world, id).is_none()
            && wire::vec3(push.velocity).is_finite()
            && !world.resource::<Tick>().store_away
        {
            effects::inflict(world, id, effect::Kind::Push(velocity));
        }
    }
}

fn plausible(moved: &BodyState, origin: Vec3) -> Option<(EntityId, State)> {
    let state = State { position: wire::vec3(moved.position) + origin, motion: moved.motion? };
    let numbers = [state.position, wire::vec3(state.motion.velocity), wire::vec3(state.motion.spin)];
    let is_sound = numbers.iter().all(|it| it.is_finite()) && rotation_of(state.motion).is_normalized();
    EntityId::try_from(&moved.id).ok().zip(is_sound.then_some(state))
}

fn adopt(world: &mut World, entity: Entity, state: State) {
    let (terrain, point) = (world.resource::<Terrain>(), state.position.xz());
    let has_fallen = terrain.ground_at(point).is_some_and(|ground| state.position.y < ground - ABYSS_METRES);
    if has_fallen || !terrain.layout().bounds.contains(point) {
        return spawners::destroy(world, entity);
    }
    // One that cannot be handed off stops where the region's knowledge ends.
    if terrain.bounds().contains(point)
        && let Ok((mut placement, mut rigid)) =
            world.entity_mut(entity).into_components_mut::<(&mut Placement, &mut Rigid)>()
    {
        rigid.0.motion = Some(state.motion);
        *placement = Placement { position: state.position, yaw: rigid.rotation().to_euler(EulerRot::YXZ).0 };
    }
}
