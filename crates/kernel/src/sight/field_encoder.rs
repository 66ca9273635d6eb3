//! An entity's fields as [`GhostFields`] reads them: those that last, from the entity's cache, and then the volatile.

use bevy_ecs::prelude::*;
use marchland_space::Vec3;
use marchland_value::{
    Field, Value,
    codec::{self, Keys},
};

use super::ghosts::GhostFields;
use crate::{
    fields::{FieldCache, StoredFields},
    properties::{self, Accessor, Accessors, FieldGroups, LASTING},
};

/// MessagePack's mark for a list of two.
const PAIR: u8 = 0x92;
/// The copy of a fixture with more has none of its values.
const MAX_COPIED_BYTES: usize = 24 << 10;

/// Used for one entity after another, so that its look-ups and buffers are made once.
pub struct FieldEncoder<'w> {
    world: &'w World,
    groups: &'w FieldGroups,
    volatile: Vec<(&'w Field, &'w Accessor)>,
    entries: Vec<(Field, Value)>,
    data: Vec<u8>,
}

impl<'w> FieldEncoder<'w> {
    pub fn new(world: &'w World) -> Self {
        let volatile = world.resource::<Accessors>().0.iter().filter(|(_, it)| it.is_volatile).collect();
        Self { world, groups: world.resource(), volatile, entries: Vec::new(), data: Vec::new() }
    }

    /// `None` if it shows none to neighbours.
    pub fn encode(&mut self, entity: EntityRef) -> Option<&[u8]> {
        let Self { world, groups, volatile, entries, data } = self;
        let read = |field: &Field| Some((field.clone(), properties::read(world, entity, field)?));
        let lasting = entity.get::<FieldCache>()?.0.get_or_init(|| {
            let computed = world.resource::<Accessors>().0.iter().filter(|(_, it)| !it.is_volatile);
            let mut fields = StoredFields::of(entity).all().clone();
            fields.extend(LASTING.iter().chain(computed.map(|(field, _)| field)).filter_map(read));
            codec::encode(&fields).into()
        });
        let volatile = volatile.iter().filter_map(|&(field, it)| Some((field.clone(), it.read(entity)?)));
        entries.clear();
        entries.extend([Field::Position, Field::Yaw, Field::RoundTrip].iter().filter_map(read));
        entries.extend(groups.shown(entity));
        entries.extend(volatile.filter(|entry| *entry != (Field::Velocity, Value::Vector(Vec3::ZERO))));
        data.clear();
        data.push(PAIR);
        data.extend_from_slice(lasting);
        codec::append(entries, Keys::Positional, data);
        Some(data)
    }
}

pub fn fields_for_copy(world: &World, entity: EntityRef) -> Vec<u8> {
    let data = FieldEncoder::new(world).encode(entity).unwrap_or_default().to_vec();
    if data.len() <= MAX_COPIED_BYTES {
        return data;
    }
    let GhostFields(mut fields) = codec::decode(&data).expect("it has just been encoded");
    fields.retain(|field, _| !matches!(field, Field::Value(_) | Field::Timer(_) | Field::Tag(_)));
    codec::encode(&(fields, [(); 0]))
}
