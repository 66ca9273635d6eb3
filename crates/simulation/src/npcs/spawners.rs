//! Places each spawner's NPCs once in the life of a world. From then on they are saved and handed
//! over like any other entity.

use std::{collections::BTreeSet, sync::Arc};

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{EntityRecord, NpcRecord, entity_record::Role};
use marchland_game::{Game, Spawner};
use marchland_space::{EntityId, Motion, Random, Vec2, wire};

use crate::{entity, land::Terrain, setting::Setting};

/// The spawners that have placed their NPCs in this region.
#[derive(Resource, Default)]
pub struct Seeded(pub BTreeSet<String>);

pub fn seed_new_spawners(world: &mut World) {
    let Setting { game, region, layout, .. } = world.resource::<Setting>();
    let (game, region, layout) = (Arc::clone(game), *region, *layout);
    let zone = &game.zones[region.zone.as_str()];
    for (name, spawner) in &zone.spawners {
        if world.resource_mut::<Seeded>().0.insert(name.clone()) {
            // Every region rolls the whole population and keeps its own share, so the total is exact.
            let mut random = Random::named(game.seed, &format!("{}.spawners.{name}", region.zone));
            let area = spawner.area.unwrap_or(zone.bounds).rect();
            for _ in 0..spawner.count {
                let id = EntityId::random(&mut random);
                let point = layout.bounds.grown(-1.0).nearest(random.point_in(area));
                if layout.region_at(point) == region {
                    place(world, &game, spawner, id, point);
                }
            }
        }
    }
}

fn place(world: &mut World, game: &Game, spawner: &Spawner, id: EntityId, point: Vec2) {
    let position = wire::vector3(world.resource::<Terrain>().free_spot(point, game.movement.radius));
    let record = EntityRecord {
        id: id.into(),
        position,
        motion: Some(Motion { grounded: true, ..Motion::default() }.into()),
        health: game.npcs[&spawner.npc].health.max,
        role: Some(Role::Npc(NpcRecord {
            archetype: spawner.npc.clone(),
            home: position,
            ..NpcRecord::default()
        })),
        ..EntityRecord::default()
    };
    entity::spawn(world, record);
}
