//! One client's interest: which chunks it holds, and at what rate. It keeps no set of entities.

use std::cmp::Reverse;

use marchland_space::{ChunkPos, ChunkRect, Rect, ZoneId};

use crate::{
    budget::Budget,
    close_ups::CloseUps,
    eye::Eye,
    grid::Grid,
    holdings::{Held, Holdings},
    message::MessageWriter,
    tier::{Band, Rates, Tier},
};

/// For the events or the snapshots of one message. The hub copies them for each client, while all others wait.
const MAX_BLOCK_BYTES: usize = 512 << 10;

#[derive(Clone, Copy, PartialEq)]
struct Window {
    zone: ZoneId,
    ground_version: u32,
    centre: ChunkPos,
    enter: ChunkRect,
    keep: ChunkRect,
    has_tiers: bool,
}

#[derive(Default)]
pub struct Viewer {
    window: Option<Window>,
    held: Holdings,
    /// In view but not yet sent; the nearest is last.
    missing: Vec<ChunkPos>,
    /// It has not yet had a whole view of this ground.
    is_loading: bool,
    missed_a_beat: bool,
    budget: Budget,
    close_ups: CloseUps,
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

    /// Call with the size of each whole message.
    pub fn charge(&mut self, bytes: usize) {
        self.budget.note_message(bytes);
    }

    /// See `Update.slowdown`.
    pub fn slowdown(&self, grid: &Grid) -> u32 {
        self.budget.rates(&grid.game).slowdown()
    }

    pub fn compose(&mut self, grid: &mut Grid, eye: &Eye, message: &mut MessageWriter) {
        let begins_cycle = Tier::SLOWEST.is_due(grid.beat);
        if begins_cycle {
            self.budget.begin_cycle(&grid.game, self.is_loading);
        }
        self.move_window(grid, eye, message);
        let has_fallen_behind = std::mem::take(&mut self.missed_a_beat);
        if has_fallen_behind {
            self.budget.note_lag();
        }
        match has_fallen_behind || self.event_bytes(grid) > MAX_BLOCK_BYTES {
            true => self.resync(grid, message),
            false => self.send_changes(self.budget.rates(&grid.game), grid, message),
        }
        self.send_missing_chunks(grid, message);
        self.is_loading &= !self.missing.is_empty();
        if begins_cycle {
            let rates = self.budget.rates(&grid.game);
            let is_slowed = |held: &&Held| held.band.is_near() && rates.of(held.band) != Tier::FULL_RATE;
            self.close_ups.choose(grid, self.held.iter().filter(is_slowed).map(|held| held.key), eye.point);
        }
    }

    /// Lets go of every chunk.
    pub fn close(self, grid: &mut Grid) {
        self.held.iter().for_each(|held| grid.cells[held.key].viewers -= 1);
    }

    fn event_bytes(&mut self, grid: &mut Grid) -> usize {
        self.held.runs().rows.iter().map(|&row| grid.events(row).len()).sum()
    }

    fn send_changes(&mut self, rates: Rates, grid: &mut Grid, message: &mut MessageWriter) {
        let beat = grid.beat;
        for key in self.close_ups.keys() {
            let tier = self.held.iter().find(|held| held.key == key).map(|held| held.tier);
            self.close_ups.compose(key, &grid.cells[key], tier.filter(|tier| tier.is_due(beat)), message);
        }
        let (runs, mut changes_tier) = (self.held.runs(), false);
        runs.rows.iter().for_each(|&row| message.add_block(grid.events(row)));
        // Both baselines equal the present only on a beat that both tiers share.
        let next_tier = |band, tier: Tier| {
            Some(rates.of(band)).filter(|it| it.is_due(beat) && tier.is_due(beat)).unwrap_or(tier)
        };
        for &(run, band, tier) in runs.motion.iter().filter(|(.., tier)| tier.is_due(beat)) {
            let motion = grid.motion(run, tier);
            message.motion.extend_from_slice(motion);
            // By the tier from now on, since that is how many of this cycle's beats the block stands for.
            self.budget.note_motion(band, next_tier(band, tier), motion.len());
            changes_tier |= next_tier(band, tier) != tier;
        }
        if changes_tier {
            self.held.edit().iter_mut().for_each(|held| held.tier = next_tier(held.band, held.tier));
        }
    }

    /// In one message, so that nothing is doubled meanwhile. Far chunks that it has no room for are dropped, and
    /// come again as new ones.
    fn resync(&mut self, grid: &mut Grid, message: &mut MessageWriter) {
        let Some(window) = self.window else { return };
        self.close_ups = CloseUps::default();

        let (held, before) = (self.held.edit(), message.view_bytes());
        held.sort_by_key(|held| held.chunk.ring(window.centre));
        held.retain_mut(|held| {
            let (cell, has_room) =
                (&mut grid.cells[held.key], message.view_bytes() - before < MAX_BLOCK_BYTES);
            if has_room {
                message.add_block(cell.snapshot_block());
                held.tier = Tier::FULL_RATE;
            } else {
                (cell.viewers, self.is_loading) = (cell.viewers - 1, true);
                message.drop_chunk(held.key as u32);
            }
            has_room
        });
        self.budget.note_chunks(message.view_bytes() - before);
        self.list_missing(window);
    }

    fn move_window(&mut self, grid: &mut Grid, Eye { layout, point }: &Eye, message: &mut MessageWriter) {
        let distance = grid.game.view.distance as f32 * layout.chunk_size;
        let [enter, keep] = [1.0, grid.game.view.leave_factor]
            .map(|factor| layout.chunks_in(Rect::around(*point, distance * factor)));
        let window = Window {
            zone: layout.zone,
            ground_version: grid.ground_version,
            centre: layout.chunk_at(*point),
            enter,
            keep,
            has_tiers: grid.game.view.rate_tiers,
        };
        let before = self.window.replace(window);
        if before == self.window {
            return;
        }

        let same_ground = before.is_some_and(|before| {
            (before.zone, before.ground_version) == (window.zone, window.ground_version)
        });
        self.is_loading |= !same_ground;
        for dropped in self.held.edit().extract_if(.., |held| !(same_ground && keep.contains(held.chunk))) {
            grid.cells[dropped.key].viewers -= 1;
            self.close_ups.forget_chunk(dropped.key);
            message.drop_chunk(dropped.key as u32);
        }
        self.held.edit().iter_mut().for_each(|held| held.band = window.band_of(held.chunk));
        self.list_missing(window);
    }

    fn list_missing(&mut self, window: Window) {
        let mut missing: Vec<_> = window.enter.iter().map(Some).collect();
        for held in self.held.iter() {
            window.enter.index_of(held.chunk).inspect(|&index| missing[index] = None);
        }
        self.missing = missing.into_iter().flatten().collect();
        self.missing.sort_by_key(|chunk| Reverse(chunk.ring(window.centre)));
    }

    fn send_missing_chunks(&mut self, grid: &mut Grid, message: &mut MessageWriter) {
        let Some(window) = self.window.filter(|_| !self.missing.is_empty()) else { return };
        let (before, room) = (message.view_bytes(), self.budget.room_for_chunks(&grid.game));
        while message.view_bytes() - before < room
            && let Some(chunk) = self.missing.pop()
        {
            let key = grid.key_of(window.zone, chunk);
            grid.cells[key].viewers += 1;
            message.add_block(grid.static_block(key));
            message.add_block(grid.cells[key].snapshot_block());
            self.held.edit().push(Held { chunk, key, tier: Tier::FULL_RATE, band: window.band_of(chunk) });
        }
        self.missing.shrink_to_fit();
        self.budget.note_chunks(message.view_bytes() - before);
    }
}

impl Window {
    fn band_of(&self, chunk: ChunkPos) -> Band {
        Band::of_ring(if self.has_tiers { chunk.ring(self.centre) } else { 0 })
    }
}
