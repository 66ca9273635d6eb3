//! Parents and children. A child names its parent, is wherever that is, and leaves in the same letter.
//!
//! One that is attached across a border is *astray* until it has been handed to its parent's region.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use marchland_scripting::Field;
use marchland_space::{EntityId, Land, Motion, Quat, Vec2, Vec3, Vec3Swizzles};

use super::{
    Departure, Departures, Entities, NetId, Parts, Prop,
    traits::{self, Traits},
};
use crate::{
    border::{ghosts::Ghosts, handoff},
    land::Terrain,
    movement::{Movement, Placement},
    players::{Character, session::Session},
    points::inside,
    scripts::orders::Forwardings,
    setting::{Setting, Tick},
    spawners::Spawned,
    vitals::Health,
};

/// A child that has not found its parent in this long has none.
const ASTRAY_SECONDS: u32 = 5;

/// The children that are here, by parent. A parent may be elsewhere.
#[derive(Resource, Default)]
pub struct Families(BTreeMap<EntityId, BTreeSet<EntityId>>);

impl Families {
    pub fn children(&self, parent: EntityId) -> impl Iterator<Item = EntityId> {
        self.0.get(&parent).into_iter().flatten().copied()
    }
}

pub(super) fn relink(world: &mut World, child: EntityId, before: Option<EntityId>, after: Option<EntityId>) {
    let families = &mut world.resource_mut::<Families>().into_inner().0;
    if let Some(parent) =
        before.filter(|parent| families.get_mut(parent).is_some_and(|it| it.remove(&child) && it.is_empty()))
    {
        families.remove(&parent);
    }
    after.into_iter().for_each(|parent| _ = families.entry(parent).or_default().insert(child));
    for parent in before.into_iter().chain(after) {
        world.resource::<Entities>().get(parent).into_iter().for_each(|parent| traits::review(world, parent));
    }
}

pub(super) fn note_new_tie(world: &mut World, entity: Entity, field: &Field) {
    if matches!(field, Field::Dormant | Field::Speed) {
        return;
    }
    parent_of(world, entity).into_iter().for_each(|parent| traits::review(world, parent));
    handoff::note_displacement(world, entity);
    if let Some(mut movement) = world.get_mut::<Movement>(entity) {
        // It falls from wherever it has been let go.
        movement.motion = Motion { aim_yaw: movement.motion.aim_yaw, ..Motion::default() };
    }
    if let Some(mut character) = world.get_mut::<Character>(entity) {
        character.teleports = character.teleports.wrapping_add(1);
    }
}

/// If that is here.
pub fn parent_of(world: &World, child: Entity) -> Option<Entity> {
    world.resource::<Entities>().get(Traits::of(world.entity(child)).entity(&Field::Parent)?)
}

pub fn children_of(world: &World, parent: Entity) -> impl Iterator<Item = Entity> {
    let children = world.resource::<Families>().children(world.entity(parent).part::<NetId>().0);
    children.filter_map(|child| world.resource::<Entities>().get(child))
}

/// Each after its parent.
pub fn descendants(world: &World, root: Entity) -> Vec<Entity> {
    let (mut found, mut next) = (Vec::from_iter(children_of(world, root)), 0);
    while let Some(&member) = found.get(next) {
        // Two regions can make a cycle at once, which lasts until the end of the tick in which they meet.
        found.extend(children_of(world, member).filter(|&child| child != root && member != root));
        next += 1;
    }
    found.retain(|&member| member != root);
    found
}

/// Itself, and then its descendants.
pub fn members(world: &World, root: Entity) -> Vec<Entity> {
    [vec![root], descendants(world, root)].concat()
}

/// Of several, who have come from different regions at once, the first counts.
pub fn possessor(world: &World, id: EntityId) -> Option<Entity> {
    let mut children =
        world.resource::<Families>().children(id).filter_map(|child| world.resource::<Entities>().get(child));
    children.find(|&child| Traits::of(world.entity(child)).has(&Field::Possessing))
}

pub fn detach(world: &mut World, child: Entity) {
    for field in [Field::Possessing, Field::Parent, Field::Offset, Field::Astray] {
        traits::set(world, child, field, None);
    }
}

pub fn carry_children(world: &mut World) {
    let mut uncarried = BTreeSet::from_iter(world.resource::<Families>().0.values().flatten().copied());
    for parent in Vec::from_iter(world.resource::<Families>().0.keys().copied()) {
        let tops = match world.resource::<Entities>().get(parent) {
            Some(parent) => {
                Vec::from_iter((!Traits::of(world.entity(parent)).has(&Field::Parent)).then_some(parent))
            }
            None => {
                let strays = world.resource::<Families>().children(parent);
                let strays =
                    Vec::from_iter(strays.filter_map(|child| world.resource::<Entities>().get(child)));
                strays.iter().for_each(|&stray| look_for_parent(world, stray, parent));
                strays
            }
        };
        for top in tops {
            uncarried.remove(&world.entity(top).part::<NetId>().0);
            for child in descendants(world, top) {
                uncarried.remove(&world.entity(child).part::<NetId>().0);
                carry(world, child);
            }
        }
    }
    // Those that no root has reached are in a cycle, or hang from one.
    let is_in_a_cycle = |&child: &Entity| {
        parent_of(world, child)
            .is_some_and(|parent| parent == child || descendants(world, child).contains(&parent))
    };
    let first =
        uncarried.into_iter().filter_map(|id| world.resource::<Entities>().get(id)).find(is_in_a_cycle);
    first.into_iter().for_each(|child| detach(world, child));
}

fn carry(world: &mut World, child: Entity) {
    let Some(parent) = parent_of(world, child) else { return };
    let (traits, &Placement { position, yaw }) =
        (Traits::of(world.entity(child)), world.entity(parent).part());
    let is_alive = |entity| world.get::<Health>(entity).is_some_and(Health::is_alive);
    let may_possess = || {
        let is_first = possessor(world, world.entity(parent).part::<NetId>().0) == Some(child);
        is_first && is_alive(child) && is_alive(parent) && world.entity(child).contains::<Session>()
    };
    if traits.has(&Field::Possessing) && !may_possess() {
        return detach(world, child);
    }
    let offset = Quat::from_rotation_y(yaw) * traits.vector(&Field::Offset).unwrap_or(Vec3::ZERO);
    // Or a rider could reach, or get off, on the far side of a wall. A prop is only a part of its parent.
    let position = match offset.xz() == Vec2::ZERO || world.entity(child).contains::<Prop>() {
        true => position + offset,
        false => world
            .resource::<Terrain>()
            .short_of_walls(position.with_y(position.y + offset.y), position + offset),
    };
    let point = inside(world.resource::<Terrain>().layout().bounds, position.xz());
    if let Ok((mut placement, movement)) =
        world.entity_mut(child).into_components_mut::<(&mut Placement, Option<&mut Movement>)>()
    {
        placement.set_if_neq(Placement { position: Vec3::new(point.x, position.y, point.y), yaw });
        movement.into_iter().for_each(|mut movement| movement.motion.grounded = true);
    }
    traits::set(world, child, Field::Astray, None);
}

fn look_for_parent(world: &mut World, child: Entity, parent: EntityId) {
    if world.resource::<Tick>().store_away {
        return;
    }
    let (setting, astray) =
        (world.resource::<Setting>(), Traits::of(world.entity(child)).number(&Field::Astray).unwrap_or(0.0));
    if astray >= (ASTRAY_SECONDS * setting.game.tick_rate) as f32 {
        return detach(world, child);
    }
    let forwarded = world.resource::<Forwardings>().0.get(&parent).map(|&(region, _)| region);
    let to = world.resource::<Ghosts>().dossiers(setting).get(parent).map(|ghost| ghost.owner).or(forwarded);
    if let Some(to) = to.filter(|to| to.zone == setting.region.zone) {
        let id = world.entity(child).part::<NetId>().0;
        world.resource_mut::<Departures>().0.entry(id).or_insert(Departure::Handoff(to));
    }
    traits::set(world, child, Field::Astray, Some((astray + 1.0).into()));
}

/// One that leaves for a reason of its own leaves its parent behind.
pub(super) fn part_leavers(world: &mut World) {
    if world.resource::<Families>().0.is_empty() {
        return;
    }
    for (id, departure) in world.resource::<Departures>().0.clone() {
        let Some(entity) = world.resource::<Entities>().get(id) else { continue };
        if parent_of(world, entity).is_some() || !matches!(departure, Departure::Handoff(_)) {
            detach(world, entity);
        }
    }
}

/// The descendants that go with it. The others are set down.
pub(super) fn companions(world: &mut World, root: Entity, departure: Departure) -> Vec<Entity> {
    let stays = |member: EntityRef| match departure {
        Departure::Destroyed => !member.contains::<Prop>(),
        // A spawner's member must stay in the world, or its place would never be filled.
        Departure::Offline => member.contains::<Character>() || member.contains::<Spawned>(),
        Departure::Handoff(_) | Departure::Teleport(..) => false,
    };
    while let Some(member) = descendants(world, root).into_iter().find(|&member| stays(world.entity(member)))
    {
        detach(world, member);
    }
    descendants(world, root)
}
