//! Who is shown what of an entity. A region only says so; gateways see to it.
//!
//! A player who is to see an entity at any distance needs its gateway to watch that entity's region. So the
//! entity sends the player's character a beacon whenever it comes to another.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{Audience, Beacon, Letter, letter::Body};
use marchland_protocol::{self as protocol, Ties};
use marchland_scripting::{Field, Fields, Value, Visibility};
use marchland_space::EntityId;

use super::frame;
use crate::{
    border::{ghosts::Ghosts, post},
    entity::{Entities, Handoffs, NetId, Parts, family, traits::Traits},
    players::{Actor, Character},
    scripts,
    setting::Setting,
};

/// Each makes a gateway watch a region. Past this many, a character forgets the oldest.
const MAX_BEACONS: usize = 64;

pub fn values(world: &World, entity: EntityRef, visibility: Visibility) -> BTreeMap<String, protocol::Value> {
    let shown = Traits::of(entity).0.iter().filter_map(|(field, value)| match field {
        Field::Value(name) if scripts::declared(world).visibility(name) == visibility => {
            Some((name.to_string(), value.to_message()))
        }
        _ => None,
    });
    shown.collect()
}

pub fn of(world: &World, entity: EntityRef) -> Option<Box<Audience>> {
    let traits = entity.get::<Traits>()?;
    let players = |field| Vec::from_iter(players_in(traits.0.get(&field)));
    let mut audience = Audience {
        private_values: values(world, entity, Visibility::Private),
        restricted: is_restricted(traits),
        only_for: if traits.has(&Field::ServerOnly) { Vec::new() } else { players(Field::OnlyFor) },
        always_for: players(Field::AlwaysFor),
        cull_distance: traits.number(&Field::CullDistance),
        priority: traits.number(&Field::Priority),
    };
    if entity.contains::<Character>() && (audience.restricted || audience.cull_distance.is_some()) {
        // A player always sees its own character.
        audience.only_for.push(entity.part::<NetId>().0.into());
        audience.always_for.push(entity.part::<NetId>().0.into());
    }
    (audience != Audience::default()).then(|| Box::new(audience))
}

pub fn ties(world: &World, entity: EntityRef) -> Option<Box<Ties>> {
    let traits = entity.get::<Traits>()?;
    let id = |field| traits.entity(&field).map(Bytes::from).unwrap_or_default();
    // Not even the id of a restricted entity reaches those who may not see it.
    let shows_parent = family::parent_of(world, entity.id())
        .is_some_and(|parent| !is_restricted(Traits::of(world.entity(parent))));
    let parent = if shows_parent { id(Field::Parent) } else { Bytes::new() };
    Some(Box::new(Ties { owner: id(Field::Owner), authority: id(Field::Authority), parent }))
        .filter(|ties| **ties != Ties::default())
}

pub fn is_restricted(traits: &Traits) -> bool {
    restrict(&traits.0)
}

fn restrict(fields: &Fields) -> bool {
    fields.contains_key(&Field::ServerOnly) || fields.contains_key(&Field::OnlyFor)
}

/// Whether an entity that is here, or a ghost, is restricted.
pub fn hides(world: &World, id: EntityId) -> bool {
    match world.resource::<Entities>().get(id) {
        Some(entity) => is_restricted(Traits::of(world.entity(entity))),
        None => world
            .resource::<Ghosts>()
            .dossiers(world.resource())
            .get(id)
            .is_some_and(|ghost| restrict(&ghost.fields)),
    }
}

/// Call when a field has changed that clients or gateways are told of.
pub fn note_new_rule(world: &mut World, entity: Entity, field: &Field, before: Option<&Value>) {
    frame::restate(world, entity);
    Vec::from_iter(family::children_of(world, entity))
        .into_iter()
        .for_each(|child| frame::restate(world, child));
    if *field == Field::AlwaysFor {
        send_beacons(world, entity, players_in(before).collect(), false);
        signal(world, entity, true);
    }
}

/// Call when it has come to this region, or is about to leave the world.
pub fn signal(world: &mut World, entity: Entity, is_here: bool) {
    let players = players_in(Traits::of(world.entity(entity)).0.get(&Field::AlwaysFor)).collect();
    send_beacons(world, entity, players, is_here);
}

/// Beacons from different regions may overtake each other.
pub fn receive_beacon(actor: &mut Actor, beacon: Beacon) {
    let beacons = &mut actor.part_mut::<Character>().into_inner().beacons;
    if beacons.iter().all(|known| known.entity != beacon.entity || known.handoffs <= beacon.handoffs) {
        beacons.retain(|known| known.entity != beacon.entity);
        beacons.extend((!beacon.region.is_empty()).then_some(beacon));
        beacons.drain(..beacons.len().saturating_sub(MAX_BEACONS));
    }
}

fn send_beacons(world: &mut World, entity: Entity, players: Vec<Bytes>, is_here: bool) {
    for player in players {
        let (parts, here) = (world.entity(entity), world.resource::<Setting>().region);
        let region = if is_here { here.to_string() } else { String::new() };
        let beacon =
            Beacon { entity: parts.part::<NetId>().0.into(), handoffs: parts.part::<Handoffs>().0, region };
        post::send(world, here, Letter::to_character(player, Body::Beacon(beacon)));
    }
}

fn players_in(list: Option<&Value>) -> impl Iterator<Item = Bytes> {
    list.into_iter().flat_map(Value::items).filter_map(|player| player.entity().map(Bytes::from))
}
