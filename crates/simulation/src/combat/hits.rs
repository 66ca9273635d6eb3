//! What a hit does to the entity that it reaches, in that entity's own region.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Hit;
use marchland_protocol::{Event, EventKind};
use marchland_scripting::{Field, Value};
use marchland_space::{EntityId, wire};

use super::deaths::Deaths;
use crate::{
    entity::{NetId, Parts, traits},
    npcs::reactions,
    output::{
        events::{self, event},
        saving,
    },
    physics::bodies,
    players::{session::Session, timers::Timers},
    scripts::rules,
    vitals::Health,
};

/// The dead take no hits, so nothing dies twice. Nor do the offline.
pub fn take(world: &mut World, entity: Entity, mut hit: Hit) {
    if world.get::<Timers>(entity).is_some() && world.get::<Session>(entity).is_none() {
        return;
    }
    bodies::apply_impulse(world, entity, wire::vec3(hit.impulse));
    let source = hit.source.as_ref().and_then(|source| EntityId::try_from(&source.id).ok());
    let data = |amount: f32| move || [("amount", Some(amount.into())), ("source", source.map(Value::Entity))];
    let health = |world: &World| world.get::<Health>(entity).copied().filter(Health::is_alive);
    if hit.damage > 0.0 && health(world).is_some() {
        let Ok(altered) = rules::ask(world, entity, "damage", data(hit.damage)) else { return };
        let amount = altered.and_then(|data| data.get("amount")?.number());
        hit.damage = amount.map_or(hit.damage, |amount| amount.clamp(0.0, f32::MAX.into()) as f32);
    }
    let Some(before) = health(world) else { return };
    traits::set(world, entity, Field::Dormant, None);
    let healed = hit.heal.min(before.gauge.max - before.current);
    let damage = reactions::parry(world.entity(entity), &hit).min(before.current + healed);

    for (kind, amount) in [(EventKind::Healed, healed), (EventKind::Damaged, damage)] {
        if amount > 0.0 {
            events::announce(world, entity, Event { amount, ..event(kind, source) });
        }
    }
    let after = Health { current: before.current + healed - damage, ..before };
    if let Some(mut health) = world.get_mut::<Health>(entity).filter(|_| healed > 0.0 || damage > 0.0) {
        *health = after;
    }
    if hit.source.as_ref().is_some_and(|source| source.is_player) {
        // The player is told that the blow was struck, so a crash must not undo it.
        saving::touch(world, entity);
    }

    if !after.is_alive() {
        let id = world.entity(entity).part::<NetId>().0;
        world.resource_mut::<Deaths>().0.insert(id, source);
    } else if let Some(mut timers) =
        world.get_mut::<Timers>(entity).filter(|_| damage > 0.0 || hit.stun > 0.0)
    {
        (timers.0.stunned_for, timers.0.concealed_for) = (timers.0.stunned_for.max(hit.stun), 0.0);
    } else {
        reactions::react(world, entity, &hit, damage / after.gauge.max);
    }
    if damage > 0.0 {
        rules::tell(world, entity, "damaged", data(damage));
    }
}
