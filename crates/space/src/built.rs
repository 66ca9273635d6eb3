//! The solids that come and go in play, by where they are.

use std::{collections::BTreeMap, sync::Arc};

use glam::IVec2;

use crate::{EntityId, Rect, Solid, Vec3Swizzles};

const CELL_METRES: f32 = 8.0;

/// A clone is cheap, and later changes do not show in it.
#[derive(Clone, Debug, Default)]
pub struct BuiltSolids(Arc<BTreeMap<[i32; 2], Arc<Vec<Built>>>>);

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "internal", derive(serde::Serialize, serde::Deserialize))]
pub struct Built {
    pub id: EntityId,
    pub solid: Solid,
    /// Not every client may know of it.
    pub is_secret: bool,
}

impl BuiltSolids {
    /// No part of one may be further from its base, on the ground plane.
    pub const MAX_EXTENT_METRES: f32 = 48.0;

    pub fn insert(&mut self, built: Built) {
        for cell in cells_of(&built.solid) {
            let listed = Arc::make_mut(Arc::make_mut(&mut self.0).entry(cell).or_default());
            // By id, so that the order does not depend on what was built first.
            listed.insert(listed.partition_point(|other| other.id < built.id), built);
        }
    }

    /// `solid` is as it was inserted.
    pub fn remove(&mut self, id: EntityId, solid: &Solid) {
        let cells = Arc::make_mut(&mut self.0);
        for cell in cells_of(solid) {
            let listed = Arc::make_mut(cells.entry(cell).or_default());
            listed.retain(|other| other.id != id);
            if listed.is_empty() {
                cells.remove(&cell);
            }
        }
    }

    /// Those that may reach into `area`, each once.
    pub fn within(&self, area: Rect) -> impl Iterator<Item = &Built> {
        let (min, max) = span(area);
        let columns = self.0.first_key_value().zip(self.0.last_key_value()).filter(|_| min.y <= max.y);
        let columns =
            columns.into_iter().flat_map(move |(first, last)| min.x.max(first.0[0])..=max.x.min(last.0[0]));
        columns.flat_map(move |x| self.0.range([x, min.y]..=[x, max.y])).flat_map(move |(&cell, listed)| {
            listed.iter().filter(move |built| span(area_of(&built.solid)).0.max(min) == cell.into())
        })
    }
}

fn area_of(solid: &Solid) -> Rect {
    Rect::around(solid.base.xz(), solid.footprint.extent().min(BuiltSolids::MAX_EXTENT_METRES))
}

/// The least and the greatest cell.
fn span(area: Rect) -> (IVec2, IVec2) {
    [area.min, area.max].map(|corner| (corner / CELL_METRES).floor().as_ivec2()).into()
}

fn cells_of(solid: &Solid) -> impl Iterator<Item = [i32; 2]> + use<> {
    let (min, max) = span(area_of(solid));
    (min.x..=max.x).flat_map(move |x| (min.y..=max.y).map(move |z| [x, z]))
}
