//! The ground of a region and its margin, generated a chunk at a time as it is first needed.

use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use marchland_game::{GHOST_MARGIN_METRES, Game};
use marchland_space::{
    Chunk, ChunkPos, ChunkRect, Land, Layout, Object, ObjectId, Rect, RegionId, Vec2, Vec3, facing,
};
use marchland_worldgen::Generator;

use crate::{LoadError, setting::Setting};

#[derive(Resource)]
pub struct Terrain {
    generator: Generator,
    bounds: Rect,
    extent: ChunkRect,
    chunks: Vec<OnceLock<Chunk>>,
}

/// All of a region that follows from the game alone, and so can be made before the region is claimed.
pub struct Ground {
    pub(crate) setting: Setting,
    pub(crate) terrain: Terrain,
}

impl Ground {
    pub fn new(game: &Arc<Game>, region: RegionId) -> Result<Self, LoadError> {
        let generator = Generator::new(game, region.zone).ok_or(LoadError::NoSuchRegion)?;
        let (layout, area) = (*generator.layout(), generator.layout().region_area(region));
        if area.intersection(layout.bounds).is_empty() {
            return Err(LoadError::NoSuchRegion);
        }
        let bounds = area.grown(GHOST_MARGIN_METRES).intersection(layout.bounds);
        let extent = layout.chunks_in(bounds);
        Ok(Self {
            setting: Setting {
                game: Arc::clone(game),
                region,
                layout,
                area,
                movement: game.movement_rules(),
            },
            terrain: Terrain {
                generator,
                bounds,
                extent,
                chunks: extent.iter().map(|_| OnceLock::new()).collect(),
            },
        })
    }

    /// Generates one more chunk each time that it is advanced.
    pub fn warm(&self) -> impl Iterator<Item = ()> {
        self.terrain.extent.iter().map(|position| _ = self.terrain.chunk(position))
    }
}

impl Terrain {
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.chunk(id.chunk)?.objects.get(id.index as usize)
    }

    /// A spot on the ground at or near `point` where a mover touches no solid.
    pub fn free_spot(&self, point: Vec2, radius: f32) -> Vec3 {
        const GOLDEN_ANGLE: f32 = 2.4;
        let room = self.bounds.grown(-radius);
        let mut spiral =
            (0..200u8).map(f32::from).map(|n| room.nearest(point + facing(n * GOLDEN_ANGLE) * n.sqrt()));
        let is_free =
            |&spot: &Vec2| !self.solids_near(spot, 2.0 * radius).any(|solid| solid.covers(spot, radius));
        let spot = spiral.find(is_free).unwrap_or(room.nearest(point));
        Vec3::new(spot.x, self.ground_at(spot).unwrap_or(0.0), spot.y)
    }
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
