//! Deaths, loot, and players' way back to life.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Reason;
use marchland_protocol::{EventKind, HarvestOutcome};
use marchland_scripting::{Field, Value};
use marchland_space::EntityId;

use crate::{
    entity::{self, Entities, NetId, Parts, family, traits},
    harvest,
    items::{self, ground},
    npcs::{Npc, reactions},
    output::{
        events::{self, event},
        saving,
    },
    players::{Actor, timers::Timers},
    quota,
    scripts::rules,
    setting::{Dice, Setting, Tick},
    vitals::{Health, Stats},
    zones::travel,
};

/// Who has died this tick, and by whose hand.
#[derive(Resource, Default)]
pub struct Deaths(pub BTreeMap<EntityId, Option<EntityId>>);

/// Scripts may answer one death with another. After this many such rounds, they are no longer told.
const MAX_ROUNDS: usize = 16;

pub fn resolve_deaths(world: &mut World) {
    for round in 0..=MAX_ROUNDS {
        let deaths = std::mem::take(&mut world.resource_mut::<Deaths>().0);
        if deaths.is_empty() {
            return;
        }
        for (id, killer) in deaths {
            let Some(entity) = world.resource::<Entities>().get(id).filter(|_| !entity::is_doomed(world, id))
            else {
                continue;
            };
            // The death joins the commit that holds its loot, or a crash could yield that twice.
            saving::touch(world, entity);
            let data = || [("killer", killer.map(Value::Entity))];
            let is_alive = |world: &World| world.entity(entity).part::<Health>().is_alive();
            if round < MAX_ROUNDS && !is_alive(world) && rules::ask(world, entity, "death", data).is_err() {
                world
                    .get_mut::<Health>(entity)
                    .into_iter()
                    .for_each(|mut it| it.current = it.current.max(1.0));
            }
            if !is_alive(world) {
                die(world, entity, killer);
                (round < MAX_ROUNDS).then(|| rules::tell(world, entity, "died", data));
            }
        }
    }
}

fn die(world: &mut World, entity: Entity, killer: Option<EntityId>) {
    // A behaviour may have revived it and killed it again.
    let id = world.entity(entity).part::<NetId>().0;
    world.resource_mut::<Deaths>().0.remove(&id);
    events::announce(world, entity, event(EventKind::Died, killer));
    family::detach(world, entity);
    [Field::Dormant, Field::Authority].into_iter().for_each(|field| traits::set(world, entity, field, None));
    if let Some(mut timers) = world.get_mut::<Timers>(entity) {
        (timers.0.dead_for, timers.0.stunned_for, timers.0.concealed_for) = (0.0, 0.0, 0.0);
        harvest::end(&mut Actor { world, entity }, HarvestOutcome::Hurt);
    } else {
        reactions::die(world, entity);
        drop_loot(world, entity);
    }
}

fn drop_loot(world: &mut World, entity: Entity) {
    let mut stacks = Vec::new();
    for loot in world.get::<Npc>(entity).map(|npc| npc.calling.kind.loot.clone()).unwrap_or_default() {
        let dice = &mut world.resource_mut::<Dice>().into_inner().0;
        if dice.roll().unit() < loot.chance {
            let quantity = dice.roll().range(loot.quantity.0..=loot.quantity.1);
            stacks.push(items::mint(world, &loot.item, quantity, Reason::Loot));
        }
    }
    if quota::is_full(world) {
        // The corpse keeps it all, and lies until there is room.
        return stacks.into_iter().for_each(|parcel| items::receive(world, entity, parcel, None));
    }
    let carried = items::empty_bag(world, entity, Reason::Loot);
    ground::scatter(world, entity, carried.into_iter().chain(stacks).collect());
}

/// They keep their bag, and come back in the zone that they died in if it has a spawn area.
pub fn respawn_characters(world: &mut World, characters: &mut QueryState<(&NetId, &Health), With<Timers>>) {
    let mut dead =
        Vec::from_iter(characters.iter(world).filter(|(_, health)| !health.is_alive()).map(|(id, _)| id.0));
    dead.sort();
    for id in dead {
        let &Tick { seconds, store_away, .. } = world.resource();
        let Some(mut actor) = Actor::find(world, id) else { continue };
        let (game, dead_for) = (actor.game(), actor.part::<Timers>().0.dead_for);
        if store_away || dead_for + seconds / 2.0 < game.combat.respawn_time {
            actor.part_mut::<Timers>().0.dead_for += seconds;
            continue;
        }
        actor.part_mut::<Timers>().0.dead_for = 0.0;
        actor.part_mut::<Health>().current = game.players.health.max;
        *actor.part_mut::<Stats>() = Stats { mana: game.players.mana.max, energy: game.players.energy.max };
        let setting = actor.world.resource::<Setting>();
        let zone =
            if setting.zone().spawn.is_some() { setting.region.zone } else { game.start_zone().1.zone };
        travel::teleport(actor.world, actor.entity, zone, None);
    }
}
