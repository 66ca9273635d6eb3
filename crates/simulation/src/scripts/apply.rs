//! Carries out a batch: its changes, then its effects, and then its observers.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{CloseInstance, Letter, letter::Body};
use marchland_scripting::{Batch, Change, ChangeKind, Edit, Effect, Field, Place, Value};
use marchland_space::{RegionId, Vec3};

use super::{
    dossiers,
    observers::{News, Observed},
    orders, spawning,
};
use crate::{
    border::post,
    combat::deaths::Deaths,
    entity::{NetId, Parts, traits},
    movement::{self, Placement},
    npcs::Mind,
    output::saving::{self, Saving},
    physics::bodies,
    spawners,
    vitals::{Health, Stats},
};

pub fn apply_batch(world: &mut World, Batch { changes, effects }: Batch, is_a_systems: bool) {
    // A batch is in one commit. Only one that does no more than walking does can wait for the soft save.
    let is_pose = |edit: &Edit| matches!(edit.field, Field::Position | Field::Yaw);
    let only_moves = |change: &Change| change.kind == ChangeKind::Update && change.edits.iter().all(is_pose);
    let may_wait = is_a_systems && effects.is_empty() && changes.iter().all(only_moves);
    let news = News::of(world, &changes);

    for Change { id, place, kind, edits } in changes {
        let entity = if let Place::Here(bits) = place { Some(Entity::from_bits(bits)) } else { None };
        match (kind, entity) {
            (ChangeKind::Insert, old) => spawning::insert(world, id, old, edits),
            (ChangeKind::Update, Some(entity)) => {
                if !may_wait && edits.iter().any(is_pose) {
                    saving::touch(world, entity);
                }
                update(world, entity, edits);
            }
            (ChangeKind::Delete, Some(entity)) => {
                world.entity_mut(entity).insert(Observed);
                spawners::destroy(world, entity);
            }
            _ => {}
        }
    }

    let mut tasks = Vec::new();
    for effect in effects {
        match effect {
            Effect::Task(target, task) => tasks.push((target, task)),
            Effect::Broadcast(speech) => world.resource_mut::<Saving>().speeches.push(speech),
            Effect::CloseInstance(zone) => {
                post::send_later(
                    world,
                    RegionId { zone, x: 0, z: 0 },
                    Letter::to_region(Body::CloseInstance(CloseInstance {})),
                );
            }
        }
    }
    orders::carry_out(world, tasks);

    news.tell(world);
}

pub fn update(world: &mut World, entity: Entity, edits: impl IntoIterator<Item = Edit>) {
    for Edit { field, after, .. } in edits {
        let number = after.as_ref().and_then(Value::number).unwrap_or(0.0) as f32;
        match field {
            Field::Position => {
                movement::put_at(world, entity, after.and_then(|it| it.vector()).unwrap_or(Vec3::ZERO))
            }
            Field::Yaw => {
                world
                    .get_mut::<Placement>(entity)
                    .into_iter()
                    .for_each(|mut placement| placement.yaw = number);
                bodies::set_upright(world, entity);
                traits::note_change(world, entity);
            }
            Field::Health => set_health(world, entity, number),
            Field::Mana | Field::Energy => {
                if let Some(mut stats) = world.get_mut::<Stats>(entity) {
                    *(if field == Field::Mana { &mut stats.mana } else { &mut stats.energy }) = number;
                }
                saving::touch(world, entity);
            }
            Field::Group => {
                world
                    .get_mut::<Mind>(entity)
                    .into_iter()
                    .for_each(|mut it| it.social.set_group(number as u8));
                dossiers::refile(world, entity);
                saving::touch(world, entity);
                traits::note_change(world, entity);
            }
            Field::Kind
            | Field::Aim
            | Field::Mode
            | Field::Session
            | Field::State
            | Field::RoundTrip
            | Field::Stacks
            | Field::Class
            | Field::Velocity
            | Field::MaxHealth
            | Field::Quantity
            | Field::Online
            | Field::Account
            | Field::Item(_) => {}
            field => traits::set(world, entity, field, after),
        }
    }
}

/// A character can be brought back to life. An NPC that has fallen cannot.
fn set_health(world: &mut World, entity: Entity, wanted: f32) {
    let (id, has_fallen) =
        (world.entity(entity).part::<NetId>().0, world.get::<Mind>(entity).is_some_and(Mind::has_fallen));
    let Some(mut health) = world.get_mut::<Health>(entity).filter(|_| !has_fallen) else { return };
    let was_alive = health.is_alive();
    health.current = wanted.clamp(0.0, health.gauge.max);
    if was_alive && !health.is_alive() {
        world.resource_mut::<Deaths>().0.insert(id, None);
    }
    saving::touch(world, entity);
    traits::note_change(world, entity);
}
