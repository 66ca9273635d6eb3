use glam::UVec2;

use crate::{Rect, Vec2, wire::UNITS_PER_METRE};

/// The ground of one chunk: a square grid of quantised heights, bilinear in between.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightGrid {
    origin: Vec2,
    cells_per_metre: f32,
    side: usize,
    heights: Box<[i32]>,
    steepest: f32,
}

impl HeightGrid {
    /// `heights` are in 1/64 m, x fastest, and include both edges of `area`. They must form a square
    /// of at least 2 by 2.
    pub fn new(area: Rect, heights: Vec<i32>) -> Option<Self> {
        let side = heights.len().isqrt();
        if side < 2 || side * side != heights.len() {
            return None;
        }
        let cells_per_metre = (side - 1) as f32 / (area.max.x - area.min.x);
        let along_x =
            heights.chunks(side).flat_map(|row| row.windows(2)).map(|pair| pair[0].abs_diff(pair[1]));
        let along_z = heights.iter().zip(&heights[side..]).map(|(near, far)| near.abs_diff(*far));
        let rise = (along_x.max()? as f32).hypot(along_z.max()? as f32) / UNITS_PER_METRE;
        Some(Self {
            origin: area.min,
            cells_per_metre,
            side,
            heights: heights.into(),
            steepest: rise * cells_per_metre,
        })
    }

    /// No gradient anywhere in it is greater.
    #[doc(hidden)]
    pub fn steepest(&self) -> f32 {
        self.steepest
    }

    pub fn heights(&self) -> &[i32] {
        &self.heights
    }

    pub fn height_at(&self, point: Vec2) -> f32 {
        let cell = self.cell_at(point);
        cell.interpolate(cell.place_of(point))
    }

    /// The nearest, if the point is outside the grid.
    #[doc(hidden)]
    pub fn cell_at(&self, point: Vec2) -> GroundCell {
        let cell =
            ((point - self.origin) * self.cells_per_metre).as_uvec2().min(UVec2::splat(self.side as u32 - 2));
        let index = cell.y as usize * self.side + cell.x as usize;
        let corners = [index, index + 1, index + self.side, index + self.side + 1]
            .map(|index| self.heights[index] as f32);
        GroundCell {
            origin: self.origin,
            cells_per_metre: self.cells_per_metre,
            cell: cell.as_vec2(),
            corners,
        }
    }
}

/// One square of a [`HeightGrid`], for whoever asks about the same spot again and again. The default covers nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GroundCell {
    origin: Vec2,
    cells_per_metre: f32,
    cell: Vec2,
    corners: [f32; 4],
}

impl GroundCell {
    /// Exactly what the grid says. `None` outside the cell, and at its very edge, where rounding could pick another.
    #[inline]
    pub fn height_at(&self, point: Vec2) -> Option<f32> {
        let place = self.place_of(point);
        ((place - 0.5).abs().max_element() < 0.495).then(|| self.interpolate(place))
    }

    pub fn area(&self) -> Rect {
        let min = self.origin + self.cell / self.cells_per_metre;
        Rect { min, max: min + 1.0 / self.cells_per_metre }
    }

    #[inline]
    fn place_of(&self, point: Vec2) -> Vec2 {
        (point - self.origin) * self.cells_per_metre - self.cell
    }

    #[inline]
    fn interpolate(&self, place: Vec2) -> f32 {
        let [a, b, c, d] = self.corners;
        let (near, far) = (a + (b - a) * place.x, c + (d - c) * place.x);
        (near + (far - near) * place.y) / UNITS_PER_METRE
    }
}
