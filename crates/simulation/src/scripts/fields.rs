//! An entity's components, as the fields that scripts read.

use bevy_ecs::prelude::*;
use marchland_game::Game;
use marchland_protocol::{EntityKind, ItemStack};
use marchland_scripting::{Field, Value};
use marchland_space::{EntityId, Vec3, wire};

use super::records;
use crate::{
    ENTITY_KINDS,
    combat::projectiles::Projectile,
    entity::{Kind, NetId, Parts, Prop, traits::Traits},
    items::{ground::GroundItem, inventory::Inventory},
    movement::{Mode, Movement, Placement},
    npcs::{Mind, Npc},
    output::public,
    physics::bodies::Rigid,
    players::{Character, session::Session},
    setting::Setting,
    vitals::{Health, Stats},
};

pub fn read(world: &World, entity: EntityRef, field: &Field) -> Option<Value> {
    let game = || -> &Game { &world.resource::<Setting>().game };
    Some(match field {
        Field::Position => Value::Vector(entity.part::<Placement>().position),
        Field::Yaw => entity.part::<Placement>().yaw.into(),
        Field::Kind if records::is_one(entity.part::<NetId>().0) => "record".into(),
        Field::Name if records::is_one(entity.part::<NetId>().0) => {
            entity.get::<Prop>()?.0.key.as_str().into()
        }
        Field::Account => entity.get::<Character>()?.account.as_str().into(),
        Field::Kind => ENTITY_KINDS.iter().find(|(_, kind)| *kind == entity.part::<Kind>().0)?.0.into(),
        Field::Class => class_of(entity)?.into(),
        Field::Name => public::description(entity, game()).name.as_str().into(),
        Field::Asset => public::description(entity, game()).asset.as_str().into(),
        Field::Velocity => Value::Vector(velocity_of(entity)),
        Field::Aim => Value::Vector(aim_of(entity)?),
        Field::Mode => Mode::NAMES[Mode::of(entity)? as usize].into(),
        Field::Session => Value::Number(entity.get::<Session>()?.0.number as f64),
        Field::State => entity.get::<Session>()?.state().into(),
        Field::RoundTrip => round_trip(entity.get::<Session>()?.0.round_trip_micros)?,
        Field::Group => Some(u32::from(entity.get::<Mind>()?.social.group())).filter(|&it| it != 0)?.into(),
        Field::Stacks => Value::List(entity.get::<Inventory>()?.stacks().map(stack).collect()),
        Field::Health => entity.get::<Health>()?.current.into(),
        Field::MaxHealth => entity.get::<Health>()?.gauge.max.into(),
        Field::Mana => entity.get::<Stats>()?.mana.into(),
        Field::Energy => entity.get::<Stats>()?.energy.into(),
        Field::Speed if entity.contains::<Movement>() => entity.part::<Movement>().speed.into(),
        Field::Quantity => entity.get::<GroundItem>()?.0.stack.as_ref()?.quantity.into(),
        Field::Online => Value::Boolean(entity.get::<Character>().map(|_| entity.contains::<Session>())?),
        Field::Item(item) => Value::Number(entity.get::<Inventory>()?.count(item) as f64),
        field => entity.get::<Traits>()?.0.get(field)?.clone(),
    })
}

pub fn velocity_of(entity: EntityRef) -> Vec3 {
    let flight = || entity.get::<Projectile>().map(|it| wire::vec3(it.0.velocity));
    let own =
        entity.get::<Movement>().map(|it| it.motion.velocity).or_else(|| entity.get().map(Rigid::velocity));
    own.or_else(flight).unwrap_or_default()
}

pub fn aim_of(entity: EntityRef) -> Option<Vec3> {
    entity.contains::<Character>().then(|| entity.part::<Movement>().motion.aim())
}

pub fn round_trip(micros: u64) -> Option<Value> {
    (micros > 0).then(|| Value::Number(micros as f64 / 1e6))
}

fn stack(ItemStack { item, quantity, instance, metadata }: &ItemStack) -> Value {
    let entries = metadata.iter().map(|(key, text)| (key.as_str(), Some(text.as_str().into())));
    Value::table([
        ("item", Some(item.as_str().into())),
        ("quantity", Some((*quantity).into())),
        ("instance", EntityId::try_from(instance).ok().map(|id| id.to_string().as_str().into())),
        ("metadata", Some(Value::table(entries))),
    ])
}

fn class_of(entity: EntityRef<'_>) -> Option<&str> {
    Some(match entity.part::<Kind>().0 {
        EntityKind::Player => &entity.get::<Character>()?.class,
        EntityKind::Prop => &entity.get::<Prop>()?.0.class,
        EntityKind::Body => &entity.get::<Rigid>()?.0.kind,
        EntityKind::GroundItem => &entity.get::<GroundItem>()?.0.stack.as_ref()?.item,
        EntityKind::Projectile => &entity.get::<Projectile>()?.0.asset,
        _ => &entity.get::<Npc>()?.calling.archetype,
    })
}
