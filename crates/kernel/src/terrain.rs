//! The ground of a region and its margin, generated a chunk at a time as it is first needed.

use std::sync::OnceLock;

use bevy_ecs::prelude::*;
use marchland_game::GHOST_MARGIN_METRES;
use marchland_protocol::MovementRules;
use marchland_space::{
    Chunk, ChunkPos, ChunkRect, Land, Layout, Object, ObjectId, Rect, Solid, Vec2, Vec3, Vec3Swizzles, facing,
};
use marchland_worldgen::Generator;

use crate::{context::RegionInfo, geometry::GOLDEN_ANGLE};

/// How much further than its movers can go a region knows the ground, so that paths can cross a border.
pub const HORIZON_METRES: f32 = 80.0;
/// How far apart the ground is sampled along a line.
const SAMPLE_METRES: f32 = 0.5;

/// How far short of a wall a move ends, so that rounding cannot put anything inside.
const WALL_GAP_METRES: f32 = 0.2;

#[derive(Resource)]
pub struct Terrain {
    /// From a mover's feet. What is lower than this can be reached over, and is no wall.
    eye: Vec3,
    generator: Generator,
    bounds: Rect,
    extent: ChunkRect,
    chunks: Vec<OnceLock<Chunk>>,
}

impl Terrain {
    pub(crate) fn new(generator: Generator, region: &RegionInfo) -> Self {
        let bounds = region.area.grown(GHOST_MARGIN_METRES).intersection(region.layout.bounds);
        let extent = region.layout.chunks_in(bounds.grown(HORIZON_METRES));
        let chunks = extent.iter().map(|_| OnceLock::new()).collect();
        Self { eye: Vec3::Y * region.eye_height(), generator, bounds, extent, chunks }
    }

    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.chunk(id.chunk)?.objects.get(id.index as usize)
    }

    /// The objects of the chunk that were placed by hand, with their ids in `game.toml`.
    pub fn placed_in(&self, chunk: ChunkPos) -> impl Iterator<Item = (ObjectId, &String)> {
        self.chunk(chunk).into_iter().flat_map(|chunk| self.generator.placed(chunk))
    }

    pub fn placed_name(&self, id: ObjectId) -> Option<&String> {
        self.placed_in(id.chunk).find(|&(object, _)| object == id).map(|(_, name)| name)
    }

    /// Anywhere in the zone, at the price of generating a chunk if it is far away.
    pub fn distant_ground_at(&self, point: Vec2) -> f32 {
        self.ground_at(point)
            .unwrap_or_else(|| self.generator.chunk(self.layout().chunk_at(point)).ground.height_at(point))
    }

    /// Likewise, as a position.
    pub fn on_distant_ground(&self, point: Vec2) -> Vec3 {
        Vec3::new(point.x, self.distant_ground_at(point), point.y)
    }

    pub fn is_free(&self, point: Vec2, radius: f32) -> bool {
        !self.solids_near(point, 2.0 * radius).any(|solid| solid.covers(point, radius))
    }

    /// A point at or near `point`, and within `area`, where a mover touches no solid. It is behind no wall.
    pub fn free_point(&self, point: Vec2, radius: f32, area: Rect) -> Vec2 {
        let room = area.grown(-radius);
        let mut spiral =
            (0..200u8).map(f32::from).map(|n| room.nearest(point + facing(n * GOLDEN_ANGLE) * n * 0.07));
        let is_on_this_side = |spot: Vec2| {
            let mut solids = self.solids_near(point.midpoint(spot), point.distance(spot) / 2.0);
            !solids.any(|solid| !solid.covers(point, 0.0) && solid.blocks(point, spot - point, 0.0))
        };
        spiral
            .find(|&spot| self.is_free(spot, radius) && is_on_this_side(spot))
            .unwrap_or(room.nearest(point))
    }

    /// Likewise, but on the ground, and where this region can have a mover.
    pub fn free_spot(&self, point: Vec2, radius: f32) -> Vec3 {
        let spot = self.free_point(point, radius, self.bounds);
        Vec3::new(spot.x, self.ground_at(spot).unwrap_or(0.0), spot.y)
    }

    /// The share of the way at which a straight line first meets a solid or the ground.
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.cast_against(from, to, |_| true)
    }

    /// Whether no wall is between these two pairs of feet. What stands at `to` does not hide itself.
    pub fn reaches(&self, from: Vec3, to: Vec3) -> bool {
        self.wall_between(from, to, to).is_none()
    }

    /// `to`, or as far as there is no wall.
    pub fn short_of_walls(&self, from: Vec3, to: Vec3) -> Vec3 {
        let beyond = to + (to - from).normalize_or_zero() * WALL_GAP_METRES;
        let stop =
            |share: f32| from.move_towards(to, (from.distance(beyond) * share - WALL_GAP_METRES).max(0.0));
        self.wall_between(from, beyond, from).map_or(to, stop)
    }

    /// Passes over the solids that `occupant` is in.
    fn wall_between(&self, from: Vec3, to: Vec3, occupant: Vec3) -> Option<f32> {
        let encloses =
            |solid: &Solid| solid.covers(occupant.xz(), 0.0) && occupant.y + self.eye.y < solid.top();
        // A script may have put either under the ground.
        let eye_of =
            |feet: Vec3| feet.with_y(self.ground_at(feet.xz()).map_or(feet.y, |y| y.max(feet.y))) + self.eye;
        self.cast_against(eye_of(from), eye_of(to), |solid| !encloses(solid))
    }

    fn cast_against(&self, from: Vec3, to: Vec3, counts: impl Fn(&Solid) -> bool) -> Option<f32> {
        let length = from.xz().distance(to.xz());
        let solids = self.solids_near(from.xz().midpoint(to.xz()), length / 2.0 + 0.01);
        let ground = shares(length).find(|&share| {
            let point = from.lerp(to, share);
            self.ground_at(point.xz()).is_some_and(|ground| ground > point.y)
        });
        solids
            .filter(|solid| counts(solid))
            .filter_map(|solid| solid.cast(from, to))
            .chain(ground)
            .min_by(f32::total_cmp)
    }

    /// Whether a mover could walk straight from one to the other, and back again.
    pub fn is_walkable(&self, from: Vec2, to: Vec2, rules: &MovementRules) -> bool {
        let solids = self.solids_near(from.midpoint(to), from.distance(to) / 2.0 + 1.5 * rules.radius);
        self.is_walkable_among(solids, from, to, rules)
    }

    /// Likewise, for one who has the solids near the way at hand.
    pub fn is_walkable_among<'a>(
        &self,
        mut solids: impl Iterator<Item = &'a Solid>,
        from: Vec2,
        to: Vec2,
        rules: &MovementRules,
    ) -> bool {
        let in_the_way = |solid: &Solid| {
            solid.blocks(from, to - from, rules.radius)
                && self
                    .ground_at(solid.base.xz())
                    .is_none_or(|ground| solid.top() > ground + rules.step_height)
        };
        self.layout().bounds.grown(0.01 - rules.radius).contains(to)
            && !solids.any(in_the_way)
            && self.is_gentle(from, to, rules)
    }

    fn is_gentle(&self, from: Vec2, to: Vec2, rules: &MovementRules) -> bool {
        let chunks = self.layout().chunks_in(Rect { min: from.min(to), max: from.max(to) + 0.01 });
        if chunks
            .iter()
            .all(|chunk| self.chunk(chunk).is_some_and(|it| it.ground.steepest() <= rules.max_gradient))
        {
            return true;
        }
        let (length, Some(mut last)) = (from.distance(to), self.ground_at(from)) else { return false };
        let max_rise = rules.max_gradient * length / shares(length).len() as f32;
        shares(length).all(|share| {
            let ground = self.ground_at(from.lerp(to, share));
            ground.is_some_and(|ground| (ground - std::mem::replace(&mut last, ground)).abs() <= max_rise)
        })
    }
}

/// Where to sample a line of this length: evenly, from after its start up to its end.
fn shares(length: f32) -> impl ExactSizeIterator<Item = f32> {
    let samples = (length / SAMPLE_METRES) as u32 + 1;
    (1..samples + 1).map(move |sample| sample as f32 / samples as f32)
}

impl Land for Terrain {
    fn layout(&self) -> &Layout {
        self.generator.layout()
    }

    fn chunk(&self, position: ChunkPos) -> Option<&Chunk> {
        Some(self.chunks[self.extent.index_of(position)?].get_or_init(|| self.generator.chunk(position)))
    }

    /// A mover that cannot be handed off stops where the region's knowledge ends.
    fn bounds(&self) -> Rect {
        self.bounds
    }
}
