//! Who is shown what of an entity. A region only says so; gateways see to it.
//!
//! A player who is to see an entity at any distance needs its gateway to watch that entity's region. So the
//! entity sends the player's character a beacon whenever it comes to another.

use std::collections::BTreeMap;

use bevy_ecs::{prelude::*, query::Allow};
use bytes::Bytes;
use marchland_cluster_proto::{Audience, Beacon, Letter, letter::Body};
use marchland_protocol::{self as protocol, Ties};
use marchland_scripting::{Field, Fields, Value, Visibility};
use marchland_space::EntityId;

use super::frame;
use crate::{
    border::{ghosts::Ghosts, post},
    entity::{
        Entities, Handoffs, NetId, Parts, family,
        traits::{self, Dormant, Traits},
    },
    players::{Actor, Character},
    scripts,
    setting::{Setting, Tick},
};

/// Each makes a gateway watch a region. Past this many, a character forgets the oldest.
const MAX_BEACONS: usize = 64;

/// It has an owner or an authority.
#[derive(Component)]
pub struct Tied;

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
        ties: traits.has(&Field::Anonymous).then(|| whole_ties(world, entity)),
    };
    if entity.contains::<Character>() && (audience.restricted || audience.cull_distance.is_some()) {
        // A player always sees its own character.
        audience.only_for.push(entity.part::<NetId>().0.into());
        audience.always_for.push(entity.part::<NetId>().0.into());
    }
    (audience != Audience::default()).then(|| Box::new(audience))
}

/// As all are told them.
pub fn ties(world: &World, entity: EntityRef) -> Option<Box<Ties>> {
    let (is_anonymous, ties) = (entity.get::<Traits>()?.has(&Field::Anonymous), whole_ties(world, entity));
    let ties = if is_anonymous { Ties { parent: ties.parent, ..Ties::default() } } else { ties };
    (ties != Ties::default()).then(|| Box::new(ties))
}

fn whole_ties(world: &World, entity: EntityRef) -> Ties {
    let id = |field| Traits::of(entity).entity(&field).map(Bytes::from).unwrap_or_default();
    // Not even the id of a restricted entity reaches those who may not see it.
    let shows_parent = family::parent_of(world, entity.id())
        .is_some_and(|parent| !is_restricted(Traits::of(world.entity(parent))));
    let parent = if shows_parent { id(Field::Parent) } else { Bytes::new() };
    Ties { owner: id(Field::Owner), authority: id(Field::Authority), parent }
}

pub fn enrol(world: &mut World, entity: Entity) {
    let is_tied = tied_to(world, entity).next().is_some();
    traits::mark(world, entity, Tied, is_tied);
}

/// Call when its owner or its authority has changed. One who is too far away to be known may be hidden.
pub fn note_new_tie(world: &mut World, entity: Entity, is_set: bool) {
    enrol(world, entity);
    review(world, entity, is_set || Traits::of(world.entity(entity)).has(&Field::Anonymous));
}

pub fn is_review_due(tick: Res<Tick>, setting: Res<Setting>) -> bool {
    tick.number.is_multiple_of(setting.game.tick_rate.into())
}

/// Follows owners and authorities that are ghosts, or have come near.
pub fn review_ties(world: &mut World) {
    for entity in Vec::from_iter(world.query_filtered::<Entity, (With<Tied>, Allow<Dormant>)>().iter(world)) {
        review(world, entity, Traits::of(world.entity(entity)).has(&Field::Anonymous));
    }
}

fn review(world: &mut World, entity: Entity, if_unknown: bool) {
    let is_anonymous = tied_to(world, entity).any(|id| fields_of(world, id).map_or(if_unknown, restrict));
    traits::set(world, entity, Field::Anonymous, is_anonymous.then_some(Value::TRUE));
}

fn tied_to(world: &World, entity: Entity) -> impl Iterator<Item = EntityId> {
    [Field::Owner, Field::Authority]
        .into_iter()
        .filter_map(move |field| Traits::of(world.entity(entity)).entity(&field))
}

pub fn is_restricted(traits: &Traits) -> bool {
    restrict(&traits.0)
}

fn restrict(fields: &Fields) -> bool {
    fields.contains_key(&Field::ServerOnly) || fields.contains_key(&Field::OnlyFor)
}

/// Whether an entity that is here, or a ghost, is restricted.
pub fn hides(world: &World, id: EntityId) -> bool {
    fields_of(world, id).is_some_and(restrict)
}

impl Actor<'_> {
    /// If not, even a refusal must not tell its player that the entity is there.
    pub fn may_know_of(&self, id: EntityId) -> bool {
        let is_listed = |fields: &Fields| {
            !fields.contains_key(&Field::ServerOnly)
                && fields
                    .get(&Field::OnlyFor)
                    .is_none_or(|players| players.items().contains(&Value::Entity(self.id())))
        };
        id == self.id() || fields_of(self.world, id).is_none_or(is_listed)
    }
}

fn fields_of(world: &World, id: EntityId) -> Option<&Fields> {
    match world.resource::<Entities>().get(id) {
        Some(entity) => Some(&Traits::of(world.entity(entity)).0),
        None => world.resource::<Ghosts>().dossiers(world.resource()).get(id).map(|ghost| &ghost.fields),
    }
}

/// Call when a field has changed that clients or gateways are told of.
pub fn note_new_rule(world: &mut World, entity: Entity, field: &Field, before: Option<&Value>) {
    frame::restate(world, entity);
    Vec::from_iter(family::children_of(world, entity))
        .into_iter()
        .for_each(|child| frame::restate(world, child));
    if matches!(field, Field::ServerOnly | Field::OnlyFor) && world.entity(entity).contains::<Character>() {
        review_ties(world);
    }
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
