use marchland_game::View;
use marchland_space::{Layout, Rect, Vec2};

/// Where a client looks from.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub layout: Layout,
    pub point: Vec2,
}

impl Eye {
    /// Where the entities that it may be shown can be. A chunk in view reaches a chunk further than
    /// the distance says.
    pub fn range(&self, view: &View) -> Rect {
        Rect::around(self.point, (view.distance as f32 * view.leave_factor + 1.0) * self.layout.chunk_size)
    }
}
