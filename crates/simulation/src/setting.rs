//! What every system may know: which region this is, of which game, and when.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use marchland_game::{Game, Zone};
use marchland_protocol::MovementRules;
use marchland_space::{Layout, Rect, RegionId};

#[derive(Resource)]
pub struct Setting {
    pub game: Arc<Game>,
    pub region: RegionId,
    pub layout: Layout,
    pub area: Rect,
    pub movement: MovementRules,
}

impl Setting {
    pub fn zone(&self) -> &Zone {
        self.game.known_zone(self.region.zone)
    }

    /// How far above its feet a player or an NPC looks, strikes and is struck.
    pub fn eye_height(&self) -> f32 {
        0.8 * self.movement.height
    }
}

#[derive(Resource, Default)]
pub struct Tick {
    pub number: u64,
    /// When it starts, on the cluster's clock.
    pub millis: u64,
    /// How long it lasts.
    pub seconds: f32,
    /// How many tenths of a second begin in it. NPCs count in those, whatever the tick rate.
    pub tenths: u8,
    /// Some gateway is looking at the region.
    pub watched: bool,
    /// Nothing can be saved, so whatever makes or moves value waits.
    pub store_away: bool,
    /// No gateway can be heard.
    pub bus_away: bool,
    /// Secret. Without it, what an entity rolls from its id could be foretold.
    pub salt: u64,
}

impl Tick {
    pub fn millis_in(&self, seconds: f32) -> u64 {
        self.millis.saturating_add((f64::from(seconds) * 1000.0) as u64)
    }

    /// In tenths of a second. It wraps.
    pub fn short_clock(&self) -> u16 {
        (self.millis / 100) as u16
    }

    /// Takes this tick off a timer, and says whether it has run out.
    pub fn count_down(&self, seconds_left: &mut f32) -> bool {
        *seconds_left -= self.seconds;
        // Rounding must not cost a whole tick more.
        *seconds_left < self.seconds / 2.0
    }
}

/// For rolls that happen in a fixed order. Systems that loop over entities seed their own from each
/// entity's id and the tick's salt, because that order is not fixed.
#[derive(Resource)]
pub struct Dice(pub marchland_game::Dice);

pub fn can_save(tick: Res<Tick>) -> bool {
    !tick.store_away
}
