//! Between an NPC's components and its part of the entity format.

use std::{f32::consts::TAU, sync::Arc};

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{NpcRecord, Origin, QuarryRecord};
use marchland_game::{Game, Role, Routine};
use marchland_space::{EntityId, Random, Vec2, facing};

use super::{
    Mind, Npc, Quarry,
    calling::{self, Calling},
    legs::Legs,
    words::{BehaviourWord, Packed, Progress, SocialWord},
};
use crate::{
    entity::{NetId, Parts},
    items::inventory::Inventory,
    points::{point, point_message},
};

pub fn fresh(archetype: String, game: &Game, home: Vec2, group: u8) -> NpcRecord {
    let kind = &game.npcs[&archetype];
    NpcRecord {
        home: point_message(home),
        behaviour: BehaviourWord::new()
            .with_interruptible(kind.interruptible)
            .with_stealthy(kind.stealthy)
            .into(),
        social: SocialWord::new().with_group(group).with_disposition(kind.disposition()).into(),
        startled: true,
        archetype,
        ..NpcRecord::default()
    }
}

pub fn of(entity: EntityRef) -> NpcRecord {
    let (npc, mind, legs) = (entity.part::<Npc>(), entity.part::<Mind>(), entity.part::<Legs>());
    NpcRecord {
        archetype: npc.calling.archetype.clone(),
        home: point_message(npc.home),
        emotional: mind.emotional.into(),
        combat: mind.combat.into(),
        behaviour: mind.behaviour.into(),
        social: mind.social.into(),
        busy_for: mind.busy_for,
        held_for: mind.held_for,
        startled: mind.startled,
        quarry: mind.quarry.map(|quarry| QuarryRecord {
            id: quarry.id.into(),
            last_seen: point_message(quarry.last_seen),
            unseen_for: quarry.unseen_for,
            anchor: point_message(quarry.anchor),
            foothold: point_message(quarry.foothold),
            thwarted_for: quarry.thwarted_for,
        }),
        object: mind.object.map(Into::into),
        goal: point_message(legs.goal),
        path: legs.path.iter().copied().filter_map(point_message).collect(),
        pace: legs.pace,
        progress: legs.progress.into_bits().into(),
    }
}

pub fn furnish(entity: &mut EntityWorldMut, mut record: NpcRecord, origin: Option<&Origin>) -> Arc<Calling> {
    let (archetype, spawner) =
        (std::mem::take(&mut record.archetype), origin.map_or("", |origin| &origin.spawner));
    let calling = entity.world_scope(|world| calling::find(world, archetype, spawner));
    let (kind, mut random) = (&calling.kind, Random::new(entity.as_readonly().part::<NetId>().0.seed()));
    let npc = Npc {
        calling: Arc::clone(&calling),
        home: point(record.home),
        speed_multiplier: random.between(kind.speed_multiplier.0, kind.speed_multiplier.1),
        drift: facing(random.between(0.0, TAU)) * random.between(0.5, 1.0) * kind.drift,
    };
    let legs = Legs {
        goal: point(record.goal),
        path: record.path.iter().map(|&corner| point(Some(corner))).collect(),
        pace: record.pace,
        progress: if calling.is_defined {
            Progress::from_bits(record.progress as u8)
        } else {
            Progress::Resting
        },
    };
    entity.insert((npc, legs, mind(&record, &calling)));
    if calling.routine == Routine::Harvest {
        entity.insert_if_new(Inventory::default());
    }
    calling
}

/// What the game decides is taken from the game, so that editing it reaches NPCs that already exist.
fn mind(record: &NpcRecord, calling: &Calling) -> Mind {
    let is = |role| calling.kind.roles.contains(&role);
    Mind {
        emotional: record.emotional.into(),
        combat: record.combat.into(),
        behaviour: BehaviourWord::from(record.behaviour).with_looping(calling.looping),
        social: SocialWord::from(record.social)
            .with_faction(calling.kind.faction.into_bits())
            .with_leader(is(Role::Leader))
            .with_scout(is(Role::Scout))
            .with_healer(is(Role::Healer))
            .with_tank(is(Role::Tank))
            .with_damage_dealer(is(Role::DamageDealer)),
        busy_for: record.busy_for,
        held_for: record.held_for,
        startled: record.startled,
        quarry: record.quarry.as_ref().and_then(|quarry| {
            Some(Quarry {
                id: EntityId::try_from(&quarry.id).ok()?,
                last_seen: point(quarry.last_seen),
                unseen_for: quarry.unseen_for,
                anchor: point(quarry.anchor),
                foothold: point(quarry.foothold),
                thwarted_for: quarry.thwarted_for,
            })
        }),
        object: record.object.map(Into::into),
    }
}
