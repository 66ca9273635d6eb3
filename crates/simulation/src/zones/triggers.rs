//! Volumes that notice players, NPCs and bodies coming and going, and may hurt or heal players.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Hit;
use marchland_protocol::{Event, EventKind};
use marchland_space::{EntityId, Land, Solid, Vec3Swizzles};

use crate::{
    combat::hits,
    entity::{self, NetId},
    figure::marks,
    land::Terrain,
    movement::Placement,
    output::events::{self, event},
    players::{timers::Timers, walking::Footprints},
    scripts::rules,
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
            near.map(|(id, it)| (id.clone(), Solid { base: terrain.on_distant_ground(it.base.xz()), ..it }))
                .collect(),
        )
    }
}

pub fn cross_triggers(world: &mut World, were_inside: &mut QueryState<&NetId, With<Inside>>) {
    let mut occupants: BTreeMap<EntityId, Vec<String>> =
        were_inside.iter(world).map(|id| (id.0, Vec::new())).collect();
    for (name, volume) in &world.resource::<Triggers>().0 {
        // The index is from before NPCs and bodies moved.
        let near = world.resource::<SpatialIndex>().around(
            volume.base.xz(),
            volume.footprint.extent() + 10.0,
            marks::ANY,
        );
        let positions = near.filter_map(|figure| {
            Some((figure.id, world.get::<Placement>(entity::find(world, figure.id)?)?.position))
        });
        for (id, position) in positions.chain(world.resource::<Footprints>().0.iter().copied()) {
            if volume.covers(position.xz(), 0.0) && position.y < volume.top() {
                let names = occupants.entry(id).or_default();
                names.extend((names.last() != Some(name)).then(|| name.clone()));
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

    for (action, name) in
        left.iter().map(|name| ("leave", name)).chain(entered.iter().map(|name| ("enter", name)))
    {
        rules::tell(world, entity, action, || [("trigger", Some(name.as_str().into()))]);
    }

    if world.get::<Timers>(entity).is_some_and(|timers| timers.0.trigger_cooldown == 0.0)
        && !world.resource::<Tick>().store_away
    {
        let triggers = now.iter().map(|name| &world.resource::<Setting>().zone().triggers[name]);
        let (damage, heal) =
            triggers.fold((0.0, 0.0), |(damage, heal), it| (damage + it.damage, heal + it.heal));
        if let Some(mut timers) = world.get_mut::<Timers>(entity).filter(|_| damage + heal > 0.0) {
            timers.0.trigger_cooldown = 1.0;
            hits::take(world, entity, Hit { damage, heal, ..Hit::default() });
        }
    }
}
