//! What anyone who sees an entity may know of it.

use bevy_ecs::prelude::*;
use marchland_game::Game;
use marchland_protocol::{self as protocol, Description, EntityKind, Pose};
use marchland_space::wire;

use crate::{
    entity::{NetId, Parts},
    items::ground::GroundItem,
    movement::{Animation, Placement},
    npcs::Npc,
    players::Character,
    vitals::Health,
};

pub fn kind_of(entity: EntityRef) -> EntityKind {
    match () {
        () if entity.contains::<Npc>() => EntityKind::Npc,
        () if entity.contains::<Character>() => EntityKind::Player,
        () if entity.contains::<GroundItem>() => EntityKind::GroundItem,
        () => EntityKind::Object,
    }
}

pub fn entity(entity: EntityRef, game: &Game) -> protocol::Entity {
    protocol::Entity {
        id: entity.part::<NetId>().0.into(),
        description: Some(description(entity, game)),
        pose: Some(pose(entity.part(), entity.get().unwrap_or(&Animation::default()))),
        health: entity.get().map(health),
    }
}

pub fn pose(placement: &Placement, animation: &Animation) -> Pose {
    let blend = (animation.blend * 255.0).round() as u32;
    Pose { animation: animation.state as u32, blend, ..wire::pose(placement.position, placement.yaw) }
}

pub fn health(health: &Health) -> protocol::Health {
    protocol::Health { current: health.current.ceil() as u32, max: health.gauge.max.ceil() as u32 }
}

fn description(entity: EntityRef, game: &Game) -> Description {
    let (name, asset, quantity) = if let Some(character) = entity.get::<Character>() {
        (&character.name, &character.class, 0)
    } else if let Some(Npc(npc)) = entity.get() {
        let (id, kind) = (&npc.archetype, game.npcs.get(&npc.archetype));
        let name = kind.and_then(|kind| kind.name.as_ref());
        (name.unwrap_or(id), kind.and_then(|kind| kind.asset.as_ref()).unwrap_or(id), 0)
    } else if let Some(stack) = entity.get::<GroundItem>().and_then(|item| item.0.stack.as_ref()) {
        let name = game.items.get(&stack.item).and_then(|item| item.name.as_ref());
        (name.unwrap_or(&stack.item), &stack.item, stack.quantity)
    } else {
        (&String::new(), &String::new(), 0)
    };
    Description { kind: kind_of(entity).into(), name: name.clone(), asset: asset.clone(), quantity }
}
