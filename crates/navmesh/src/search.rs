//! A* over the polygons of the tiles, and over the links between a zone's waypoints.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use foldhash::HashMap;
use glam::IVec2;
use marchland_protocol::{Locomotion, MovementRules};
use marchland_space::{Land, Rect, Surroundings, Vec3, Vec3Swizzles};

use crate::{
    funnel,
    tile::{Beyond, Polygon, TILE_METRES, Tile},
};

/// How many polygons and waypoints one search may visit.
const MAX_VISITS: usize = 20_000;
/// Overrating the way left gives paths that are a little longer for far fewer visits, and so fewer tiles to bake.
const HASTE: f32 = 1.1;
/// For each metre. A walker swims only where there is no bridge near, and takes an author's link only where it is needed.
const WATER_COST: f32 = 4.0;
const LINK_COST: f32 = 1.5;
/// A goal that cannot be reached is approached if this near will do.
const NEAR_METRES: f32 = 3.0;
/// A goal is known to be cut off if no way leads further from it than this. It is then worth only a short detour.
const ROOM_METRES: f32 = 10.0;
const HOPELESS_DETOUR_METRES: f32 = 16.0;

pub struct Query<'a> {
    pub rules: MovementRules,
    pub start: Vec3,
    pub goal: Vec3,
    /// No tile is baked that is further from the start. A way to a goal beyond that ends there.
    pub horizon: f32,
    /// Straight ways that are taken on trust. Each is listed in both directions.
    pub links: &'a [[Vec3; 2]],
}

pub struct Path {
    /// Between the start and the end, in order.
    pub corners: Vec<Vec3>,
    /// The goal, or the nearest place to it.
    pub end: Vec3,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Polygon(IVec2, u16),
    /// The far end of a link.
    Link(usize),
}

#[derive(Clone, Copy)]
struct Visit {
    node: Node,
    /// Where the way enters it.
    place: Vec3,
    /// The edge through which it does, left end first. The ends of a link are edges of no width.
    portal: [Vec3; 2],
    cost: f32,
    before: Option<usize>,
}

struct Search<'a, L> {
    query: &'a Query<'a>,
    land: &'a L,
    load: &'a mut dyn FnMut(IVec2) -> Arc<Tile>,
    tiles: HashMap<IVec2, Arc<Tile>>,
    visits: Vec<Visit>,
    /// The cheapest visit to each.
    best: HashMap<Node, usize>,
    open: BinaryHeap<Reverse<(u32, usize)>>,
}

pub fn run(query: &Query, land: &impl Land, load: &mut dyn FnMut(IVec2) -> Arc<Tile>) -> Option<Path> {
    let (tiles, best) = Default::default();
    let mut search = Search { query, land, load, tiles, visits: Vec::new(), best, open: BinaryHeap::new() };
    let (first, place) = search.locate(query.start, NEAR_METRES)?;
    let distance = query.start.xz().distance(query.goal.xz());
    let is_far = distance > query.horizon;
    let last = (!is_far).then(|| search.locate(query.goal, 2.0 * query.rules.radius + 1.0)).flatten();
    // To look everywhere for a way that there cannot be would bake all the tiles in sight.
    let is_hopeless = !is_far && last.is_none_or(|(node, place)| search.is_cut_off(node, place, first));
    let longest = if is_hopeless { distance * HASTE + HOPELESS_DETOUR_METRES } else { f32::INFINITY };
    search.begin_at(first, place, query.start);

    let (mut nearest, mut visited) = (None::<(f32, usize, Vec3)>, 0);
    let is_worthwhile = |estimate: u32, visited| visited < MAX_VISITS && estimate as f32 <= longest * 100.0;
    while let Some(Reverse((_, index))) =
        search.open.pop().filter(|&Reverse((it, _))| is_worthwhile(it, visited))
    {
        let Visit { node, place, .. } = search.visits[index];
        if search.best[&node] != index {
            continue;
        }
        visited += 1;
        let is_at_the_horizon = is_far && place.xz().distance(query.start.xz()) > query.horizon - 4.0;
        if last.is_some_and(|(last, _)| last == node) || is_at_the_horizon {
            return Some(search.path_to(index, if is_far { place } else { query.goal }, query.goal));
        }
        if let Node::Polygon(tile, number) = node {
            let spot = search.tile(tile).polygons[usize::from(number)].nearest(query.goal.xz());
            let distance = spot.distance(query.goal);
            if distance < nearest.map_or(NEAR_METRES, |(least, ..)| least) {
                nearest = Some((distance, index, spot));
            }
        }
        search.expand(index);
    }
    nearest.map(|(_, index, spot)| search.path_to(index, spot, spot))
}

impl<L: Land> Search<'_, L> {
    fn begin_at(&mut self, node: Node, place: Vec3, feet: Vec3) {
        (self.visits, self.best, self.open) = Default::default();
        self.offer(Visit { node, place, portal: [feet; 2], cost: 0.0, before: None });
    }

    /// Whether it is in a small room or on a small top, and `other` is not.
    fn is_cut_off(&mut self, node: Node, place: Vec3, other: Node) -> bool {
        self.begin_at(node, place, place);
        while let Some(Reverse((_, index))) = self.open.pop() {
            if self.visits[index].place.distance(place) > ROOM_METRES || self.best.contains_key(&other) {
                return false;
            }
            self.expand(index);
        }
        true
    }

    fn tile(&mut self, place: IVec2) -> Arc<Tile> {
        let (min, Query { start, horizon, .. }) = (place.as_vec2() * TILE_METRES, self.query);
        let is_near =
            Rect { min, max: min + TILE_METRES }.nearest(start.xz()).distance(start.xz()) <= *horizon;
        Arc::clone(
            self.tiles
                .entry(place)
                .or_insert_with(|| if is_near { (self.load)(place) } else { Arc::default() }),
        )
    }

    fn allows(&self, polygon: &Polygon) -> bool {
        polygon.is_water || !matches!(self.query.rules.locomotion(), Locomotion::Swim | Locomotion::Boat)
    }

    /// The polygon that a mover is on, or is beside by no more than `reach`, and the place on it.
    fn locate(&mut self, feet: Vec3, reach: f32) -> Option<(Node, Vec3)> {
        let [min, max] = [-reach, reach].map(|it| ((feet.xz() + it) / TILE_METRES).floor().as_ivec2());
        let mut found = Vec::new();
        for place in (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |z| IVec2::new(x, z))) {
            for (polygon, number) in
                self.tile(place).polygons.iter().zip(0..).filter(|(it, _)| self.allows(it))
            {
                let spot = polygon.nearest(feet.xz());
                let (aside, above) = (spot.xz().distance(feet.xz()), (spot.y - feet.y).abs());
                // The mesh is less exact in height, and one who dives is below it.
                if aside <= reach
                    && (above < 0.5 * self.query.rules.height + aside
                        || (polygon.is_water && self.is_in_water(feet)))
                {
                    found.push((aside + above / 2.0, Node::Polygon(place, number), spot));
                }
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The nearest may be on top of a rock, or behind a thin wall.
        let mut probe =
            Surroundings::new(self.land, &MovementRules { radius: 0.05, height: 0.05, ..self.query.rules });
        let knee = feet + Vec3::Y * self.query.rules.step_height;
        let at_hand = found.iter().find(|(.., spot)| probe.is_clear(knee, spot.with_y(knee.y)));
        at_hand.or(found.first()).map(|&(_, node, spot)| (node, spot))
    }

    fn is_in_water(&self, feet: Vec3) -> bool {
        self.land.water_at(feet).is_some_and(|surface| feet.y < surface)
    }

    fn expand(&mut self, index: usize) {
        let (Visit { node, place, .. }, links) = (self.visits[index], self.query.links);
        let Node::Polygon(home, number) = node else {
            let onward = links.iter().enumerate().filter(|(_, [from, _])| *from == place);
            onward.for_each(|(link, &[_, to])| self.go(index, Node::Link(link), [to; 2], LINK_COST));
            return self
                .locate(place, 1.0)
                .into_iter()
                .for_each(|(node, _)| self.go(index, node, [place; 2], 1.0));
        };
        let tile = self.tile(home);
        let polygon = &tile.polygons[usize::from(number)];
        let cost = if polygon.is_water { WATER_COST } else { 1.0 };
        for edge in &polygon.edges {
            match edge.beyond {
                Beyond::Polygon(other) if self.allows(&tile.polygons[usize::from(other)]) => {
                    self.go(index, Node::Polygon(home, other), edge.ends, cost);
                }
                Beyond::Tile(way) => {
                    for (other, number) in self.tile(home + way).polygons.iter().zip(0..) {
                        let portal = shared_edge(polygon, edge.ends, other, way, self.query.rules.height);
                        portal
                            .filter(|_| self.allows(other))
                            .inspect(|&it| self.go(index, Node::Polygon(home + way, number), it, cost));
                    }
                }
                _ => {}
            }
        }
        for (link, &[from, to]) in links.iter().enumerate() {
            let is_in_tile = (from.xz() / TILE_METRES).floor().as_ivec2() == home;
            if is_in_tile && polygon.nearest(from.xz()).distance(from) < 1.0 {
                let cost = self.visits[index].cost + place.distance(from) * cost;
                self.visits.push(Visit { node, place: from, portal: [from; 2], cost, before: Some(index) });
                self.go(self.visits.len() - 1, Node::Link(link), [to; 2], LINK_COST);
            }
        }
    }

    /// Through the point of the portal that is the least out of the way. `cost` is for each metre.
    fn go(&mut self, before: usize, node: Node, portal: [Vec3; 2], cost: f32) {
        let (from, goal) = (self.visits[before], self.query.goal);
        let detour = |place: &Vec3| from.place.distance(*place) * cost + place.distance(goal);
        let places = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| portal[0].lerp(portal[1], share));
        let place = places.into_iter().min_by(|a, b| detour(a).total_cmp(&detour(b))).unwrap_or(portal[0]);
        let place = if portal[0] == portal[1] { portal[0] } else { place };
        self.offer(Visit {
            node,
            place,
            portal,
            cost: from.cost + from.place.distance(place) * cost,
            before: Some(before),
        });
    }

    fn offer(&mut self, visit: Visit) {
        if self.best.get(&visit.node).is_none_or(|&known| visit.cost < self.visits[known].cost - 0.01) {
            let estimate = visit.cost + visit.place.distance(self.query.goal) * HASTE;
            self.best.insert(visit.node, self.visits.len());
            self.open.push(Reverse(((estimate * 100.0) as u32, self.visits.len())));
            self.visits.push(visit);
        }
    }

    /// It goes by way of `last` to `end`.
    fn path_to(&self, index: usize, last: Vec3, end: Vec3) -> Path {
        let trail =
            std::iter::successors(Some(&self.visits[index]), |visit| Some(&self.visits[visit.before?]));
        let mut portals = Vec::from_iter([[last; 2]].into_iter().chain(trail.map(|visit| visit.portal)));
        portals.reverse();
        let mut corners = funnel::pull_taut(&portals, self.query.rules.radius);
        corners.extend((last != end).then_some(last));
        Path { corners, end }
    }
}

/// The part of an edge on the border of its tile that a polygon of the next tile, which lies `way`, has too.
fn shared_edge(
    own: &Polygon,
    [left, right]: [Vec3; 2],
    other: &Polygon,
    way: IVec2,
    height: f32,
) -> Option<[Vec3; 2]> {
    let along = (right - left).xz();
    other.edges.iter().filter(|edge| edge.beyond == Beyond::Tile(-way)).find_map(|edge| {
        // The other runs the opposite way.
        let [to, from] =
            edge.ends.map(|end| ((end - left).xz().dot(along) / along.length_squared()).clamp(0.0, 1.0));
        let middle = left.lerp(right, from.midpoint(to)).xz();
        let is_level = || (own.nearest(middle).y - other.nearest(middle).y).abs() < 0.9 * height;
        ((to - from) * along.length() > 0.01 && is_level())
            .then(|| [from, to].map(|share| left.lerp(right, share)))
    })
}
