//! How a slot gets its entity.

use marchland_kernel::{dirty, prelude::*, protocol::MovementRules, quota};
use marchland_physics_plugin::{Bodies, Rigid};
use smol_str::SmolStr;

use crate::{
    config::Spawners,
    plan::Plan,
    slots::{Retired, Slot, Spawning, Vacancy, receive_vacancy},
};

/// Fills the slots that this region has not yet seen to: all of them, or those that an edit has added.
pub fn seed_new_spawners(world: &mut World) {
    if marchland_portals::is_closed(world) {
        return;
    }
    for spawner in Config::<Spawners>::of(world).keys().map(SmolStr::from) {
        let Some(plan) = Plan::of(world, &spawner) else { continue };
        let (before, members) = (world.resource::<Spawning>().seeded.get(&spawner), plan.spawner.members());
        let first = before.filter(|it| it.follows(&plan)).map_or(0, |it| it.member);
        let next = Slot {
            spawner: spawner.clone(),
            member: members.max(first),
            placement: plan.placement(),
            prop: SmolStr::default(),
            shape: plan.shape(),
        };
        // A region's very first members get the same ids again if its first commit is lost. Those of a zone that has
        // been renamed are taken.
        let ids =
            (before.is_none() && plan.region.id.zone.instance == 0 && plan.region.zone().was.is_empty())
                .then(|| plan.random.clone().with(!u64::from(next.placement ^ next.shape)));
        let mut here = Vec::from_iter(
            (first..members).filter(|&member| plan.region.area.contains(plan.start_of(member))),
        );
        // Neighbours on the ground are then neighbours in memory, as they are after a load.
        here.sort_by_cached_key(|&member| plan.region.layout.chunk_at(plan.start_of(member)));
        for member in here {
            let id = match ids.clone() {
                Some(ids) => EntityId::random(&mut ids.with(member.into())),
                None => world.resource_mut::<Dice>().0.new_id(),
            };
            fill(world, id, Slot { member, ..next.clone() });
        }
        world.resource_mut::<Spawning>().seeded.insert(spawner, next);
    }
}

pub fn fill_vacancies(world: &mut World) {
    if quota::is_full(world) || !can_save(world) {
        return;
    }
    let (now, vacancies) = (world.resource::<Tick>().millis, world.resource::<Spawning>().vacancies.iter());
    let due = vacancies.enumerate().filter(|(_, it)| it.due_at_millis <= now && it.slot.is_wanted(world));
    for index in Vec::from_iter(due.map(|(index, _)| index).rev()) {
        let Vacancy { slot, .. } = world.resource_mut::<Spawning>().vacancies.remove(index);
        dirty::save_region(world);
        if !slot.has_moved(world) {
            let id = world.resource_mut::<Dice>().0.new_id();
            fill(world, id, slot);
        }
    }
}

fn fill(world: &mut World, id: EntityId, slot: Slot) {
    if quota::is_full(world) {
        return receive_vacancy(world, Vacancy { slot, due_at_millis: 0 });
    }
    let (terrain, Some(plan)) = (world.resource::<Terrain>(), Plan::of(world, &slot.spawner)) else { return };
    let (spawner, start, yaw) =
        (plan.spawner, plan.position_of(slot.member, terrain), plan.spawner.yaw.to_radians());
    let (size, slot) =
        (spawner.kinds().len(), Slot { prop: spawner.prop.as_deref().unwrap_or_default().into(), ..slot });
    let class = SmolStr::from(&spawner.kinds()[slot.member as usize % size]);
    let new = |kind, position| NewEntity::new(kind, &class, position).with_id(id).facing(yaw);
    if spawner.body.is_some() {
        let kind = &world.resource::<Config<Bodies>>()[class.as_str()];
        let (radius, clearance) = (kind.shape.placed([0.0; 2], 0.0).footprint.extent(), kind.clearance());
        let size = MovementRules {
            radius,
            height: kind.shape.height,
            swim_multiplier: 0.0,
            locomotion: 0,
            ..plan.region.movement
        };
        let spot = terrain.free_spot(start, &size);
        let position = spot.with_y(top_of_pile(world, spot, radius) + clearance);
        new(EntityKind::Body, position).spawn(world, (Rigid::upright(&class, yaw), slot));
    } else if spawner.prop.is_some() {
        new(EntityKind::Prop, start).spawn(world, slot);
    } else {
        let position = terrain.free_spot(start, &marchland_npcs::rules_for(world, &class));
        let home = spawner.home.as_ref().map_or(position, |home| terrain.waypoint(home));
        // Neighbouring groups of one spawner never share an id.
        let group = plan.random.seed() % 255 + u64::from(slot.member) / size as u64;
        let group = if spawner.group.is_empty() { 0 } else { (group % 255) as u8 + 1 };
        marchland_npcs::spawn(world, new(EntityKind::Npc, position), home, group, slot);
    }
}

fn top_of_pile(world: &mut World, floor: Vec3, radius: f32) -> f32 {
    let mut bodies = world.query_filtered::<(&Placement, &Rigid), Without<Retired>>();
    let kinds = world.resource::<Config<Bodies>>();
    let near = bodies
        .iter(world)
        .filter(|(placement, _)| placement.position.xz().distance(floor.xz()) < 2.0 * radius);
    let tops = near
        .filter_map(|(it, rigid)| Some(it.position.y + kinds.get(rigid.kind.as_str())?.shape.height / 2.0));
    // Those on another floor are in another pile.
    let is_in_sight = |&top: &f32| world.resource::<Terrain>().reaches(floor, floor.with_y(top));
    tops.filter(is_in_sight).fold(floor.y, f32::max)
}
