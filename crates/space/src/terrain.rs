use glam::{DVec2, UVec2};

use crate::{Rect, Vec2, wire::UNITS_PER_METRE};

/// The ground at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    pub height: f64,
    /// Points uphill, and is as long as the rise over the run.
    pub gradient: DVec2,
    pub is_hole: bool,
}

/// The ground of one chunk: a square grid of quantised heights, bilinear in between.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightGrid {
    origin: Vec2,
    cells_per_metre: f64,
    side: usize,
    heights: Box<[i32]>,
    /// In order.
    holes: Box<[u32]>,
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
        let cells_per_metre = (side - 1) as f64 / f64::from(area.max.x - area.min.x);
        let along_x =
            heights.chunks(side).flat_map(|row| row.windows(2)).map(|pair| pair[0].abs_diff(pair[1]));
        let along_z = heights.iter().zip(&heights[side..]).map(|(near, far)| near.abs_diff(*far));
        let rise = (along_x.max()? as f32).hypot(along_z.max()? as f32) / UNITS_PER_METRE;
        Some(Self {
            origin: area.min,
            cells_per_metre,
            side,
            heights: heights.into(),
            holes: Box::default(),
            steepest: rise * cells_per_metre as f32,
        })
    }

    /// The cells are in order, each as row × cells in a row + column.
    #[doc(hidden)]
    #[must_use]
    pub fn with_holes(self, cells: &[u32]) -> Self {
        Self { holes: cells.into(), ..self }
    }

    /// The cells that have no ground, each as row × cells in a row + column.
    pub fn holes(&self) -> &[u32] {
        &self.holes
    }

    /// No gradient anywhere in it is greater.
    #[doc(hidden)]
    pub fn steepest(&self) -> f32 {
        self.steepest
    }

    pub fn heights(&self) -> &[i32] {
        &self.heights
    }

    /// In a hole, the height that the ground would have.
    pub fn height_at(&self, point: Vec2) -> f32 {
        self.at(point.as_dvec2()).height as f32
    }

    #[doc(hidden)]
    #[inline]
    pub fn at(&self, point: DVec2) -> Ground {
        let cell = self.cell_at(point);
        cell.interpolate(cell.place_of(point))
    }

    /// The nearest, if the point is outside the grid.
    #[doc(hidden)]
    #[inline]
    pub fn cell_at(&self, point: DVec2) -> GroundCell {
        let cell = ((point - self.origin.as_dvec2()) * self.cells_per_metre).as_uvec2();
        let cell = cell.min(UVec2::splat(self.side as u32 - 2));
        let index = cell.y as usize * self.side + cell.x as usize;
        let corners = [index, index + 1, index + self.side, index + self.side + 1]
            .map(|index| self.heights[index] as f32 / UNITS_PER_METRE);
        GroundCell {
            origin: self.origin,
            cells_per_metre: self.cells_per_metre,
            cell: cell.as_vec2(),
            corners,
            is_hole: self.holes.binary_search(&(index as u32 - cell.y)).is_ok(),
        }
    }
}

/// One square of a [`HeightGrid`], for whoever asks about the same spot again and again. The default covers nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GroundCell {
    origin: Vec2,
    cells_per_metre: f64,
    cell: Vec2,
    corners: [f32; 4],
    is_hole: bool,
}

impl GroundCell {
    /// Exactly what the grid says. `None` outside the cell, and at its very edge, where rounding could pick another.
    #[inline]
    pub fn at(&self, point: DVec2) -> Option<Ground> {
        let place = self.place_of(point);
        ((place - 0.5).abs().max_element() < 0.495).then(|| self.interpolate(place))
    }

    #[inline]
    fn place_of(&self, point: DVec2) -> DVec2 {
        (point - self.origin.as_dvec2()) * self.cells_per_metre - self.cell.as_dvec2()
    }

    #[inline]
    fn interpolate(&self, place: DVec2) -> Ground {
        let [a, b, c, d] = self.corners.map(f64::from);
        let (near, far) = (a + (b - a) * place.x, c + (d - c) * place.x);
        Ground {
            height: near + (far - near) * place.y,
            gradient: DVec2::new(b - a + (a - b - c + d) * place.y, far - near) * self.cells_per_metre,
            is_hole: self.is_hole,
        }
    }
}
