//! Between an entity's components and the one format in which it is saved and handed over.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{CharacterRecord, EntityRecord, entity_record::Role};
use marchland_game::{Game, Gauge};
use marchland_space::wire;

use super::{Handoffs, NetId, Parts, Values};
use crate::{
    harvest::{Harvesting, objects::Depleted},
    items::{ground::GroundItem, inventory::Inventory},
    movement::{Movement, Placement},
    npcs::{Npc, wander::Wanderer},
    output::private::{self, Committed},
    players::{Character, notices::Notices, session::Session},
    setting::Setting,
    vitals::{Health, Stats},
};

pub fn to_record(entity: EntityRef) -> EntityRecord {
    let placement = entity.part::<Placement>();
    EntityRecord {
        id: entity.part::<NetId>().0.into(),
        handoffs: entity.part::<Handoffs>().0,
        position: wire::vector3(placement.position),
        yaw: placement.yaw,
        motion: entity.get::<Movement>().map(|movement| movement.motion.into()),
        health: entity.get::<Health>().map_or(0.0, |health| health.current),
        inventory: entity.get::<Inventory>().map(Inventory::to_message),
        values: entity.get::<Values>().map(|values| values.0.clone()).unwrap_or_default(),
        role: (entity
            .get::<Character>()
            .map(|character| Role::Character(character_record(entity, character))))
        .or_else(|| entity.get::<Npc>().map(|npc| Role::Npc(npc.0.clone())))
        .or_else(|| entity.get::<GroundItem>().map(|item| Role::GroundItem(item.0.clone())))
        .or_else(|| entity.get::<Depleted>().map(|object| Role::Object(object.0))),
    }
}

fn character_record(entity: EntityRef, character: &Character) -> CharacterRecord {
    let (stats, notices) = (entity.part::<Stats>(), entity.part::<Notices>());
    CharacterRecord {
        name: character.name.clone(),
        class: character.class.clone(),
        mana: stats.mana,
        energy: stats.energy,
        generation: character.generation,
        session: entity.get::<Session>().map(|session| session.0),
        command_mark: character.command_mark,
        last_notice: notices.last,
        notices: notices.unacknowledged.clone(),
        harvest: entity.get::<Harvesting>().map(|harvesting| harvesting.0),
    }
}

/// Gives a newly spawned entity all that its record holds beyond id and placement.
pub(super) fn furnish(entity: &mut EntityWorldMut, record: EntityRecord) {
    let game = Arc::clone(&entity.resource::<Setting>().game);
    if let Some(inventory) = record.inventory {
        entity.insert(Inventory::from_message(inventory));
    }
    if !record.values.is_empty() {
        entity.insert(Values(record.values));
    }
    let living = |gauge: Gauge, speed| {
        let motion = record.motion.unwrap_or_default().into();
        (Health { current: record.health.min(gauge.max), gauge }, Movement { speed, motion })
    };
    match record.role {
        Some(Role::Character(character)) => {
            furnish_character(
                entity.insert(living(game.players.health, game.movement.speed)),
                character,
                &game,
            );
        }
        Some(Role::Npc(npc)) => match game.npcs.get(&npc.archetype) {
            Some(kind) => {
                _ = entity.insert((living(kind.health, kind.speed), Wanderer::from(kind), Npc(npc)))
            }
            // It is kept, standing still, in case the game defines it again.
            None => _ = entity.insert((living(Gauge { max: record.health, regen: 0.0 }, 0.0), Npc(npc))),
        },
        Some(Role::GroundItem(item)) => _ = entity.insert(GroundItem(item)),
        Some(Role::Object(object)) => _ = entity.insert(Depleted(object)),
        None => {}
    }
}

fn furnish_character(entity: &mut EntityWorldMut, record: CharacterRecord, game: &Game) {
    let CharacterRecord {
        name,
        class,
        mana,
        energy,
        generation,
        session,
        command_mark,
        last_notice,
        notices,
        harvest,
    } = record;
    entity.insert((
        Character { name, class, generation, command_mark },
        Stats { mana: mana.min(game.players.mana.max), energy: energy.min(game.players.energy.max) },
        Notices { last: last_notice, unacknowledged: notices },
    ));
    if let Some(session) = session {
        entity.insert(Session(session));
    }
    if let Some(harvest) = harvest {
        entity.insert(Harvesting(harvest));
    }
    // A record has come out of the store, so what it holds is durable.
    let committed = Committed(private::durable(entity.as_readonly()));
    entity.insert(committed);
}
