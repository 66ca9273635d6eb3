//! Leaps to anywhere in the world. One to another region is a hand-off like any other.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{EntityRecord, Entrance};
use marchland_protocol::{EventKind, HarvestOutcome};
use marchland_space::{Motion, RegionId, Vec2, Vec3, Vec3Swizzles, ZoneId, wire};

use crate::{
    border::handoff,
    entity::{Departure, Departures, NetId, Parts, family, traits},
    harvest,
    land::Terrain,
    movement::{Movement, Placement},
    output::{
        events::{self, event},
        saving,
    },
    physics::bodies,
    players::{Actor, Character},
    points::inside,
    setting::{Dice, Setting},
};

/// With no `point`, to somewhere in the zone's spawn area. Does nothing if there is no such zone.
pub fn teleport(world: &mut World, entity: Entity, zone: ZoneId, point: Option<Vec2>) {
    let Some((area, layout)) =
        world.resource::<Setting>().game.zone(zone).map(|(it, layout)| (it.spawn_area(), layout))
    else {
        return;
    };
    let point = point.unwrap_or_else(|| world.resource_mut::<Dice>().0.roll().point_in(area));
    let point = inside(layout.bounds, point);
    family::detach(world, entity);
    let members = family::members(world, entity);
    for &entity in &members {
        if let Some(mut character) = world.get_mut::<Character>(entity) {
            // It may arrive in a portal, which must not send it straight on.
            character.in_portal = true;
            character.entrance.take_if(|_| zone.instance == 0);
            harvest::end(&mut Actor { world, entity }, HarvestOutcome::Moved);
        }
    }

    let (id, to) = (world.entity(entity).part::<NetId>().0, layout.region_at(point));
    if to != world.resource::<Setting>().region {
        world.resource_mut::<Departures>().0.insert(id, Departure::Teleport(to, point));
        return;
    }
    // Of two teleports in a tick the last counts, wherever the first was to.
    world
        .resource_mut::<Departures>()
        .0
        .retain(|&who, how| who != id || !matches!(how, Departure::Teleport(..)));
    for entity in members {
        world
            .get_mut::<Placement>(entity)
            .into_iter()
            .for_each(|mut it| it.position = Vec3::new(point.x, 0.0, point.y));
        touch_down(world, entity);
    }
}

/// Characters that it sends into an instance come back to where they are now.
pub fn teleport_for_script(world: &mut World, entity: Entity, zone: ZoneId, point: Option<Vec2>) {
    let (here, position) =
        (world.resource::<Setting>().region, world.entity(entity).part::<Placement>().position);
    for entity in
        characters_with(world, entity).into_iter().filter(|_| zone.instance != 0 && zone != here.zone)
    {
        let mut actor = Actor { world, entity };
        let mut character = actor.part_mut::<Character>();
        let entrance = character.entrance.get_or_insert(Entrance {
            region: here.to_string(),
            position: wire::vector3(position),
            ..Entrance::default()
        });
        // Or the new instance, when it closes, would free the slot of the one that is being left.
        entrance.portal.clear();
    }
    teleport(world, entity, zone, point);
}

/// Those that a teleport of the entity takes along, itself included.
pub fn characters_with(world: &World, entity: Entity) -> Vec<Entity> {
    let members = family::members(world, entity).into_iter();
    members.filter(|&member| world.entity(member).contains::<Character>()).collect()
}

pub fn send_afar(world: &mut World, members: &[Entity], to: RegionId, point: Vec2) {
    let stays_in_zone = to.zone == world.resource::<Setting>().region.zone;
    handoff::post_family(world, members, to, |record| EntityRecord {
        position: wire::vector3(Vec3::new(point.x, 0.0, point.y)),
        teleported: true,
        inside: if stays_in_zone { record.inside } else { Vec::new() },
        ..record
    });
}

/// Puts an entity that has just leapt on free ground, which only the region that it leapt to knows.
pub fn touch_down(world: &mut World, entity: Entity) {
    let (point, radius) =
        (world.entity(entity).part::<Placement>().position.xz(), world.resource::<Setting>().movement.radius);
    let spot =
        world.resource::<Terrain>().free_spot(point, radius) + Vec3::Y * bodies::clearance(world, entity);
    if let Ok((mut placement, movement)) =
        world.entity_mut(entity).into_components_mut::<(&mut Placement, Option<&mut Movement>)>()
    {
        placement.position = spot;
        movement.into_iter().for_each(|mut it| it.motion = Motion { grounded: true, ..Motion::default() });
    }
    bodies::set_upright(world, entity);
    if let Some(mut character) = world.get_mut::<Character>(entity) {
        character.teleports = character.teleports.wrapping_add(1);
    }
    saving::touch(world, entity);
    traits::note_change(world, entity);
    events::announce(world, entity, event(EventKind::Teleported, None));
}
