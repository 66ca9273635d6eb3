//! Between an entity's components and the one format in which it is saved and handed over.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{CharacterRecord, EntityRecord, entity_record::Role};
use marchland_game::{Faction, Game, Gauge};
use marchland_protocol::EntityKind;
use marchland_space::wire;

use super::{
    Handoffs, Kind, NetId, Parts, Prop,
    authority::Licence,
    traits::{self, Traits},
};
use crate::{
    combat::projectiles::Projectile,
    harvest::{Harvesting, objects::Depleted},
    items::{ground::GroundItem, inventory::Inventory, trades::Trading},
    movement::{Movement, Placement},
    npcs,
    output::private::{self, Committed},
    physics::bodies::Rigid,
    players::{Character, notices::Notices, session::Session, timers::Timers},
    setting::Setting,
    spawners::Spawned,
    vitals::{Health, Stats},
    zones::triggers::Inside,
};

pub fn to_record(entity: EntityRef) -> EntityRecord {
    let placement = entity.part::<Placement>();
    let role = match entity.part::<Kind>().0 {
        EntityKind::Player => Role::Character(Box::new(character_record(entity))),
        EntityKind::Npc | EntityKind::Enemy | EntityKind::Boss => Role::Npc(npcs::record::of(entity)),
        EntityKind::GroundItem => Role::GroundItem(entity.part::<GroundItem>().0.clone()),
        EntityKind::Body => Role::Body(entity.part::<Rigid>().0.clone()),
        EntityKind::Projectile => Role::Projectile(entity.part::<Projectile>().0.clone()),
        EntityKind::Prop => Role::Prop(entity.part::<Prop>().0.clone()),
        EntityKind::Object | EntityKind::Unspecified => Role::Object(entity.part::<Depleted>().0.clone()),
    };
    EntityRecord {
        id: entity.part::<NetId>().0.into(),
        handoffs: entity.part::<Handoffs>().0,
        position: wire::vector3(placement.position),
        yaw: placement.yaw,
        motion: entity.get::<Movement>().map(|movement| movement.motion.into()),
        health: entity.get::<Health>().map_or(0.0, |health| health.current),
        inventory: entity.get::<Inventory>().map(Inventory::to_message),
        fields: traits::to_messages(&Traits::of(entity).0),
        licence: entity.get::<Licence>().map(|licence| licence.0),
        family: Vec::new(),
        role: Some(role),
        origin: entity.get::<Spawned>().map(|spawned| spawned.0.clone()),
        inside: entity.get::<Inside>().map(|inside| inside.0.clone()).unwrap_or_default(),
        teleported: false,
    }
}

fn character_record(entity: EntityRef) -> CharacterRecord {
    let character = entity.part::<Character>();
    let (stats, notices) = (entity.part::<Stats>(), entity.part::<Notices>());
    CharacterRecord {
        name: character.name.clone(),
        class: character.class.clone(),
        mana: stats.mana,
        energy: stats.energy,
        generation: character.generation,
        session: entity.get::<Session>().map(|session| session.0.clone()),
        command_mark: character.command_mark,
        last_notice: notices.last,
        notices: notices.unacknowledged(),
        harvest: entity.get::<Harvesting>().map(|harvesting| harvesting.0),
        timers: Some(entity.part::<Timers>().0),
        in_portal: character.in_portal,
        entrance: character.entrance.clone(),
        teleports: character.teleports,
        beacons: character.beacons.clone(),
        deleted: character.deleted,
        trade: entity.get::<Trading>().map(|trading| Box::new(trading.to_record())),
        account: character.account.clone(),
        mute: character.mute.clone(),
        kicked: character.kicked.clone(),
    }
}

/// Gives a newly spawned entity all that its record holds beyond id and placement.
pub(super) fn furnish(entity: &mut EntityWorldMut, record: EntityRecord) -> EntityKind {
    let game = Arc::clone(&entity.resource::<Setting>().game);
    if let Some(inventory) = record.inventory {
        entity.insert(Inventory::from_message(inventory));
    }
    if !record.fields.is_empty() {
        entity.insert(Traits(traits::from_messages(&record.fields)));
    }
    if let Some(licence) = record.licence {
        entity.insert(Licence(licence));
    }
    let living = |gauge: Gauge, speed| {
        let motion = record.motion.unwrap_or_default().into();
        (Health { current: record.health.min(gauge.max), gauge }, Movement { speed, motion })
    };
    if !record.inside.is_empty() {
        entity.insert(Inside(record.inside));
    }
    let kind = match record.role {
        Some(Role::Character(character)) => {
            furnish_character(
                entity.insert(living(game.players.health, game.movement.speed)),
                *character,
                &game,
            );
            EntityKind::Player
        }
        Some(Role::Npc(npc)) => {
            let calling = npcs::record::furnish(entity, npc, record.origin.as_ref());
            let kept_health = Gauge { max: record.health.max(1.0), regen: 0.0 };
            entity.insert(living(
                if calling.is_defined { calling.kind.health } else { kept_health },
                calling.kind.speed,
            ));
            match calling.kind.faction {
                Faction::Hostile => EntityKind::Enemy,
                Faction::Boss => EntityKind::Boss,
                _ => EntityKind::Npc,
            }
        }
        Some(Role::GroundItem(item)) => with(entity, GroundItem(item), EntityKind::GroundItem),
        Some(Role::Object(object)) => with(entity, Depleted(object), EntityKind::Object),
        Some(Role::Body(body)) => with(entity, Rigid(body), EntityKind::Body),
        Some(Role::Projectile(projectile)) => with(entity, Projectile(projectile), EntityKind::Projectile),
        Some(Role::Prop(prop)) => with(entity, Prop(prop), EntityKind::Prop),
        None => unreachable!("`spawn` refuses a record with no role"),
    };
    if let Some(origin) = record.origin {
        entity.insert(Spawned(origin));
    }
    kind
}

fn with(entity: &mut EntityWorldMut, role: impl Component, kind: EntityKind) -> EntityKind {
    entity.insert(role);
    kind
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
        timers,
        in_portal,
        entrance,
        teleports,
        beacons,
        deleted,
        trade,
        account,
        mute,
        kicked,
    } = record;
    entity.insert((
        Character {
            name,
            class,
            generation,
            command_mark,
            in_portal,
            entrance,
            teleports,
            beacons,
            deleted,
            account,
            mute,
            kicked,
        },
        Timers(timers.unwrap_or_default()),
        Stats { mana: mana.min(game.players.mana.max), energy: energy.min(game.players.energy.max) },
        Notices::new(last_notice, notices),
    ));
    if let Some(session) = session {
        entity.insert(Session(session));
    }
    if let Some(harvest) = harvest {
        entity.insert(Harvesting(harvest));
    }
    if let Some(trade) = trade {
        entity.insert(Trading::from_record(*trade));
    }
    // A record has come out of the store, so what it holds is durable.
    let committed = Committed(private::durable(entity.as_readonly()));
    entity.insert(committed);
}
