//! Volumes that notice players, NPCs and bodies coming and going, and may hurt or heal players.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Hit;
use marchland_protocol::{Event, EventKind};
use marchland_space::{EntityId, Land, Solid, Vec3Swizzles};

use crate::{
    combat::hits,
    entity::{self, NetId, Parts},
    figure::marks,
    land::Terrain,
    movement::Placement,
    output::events::{self, event},
    players::Character,
    setting::{Setting, Tick},
    spatial::SpatialIndex,
};

/// The ids of the triggers that an entity is in, in order. It travels with the entity, so one that is
/// handed off inside a trigger neither leaves nor enters it.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Inside(pub Vec<String>);

/// Those that reach into the region or its margin. Each goes down without end, so it follows any slope.
#[derive(Resource)]
pub struct Triggers(Vec<(String, Solid)>);

impl Triggers {
    pub fn of(setting: &Setting, terrain: &Terrain) -> Self {
        let volumes = setting.zone().triggers.iter().map(|(id, trigger)| (id, trigger.volume()));
        let near =
            volumes.filter(|(_, it)| terrain.bounds().grown(it.footprint.extent()).contains(it.base.xz()));
        Self(
            near.map(|(id, it)| {
                (id.clone(), Solid { base: it.base.with_y(terrain.distant_ground_at(it.base.xz())), ..it })
            })
            .collect(),
        )
    }
}

pub fn cross_triggers(world: &mut World, were_inside: &mut QueryState<&NetId, With<Inside>>) {
    let mut occupants: BTreeMap<EntityId, Vec<String>> =
        were_inside.iter(world).map(|id| (id.0, Vec::new())).collect();
    for (name, volume) in &world.resource::<Triggers>().0 {
        // The index is from before NPCs and bodies moved, and lacks whoever has just been placed.
        let near = world.resource::<SpatialIndex>().around(
            volume.base.xz(),
            volume.footprint.extent() + 10.0,
            marks::ANY,
        );
        for (id, entity) in near.filter_map(|figure| Some((figure.id, entity::find(world, figure.id)?))) {
            let position = world.entity(entity).part::<Placement>().position;
            if volume.covers(position.xz(), 0.0) && position.y < volume.top() {
                occupants.entry(id).or_default().push(name.clone());
            }
        }
    }
    for (id, now) in occupants {
        entity::find(world, id).into_iter().for_each(|entity| visit(world, entity, &now));
    }
}

fn visit(world: &mut World, entity: Entity, now: &[String]) {
    let before = world.get::<Inside>(entity).map_or(&[][..], |inside| &inside.0);
    let only_in = |these: &[String], those: &[String]| {
        Vec::from_iter(these.iter().filter(|it| !those.contains(it)).cloned())
    };
    let (entered, left) = (only_in(now, before), only_in(before, now));
    for (kind, names) in [(EventKind::Left, &left), (EventKind::Entered, &entered)] {
        names.iter().for_each(|name| {
            events::announce(world, entity, Event { name: name.clone(), ..event(kind, None) })
        });
    }
    if now.is_empty() {
        world.entity_mut(entity).remove::<Inside>();
    } else if !entered.is_empty() || !left.is_empty() {
        world.entity_mut(entity).insert(Inside(now.to_vec()));
    }

    let tick = world.resource::<Tick>();
    if world.get::<Character>(entity).is_some() && !tick.store_away {
        let is_whole_second = tick.millis.is_multiple_of(1000);
        for name in now.iter().filter(|name| is_whole_second || entered.contains(name)) {
            let trigger = &world.resource::<Setting>().zone().triggers[name];
            let hit = Hit { damage: trigger.damage, heal: trigger.heal, ..Hit::default() };
            hits::take(world, entity, hit);
        }
    }
}
