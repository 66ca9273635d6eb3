//! Health, mana and energy, and how they come back.

use bevy_ecs::prelude::*;
use marchland_game::Gauge;

use crate::setting::{Setting, Tick};

#[derive(Component, Clone, Copy)]
pub struct Health {
    pub current: f32,
    pub gauge: Gauge,
}

impl Health {
    pub fn is_alive(&self) -> bool {
        self.current > 0.0
    }

    pub fn share(&self) -> f32 {
        self.current / self.gauge.max
    }

    /// Enough for a healer to tend, and for a tank to take care.
    pub fn is_wounded(&self) -> bool {
        self.current < 0.75 * self.gauge.max
    }
}

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Stats {
    pub mana: f32,
    pub energy: f32,
}

pub fn regenerate_health(tick: Res<Tick>, mut healths: Query<&mut Health>) {
    for mut health in &mut healths {
        if health.is_alive() && health.current < health.gauge.max {
            health.current = health.gauge.refill(health.current, tick.seconds);
        }
    }
}

pub fn regenerate_stats(
    tick: Res<Tick>,
    setting: Res<Setting>,
    mut characters: Query<(&Health, &mut Stats)>,
) {
    let rules = &setting.game.players;
    for (_, mut stats) in characters.iter_mut().filter(|(health, _)| health.is_alive()) {
        let (mana, energy) =
            (rules.mana.refill(stats.mana, tick.seconds), rules.energy.refill(stats.energy, tick.seconds));
        stats.set_if_neq(Stats { mana, energy });
    }
}
