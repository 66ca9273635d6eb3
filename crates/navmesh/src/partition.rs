//! Monotone partitioning of a tile's walkable cells into regions.
//!
//! The library has only the watershed, which leaves a hole in a region that surrounds a tree, and it cannot triangulate those.
//! A monotone region has one run of cells in each row, and so no hole.

use foldhash::HashMap;
use rerecast::{AreaType, CompactHeightfield, RegionId};

/// As Recast numbers the directions.
const WEST: u8 = 0;
const NORTH: u8 = 3;

/// Connected spans of one row.
#[derive(Default)]
struct Run {
    spans: Vec<usize>,
    /// The regions that it touches in the row before.
    before: Vec<RegionId>,
}

/// The outer `border` cells get a region for each side, which marks the edges that lead to the next tile.
pub fn partition(field: &mut CompactHeightfield, border: u16) {
    let (width, depth, mut last) = (field.width, field.height, 4);
    for z in 0..depth {
        let (mut runs, mut run_of) = (Vec::<Run>::new(), HashMap::<usize, usize>::default());
        for x in 0..width {
            let side = [z < border, z >= depth - border, x < border, x >= width - border]
                .into_iter()
                .position(|it| it);
            for index in field.cell_at(x, z).index_range() {
                if field.areas[index] == AreaType::NOT_WALKABLE {
                    continue;
                }
                if let Some(side) = side {
                    field.spans[index].region = RegionId::from(side as u16 + 1) | RegionId::BORDER_REGION;
                    continue;
                }
                let neighbour = |way, x, z| {
                    let other =
                        field.cell_at(x, z).index() as usize + usize::from(field.spans[index].con(way)?);
                    let is_inside = !field.spans[other].region.contains(RegionId::BORDER_REGION);
                    (is_inside && field.areas[other] == field.areas[index]).then_some(other)
                };
                // Where two floors meet one, only the first goes on with its run.
                let run = neighbour(WEST, x - 1, z).and_then(|it| run_of.remove(&it)).unwrap_or(runs.len());
                runs.resize_with(runs.len().max(run + 1), Run::default);
                run_of.insert(index, run);
                runs[run].spans.push(index);
                let before = neighbour(NORTH, x, z - 1).map(|it| field.spans[it].region);
                let before = before.filter(|it| !runs[run].before.contains(it));
                runs[run].before.extend(before);
            }
        }
        for run in &runs {
            let region = match run.before[..] {
                [only] if runs.iter().filter(|it| it.before.contains(&only)).count() == 1 => only,
                _ => {
                    last += 1;
                    RegionId::from(last)
                }
            };
            run.spans.iter().for_each(|&index| field.spans[index].region = region);
        }
    }
    (field.border_size, field.max_region) = (border, RegionId::from(last + 1));
}
