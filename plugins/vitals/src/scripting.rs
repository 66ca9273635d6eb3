//! What scripts can do about health, mana and energy.

use marchland_kernel::{
    prelude::*,
    value::{Field, Value, codec::Packet},
};
use marchland_scripts::{
    ScriptApi,
    scripting::{
        Holds, Property, Task,
        api::{self, Context, Handle, within},
        kinds,
    },
};
use serde::{Deserialize, Serialize};

use crate::{
    deaths::Deaths,
    gauges::{Health, Stats},
    hits::{Assailant, Hit, take_hit},
};

const HEALTH: Field = Field::property("health");
const MAX_HEALTH: Field = Field::property("max_health");
const MANA: Field = Field::property("mana");
const ENERGY: Field = Field::property("energy");
const LETTER: &str = "script_hit";

/// Unlike a blow, it also reaches a character that is offline.
#[derive(Serialize, Deserialize)]
struct ScriptHit(Hit);

impl From<Hit> for Task {
    fn from(hit: Hit) -> Self {
        Self::Letter(Packet::of(LETTER, &hit))
    }
}

pub fn install(region: &mut RegionBuilder) {
    region.field(HEALTH, |it| Some(it.get::<Health>()?.current.into())).volatile().writable(set_health);
    region.field(MAX_HEALTH, |it| Some(it.get::<Health>()?.gauge.max.into()));
    region.field(MANA, |it| Some(it.get::<Stats>()?.mana.into())).volatile().writable(
        |world, entity, value| {
            world
                .get_mut::<Stats>(entity)
                .into_iter()
                .for_each(|mut stats| stats.mana = amount(value.as_ref()));
        },
    );
    region.field(ENERGY, |it| Some(it.get::<Stats>()?.energy.into())).volatile().writable(
        |world, entity, value| {
            world
                .get_mut::<Stats>(entity)
                .into_iter()
                .for_each(|mut stats| stats.energy = amount(value.as_ref()));
        },
    );
    let max_health = Holds::UpTo(|_, read| read(&MAX_HEALTH).map_or(f32::MAX, |most| amount(Some(&most))));
    region.script_property(Property::new("health", HEALTH, max_health, kinds::LIVING));
    region.script_property(Property::read_only("maxHealth", MAX_HEALTH));
    region.script_property(Property::new(
        "mana",
        MANA,
        Holds::UpTo(|game, _| game.players.mana.max),
        kinds::PLAYER,
    ));
    region.script_property(Property::new(
        "energy",
        ENERGY,
        Holds::UpTo(|game, _| game.players.energy.max),
        kinds::PLAYER,
    ));

    region.letter(LETTER, |actor, ScriptHit(hit)| take_hit(actor.world, actor.entity, hit));
    region.script_api(|api| {
        api.function(":damage", |context, (entity, damage, source)| {
            hit(
                context,
                entity,
                source,
                Hit { damage: within("the damage", damage, 0.0..=1e9)? as f32, ..Hit::default() },
            )
        })?;
        api.function(":heal", |context, (entity, heal, source)| {
            hit(
                context,
                entity,
                source,
                Hit { heal: within("the healing", heal, 0.0..=1e9)? as f32, ..Hit::default() },
            )
        })?;
        api.function(":stun", |context, (entity, seconds, source)| {
            hit(
                context,
                entity,
                source,
                Hit { stun: within("the time", seconds, 0.0..=3600.0)? as f32, ..Hit::default() },
            )
        })
    });
}

fn amount(value: Option<&Value>) -> f32 {
    value.and_then(Value::number).unwrap_or(0.0) as f32
}

fn set_health(world: &mut World, entity: Entity, wanted: Option<Value>) {
    let id = world.entity(entity).net_id();
    let Some(mut health) = world.get_mut::<Health>(entity).filter(|health| !health.is_final) else { return };
    let was_alive = health.is_alive();
    health.current = amount(wanted.as_ref()).clamp(0.0, health.gauge.max);
    if was_alive && !health.is_alive() {
        world.resource_mut::<Deaths>().0.insert(id, None);
    }
}

fn hit(context: &mut Context, entity: Handle, source: Option<Handle>, hit: Hit) -> api::Result<()> {
    context.require_kind(entity, kinds::LIVING, "health")?;
    let source = source.map(|source| Assailant {
        id: context.scope.id(source),
        position: context.position(source).or_else(|_| context.position(entity)).unwrap_or_default(),
        is_player: context.is_kind(source, kinds::PLAYER),
    });
    context.order(entity, Hit { source, ..hit }.into())
}
