//! Keeps populations up. Each member of a spawner is, at any time, exactly one of: an entity somewhere, a
//! vacancy inside a letter, or a vacancy that waits in the region where that member starts. The commit that
//! ends one makes the next, so no crash, hand-off or sleep can change the count.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::{prelude::*, query::Allow};
use marchland_cluster_proto::{
    EntityRecord, Letter, Origin, PropRecord, Vacancy, entity_record::Role, letter::Body,
};
use marchland_game::Spawner;
use marchland_space::{EntityId, Motion, Random, Vec2, Vec3Swizzles, facing, wire};

use crate::{
    border::post,
    entity::{self, Departure, Departures, NetId, Parts, Prop, traits::Dormant},
    land::Terrain,
    movement::Placement,
    npcs::{self, Npc},
    output::saving::Saving,
    physics::bodies::{self, Rigid},
    points::GOLDEN_ANGLE,
    quota,
    setting::{Dice, Setting, Tick},
    zones::instances,
};

/// How far apart those start who share a spot.
const HUDDLE_METRES: f32 = 1.5;
/// A spot that is still in `keep_out` after this many tries is used all the same.
const TRIES: usize = 32;

#[derive(Component)]
pub struct Spawned(pub Origin);

/// The game no longer has such a member in such a place. It goes in this tick.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Retired;

#[derive(Resource, Default)]
pub struct Spawning {
    /// By spawner, the first member that has not been seen to.
    pub seeded: BTreeMap<String, Origin>,
    pub vacancies: Vec<Vacancy>,
}

/// Where each member starts follows from the seed, so every region can work it out.
struct Plan<'a> {
    setting: &'a Setting,
    spawner: &'a Spawner,
    random: Random,
}

impl<'a> Plan<'a> {
    fn of(setting: &'a Setting, name: &str) -> Option<Self> {
        let random =
            Random::named(setting.game.seed, &format!("{}.spawners.{name}", setting.region.zone.name));
        Some(Self { setting, spawner: setting.zone().spawners.get(name)?, random })
    }

    /// Of all that `start_of` depends on. It is stored, so it must not change.
    fn placement(&self) -> u32 {
        let Spawner { at, area, keep_out, .. } = self.spawner;
        let area = area.iter().flat_map(|it| [it.centre, it.size]);
        let pairs =
            at.iter().copied().chain(area).chain(keep_out.iter().flat_map(|it| [it.centre, [it.radius; 2]]));
        let hash = Random::new(self.spawner.kinds().len() as u64);
        pairs.flatten().fold(hash, |hash, number| hash.with(number.to_bits().into())).next_u64() as u32
    }

    fn start_of(&self, member: u32) -> Vec2 {
        let (spawner, size) = (self.spawner, self.spawner.kinds().len() as u32);
        let (area, mut random) = (
            spawner.area.map_or(self.setting.layout.bounds, |it| it.rect()),
            self.random.clone().with((member / size).into()),
        );
        let tries = std::iter::repeat_with(|| random.point_in(area)).take(TRIES).enumerate();
        let mut allowed = tries
            .filter(|&(n, point)| n == TRIES - 1 || !spawner.keep_out.is_some_and(|it| it.contains(point)));
        let spot = spawner.at.map(Vec2::from).or_else(|| Some(allowed.next()?.1)).unwrap_or_default();
        // Bodies that share a spot are stacked instead.
        let place = match (&spawner.body, spawner.at) {
            (Some(_), _) => 0.0,
            (None, Some(_)) => member as f32,
            (None, None) => (member % size) as f32,
        };
        self.setting
            .layout
            .bounds
            .grown(-1.0)
            .nearest(spot + facing(place * GOLDEN_ANGLE) * place.sqrt() * HUDDLE_METRES)
    }
}

/// Whether an edit has moved its spawner, whose members are then all placed anew.
fn has_moved(setting: &Setting, origin: &Origin) -> bool {
    Plan::of(setting, &origin.spawner).is_some_and(|plan| plan.placement() != origin.placement)
}

/// Call for every entity that enters the World.
pub fn enrol(world: &mut World, entity: Entity) {
    let (setting, parts) = (world.resource::<Setting>(), world.entity(entity));
    let Some(Spawned(origin)) = parts.get() else { return };
    let is_of_its_kind = |spawner: &Spawner| match (parts.get::<Npc>(), parts.get::<Rigid>()) {
        (Some(npc), _) => {
            let kinds = spawner.kinds();
            spawner.body.is_none()
                && spawner.prop.is_none()
                && kinds[origin.member as usize % kinds.len()] == npc.calling.archetype
        }
        (_, Some(Rigid(body))) => spawner.body.as_ref() == Some(&body.kind),
        // Release 0.1 did not note the class.
        _ => {
            parts.contains::<Prop>()
                && spawner.prop.as_ref().is_some_and(|class| origin.prop.is_empty() || *class == origin.prop)
        }
    };
    if !is_wanted(setting, origin)
        || has_moved(setting, origin)
        || !is_of_its_kind(&setting.zone().spawners[&origin.spawner])
    {
        world.entity_mut(entity).insert(Retired);
    }
}

type Retirees = QueryState<(&'static NetId, Entity), (With<Retired>, Allow<Dormant>)>;

/// Each leaves its bag on the ground, and its place to whatever the game puts there, now or in a later version.
pub fn retire_members(world: &mut World, retired: &mut Retirees) {
    for (id, entity) in BTreeMap::from_iter(retired.iter(world).map(|(id, entity)| (id.0, entity))) {
        world.resource_mut::<Departures>().0.insert(id, Departure::Destroyed);
        if let Some(Spawned(origin)) = world.entity_mut(entity).take()
            && !has_moved(world.resource(), &origin)
        {
            receive_vacancy(world, Vacancy { origin: Some(origin), due_at_millis: 0 });
        }
    }
}

/// For those that were left here while the game lacked their spawner.
pub fn send_vacancies_home(world: &mut World) {
    for vacancy in std::mem::take(&mut world.resource_mut::<Spawning>().vacancies) {
        receive_vacancy(world, vacancy);
    }
}

/// Places the members that this region has not yet seen to: all of them, or those that an edit has added.
pub fn seed_new_spawners(world: &mut World) {
    let setting = world.resource::<Setting>();
    let is_instance = setting.region.zone.instance != 0;
    if instances::is_closed(world) {
        return;
    }
    for spawner in Vec::from_iter(setting.zone().spawners.keys().cloned()) {
        let Some(plan) = Plan::of(world.resource(), &spawner) else { continue };
        let (before, members) = (world.resource::<Spawning>().seeded.get(&spawner), plan.spawner.members());
        let first = before.filter(|it| it.placement == plan.placement()).map_or(0, |it| it.member);
        let next = Origin {
            spawner: spawner.clone(),
            member: members.max(first),
            placement: plan.placement(),
            prop: String::new(),
        };
        // A region's very first members get the same ids again if its first commit is lost.
        let ids =
            (before.is_none() && !is_instance).then(|| plan.random.clone().with(!u64::from(next.placement)));
        let mut here = Vec::from_iter(
            (first..members).filter(|&member| plan.setting.area.contains(plan.start_of(member))),
        );
        // Neighbours on the ground are then neighbours in memory, as they are after a load.
        here.sort_by_cached_key(|&member| plan.setting.layout.chunk_at(plan.start_of(member)));
        for member in here {
            let id = match ids.clone() {
                Some(ids) => EntityId::random(&mut ids.with(member.into())),
                None => world.resource_mut::<Dice>().0.new_id(),
            };
            place(world, id, Origin { member, ..next.clone() });
        }
        world.resource_mut::<Spawning>().seeded.insert(spawner, next);
    }
}

fn place(world: &mut World, id: EntityId, origin: Origin) {
    if quota::is_full(world) {
        return receive_vacancy(world, Vacancy { origin: Some(origin), due_at_millis: 0 });
    }
    let (setting, terrain) = (world.resource::<Setting>(), world.resource::<Terrain>());
    let (game, Some(plan)) = (Arc::clone(&setting.game), Plan::of(setting, &origin.spawner)) else { return };
    let (kinds, start, yaw) =
        (plan.spawner.kinds(), plan.start_of(origin.member), plan.spawner.yaw.to_radians());
    let (kind, prop) =
        (kinds[origin.member as usize % kinds.len()].clone(), plan.spawner.prop.clone().unwrap_or_default());
    let mut record = EntityRecord { id: id.into(), yaw, ..EntityRecord::default() };
    if plan.spawner.body.is_some() {
        let shape = game.bodies[&kind].shape.placed([0.0; 2], 0.0);
        let mut position = terrain.free_spot(start, shape.footprint.extent());
        position.y = top_of_pile(world, position.xz(), shape.footprint.extent()).max(position.y)
            + bodies::clearance_of(&game.bodies[&kind]);
        (record.position, record.role) =
            (wire::vector3(position), Some(Role::Body(Rigid::upright(kind, yaw))));
    } else if plan.spawner.prop.is_some() {
        let position = terrain.on_distant_ground(start);
        (record.position, record.role) =
            (wire::vector3(position), Some(Role::Prop(PropRecord { class: kind, ..PropRecord::default() })));
    } else {
        let position = terrain.free_spot(start, game.movement.radius);
        let home =
            plan.spawner.home.as_ref().map_or(position.xz(), |home| setting.zone().waypoints[home].at.into());
        // Neighbouring groups of one spawner never share an id.
        let group = plan.random.seed() % 255 + u64::from(origin.member) / kinds.len() as u64;
        let group = if plan.spawner.group.is_empty() { 0 } else { (group % 255) as u8 + 1 };
        (record.position, record.health) = (wire::vector3(position), game.npcs[&kind].health.max);
        record.motion = Some(Motion { grounded: true, ..Motion::default() }.into());
        record.role = Some(Role::Npc(npcs::record::fresh(kind, &game, home, group)));
    }
    let origin = Some(Origin { prop, ..origin });
    entity::spawn(world, EntityRecord { origin, ..record });
}

fn top_of_pile(world: &mut World, point: Vec2, radius: f32) -> f32 {
    let mut bodies = world.query_filtered::<(&Placement, &Rigid), Without<Retired>>();
    let kinds = &world.resource::<Setting>().game.bodies;
    let near =
        bodies.iter(world).filter(|(placement, _)| placement.position.xz().distance(point) < 2.0 * radius);
    let tops = near.filter_map(|(placement, rigid)| {
        Some(placement.position.y + kinds.get(&rigid.0.kind)?.shape.height / 2.0)
    });
    tops.fold(f32::NEG_INFINITY, f32::max)
}

/// Takes it out of the world for good, and has its spawner make another.
pub fn destroy(world: &mut World, entity: Entity) {
    let id = world.entity(entity).part::<NetId>().0;
    world.resource_mut::<Departures>().0.insert(id, Departure::Destroyed);
    release(world, entity);
}

/// It is its spawner's no longer.
pub fn release(world: &mut World, entity: Entity) {
    if let Some(Spawned(origin)) = world.entity_mut(entity).take() {
        let spawner = world.resource::<Setting>().zone().spawners.get(&origin.spawner);
        let due_at_millis = world.resource::<Tick>().millis_in(spawner.map_or(0.0, |it| it.respawn_time));
        let vacancy = Vacancy { origin: Some(origin), due_at_millis };
        receive_vacancy(world, vacancy);
    }
}

/// Keeps it, or sends it to where its member starts.
pub fn receive_vacancy(world: &mut World, vacancy: Vacancy) {
    let (setting, origin) = (world.resource::<Setting>(), vacancy.origin.clone().unwrap_or_default());
    match Plan::of(setting, &origin.spawner)
        .map(|plan| setting.layout.region_at(plan.start_of(origin.member)))
    {
        Some(home) if home != setting.region => {
            post::send(world, home, Letter::to_region(Body::Vacancy(vacancy)))
        }
        _ => {
            world.resource_mut::<Spawning>().vacancies.push(vacancy);
            world.resource_mut::<Saving>().touch_region();
        }
    }
}

/// One that the game has no place for waits, in case it has again.
fn is_wanted(setting: &Setting, origin: &Origin) -> bool {
    setting.zone().spawners.get(&origin.spawner).is_some_and(|spawner| origin.member < spawner.members())
}

pub fn fill_vacancies(world: &mut World) {
    if quota::is_full(world) {
        return;
    }
    let (tick, setting) = (world.resource::<Tick>(), world.resource::<Setting>());
    let is_due = |vacancy: &Vacancy| {
        vacancy.due_at_millis <= tick.millis
            && !tick.store_away
            && vacancy.origin.as_ref().is_some_and(|it| is_wanted(setting, it))
    };
    let due =
        world.resource::<Spawning>().vacancies.iter().enumerate().filter(|(_, vacancy)| is_due(vacancy));
    for index in Vec::from_iter(due.map(|(index, _)| index).rev()) {
        let origin = world.resource_mut::<Spawning>().vacancies.remove(index).origin.unwrap_or_default();
        world.resource_mut::<Saving>().touch_region();
        if !has_moved(world.resource(), &origin) {
            let id = world.resource_mut::<Dice>().0.new_id();
            place(world, id, origin);
        }
    }
}
