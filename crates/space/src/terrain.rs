use crate::{Rect, Vec2, wire::UNITS_PER_METRE};

/// The ground of one chunk: a square grid of quantised heights, bilinear in between.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightGrid {
    origin: Vec2,
    cells_per_metre: f32,
    side: usize,
    heights: Box<[i32]>,
}

impl HeightGrid {
    /// `heights` are in 1/64 m, x fastest, and include both edges of `area`. They must form a square
    /// of at least 2 by 2.
    pub fn new(area: Rect, heights: Vec<i32>) -> Option<Self> {
        let side = heights.len().isqrt();
        (side >= 2 && side * side == heights.len()).then(|| Self {
            origin: area.min,
            cells_per_metre: (side - 1) as f32 / (area.max.x - area.min.x),
            side,
            heights: heights.into(),
        })
    }

    pub fn heights(&self) -> &[i32] {
        &self.heights
    }

    pub fn height_at(&self, point: Vec2) -> f32 {
        let last_cell = (self.side - 2) as f32;
        let grid = (point - self.origin) * self.cells_per_metre;
        let cell = grid.floor().max(Vec2::ZERO).min(Vec2::splat(last_cell));
        let within = grid - cell;
        let along_x = |row: usize| {
            let index = row * self.side + cell.x as usize;
            let (near, far) = (self.heights[index] as f32, self.heights[index + 1] as f32);
            near + (far - near) * within.x
        };
        let (near, far) = (along_x(cell.y as usize), along_x(cell.y as usize + 1));
        (near + (far - near) * within.y) / UNITS_PER_METRE
    }
}
