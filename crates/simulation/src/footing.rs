//! What a mover knows of the spot that it is on. Looking up ground and solids anew for every step misses the
//! processor's cache several times; this is a few steps' worth, kept beside the mover. It changes no result.

use bevy_ecs::prelude::*;
use marchland_space::{Chunk, ChunkPos, GroundCell, Land, Layout, Rect, Vec2};

use crate::land::Terrain;

/// A step that asks about solids further than this from its mover gets no help from here.
const REACH_METRES: f32 = 1.5;

#[derive(Component, Default)]
pub struct Footing {
    cell: GroundCell,
    /// No solid is within reach of any of the cell.
    is_open: bool,
}

impl Footing {
    /// The terrain, as it is best asked about near `point`.
    pub fn at<'a>(&'a mut self, point: Vec2, terrain: &'a Terrain) -> impl Land {
        if self.cell.height_at(point).is_none()
            && let Some(chunk) = terrain.chunk(terrain.layout().chunk_at(point))
        {
            self.cell = chunk.ground.cell_at(point);
            let area = self.cell.area();
            self.is_open = terrain
                .solids_near(area.centre(), area.centre().distance(area.max) + REACH_METRES)
                .next()
                .is_none();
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
        self.footing.is_open && distance <= REACH_METRES && self.footing.cell.height_at(point).is_some()
    }
}
