//! Finds ways round solids and steep ground, with A*.
//!
//! The graph is the zone's authored waypoints and their links, joined to a lattice of waypoints that covers
//! all ground. The lattice is never stored: an edge is checked against the terrain when a search reaches it.
//! So it needs no baking, is the same in every region, and does not end at a border.

use std::{cell::Cell, cmp::Reverse, collections::BTreeMap, ops::Range};

use bevy_ecs::world::FromWorld;
use marchland_kernel::{
    prelude::*,
    protocol::MovementRules,
    space::{Land, Random},
    terrain::HORIZON_METRES,
};
use pathfinding::directed::astar::astar;

use crate::{
    agent::NavAgent,
    mind::Mind,
    words::{Progress, Tenths},
};

/// A gap that is much narrower than this needs authored waypoints through it.
const SPACING_METRES: f32 = 2.0;
/// From any point to the furthest of the nine around it.
const MAX_EDGE_METRES: f32 = 2.2 * SPACING_METRES;
/// How many waypoints one search may visit: all of a square 90 m across.
const SEARCH_LIMIT: u32 = 2000;
/// A region begins no more searches in a tenth of a second once they have visited this many. Those that do
/// not get their turn walk on as they were.
const VISITS_PER_TENTH: u32 = 1000;
/// Overrating the way left gives paths that are a little longer for far fewer visits.
const HASTE: f32 = 1.2;
/// How many corners ahead a short cut is looked for.
const SHORT_CUT_CORNERS: usize = 12;

/// The zone's authored waypoints from west to east, each with those that it is linked to.
#[derive(Resource)]
pub struct Roads(Vec<(Vec2, Vec<usize>)>);

impl FromWorld for Roads {
    fn from_world(world: &mut World) -> Self {
        let mut waypoints = Vec::from_iter(&world.resource::<RegionInfo>().zone().waypoints);
        waypoints.sort_by(|(_, a), (_, b)| a.at[0].total_cmp(&b.at[0]));
        let indices = BTreeMap::from_iter(waypoints.iter().map(|&(id, _)| id).zip(0..));
        let mut roads =
            Vec::from_iter(waypoints.iter().map(|(_, waypoint)| (Vec2::from(waypoint.at), Vec::new())));
        for (from, (_, waypoint)) in waypoints.iter().enumerate() {
            for to in waypoint.links.iter().map(|link| indices[link]) {
                roads[from].1.push(to);
                roads[to].1.push(from);
            }
        }
        Self(roads)
    }
}

impl Roads {
    /// Those that an edge from this far east could reach.
    fn near(&self, x: f32) -> Range<usize> {
        let first_past = |x: f32| self.0.partition_point(|(point, _)| point.x < x);
        first_past(x - MAX_EDGE_METRES)..first_past(x + MAX_EDGE_METRES)
    }
}

type Seeker<'a> = (&'a NetId, &'a Placement, &'a Mind, &'a mut NavAgent);

pub fn find_paths(
    (tick, region, terrain, roads): (Res<Tick>, Res<RegionInfo>, Res<Terrain>, Res<Roads>),
    mut npcs: Query<Seeker>,
) {
    let wanting = npcs
        .iter_mut()
        .filter(|(_, _, mind, agent)| agent.progress == Progress::WantsPath && mind.is_active(&tick));
    let mut queue = Vec::from_iter(wanting);
    // Shuffled anew each tick, so that nobody is always last.
    queue.sort_by_cached_key(|(id, _, mind, _)| {
        (Reverse(mind.behaviour.urgent()), Random::new(id.0.seed()).with(tick.number).next_u64())
    });

    let (rules, mut budget) = (&region.movement, VISITS_PER_TENTH * u32::from(tick.tenths()));
    for (_, placement, _, mut agent) in queue {
        let (start, goal) = (
            placement.position.xz(),
            terrain.free_point(agent.goal, rules.radius + 0.05, region.layout.bounds),
        );
        let search = Search { terrain: &terrain, rules, roads: &roads, start, goal, visits: Cell::new(0) };
        let path = match terrain.is_walkable(start, start.move_towards(goal, HORIZON_METRES), rules) {
            true => Some(Vec::new()),
            false if budget > 0 => search.run(),
            false => continue,
        };
        budget = budget.saturating_sub(search.visits.get());
        agent.progress = if path.is_some() { Progress::Walking } else { Progress::Lost };
        (agent.goal, agent.path) = (goal, path.unwrap_or_default());
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Waypoint {
    Start,
    Lattice(i32, i32),
    Authored(usize),
    Goal,
}

struct Search<'a> {
    terrain: &'a Terrain,
    rules: &'a MovementRules,
    roads: &'a Roads,
    start: Vec2,
    goal: Vec2,
    visits: Cell<u32>,
}

impl Search<'_> {
    /// The corners, last first. If the goal is over the horizon they lead to the best way there.
    fn run(&self) -> Option<Vec<Vec2>> {
        let is_far = self.start.distance(self.goal) > HORIZON_METRES;
        let is_end = |&it: &Waypoint| {
            it == Waypoint::Goal || (is_far && self.at(it).distance(self.start) > HORIZON_METRES - 4.0)
        };
        let left = |&it: &Waypoint| centimetres(self.at(it).distance(self.goal) * HASTE);
        let (waypoints, _) = astar(&Waypoint::Start, |&it| self.steps_from(it), left, is_end)?;

        let points = Vec::from_iter(waypoints.iter().map(|&it| self.at(it)));
        let (mut corners, mut from) = (Vec::new(), 0);
        while from + 1 < points.len() {
            let mut ahead = (from + 2..points.len().min(from + SHORT_CUT_CORNERS)).rev();
            from = ahead
                .find(|&to| self.terrain.is_walkable(points[from], points[to], self.rules))
                .unwrap_or(from + 1);
            corners.extend((waypoints[from] != Waypoint::Goal).then_some(points[from]));
        }
        corners.reverse();
        Some(corners)
    }

    fn at(&self, waypoint: Waypoint) -> Vec2 {
        match waypoint {
            Waypoint::Start => self.start,
            Waypoint::Lattice(x, z) => Vec2::new(x as f32, z as f32) * SPACING_METRES,
            Waypoint::Authored(index) => self.roads.0[index].0,
            Waypoint::Goal => self.goal,
        }
    }

    fn steps_from(&self, from: Waypoint) -> Vec<(Waypoint, u32)> {
        if self.visits.get() == SEARCH_LIMIT {
            return Vec::new();
        }
        self.visits.update(|visits| visits + 1);
        let here = self.at(from);
        let [x, z] = (here / SPACING_METRES).round().to_array().map(|it| it as i32);
        let lattice = (-1..=1).flat_map(|dz| (-1..=1).map(move |dx| Waypoint::Lattice(x + dx, z + dz)));
        let is_near = |point: Vec2| point.distance_squared(here) < MAX_EDGE_METRES * MAX_EDGE_METRES;
        let authored = self.roads.near(here.x).filter(|&index| is_near(self.roads.0[index].0));
        let near = authored.map(Waypoint::Authored).chain(is_near(self.goal).then_some(Waypoint::Goal));
        let solids =
            Vec::from_iter(self.terrain.solids_near(here, MAX_EDGE_METRES + 1.5 * self.rules.radius));
        let is_open =
            |to| self.terrain.is_walkable_among(solids.iter().copied(), here, self.at(to), self.rules);
        let open = lattice.chain(near).filter(|&to| to != from && is_open(to));
        let links = if let Waypoint::Authored(index) = from { &self.roads.0[index].1[..] } else { &[] };
        open.chain(links.iter().map(|&to| Waypoint::Authored(to)))
            .map(|to| (to, centimetres(here.distance(self.at(to)))))
            .collect()
    }
}

fn centimetres(metres: f32) -> u32 {
    (metres * 100.0) as u32
}
