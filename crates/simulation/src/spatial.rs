//! Finds entities by where they are.

use bevy_ecs::prelude::*;
use marchland_space::{Rect, Vec2, Vec3Swizzles};

use crate::movement::Placement;

/// About 15 m each in a region of the default size.
const CELLS_PER_SIDE: usize = 32;

#[derive(Resource)]
pub struct SpatialIndex {
    area: Rect,
    cells: Vec<Vec<Entity>>,
}

/// The cell that lists the entity.
#[derive(Component, PartialEq)]
pub struct Indexed(usize);

impl SpatialIndex {
    /// Whatever lies outside `area` is listed in the nearest cell.
    pub fn new(area: Rect) -> Self {
        Self { area, cells: vec![Vec::new(); CELLS_PER_SIDE * CELLS_PER_SIDE] }
    }

    pub fn insert(&mut self, entity: Entity, point: Vec2) -> Indexed {
        let cell = self.cell_at(point);
        self.cells[cell.0].push(entity);
        cell
    }

    pub fn remove(&mut self, entity: Entity, cell: &Indexed) {
        self.cells[cell.0].retain(|&other| other != entity);
    }

    /// Everything that was in `area` when the index was last updated, and some that was near it.
    pub fn around(&self, area: Rect) -> impl Iterator<Item = Entity> {
        let ((left, top), (right, bottom)) = (self.column_and_row(area.min), self.column_and_row(area.max));
        let rows = self.cells.chunks(CELLS_PER_SIDE).take(bottom + 1).skip(top);
        rows.flat_map(move |row| row.iter().take(right + 1).skip(left)).flatten().copied()
    }

    fn cell_at(&self, point: Vec2) -> Indexed {
        let (column, row) = self.column_and_row(point);
        Indexed(row * CELLS_PER_SIDE + column)
    }

    fn column_and_row(&self, point: Vec2) -> (usize, usize) {
        let cell = (point - self.area.min) / (self.area.max - self.area.min) * CELLS_PER_SIDE as f32;
        cell.to_array().map(|place| (place as usize).min(CELLS_PER_SIDE - 1)).into()
    }
}

pub fn index_moved_entities(
    mut index: ResMut<SpatialIndex>,
    mut moved: Query<(Entity, &Placement, &mut Indexed), Changed<Placement>>,
) {
    for (entity, placement, mut cell) in &mut moved {
        if index.cell_at(placement.position.xz()) != *cell {
            index.remove(entity, &cell);
            *cell = index.insert(entity, placement.position.xz());
        }
    }
}
