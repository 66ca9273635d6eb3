//! What a hit does to the entity that it reaches, in that entity's own region.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Hit;
use marchland_protocol::{Event, EventKind};
use marchland_space::{EntityId, wire};

use super::deaths::Deaths;
use crate::{
    entity::{NetId, Parts},
    npcs::reactions,
    output::{
        events::{self, event},
        saving,
    },
    physics::bodies,
    players::{session::Session, timers::Timers},
    vitals::Health,
};

/// The dead take no hits, so nothing dies twice. Nor do the offline.
pub fn take(world: &mut World, entity: Entity, hit: Hit) {
    if world.get::<Timers>(entity).is_some() && world.get::<Session>(entity).is_none() {
        return;
    }
    bodies::apply_impulse(world, entity, wire::vec3(hit.impulse));
    let Some(before) = world.get::<Health>(entity).copied().filter(Health::is_alive) else { return };
    let source = hit.source.as_ref().and_then(|source| EntityId::try_from(&source.id).ok());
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
}
