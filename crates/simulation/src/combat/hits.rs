//! What a hit does to the entity that it reaches, in that entity's own region.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Hit;
use marchland_protocol::{Event, EventKind, HarvestOutcome};
use marchland_scripting::{Field, Value};
use marchland_space::{EntityId, wire};

use super::deaths::Deaths;
use crate::{
    entity::{NetId, Parts, family, traits},
    harvest,
    npcs::reactions,
    output::{
        events::{self, event},
        saving,
    },
    physics::bodies,
    players::{Actor, timers::Timers},
    scripts::rules,
    vitals::Health,
};

/// The dead take no hits, so nothing dies twice.
pub fn take(world: &mut World, entity: Entity, mut hit: Hit) {
    if hit.source.is_some() && reactions::evades(world.entity(entity)) {
        (hit.damage, hit.stun) = (0.0, 0.0);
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

    let id = world.entity(entity).part::<NetId>().0;
    if !after.is_alive() {
        world.resource_mut::<Deaths>().0.insert(id, source);
    } else if !world.entity(entity).contains::<Timers>() {
        reactions::react(world, entity, &hit, damage / after.gauge.max);
        // Through the player, so that its client predicts that the NPC stands still.
        if let Some(possessor) = family::possessor(world, id).filter(|_| hit.stun > 0.0) {
            jolt(&mut Actor { world, entity: possessor }, hit.stun);
        }
    } else if damage > 0.0 || hit.stun > 0.0 {
        jolt(&mut Actor { world, entity }, hit.stun);
    }
    if damage > 0.0 {
        rules::tell(world, entity, "damaged", data(damage));
    }
}

fn jolt(actor: &mut Actor, stun: f32) {
    let Timers(timers) = actor.part_mut::<Timers>().into_inner();
    (timers.stunned_for, timers.concealed_for) = (timers.stunned_for.max(stun), 0.0);
    harvest::end(actor, HarvestOutcome::Hurt);
}
