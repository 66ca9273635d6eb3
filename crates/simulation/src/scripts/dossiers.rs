//! What scripts can read of a neighbour's entities. A strip carries it as bytes, which are decoded only in a
//! tick in which a script looks across the border.

use std::{collections::BTreeMap, sync::OnceLock};

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{Dossier, Dossiers};
use marchland_protocol::ValueTable;
use marchland_scripting::{Field, Fields, Value};
use marchland_space::{EntityId, Rect, RegionId, Vec3, Vec3Swizzles, wire};
use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};

use super::fields;
use crate::{
    entity::{
        Handoffs, NetId, Parts,
        traits::{self, Traits},
    },
    movement::{Mode, Placement},
    players::session::Session,
    vitals::{Health, Stats},
};

const SELDOM_CHANGING: [Field; 12] = [
    Field::Kind,
    Field::Class,
    Field::Name,
    Field::Asset,
    Field::MaxHealth,
    Field::Speed,
    Field::Quantity,
    Field::Online,
    Field::Account,
    Field::Session,
    Field::State,
    Field::Group,
];

/// The encoded part of its dossier that seldom changes. Only a game with scripts gives its entities one.
#[derive(Component, Default)]
pub struct Filed(OnceLock<Box<[u8]>>);

impl Filed {
    pub fn outdate(&mut self) {
        self.0.take();
    }
}

/// The dossiers of the dormant near the border, so that they cost no more than a copy.
#[derive(Resource, Default)]
pub struct DormantDossiers(pub OnceLock<Vec<u8>>);

/// Call when anything but its pose or its gauges has changed.
pub fn refile(world: &mut World, entity: Entity) {
    world.get_mut::<Filed>(entity).into_iter().for_each(|mut filed| filed.outdate());
}

/// Appends to an encoded `Dossiers`.
pub fn write(world: &World, entity: EntityRef, encoded: &mut Vec<u8>) {
    let Some(Filed(filed)) = entity.get() else { return };
    let lasting = filed.get_or_init(|| {
        let mut fields = Traits::of(entity).0.clone();
        fields.extend(
            SELDOM_CHANGING
                .into_iter()
                .filter_map(|field| Some((field.clone(), fields::read(world, entity, &field)?))),
        );
        let fields = ValueTable { fields: traits::to_messages(&fields) }.encode_to_vec().into();
        Dossier { id: entity.part::<NetId>().0.into(), fields, ..Dossier::default() }.encode_to_vec().into()
    });
    let (placement, stats) = (entity.part::<Placement>(), entity.get::<Stats>());
    let changing = Dossier {
        handoffs: entity.part::<Handoffs>().0,
        position: wire::vector3(placement.position),
        yaw: placement.yaw,
        health: entity.get::<Health>().map(|health| health.current),
        velocity: Some(fields::velocity_of(entity)).filter(|&it| it != Vec3::ZERO).and_then(wire::vector3),
        mana: stats.map(|stats| stats.mana),
        energy: stats.map(|stats| stats.energy),
        aim: fields::aim_of(entity).and_then(wire::vector3),
        round_trip_micros: entity.get::<Session>().map_or(0, |session| session.0.round_trip_micros),
        mode: Mode::of(entity).map(|mode| mode as u32),
        ..Dossier::default()
    };
    // Protobuf merges the two halves.
    encode_key(1, WireType::LengthDelimited, encoded);
    encode_varint((lasting.len() + changing.encoded_len()) as u64, encoded);
    encoded.extend_from_slice(lasting);
    changing.encode(encoded).expect("a Vec has room");
}

/// By id.
pub struct Mirror(pub Vec<Ghost>);

pub struct Ghost {
    pub id: EntityId,
    pub owner: RegionId,
    pub fields: Fields,
}

impl Mirror {
    /// Of several accounts of one entity, that with the most hand-offs counts.
    pub fn of<'a>(sources: impl Iterator<Item = (RegionId, &'a Bytes)>, near: Rect) -> Self {
        let mut latest = BTreeMap::<EntityId, (RegionId, Dossier)>::new();
        for (owner, encoded) in sources {
            let dossiers = Dossiers::decode(encoded.clone()).unwrap_or_default().dossiers;
            for dossier in dossiers.into_iter().filter(|it| near.contains(wire::vec3(it.position).xz())) {
                if let Ok(id) = EntityId::try_from(&dossier.id)
                    && latest.get(&id).is_none_or(|(_, known)| known.handoffs < dossier.handoffs)
                {
                    latest.insert(id, (owner, dossier));
                }
            }
        }
        Self(
            latest
                .into_iter()
                .map(|(id, (owner, dossier))| Ghost { id, owner, fields: fields_of(dossier) })
                .collect(),
        )
    }

    pub fn place_of(&self, id: EntityId) -> Option<usize> {
        self.0.binary_search_by_key(&id, |ghost| ghost.id).ok()
    }

    pub fn get(&self, id: EntityId) -> Option<&Ghost> {
        self.place_of(id).map(|index| &self.0[index])
    }
}

fn fields_of(dossier: Dossier) -> Fields {
    let mut fields = traits::from_messages(&ValueTable::decode(dossier.fields).unwrap_or_default().fields);
    let vector = |vector| Value::Vector(wire::vec3(vector));
    let changing = [
        (Field::Position, Some(vector(dossier.position))),
        (Field::Velocity, Some(vector(dossier.velocity))),
        (Field::Aim, dossier.aim.map(|aim| vector(Some(aim)))),
        (Field::Yaw, Some(dossier.yaw.into())),
        (Field::Health, dossier.health.map(Value::from)),
        (Field::Mana, dossier.mana.map(Value::from)),
        (Field::Energy, dossier.energy.map(Value::from)),
        (Field::RoundTrip, fields::round_trip(dossier.round_trip_micros)),
        (Field::Mode, dossier.mode.and_then(|mode| Mode::NAMES.get(mode as usize)).map(|&it| it.into())),
    ];
    fields.extend(changing.into_iter().filter_map(|(field, value)| Some((field, value?))));
    fields
}
