//! How an NPC enters the World.

use std::{f32::consts::TAU, sync::Arc};

use bevy_ecs::bundle::Bundle;
use marchland_kernel::{
    entity,
    prelude::*,
    properties::{Placed, Placing},
    protocol::MovementRules,
    space::{Random, facing},
};
use marchland_movement::{Gait, Movement, Posture, set_gait};
use marchland_vitals::Health;

use crate::{
    agent::NavAgent,
    archetype,
    config::{NpcKinds, Role, Routine},
    mind::{Mind, Npc},
    words::{BehaviourWord, Packed, Progress, SocialWord},
};

/// Its class must be one of the game's NPCs, which decides its kind. `group` is 0 if it has none.
pub fn spawn(world: &mut World, new: NewEntity, home: Vec3, group: u8, more: impl Bundle) {
    let kind = &world.resource::<Config<NpcKinds>>()[new.class.as_str()];
    let mind = Mind {
        home,
        behaviour: BehaviourWord::new().with_interruptible(kind.interruptible).with_stealthy(kind.stealthy),
        social: SocialWord::new().with_group(group).with_disposition(kind.disposition()),
        startled: true,
        ..Mind::default()
    };
    if let Some(entity) = new.spawn(world, (mind, Health::default(), Movement::default(), more)) {
        announce(world, Placed { entity, how: Placing::Landed });
    }
}

/// How one of this class moves, which must be one of the game's NPCs.
pub fn rules_for(world: &World, class: &str) -> MovementRules {
    world.resource::<Config<NpcKinds>>()[class].movement.apply(world.resource::<RegionInfo>().movement)
}

/// What the game decides is taken from the game, so that editing it reaches NPCs that already exist.
pub fn apply_archetype(world: &mut World, &mut Spawned { entity }: &mut Spawned) {
    if !world.entity(entity).contains::<Mind>() {
        return;
    }
    let (archetype, mut random) =
        (archetype::of(world, entity), Random::new(world.entity(entity).net_id().seed()));
    let (kind, mut parts) = (&archetype.kind, world.entity_mut(entity));
    let speed_multiplier = random.between(kind.speed_multiplier.0, kind.speed_multiplier.1);
    let drift = facing(random.between(0.0, TAU)).extend(0.0).xzy() * random.between(0.5, 1.0) * kind.drift;
    parts.insert(Npc { archetype: Arc::clone(&archetype), speed_multiplier, drift });
    if archetype.routine == Routine::Harvest {
        parts.insert_if_new(Containers::default());
    }
    let Ok((mut mind, mut agent, mut health, mut posture)) =
        parts.into_components_mut::<(&mut Mind, &mut NavAgent, &mut Health, &mut Posture)>()
    else {
        return;
    };
    let is = |role| kind.roles.contains(&role);
    mind.behaviour.set_looping(archetype.looping);
    mind.social = mind
        .social
        .with_faction(kind.faction.into_bits())
        .with_leader(is(Role::Leader))
        .with_scout(is(Role::Scout))
        .with_healer(is(Role::Healer))
        .with_tank(is(Role::Tank))
        .with_damage_dealer(is(Role::DamageDealer));
    (health.is_final, posture.0) = (mind.has_fallen(), mind.posture());
    if !archetype.is_defined {
        agent.progress = Progress::Resting;
    }
    entity::set_kind(world, entity, kind.faction.entity_kind());
    set_gait(
        world,
        entity,
        Gait { speed: kind.speed, passive_speed: kind.chase_speed, overrides: kind.movement },
    );
}
