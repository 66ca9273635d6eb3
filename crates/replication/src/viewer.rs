//! One client's interest: which chunks it holds, and at what rate. It keeps no set of entities.

use std::cmp::Reverse;

use marchland_space::{ChunkPos, ChunkRect, Layout, Rect, Vec2, ZoneId};

use crate::{cell::Tier, grid::Grid, message::MessageWriter};

/// A chunk leaves view at this many times the distance at which it enters.
pub(crate) const LEAVE_FACTOR: f32 = 1.1;
/// Spreads a new view over about a second, so that a rush of logins delays nobody's tick.
const NEW_CHUNK_BYTES_PER_SECOND: usize = 256 << 10;

/// Where a client looks from.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub layout: Layout,
    pub point: Vec2,
}

impl Eye {
    /// Where the entities that it may be shown can be. A chunk in view reaches a chunk further than
    /// the distance says.
    pub fn range(&self, view_distance: u32) -> Rect {
        Rect::around(self.point, (view_distance as f32 * LEAVE_FACTOR + 1.0) * self.layout.chunk_size)
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Window {
    zone: ZoneId,
    ground_version: u32,
    centre: ChunkPos,
    enter: ChunkRect,
    keep: ChunkRect,
}

struct Held {
    chunk: ChunkPos,
    key: usize,
    tier: Tier,
    wanted_tier: Tier,
}

#[derive(Default)]
pub struct Viewer {
    window: Option<Window>,
    held: Vec<Held>,
    /// In view but not yet sent; the nearest is last.
    missing: Vec<ChunkPos>,
    missed_a_beat: bool,
}

impl Viewer {
    pub fn has_whole_view(&self) -> bool {
        self.window.is_some() && self.missing.is_empty()
    }

    /// Call instead of [`Self::compose`] for a beat that the client does not get. Its next message
    /// then replaces all that it holds at once.
    pub fn skip(&mut self) {
        self.missed_a_beat = true;
    }

    pub fn compose(&mut self, grid: &mut Grid, eye: &Eye, message: &mut MessageWriter) {
        self.move_window(grid, eye, message);
        let resync = std::mem::take(&mut self.missed_a_beat);
        for held in &mut self.held {
            let cell = &mut grid.cells[held.key];
            if resync {
                message.add_block(cell.snapshot_block());
                held.tier = Tier::FULL_RATE;
                continue;
            }
            message.add_block(cell.events_block());
            if held.tier.is_due(grid.beat) {
                message.add_motion(cell.motion_block(held.tier));
                // Both baselines equal the present only on a beat that both tiers share.
                if held.wanted_tier.is_due(grid.beat) {
                    held.tier = held.wanted_tier;
                }
            }
        }
        self.send_missing_chunks(grid, message);
    }

    /// Lets go of every chunk.
    pub fn close(self, grid: &mut Grid) {
        self.held.iter().for_each(|held| grid.cells[held.key].viewers -= 1);
    }

    fn move_window(&mut self, grid: &mut Grid, Eye { layout, point }: &Eye, message: &mut MessageWriter) {
        let distance = grid.game.view.distance as f32 * layout.chunk_size;
        let [enter, keep] =
            [1.0, LEAVE_FACTOR].map(|factor| layout.chunks_in(Rect::around(*point, distance * factor)));
        let window = Window {
            zone: layout.zone,
            ground_version: grid.ground_version,
            centre: layout.chunk_at(*point),
            enter,
            keep,
        };
        let before = self.window.replace(window);
        if before == self.window {
            return;
        }

        let same_ground = before.is_some_and(|before| {
            (before.zone, before.ground_version) == (window.zone, window.ground_version)
        });
        for dropped in self.held.extract_if(.., |held| !(same_ground && keep.contains(held.chunk))) {
            grid.cells[dropped.key].viewers -= 1;
            message.drop_chunk(dropped.key as u32);
        }
        let mut missing: Vec<_> = enter.iter().map(Some).collect();
        for held in &mut self.held {
            held.wanted_tier = window.tier_of(held.chunk, grid);
            enter.index_of(held.chunk).inspect(|&index| missing[index] = None);
        }
        self.missing = missing.into_iter().flatten().collect();
        self.missing.sort_by_key(|chunk| Reverse(chunk.ring(window.centre)));
    }

    fn send_missing_chunks(&mut self, grid: &mut Grid, message: &mut MessageWriter) {
        let Some(window) = self.window else { return };
        let limit = message.view_bytes() + NEW_CHUNK_BYTES_PER_SECOND / grid.game.tick_rate as usize;
        while message.view_bytes() < limit
            && let Some(chunk) = self.missing.pop()
        {
            let key = grid.key_of(window.zone, chunk);
            grid.cells[key].viewers += 1;
            message.add_block(grid.static_block(key));
            message.add_block(grid.cells[key].snapshot_block());
            self.held.push(Held {
                chunk,
                key,
                tier: Tier::FULL_RATE,
                wanted_tier: window.tier_of(chunk, grid),
            });
        }
    }
}

impl Window {
    fn tier_of(&self, chunk: ChunkPos, grid: &Grid) -> Tier {
        if grid.game.view.rate_tiers { Tier::of_ring(chunk.ring(self.centre)) } else { Tier::FULL_RATE }
    }
}
