//! What a mover knows of the spot that it is on. Looking up ground and solids anew for every step misses the
//! processor's cache several times; this is a few steps' worth, kept beside the mover. It changes no result.

use marchland_kernel::{
    prelude::*,
    space::{Chunk, ChunkPos, GroundCell, Land, Layout, Rect, Solid},
};

/// How far it looks for the nearest solid.
const LOOK_METRES: f32 = 6.0;
/// It looks again when less than this much of the clearing lies ahead, which is more than most steps reach.
const REACH_METRES: f32 = 1.0;

#[derive(Component, Default)]
pub struct Footing {
    cell: GroundCell,
    /// A circle with no solid in it.
    clearing: (Vec2, f32),
}

impl Footing {
    /// The terrain, as it is best asked about near `point`.
    pub fn at<'a>(&'a mut self, point: Vec2, terrain: &'a Terrain) -> impl Land {
        if self.cell.height_at(point).is_none()
            && let Some(chunk) = terrain.chunk(terrain.layout().chunk_at(point))
        {
            self.cell = chunk.ground.cell_at(point);
        }
        let (centre, radius) = self.clearing;
        // Beside a solid there is no clearing to find, so it does not look at every step.
        if centre.distance(point) > (radius - REACH_METRES).max(REACH_METRES / 2.0) {
            let gap = |solid: &Solid| solid.base.xz().distance(point) - solid.footprint.extent();
            let radius = terrain.solids_near(point, LOOK_METRES).map(gap).fold(LOOK_METRES, f32::min);
            // A little less, so that rounding cannot hide a solid.
            self.clearing = (point, radius - 0.01);
        }
        Underfoot { footing: self, terrain }
    }
}

struct Underfoot<'a> {
    footing: &'a Footing,
    terrain: &'a Terrain,
}

impl Land for Underfoot<'_> {
    fn layout(&self) -> &Layout {
        self.terrain.layout()
    }

    fn chunk(&self, position: ChunkPos) -> Option<&Chunk> {
        self.terrain.chunk(position)
    }

    fn bounds(&self) -> Rect {
        self.terrain.bounds()
    }

    #[inline]
    fn ground_at(&self, point: Vec2) -> Option<f32> {
        self.footing.cell.height_at(point).or_else(|| self.terrain.ground_at(point))
    }

    #[inline]
    fn is_open(&self, point: Vec2, distance: f32) -> bool {
        let (centre, radius) = self.footing.clearing;
        centre.distance(point) + distance < radius
    }
}
