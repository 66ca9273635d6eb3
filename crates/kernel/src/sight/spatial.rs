//! Finds figures by where they are, ghosts included.
//!
//! Most figures move or change in most ticks, so the index is sorted anew each tick rather than patched.
//! Its order within a cell is not fixed: whoever picks one of several must break ties by id.

use bevy_ecs::{prelude::*, query::Allow};
use marchland_space::{Rect, Vec2};

use super::{
    figure::{Figure, FigureData, refresh_marks},
    ghosts::Ghosts,
};
use crate::{context::Tick, entity::Dormant};

/// About 15 m each in a region of the default size.
const CELLS_PER_SIDE: usize = 32;
const CELLS: usize = CELLS_PER_SIDE * CELLS_PER_SIDE;

#[derive(Resource)]
pub struct SpatialIndex {
    corner: Vec2,
    cells_per_metre: Vec2,
    figures: Vec<Figure>,
    /// Places in `figures`, cell by cell.
    sorted: Vec<u32>,
    /// Where each cell begins in `sorted`, and where the last ends.
    starts: Vec<u32>,
    /// All the marks in each cell, so that a search passes over those with nothing for it.
    marks: Vec<u32>,
    all_marks: u32,
    /// The tick in which it was last built.
    built_in: Option<u64>,
}

impl SpatialIndex {
    /// Whatever lies outside `area` is listed in the nearest cell.
    pub(crate) fn new(area: Rect) -> Self {
        Self {
            corner: area.min,
            cells_per_metre: CELLS_PER_SIDE as f32 / (area.max - area.min),
            figures: Vec::new(),
            sorted: Vec::new(),
            starts: vec![0; CELLS + 1],
            marks: vec![0; CELLS],
            all_marks: 0,
            built_in: None,
        }
    }

    pub fn has_any(&self, marks: u32) -> bool {
        self.all_marks & marks != 0
    }

    /// Those within `radius` on the ground plane that have any of `marks`.
    pub fn around(&self, centre: Vec2, radius: f32, marks: u32) -> impl Iterator<Item = &Figure> {
        let ((left, top), (right, bottom)) =
            (self.column_and_row(centre - radius), self.column_and_row(centre + radius));
        let rows = top..if self.has_any(marks) { bottom + 1 } else { top };
        rows.flat_map(move |row| row * CELLS_PER_SIDE + left..row * CELLS_PER_SIDE + right + 1)
            .filter(move |&cell| self.marks[cell] & marks != 0)
            .flat_map(|cell| &self.sorted[self.starts[cell] as usize..self.starts[cell + 1] as usize])
            .map(|&place| &self.figures[place as usize])
            .filter(move |figure| {
                figure.has(marks) && figure.point().distance_squared(centre) <= radius * radius
            })
    }

    fn sort(&mut self) {
        self.starts.fill(0);
        self.marks.fill(0);
        for figure in &self.figures {
            let cell = self.cell_at(figure.point());
            self.starts[cell] += 1;
            self.marks[cell] |= figure.marks;
        }
        self.all_marks = self.marks.iter().fold(0, |all, marks| all | marks);
        // Each cell's end, which counts down to its start as the cell is filled.
        let mut total = 0;
        for count in &mut self.starts {
            total += *count;
            *count = total;
        }
        self.sorted.resize(self.figures.len(), 0);
        for (figure, place) in self.figures.iter().zip(0..) {
            let cell = self.cell_at(figure.point());
            self.starts[cell] -= 1;
            self.sorted[self.starts[cell] as usize] = place;
        }
    }

    fn cell_at(&self, point: Vec2) -> usize {
        let (column, row) = self.column_and_row(point);
        row * CELLS_PER_SIDE + column
    }

    fn column_and_row(&self, point: Vec2) -> (usize, usize) {
        let cell = (point - self.corner) * self.cells_per_metre;
        cell.to_array().map(|place| (place as u32 as usize).min(CELLS_PER_SIDE - 1)).into()
    }
}

pub fn nearest<'a>(point: Vec2, figures: impl Iterator<Item = &'a Figure>) -> Option<&'a Figure> {
    let distance = |figure: &Figure| figure.point().distance_squared(point);
    figures.min_by(|a, b| distance(a).total_cmp(&distance(b)).then(a.id.cmp(&b.id)))
}

/// For a rule that may search before `PreUpdate`. The last tick's index will not do: a region that has just loaded
/// has none, and neither has a replay that has just begun.
pub fn ensure_index(world: &mut World) {
    if world.resource::<SpatialIndex>().built_in != Some(world.resource::<Tick>().number) {
        refresh_marks(world);
        world.run_system_cached(index_figures).expect("a region has these resources");
    }
}

pub(crate) fn index_figures(
    tick: Res<Tick>,
    mut index: ResMut<SpatialIndex>,
    own: Query<FigureData, Allow<Dormant>>,
    ghosts: Res<Ghosts>,
) {
    let had_any = !index.figures.is_empty();
    index.built_in = Some(tick.number);
    index.figures.clear();
    own.iter().for_each(|data| index.figures.push(data.figure()));
    index.figures.extend(ghosts.figures());
    if had_any || !index.figures.is_empty() {
        index.sort();
    }
}
