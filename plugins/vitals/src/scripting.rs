//! What scripts can do about stats, health and resources.

use marchland_kernel::{
    game::MAX_AMOUNT,
    prelude::*,
    properties::FieldGroup,
    value::{Field, Value, codec::Packet, from_value, to_value},
};
use marchland_scripts::{
    ScriptApi, lent_world,
    scripting::{
        Holds, Host, Operation, Property, Read, Task,
        api::{self, Api, Context, Handle, invalid, within},
        kinds,
    },
};
use serde::{Deserialize, Serialize};

use crate::{
    config::{MAX_HEALTH, all_resources, gauge_stats},
    deaths::Deaths,
    gauges::{Health, Resources},
    hits::{Assailant, Hit, take_hit},
    stats::{BASES, Modifiers, StatBook},
};

const HEALTH: Field = Field::property("health");
const MODIFIERS: Field = Field::property("modifiers");
/// The group of the fields that are resources.
const AMOUNTS: &str = "resource";
const LETTER: &str = "script_hit";
const ANY_AMOUNT: std::ops::RangeInclusive<f64> = -MAX_AMOUNT as f64..=MAX_AMOUNT as f64;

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
    region.field(MODIFIERS, |it| to_value(it.get::<Modifiers>()?));
    region.field_group(
        AMOUNTS,
        FieldGroup {
            read: |_, entity, name| Some(entity.get::<Resources>()?.get(name).into()),
            write: |world, entity, name, value| {
                world
                    .get_mut::<Resources>(entity)
                    .into_iter()
                    .for_each(|mut it| it.set(name, amount(value.as_ref())));
            },
            shown: |entity| {
                let all = entity.get().into_iter().flat_map(Resources::iter);
                all.map(|(name, amount)| (Field::entry(AMOUNTS, name), amount.into())).collect()
            },
        },
    );
    // For tests, which have no scope to work a stat out in.
    region.field_group(
        "effective",
        FieldGroup {
            read: |world, entity, stat| {
                entity.get::<Health>().map(|_| world.resource::<StatBook>().stat(entity, stat).into())
            },
            write: |_, _, _, _| {},
            shown: |_| Vec::new(),
        },
    );

    let max_health = |host: &dyn Host, read: Read| stat(host, read, MAX_HEALTH);
    let base = Holds::NumberOrNil(1.0, MAX_AMOUNT.into());
    let [mana, energy] = ["mana", "energy"].map(|name| Field::entry(AMOUNTS, name));
    for property in [
        Property::new("health", HEALTH, Holds::UpTo(max_health), kinds::LIVING),
        Property::new("maxHealth", Field::entry(BASES, MAX_HEALTH), base, kinds::LIVING).read_as(max_health),
        Property::new("mana", mana, Holds::UpTo(|host, read| stat(host, read, "max_mana")), kinds::PLAYER),
        Property::new(
            "energy",
            energy,
            Holds::UpTo(|host, read| stat(host, read, "max_energy")),
            kinds::PLAYER,
        ),
    ] {
        region.script_property(property);
    }
    region.script_api(install_stats);
    region.script_api(install_resources);

    region.letter(LETTER, |actor, ScriptHit(hit)| _ = take_hit(actor.world, actor.entity, hit, None));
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

fn install_stats(api: &Api) -> api::Result<()> {
    api.function(":stat", |context, (entity, name): (Handle, String)| {
        require_stat(context, &name).map(|()| stat(context.host, &|field| context.read(entity, field), &name))
    })?;
    api.function(":baseStat", |context, (entity, name): (Handle, String)| {
        require_stat(context, &name).map(|()| base(context.host, &|field| context.read(entity, field), &name))
    })?;
    api.function(":setStat", |context, (entity, name, base): (Handle, String, Option<f64>)| {
        require_stat(context, &name)?;
        context.require_kind(entity, kinds::LIVING, "a stat")?;
        let base = base.map(|base| within("the base", base, ANY_AMOUNT)).transpose()?;
        context.set(entity, Field::entry(BASES, &name), base.map(Value::Number))
    })
}

fn install_resources(api: &Api) -> api::Result<()> {
    let known = all_resources(&api.game());
    let field = move |name: &str| match known.contains_key(name) {
        true => Ok(Field::entry(AMOUNTS, name)),
        false => Err(invalid(format!("game.toml has no [resources.{name}]"))),
    };
    for (path, adds) in [(":setResource", false), (":addResource", true)] {
        let field = field.clone();
        api.function(path, move |context, (entity, name, given): (Handle, String, f64)| {
            context.require_kind(entity, kinds::PLAYER, "a resource")?;
            let (field, given) = (field(&name)?, within("the amount", given, -1e9..=1e9)?);
            let held = if adds { context.read(entity, &field).and_then(|it| it.number()) } else { Some(0.0) };
            let most = stat(context.host, &|field| context.read(entity, field), &gauge_stats(&name)[0]);
            let wanted = held.zip(most).map(|(held, most)| ((held + given).clamp(0.0, most.into()), held));
            // Another region knows best how much there is by then, and keeps the sum within its limits.
            context.write(
                entity,
                field,
                match wanted {
                    Some((sum, held)) if adds => Operation::Add(sum - held),
                    None if adds => Operation::Add(given),
                    _ => Operation::Set(Some(Value::Number(wanted.map_or(given, |(amount, _)| amount)))),
                },
            )
        })?;
    }
    api.function(":resource", move |context, (entity, name): (Handle, String)| {
        Ok(context.read(entity, &field(&name)?).and_then(|it| it.number()))
    })
}

fn require_stat(context: &Context, name: &str) -> api::Result<()> {
    let is_known = lent_world(context.host).resource::<StatBook>().kinds.contains_key(name);
    is_known.then_some(()).ok_or_else(|| invalid(format!("game.toml has no [stats.{name}]")))
}

/// `None` for an entity that is out of sight, or is of no kind that lives.
fn base(host: &dyn Host, read: Read, name: &str) -> Option<f32> {
    let (kind, class) = read(&Field::Kind).zip(read(&Field::Class))?;
    let (kind, book) =
        (kind.text().filter(|it| kinds::LIVING.contains(it))?, lent_world(host).resource::<StatBook>());
    let own = read(&Field::entry(BASES, name)).map(|own| amount(Some(&own)));
    own.or_else(|| book.base(kinds::PLAYER.contains(&kind), class.text()?, name))
}

fn stat(host: &dyn Host, read: Read, name: &str) -> Option<f32> {
    let modifier = read(&MODIFIERS).and_then(|all| from_value(Some(all.get(name)?)).ok());
    Some(lent_world(host).resource::<StatBook>().modified(name, base(host, read, name)?, modifier))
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
    let source = source.map(|source| assailant(context, source, entity));
    context.order(entity, Hit { source, ..hit }.into())
}

/// One that is out of sight counts as being where its victim is.
pub fn assailant(context: &Context, source: Handle, victim: Handle) -> Assailant {
    Assailant {
        id: context.scope.id(source),
        position: context.position(source).or_else(|_| context.position(victim)).unwrap_or_default(),
        is_player: context.is_kind(source, kinds::PLAYER),
    }
}
