//! Builds each tick's frame from change detection, once, however many gateways watch.

use std::collections::BTreeSet;

use bevy_ecs::{prelude::*, query::Allow};
use marchland_cluster_proto::{Frame, Handoff, PrivateChange, Provisional, Spawn, poses};
use marchland_protocol::{self as protocol, Demeanour, DemeanourChange, HealthChange, Pose};
use marchland_space::EntityId;
use slab::Slab;

use super::{
    audience,
    private::{Committed, Own},
    public,
};
use crate::{
    entity::{Departure, Entities, Handoffs, NetId, Parts, traits::Dormant},
    harvest::objects::Depleted,
    movement::{Animation, Movement, Placement},
    npcs::Mind,
    physics::bodies::Rigid,
    setting::{Setting, Tick},
    vitals::Health,
};

#[derive(Resource, Default)]
pub struct Draft {
    pub frame: Frame,
    slots: Slab<()>,
    /// Those to describe in full again.
    restated: BTreeSet<EntityId>,
}

/// What gateways were last told, so that changes too small to show are not sent.
#[derive(Component)]
pub struct Published {
    slot: u32,
    pose: Pose,
    health: Option<protocol::Health>,
    demeanour: Option<Demeanour>,
}

#[derive(Component, PartialEq)]
pub struct PublishedPrivately(Provisional);

type Moved = Or<(Changed<Placement>, Changed<Animation>, Changed<Rigid>)>;
type Posed<'a> = (&'a Placement, Option<&'a Animation>, Option<&'a Rigid>, &'a mut Published);
type Replicated = (With<NetId>, Without<Depleted>, Allow<Dormant>);

pub fn is_delta(draft: Res<Draft>) -> bool {
    !draft.frame.keyframe
}

pub fn publish_poses(mut draft: ResMut<Draft>, mut moved: Query<Posed, Moved>, mut last_size: Local<usize>) {
    let mut packed = Vec::with_capacity(*last_size + *last_size / 8);
    for (placement, animation, rigid, mut published) in &mut moved {
        let pose = public::pose(placement, animation, rigid);
        if std::mem::replace(&mut published.pose, pose) != pose {
            poses::pack(&mut packed, published.slot, &pose);
        }
    }
    *last_size = packed.len();
    draft.frame.poses = packed.into();
}

pub fn publish_healths(
    mut draft: ResMut<Draft>,
    mut changed: Query<(&Health, &mut Published), Changed<Health>>,
) {
    for (health, mut published) in &mut changed {
        let health = Some(public::health(health));
        if std::mem::replace(&mut published.health, health) != health {
            draft.frame.healths.push(HealthChange { slot: published.slot, health });
        }
    }
}

pub fn publish_demeanours(
    mut draft: ResMut<Draft>,
    mut changed: Query<(&Mind, &mut Published), Changed<Mind>>,
) {
    for (mind, mut published) in &mut changed {
        let demeanour = Some(mind.demeanour());
        if std::mem::replace(&mut published.demeanour, demeanour) != demeanour {
            draft.frame.demeanours.push(DemeanourChange { slot: published.slot, demeanour });
        }
    }
}

pub fn publish_private_state(
    (tick, setting, entities): (Res<Tick>, Res<Setting>, Res<Entities>),
    mut draft: ResMut<Draft>,
    bodies: Query<(&Placement, &Movement)>,
    mut players: Query<(Own, Ref<Committed>, &Published, &mut PublishedPrivately)>,
) {
    for (own, committed, published, mut last) in &mut players {
        let body_of =
            |id| bodies.get(entities.get(id)?).ok().map(|(&placement, &movement)| (placement, movement));
        let provisional = last
            .set_if_neq(PublishedPrivately(own.provisional(&tick, &setting.game, body_of)))
            .then(|| last.0.clone());
        let durable = committed.is_changed().then(|| Box::new(committed.0.clone()));
        if provisional.is_some() || durable.is_some() {
            draft.frame.privates.push(PrivateChange { slot: published.slot, provisional, durable });
        }
    }
}

pub fn publish_depleted_objects(mut draft: ResMut<Draft>, objects: Query<Ref<Depleted>>) {
    let keyframe = draft.frame.keyframe;
    let news = objects.iter().filter(|depleted| keyframe || depleted.is_added());
    draft.frame.depleted.extend(news.filter_map(|depleted| depleted.0.object));
}

/// For a change that frames have no shorter word for.
pub fn restate(world: &mut World, entity: Entity) {
    if let Ok((id, _)) = world.entity(entity).get_components::<(&NetId, &Published)>() {
        let id = id.0;
        world.resource_mut::<Draft>().restated.insert(id);
    }
}

/// Describes new and restated entities in full; in a keyframe, all of them.
pub fn publish_spawns(
    world: &mut World,
    all: &mut QueryState<Entity, Replicated>,
    new: &mut QueryState<Entity, (Replicated, Without<Published>)>,
) {
    let keyframe = world.resource::<Draft>().frame.keyframe;
    let restated = std::mem::take(&mut world.resource_mut::<Draft>().restated);
    let restated = restated.into_iter().filter_map(|id| world.resource::<Entities>().get(id));
    let entities: Vec<_> =
        if keyframe { all.iter(world).collect() } else { new.iter(world).chain(restated).collect() };
    for entity in entities {
        let known = world.get::<Published>(entity).map(|published| published.slot);
        let slot = known.unwrap_or_else(|| world.resource_mut::<Draft>().slots.insert(()) as u32);
        let spawn = Spawn { slot, ..describe(world, entity) };

        let (pose, health, demeanour) = spawn
            .entity
            .as_ref()
            .map(|it| (it.pose.unwrap_or_default(), it.health, it.demeanour))
            .unwrap_or_default();
        let mut entity = world.entity_mut(entity);
        entity.insert(Published { slot, pose, health, demeanour });
        if let Some(provisional) = &spawn.provisional {
            entity.insert(PublishedPrivately(Provisional::clone(provisional)));
        }
        world.resource_mut::<Draft>().frame.spawns.push(spawn);
    }
}

/// Tells gateways that an entity is about to be despawned, and why.
pub fn retract(world: &mut World, entity: Entity, departure: Departure) {
    let last_state =
        matches!(departure, Departure::Handoff(_) | Departure::Teleport(..)).then(|| describe(world, entity));
    let entity = world.entity(entity);
    let id = entity.part::<NetId>().0;
    let slot = entity.get::<Published>().map(|published| published.slot);
    let object = entity.get::<Depleted>().and_then(|depleted| depleted.0.object);

    let Draft { frame, slots, .. } = world.resource_mut::<Draft>().into_inner();
    frame.regrown.extend(object);
    match departure {
        Departure::Handoff(to) | Departure::Teleport(to, _) => {
            frame.handoffs.push(Handoff { last_state, to: to.to_string() })
        }
        // Even if this region never showed it: a gateway may know it from a hand-off, or from the last load.
        _ if object.is_none() => frame.despawns.push(id.into()),
        _ => {}
    }
    if let Some(slot) = slot {
        slots.remove(slot as usize);
    }
}

fn describe(world: &World, entity: Entity) -> Spawn {
    let entity = world.entity(entity);
    let body_of = |id| {
        let body = world.entity(world.resource::<Entities>().get(id)?);
        Some((*body.get::<Placement>()?, *body.get::<Movement>()?))
    };
    Spawn {
        audience: audience::of(world, entity),
        slot: 0,
        handoffs: entity.part::<Handoffs>().0,
        entity: Some(public::entity(world, entity)),
        provisional: entity.get_components::<Own>().ok().map(|own| {
            Box::new(own.provisional(world.resource(), &world.resource::<Setting>().game, body_of))
        }),
        durable: entity.get::<Committed>().map(|committed| Box::new(committed.0.clone())),
    }
}
