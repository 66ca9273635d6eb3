//! Trees, rocks and the like. An untouched one is only a row of its chunk, and costs nothing; it is
//! an entity from when it is harvested until it has grown back.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{
    EntityRecord, ObjectClaim, ObjectRecord, Reason, entity_record::Role, letter::Body,
};
use marchland_game::{ObjectKind, Span};
use marchland_protocol::{HarvestEnded, HarvestOutcome};
use marchland_scripting::Value;
use marchland_space::{Land, ObjectId, Vec2, Vec3, Vec3Swizzles, wire};

use crate::{
    border::{ghosts::Ghosts, post},
    entity::{self, Departure, Departures, NetId},
    items::{self, ledger::Parcel},
    land::Terrain,
    setting::{Dice, Setting, Tick},
};

#[derive(Component)]
pub struct Depleted(pub ObjectRecord);

/// Where and what the object is, if this region knows its chunk.
pub(super) fn describe(world: &World, id: ObjectId) -> Option<(Vec3, ObjectKind)> {
    let object = world.resource::<Terrain>().object(id)?;
    Some((object.position, world.resource::<Setting>().game.objects.values().nth(object.kind)?.clone()))
}

/// For scripts: its type, and its id in `game.toml` if it was placed there.
pub(super) fn names(world: &World, id: ObjectId) -> [(&'static str, Option<Value>); 2] {
    let (terrain, kinds) = (world.resource::<Terrain>(), &world.resource::<Setting>().game.objects);
    let kind = terrain.object(id).and_then(|object| kinds.keys().nth(object.kind));
    [("object", kind), ("placed", terrain.placed_name(id))]
        .map(|(key, name)| (key, name.map(|name| name.as_str().into())))
}

/// As far as this region knows: a neighbour's object may have been harvested a moment ago.
pub(super) fn looks_depleted(world: &World, id: ObjectId) -> bool {
    let zone = world.resource::<Setting>().region.zone;
    entity::find(world, id.entity_id(zone)).is_some() || world.resource::<Ghosts>().is_depleted(id)
}

pub fn nearest(world: &World, point: Vec2, kind: &str) -> Option<(ObjectId, Vec3)> {
    let (terrain, kind) = (
        world.resource::<Terrain>(),
        world.resource::<Setting>().game.objects.keys().position(|id| id == kind)?,
    );
    let chunks =
        terrain.layout().chunks_in(terrain.bounds()).iter().filter_map(|position| terrain.chunk(position));
    let objects = chunks.flat_map(|chunk| {
        chunk
            .objects
            .iter()
            .zip(0..)
            .map(|(object, index)| (ObjectId { chunk: chunk.position, index }, object))
    });
    let ripe = objects
        .filter(|&(id, object)| object.kind == kind && !looks_depleted(world, id))
        .map(|(id, object)| (id, object.position));
    ripe.min_by(|(_, a), (_, b)| a.xz().distance(point).total_cmp(&b.xz().distance(point)))
}

/// The first claim to reach the owner gets the yield.
pub fn receive_claim(world: &mut World, claim: ObjectClaim) {
    let claimant = claim.reply_to.unwrap_or_default();
    let parcel = claim.object.and_then(|object| deplete(world, object.into()));
    let items = parcel.map(|parcel| parcel.enclose(world, claimant.character.clone()));
    let outcome = if items.is_some() { HarvestOutcome::Completed } else { HarvestOutcome::Depleted };
    let ending = HarvestEnded { object: claim.object, outcome: outcome.into(), items };
    post::reply(world, claimant, Body::HarvestEnded(ending));
}

/// Returns the yield, unless the object has none just now.
pub fn deplete(world: &mut World, id: ObjectId) -> Option<Parcel> {
    let (position, kind) = describe(world, id)?;
    let regrows_at_millis = world.resource::<Tick>().millis_in(kind.respawn_time);
    let placed = world.resource::<Terrain>().placed_name(id).cloned().unwrap_or_default();
    let record = EntityRecord {
        id: id.entity_id(world.resource::<Setting>().region.zone).into(),
        position: wire::vector3(position),
        role: Some(Role::Object(ObjectRecord { object: Some(id.into()), regrows_at_millis, placed })),
        ..EntityRecord::default()
    };
    // Fails if the object is an entity already, that is, depleted.
    entity::spawn(world, record)?;
    let Span(least, most) = kind.yields;
    let quantity = world.resource_mut::<Dice>().0.roll().range(least..=most);
    Some(items::mint(world, &kind.resource, quantity, Reason::Harvest))
}

/// Finds a placed object again by its id in `game.toml`, which may have been edited since the record was
/// saved. `None` if it is no longer in this region. Any other record stays as it is.
pub fn follow_edits(world: &World, mut record: EntityRecord) -> Option<EntityRecord> {
    if let Some(Role::Object(depleted)) = &mut record.role
        && !depleted.placed.is_empty()
    {
        let (setting, terrain) = (world.resource::<Setting>(), world.resource::<Terrain>());
        let point = Some(setting.zone().placed.get(&depleted.placed)?.at.into())
            .filter(|&point| setting.area.contains(point))?;
        let (object, _) =
            terrain.placed_in(setting.layout.chunk_at(point)).find(|(_, name)| **name == depleted.placed)?;
        depleted.object = Some(object.into());
        record.id = object.entity_id(setting.region.zone).into();
        record.position = wire::vector3(terrain.object(object)?.position);
    }
    Some(record)
}

pub fn regrow_objects(
    tick: Res<Tick>,
    objects: Query<(&NetId, &Depleted)>,
    mut departures: ResMut<Departures>,
) {
    let regrown = objects.iter().filter(|(_, object)| object.0.regrows_at_millis <= tick.millis);
    departures.0.extend(regrown.map(|(id, _)| (id.0, Departure::Destroyed)));
}
