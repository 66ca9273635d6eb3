//! Gets NPCs their paths: at once over open country, and else from a search in the background.
//!
//! An NPC only notes that it wants a path, and goes on wanting one until an answer comes. So a hand-off, a crash or a
//! replay needs to know nothing of searches that are under way, nor of the tiles that have been baked.

use std::{cmp::Reverse, sync::Arc};

use bevy_ecs::world::FromWorld;
use marchland_kernel::{
    background, entity,
    family::Passive,
    prelude::*,
    protocol::{Locomotion, MovementRules},
    space::{Land, Random, Rect, Surroundings},
    terrain::HORIZON_METRES,
};
use marchland_movement::OwnRules;
use marchland_navmesh::{Navmesh, Path, Query as PathQuery, direct_path};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{agent::NavAgent, mind::Mind, words::Progress};

/// One job takes this many requests, and begins none once it has baked this many tiles. The rest wait for the next.
const REQUESTS_PER_JOB: usize = 128;
const TILES_PER_JOB: u64 = 32;

#[derive(Resource)]
pub struct Pathfinder {
    /// A job holds a share of it for as long as it runs.
    navmesh: Arc<Mutex<Navmesh>>,
    /// Between the zone's waypoints, in both directions.
    links: Arc<[[Vec3; 2]]>,
    /// Of this tick.
    requests: Vec<Request>,
}

impl FromWorld for Pathfinder {
    fn from_world(world: &mut World) -> Self {
        let (terrain, waypoints) =
            (world.resource::<Terrain>(), &world.resource::<RegionInfo>().zone().waypoints);
        let pairs = waypoints
            .iter()
            .flat_map(|(from, it)| it.links.iter().flat_map(move |to| [[from, to], [to, from]]));
        let links = pairs.map(|names| names.map(|name| terrain.waypoint(name))).collect();
        Self { navmesh: Arc::default(), links, requests: Vec::new() }
    }
}

impl Pathfinder {
    /// Unless a job has it: a region runs one at a time.
    pub fn idle_navmesh(&self) -> Option<Arc<Mutex<Navmesh>>> {
        (Arc::strong_count(&self.navmesh) == 1).then(|| Arc::clone(&self.navmesh))
    }
}

struct Request {
    /// The lowest comes first.
    turn: (Reverse<bool>, u64),
    id: EntityId,
    rules: MovementRules,
    start: Vec3,
    goal: Vec3,
}

#[derive(Serialize, Deserialize)]
pub struct Answers(Vec<Answer>);

#[derive(Serialize, Deserialize)]
struct Answer {
    id: EntityId,
    start: Vec3,
    goal: Vec3,
    /// Its corners, and its end.
    path: Option<(Vec<Vec3>, Vec3)>,
}

type Seeker<'a> = (&'a NetId, &'a Placement, &'a Mind, Option<&'a OwnRules>, &'a mut NavAgent);

pub fn find_direct_paths(
    (tick, region, terrain): (Res<Tick>, Res<RegionInfo>, Res<Terrain>),
    mut pathfinder: ResMut<Pathfinder>,
    mut npcs: Query<Seeker, Without<Passive>>,
) {
    for (id, &Placement { position: start, .. }, mind, rules, mut agent) in &mut npcs {
        if agent.progress != Progress::WantsPath || !mind.is_active(&tick) {
            continue;
        }
        let rules = rules.map_or(region.movement, |own| own.0);
        let goal = terrain.free_spot(agent.goal, &rules);
        match direct_way(&terrain, &rules, start, goal) {
            Some(corners) => agent.follow(corners, goal),
            // Shuffled anew each tick, so that nobody is always last.
            None => {
                let turn =
                    (Reverse(mind.behaviour.urgent()), Random::new(id.0.seed()).with(tick.number).next_u64());
                pathfinder.requests.push(Request { turn, id: id.0, rules, start, goal: agent.goal });
            }
        }
    }
}

fn direct_way(terrain: &Terrain, rules: &MovementRules, start: Vec3, goal: Vec3) -> Option<Vec<Vec3>> {
    let horizon = start.move_towards(goal, HORIZON_METRES);
    if rules.locomotion() == Locomotion::Fly {
        let lift = Vec3::Y * rules.step_height;
        let is_clear = terrain.cast(start + lift, horizon + lift).is_none()
            && Surroundings::new(terrain, rules).is_clear(start, start.move_towards(goal, 8.0));
        return is_clear.then(Vec::new);
    }
    let end = if horizon == goal {
        goal
    } else {
        terrain.free_spot(terrain.on_distant_ground(horizon.xz()), rules)
    };
    let mut corners = direct_path(terrain, rules, start, end)?;
    corners.extend((end != goal).then_some(end));
    Some(corners)
}

pub fn start_searches(world: &mut World) {
    let pathfinder = world.resource_mut::<Pathfinder>().into_inner();
    let mut requests = std::mem::take(&mut pathfinder.requests);
    let Some(navmesh) = pathfinder.idle_navmesh().filter(|_| !requests.is_empty()) else { return };
    requests.sort_by_key(|request| request.turn);
    requests.truncate(REQUESTS_PER_JOB);
    let (links, terrain) = (Arc::clone(&pathfinder.links), world.resource::<Terrain>().clone());
    background::start(world, move || {
        let (mut navmesh, links) = (navmesh.lock(), open_links(&terrain, &links));
        let (limit, mut answers) = (navmesh.baked + TILES_PER_JOB, Vec::new());
        for request in &requests {
            let path =
                search(&mut navmesh, &terrain, &links, request).map(|Path { corners, end }| (corners, end));
            answers.push(Answer { id: request.id, start: request.start, goal: request.goal, path });
            if navmesh.baked >= limit {
                break;
            }
        }
        Answers(answers)
    });
}

/// An author vouches for a link, but not against what has been built across it since.
fn open_links(terrain: &Terrain, links: &[[Vec3; 2]]) -> Vec<[Vec3; 2]> {
    let is_open = |link: &[Vec3; 2]| {
        let [from, to] = link.map(|end| end + Vec3::Y * 0.5);
        let mut built = terrain.built_in(Rect { min: from.min(to).xz(), max: from.max(to).xz() });
        built.all(|solid| terrain.cast_at(solid, from, to).is_none())
    };
    links.iter().copied().filter(is_open).collect()
}

fn search(navmesh: &mut Navmesh, terrain: &Terrain, links: &[[Vec3; 2]], request: &Request) -> Option<Path> {
    let (rules, goal) = (request.rules, terrain.free_spot(request.goal, &request.rules));
    // One that flies finds its way along the floors beneath it.
    let [start, below] = [request.start, goal]
        .map(|it| if rules.locomotion() == Locomotion::Fly { terrain.floor_under(it) } else { it });
    let path = navmesh
        .find_path(terrain, &PathQuery { rules, start, goal: below, horizon: HORIZON_METRES, links })?;
    match path.end == below {
        true => Some(Path { end: goal, ..path }),
        // It is no use to get near on the other side of a wall.
        false => terrain.reaches(path.end, goal).then_some(path),
    }
}

pub fn receive_answers(world: &mut World, Answers(answers): Answers) {
    for Answer { id, start, goal, path } in answers {
        let Some(entity) = entity::find(world, id) else { continue };
        let here = world.entity(entity).position();
        if let Some(mut agent) = world
            .get_mut::<NavAgent>(entity)
            .filter(|it| it.is_waiting_for(goal) && here.distance(start) < 8.0)
        {
            match path {
                Some((corners, end)) => agent.follow(corners, end),
                None => agent.give_up(),
            }
        }
    }
}
