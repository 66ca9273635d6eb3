//! What a mover knows of the spot that it is on. Looking up ground and solids anew for every step misses the
//! processor's cache several times; this is a few steps' worth, kept beside the mover. It changes no result.

use marchland_kernel::{
    prelude::*,
    space::{Chunk, ChunkPos, DVec2, Ground, GroundCell, Land, Layout, Mesh, Rect, Solid},
};

/// How far it looks for the nearest solid.
const LOOK_METRES: f32 = 6.0;
/// It looks again when less than this much of the clearing lies ahead, which is more than most steps reach.
const REACH_METRES: f32 = 1.2;

#[derive(Component, Default)]
pub struct Footing {
    cell: GroundCell,
    /// A circle of bare, dry and gentle ground, as of this revision of the terrain. It is a little too small, so that
    /// rounding cannot hide a solid.
    clearing: (Vec2, f32),
    revision: u32,
}

impl Footing {
    /// The terrain, as it is best asked about for a step from `point` that is likely to end at `aim`.
    #[inline]
    pub fn at<'a>(
        &'a mut self,
        point: Vec2,
        aim: Vec2,
        terrain: &'a Terrain,
        max_gradient: f32,
    ) -> impl Land {
        if self.cell.at(aim.as_dvec2()).is_none()
            && let Some(chunk) = terrain.chunk(terrain.layout().chunk_at(aim))
        {
            self.cell = chunk.ground.cell_at(aim.as_dvec2());
        }
        let (centre, radius) = self.clearing;
        // Beside a solid there is no clearing to find, so it does not look at every step.
        if self.revision != terrain.revision()
            || centre.distance(point) > (radius - REACH_METRES).max(REACH_METRES / 2.0)
        {
            (self.clearing, self.revision) =
                ((point, clearance(point, LOOK_METRES, terrain, max_gradient) - 0.01), terrain.revision());
        }
        Underfoot { footing: self, terrain, max_gradient }
    }
}

/// How far the open ground reaches around a point, up to `look`.
fn clearance(point: Vec2, look: f32, terrain: &Terrain, max_gradient: f32) -> f32 {
    let (area, bounds) = (Rect::around(point, look), terrain.bounds());
    let gap = |solid: &Solid| solid.base.xz().distance(point) - solid.footprint.extent();
    let mut radius = terrain
        .built_in(area)
        .map(gap)
        .fold((point - bounds.min).min(bounds.max - point).min_element(), f32::min);
    for chunk in terrain.chunks_in(area) {
        let is_plain = chunk.is_dry_land && chunk.ground.steepest() <= max_gradient;
        let is_near =
            |it: &&Solid| it.base.xz().distance_squared(point) < (it.footprint.extent() + look + 0.1).powi(2);
        radius =
            chunk.solids.iter().filter(is_near).map(gap).fold(if is_plain { radius } else { 0.0 }, f32::min);
    }
    radius.min(look)
}

struct Underfoot<'a> {
    footing: &'a Footing,
    terrain: &'a Terrain,
    max_gradient: f32,
}

impl Land for Underfoot<'_> {
    fn layout(&self) -> &Layout {
        self.terrain.layout()
    }

    fn chunk(&self, position: ChunkPos) -> Option<&Chunk> {
        self.terrain.chunk(position)
    }

    fn mesh(&self, model: u64) -> Option<&Mesh> {
        self.terrain.mesh(model)
    }

    fn built_in(&self, area: Rect) -> impl Iterator<Item = &Solid> {
        self.terrain.built_in(area)
    }

    fn bounds(&self) -> Rect {
        self.terrain.bounds()
    }

    #[inline]
    fn exact_ground_at(&self, point: DVec2) -> Option<Ground> {
        self.footing.cell.at(point).or_else(|| self.terrain.exact_ground_at(point))
    }

    #[inline]
    fn is_open(&self, point: Vec2, distance: f32) -> bool {
        let (centre, radius) = self.footing.clearing;
        // The short cut rounds otherwise than a full step, so whether it is taken must not depend on what is cached.
        centre.distance(point) + distance < radius
            || clearance(point, distance, self.terrain, self.max_gradient) == distance
    }
}
