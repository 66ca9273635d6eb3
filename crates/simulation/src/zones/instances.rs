//! The life of an instance. It opens when a character arrives. Once it has been empty for long enough it
//! sends the offline home, leaves what lies on its ground at its entrance, and forgets all else.

use std::mem::take;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Entrance, InstanceClosed, InstanceRecord, Letter, Recall, letter::Body};
use marchland_protocol::EntityKind;
use marchland_space::{EntityId, RegionId, Vec3Swizzles, wire};

use super::travel;
use crate::{
    border::post::{self, Post},
    entity::{Departure, Departures, Entities, Kind, NetId, Parts},
    output::saving::Saving,
    players::{Actor, Character, session::Session},
    setting::{Setting, Tick},
    spawners::{self, Spawning},
};

/// `None` unless the region is an instance, and open.
#[derive(Resource, Default)]
pub struct Instance(pub Option<InstanceRecord>);

pub fn is_closed(world: &World) -> bool {
    world.resource::<Setting>().region.zone.instance != 0 && world.resource::<Instance>().0.is_none()
}

/// Call for every entity that comes by letter, or back from being offline.
pub fn note_admission(world: &mut World, entity: Entity, from_afar: bool) {
    let Some(character) = world.get::<Character>(entity) else { return };
    if world.resource::<Setting>().region.zone.instance == 0 {
        return;
    }
    let (entrance, id) = (character.entrance.clone(), world.entity(entity).part::<NetId>().0);
    let instance = world
        .resource_mut::<Instance>()
        .into_inner()
        .0
        .get_or_insert(InstanceRecord { entrance, ..InstanceRecord::default() });
    instance.admitted += u32::from(from_afar);
    instance.absent.retain(|absent| EntityId::try_from(absent) != Ok(id));
    world.resource_mut::<Saving>().touch_region();
    spawners::seed_new_spawners(world);
}

pub fn note_absence(world: &mut World, character: EntityId) {
    if let Some(instance) = &mut world.resource_mut::<Instance>().0 {
        instance.absent.push(character.into());
        world.resource_mut::<Saving>().touch_region();
    }
}

/// One who has logged in again meanwhile stays.
pub fn receive_recall(actor: &mut Actor) {
    if actor.world.get::<Session>(actor.entity).is_none() {
        send_home(actor);
    }
}

/// Sends everyone home, and has it close as soon as they have gone.
pub fn receive_closing_order(world: &mut World) {
    let Some(instance) = &mut world.resource_mut::<Instance>().into_inner().0 else { return };
    instance.is_closing = true;
    world.resource_mut::<Saving>().touch_region();
    for (id, _) in world.resource::<Entities>().in_order() {
        Actor::find(world, id).into_iter().for_each(|mut actor| send_home(&mut actor));
    }
}

pub fn send_home(actor: &mut Actor) {
    if let Some(entrance) = actor.part::<Character>().entrance.clone() {
        send_to_entrance(actor.world, actor.entity, &entrance);
    }
}

fn send_to_entrance(world: &mut World, entity: Entity, entrance: &Entrance) {
    if let Ok(region) = entrance.region.parse::<RegionId>() {
        travel::teleport(world, entity, region.zone, Some(wire::vec3(entrance.position).xz()));
    }
}

pub fn close_if_empty(world: &mut World, players: &mut QueryState<(), With<Session>>) {
    let Some(rules) = world.resource::<Setting>().zone().instances else { return };
    let (is_empty, &Tick { seconds, store_away, .. }) =
        (players.iter(world).next().is_none(), world.resource());
    let Some(instance) = &mut world.resource_mut::<Instance>().into_inner().0 else { return };
    instance.empty_for = if is_empty { instance.empty_for + seconds } else { 0.0 };
    if !is_empty || (instance.empty_for < rules.close_after && !instance.is_closing) || store_away {
        return;
    }

    let (absent, here) = (take(&mut instance.absent), world.resource::<Setting>().region);
    for character in absent {
        post::send(world, here, Letter::to_character(character, Body::Recall(Recall {})));
    }
    let awaits_recall =
        world.resource::<Post>().held().any(|held| matches!(held.letter.body, Some(Body::Recall(_))));
    if !awaits_recall && world.resource::<Entities>().count(EntityKind::Player) == 0 {
        close(world);
    }
}

fn close(world: &mut World) {
    let InstanceRecord { entrance, admitted, .. } =
        world.resource_mut::<Instance>().0.take().unwrap_or_default();
    let entrance = entrance.unwrap_or_default();
    for (id, entity) in world.resource::<Entities>().in_order() {
        let is_leaving = world.resource::<Departures>().0.contains_key(&id);
        if !is_leaving && world.entity(entity).part::<Kind>().0 == EntityKind::GroundItem {
            send_to_entrance(world, entity, &entrance);
        }
        world.resource_mut::<Departures>().0.entry(id).or_insert(Departure::Destroyed);
    }
    world.insert_resource(Spawning::default());
    world.resource_mut::<Saving>().touch_region();
    if let Ok(keeper) = entrance.region.parse() {
        let closed = InstanceClosed { portal: entrance.portal, slot: entrance.slot, admitted };
        post::send(world, keeper, Letter::to_region(Body::InstanceClosed(closed)));
    }
}
