use crate::{Chunk, ChunkPos, DVec2, Ground, Layout, Mesh, Rect, Solid, Vec2, Vec3, Vec3Swizzles};

/// A position that is below everything. Where one is taken to mean a place to stand, this means the ground.
pub fn at_ground_level(point: Vec2) -> Vec3 {
    Vec3::new(point.x, -30_000.0, point.y)
}

/// All that movers walk on, swim in and run into.
pub trait Land {
    fn layout(&self) -> &Layout;

    /// A chunk that is not there blocks like a wall.
    fn chunk(&self, position: ChunkPos) -> Option<&Chunk>;

    /// The geometry of a [`Footprint::Model`](crate::Footprint::Model). Near one that is not there, movers stand still.
    fn mesh(&self, _model: u64) -> Option<&Mesh> {
        None
    }

    /// The solids of entities that may reach into `area`.
    #[doc(hidden)]
    fn built_in(&self, _area: Rect) -> impl Iterator<Item = &Solid> {
        std::iter::empty()
    }

    /// Where a mover's whole body must stay.
    fn bounds(&self) -> Rect {
        self.layout().bounds
    }

    /// In a hole, the height that the ground would have.
    fn ground_at(&self, point: Vec2) -> Option<f32> {
        Some(self.chunk(self.layout().chunk_at(point))?.ground.height_at(point))
    }

    /// As the step needs it.
    #[doc(hidden)]
    fn exact_ground_at(&self, point: DVec2) -> Option<Ground> {
        Some(self.chunk(self.layout().exact_chunk_at(point))?.ground.at(point))
    }

    /// The height of the surface of the water that `position` is in or above.
    fn water_at(&self, position: Vec3) -> Option<f32> {
        self.chunk(self.layout().chunk_at(position.xz()))?.water_at(position)
    }

    /// A short cut for the step: true only if all within `distance` is in bounds, and is bare, dry and gentle ground.
    #[doc(hidden)]
    fn is_open(&self, _point: Vec2, _distance: f32) -> bool {
        false
    }

    fn chunks_in(&self, area: Rect) -> impl Iterator<Item = &Chunk> {
        self.layout().chunks_in(area).iter().filter_map(|position| self.chunk(position))
    }

    /// The solids that may lie within `distance` of `point`. One that is in several chunks may come more than once.
    fn solids_near(&self, point: Vec2, distance: f32) -> impl Iterator<Item = &Solid> {
        let area = Rect::around(point, distance);
        self.chunks_in(area).flat_map(|chunk| &chunk.solids).chain(self.built_in(area)).filter(move |solid| {
            let reach = solid.footprint.extent() + distance;
            solid.base.xz().distance_squared(point) < reach * reach
        })
    }
}
