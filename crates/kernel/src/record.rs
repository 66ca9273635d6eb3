//! Between an entity's components and the one format in which it is saved and handed over.

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{CharacterRecord, EntityRecord};
use marchland_protocol::EntityKind;
use marchland_space::{EntityId, wire};
use marchland_value::codec::Keys;

use crate::{
    entity::{self, Character, Expect, Name, NewEntity, Session, Spawned},
    fields::StoredFields,
    hooks::announce,
    items::Containers,
    players::Notices,
    registry::Registry,
};

/// `keys` overrides how each component has asked to be encoded.
pub fn to_record(world: &World, entity: Entity, keys: Option<Keys>) -> EntityRecord {
    let mut record = without_components(world.entity(entity));
    world.resource::<Registry>().encode(world.entity(entity), keys, &mut Vec::new(), |key, bytes| {
        record.components.insert(key.into(), Bytes::copy_from_slice(bytes));
    });
    record
}

/// The first's record, with the others' inside it.
pub fn to_family_record(
    world: &World,
    members: &[Entity],
    adapt: impl Fn(EntityRecord) -> EntityRecord,
) -> EntityRecord {
    let mut records = members.iter().map(|&member| adapt(to_record(world, member, None)));
    let root = records.next().unwrap_or_default();
    EntityRecord { family: records.collect(), ..root }
}

pub fn without_components(entity: EntityRef) -> EntityRecord {
    EntityRecord {
        fields: StoredFields::of(entity).to_messages(),
        character: entity.get().map(|character| Box::new(character_record(entity, character))),
        containers: entity.get().map(Containers::to_records).unwrap_or_default(),
        ..entity::identity(entity)
    }
}

fn character_record(entity: EntityRef, character: &Character) -> CharacterRecord {
    let Character { account, mute, generation, command_mark, teleports, beacons, deleted, kicked } =
        character.clone();
    let (session, notices) =
        (entity.get::<Session>().map(|session| session.0.clone()), entity.expect::<Notices>());
    let (last_notice, notices) = (notices.last, notices.unacknowledged());
    CharacterRecord {
        account,
        generation,
        session,
        command_mark,
        last_notice,
        notices,
        teleports,
        beacons,
        deleted,
        mute,
        kicked,
    }
}

/// `None` if the record has no id or no kind, or if its entity is here already.
pub fn insert_from_record(world: &mut World, record: EntityRecord) -> Option<Entity> {
    let (id, kind) = (
        EntityId::try_from(&record.id).ok()?,
        Some(record.kind()).filter(|&it| it != EntityKind::Unspecified)?,
    );
    let new = NewEntity::new(kind, &record.class, wire::vec3(record.position)).with_id(id).facing(record.yaw);
    let (entity, registry) = (new.insert(world, record.handoffs, ())?, world.resource::<Registry>().clone());
    let mut parts = world.entity_mut(entity);
    if !record.name.is_empty() || record.character.is_some() {
        parts.insert(Name(record.name));
    }
    if let Some(character) = record.character {
        insert_character(&mut parts, *character);
    }
    if !record.fields.is_empty() {
        parts.insert(StoredFields::from_messages(&record.fields));
    }
    if !record.containers.is_empty() {
        parts.insert(Containers::from_records(record.containers));
    }
    registry.restore(&mut parts, record.components);
    Some(announce(world, Spawned { entity }).entity)
}

fn insert_character(entity: &mut EntityWorldMut, record: CharacterRecord) {
    let CharacterRecord {
        account,
        generation,
        session,
        command_mark,
        last_notice,
        notices,
        teleports,
        beacons,
        deleted,
        mute,
        kicked,
    } = record;
    let character =
        Character { account, mute, generation, command_mark, teleports, beacons, deleted, kicked };
    entity.insert((character, Notices::new(last_notice, notices)));
    session.into_iter().for_each(|session| _ = entity.insert(Session(session)));
}
