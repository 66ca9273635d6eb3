//! What anyone who sees an entity may know of it.

use bevy_ecs::prelude::*;
use marchland_game::Game;
use marchland_protocol::{self as protocol, Description, Pose};
use marchland_scripting::{Field, Visibility};
use marchland_space::{EntityId, EulerRot, wire};

use super::audience;
use crate::{
    combat::projectiles::Projectile,
    entity::{Kind, NetId, Parts, Prop, traits::Traits},
    items::ground::GroundItem,
    movement::{Animation, Placement},
    npcs::{Mind, Npc, words::public_number},
    physics::bodies::Rigid,
    players::Character,
    setting::Setting,
    vitals::Health,
};

pub fn entity(world: &World, entity: EntityRef) -> protocol::Entity {
    let (kind, ties) = (entity.part::<Kind>().0.into(), audience::ties(world, entity));
    let mut description =
        Description { kind, ties, ..description(entity, &world.resource::<Setting>().game) };
    if EntityId::try_from(&description.source).is_ok_and(|source| audience::hides(world, source)) {
        description.source.clear();
    }
    protocol::Entity {
        id: entity.part::<NetId>().0.into(),
        description: Some(description),
        values: audience::values(world, entity, Visibility::Public),
        pose: Some(pose(entity.part(), entity.get(), entity.get())),
        health: entity.get().map(health),
        demeanour: entity.get().map(Mind::demeanour),
    }
}

#[inline]
pub fn pose(placement: &Placement, animation: Option<&Animation>, rigid: Option<&Rigid>) -> Pose {
    let mut pose = wire::pose(placement.position, placement.yaw);
    if let Some(animation) = animation {
        (pose.animation, pose.blend) = (animation.state as u32, (animation.blend * 255.0 + 0.5) as u32);
    }
    if let Some(rigid) = rigid {
        [pose.yaw, pose.pitch, pose.roll] =
            <[f32; 3]>::from(rigid.rotation().to_euler(EulerRot::YXZ)).map(wire::angle);
    }
    pose
}

pub fn health(health: &Health) -> protocol::Health {
    protocol::Health { current: health.current.ceil() as u32, max: health.gauge.max.ceil() as u32 }
}

pub fn description(entity: EntityRef, game: &Game) -> Description {
    let (traits, given) = (Traits::of(entity), description_by_role(entity, game));
    let text = |field, given| traits.text(&field).map_or(given, str::to_owned);
    Description { name: text(Field::Name, given.name), asset: text(Field::Asset, given.asset), ..given }
}

fn description_by_role(entity: EntityRef, game: &Game) -> Description {
    let named = |name: Option<&String>, asset: &String| Description {
        name: name.unwrap_or(asset).clone(),
        asset: asset.clone(),
        ..Description::default()
    };
    if let Some(character) = entity.get::<Character>() {
        Description {
            faction: protocol::Faction::Player.into(),
            ..named(Some(&character.name), &character.class)
        }
    } else if let Some(Npc { calling, .. }) = entity.get() {
        let asset = calling.kind.asset.as_ref().unwrap_or(&calling.archetype);
        Description { faction: public_number(calling.kind.faction), ..named(Some(calling.name()), asset) }
    } else if let Some(GroundItem(item)) = entity.get()
        && let Some(stack) = &item.stack
    {
        let name = game.items.get(&stack.item).and_then(|item| item.name.as_ref());
        Description { quantity: stack.quantity, source: item.dropped_by.clone(), ..named(name, &stack.item) }
    } else if let Some(Rigid(body)) = entity.get() {
        named(game.bodies.get(&body.kind).and_then(|kind| kind.name.as_ref()), &body.kind)
    } else if let Some(projectile) = entity.get::<Projectile>() {
        Description { source: projectile.source(), ..named(None, &projectile.0.asset) }
    } else if let Some(Prop(prop)) = entity.get() {
        named(None, &prop.class)
    } else {
        Description::default()
    }
}
