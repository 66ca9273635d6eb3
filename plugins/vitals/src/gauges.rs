//! Health, mana and energy, and how they come back. Only the amounts are stored: limits and rates are the game's.

use marchland_kernel::{
    game::{Gauge, Restores},
    prelude::*,
    protocol,
};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[serde(from = "f32", into = "f32")]
pub struct Health {
    pub current: f32,
    pub gauge: Gauge,
    /// It is a corpse, which no script can bring back to life.
    pub is_final: bool,
}

impl Health {
    pub fn is_alive(&self) -> bool {
        self.current > 0.0
    }

    pub fn share(&self) -> f32 {
        self.current / self.gauge.max
    }

    pub fn is_wounded(&self) -> bool {
        self.current < 0.75 * self.gauge.max
    }

    pub fn set_gauge(&mut self, gauge: Gauge) {
        (self.current, self.gauge) = (self.current.min(gauge.max), gauge);
    }

    pub(crate) fn message(&self) -> protocol::Health {
        protocol::Health { current: self.current.ceil() as u32, max: self.gauge.max.ceil() as u32 }
    }
}

/// Full, once it has its gauge.
impl Default for Health {
    fn default() -> Self {
        f32::MAX.into()
    }
}

/// Until a plugin gives it a gauge, it keeps what it has.
impl From<f32> for Health {
    fn from(current: f32) -> Self {
        Self { current, gauge: Gauge { max: current.max(1.0), regen: 0.0 }, is_final: false }
    }
}

impl From<Health> for f32 {
    fn from(health: Health) -> Self {
        health.current
    }
}

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    pub mana: f32,
    pub energy: f32,
}

impl Default for Stats {
    fn default() -> Self {
        Self { mana: f32::MAX, energy: f32::MAX }
    }
}

pub fn fit_to_game(world: &mut World, &mut Spawned { entity }: &mut Spawned) {
    if world.entity(entity).contains::<Character>() {
        let mut actor = Actor { world, entity };
        let gauge = actor.game().players.health;
        actor.expect_mut::<Health>().set_gauge(gauge);
        restore(&mut actor, Restores::default());
    }
}

/// Adds to a character's gauges, up to their limits.
pub fn restore(actor: &mut Actor, more: Restores) {
    let rules = &actor.game().players;
    if let Ok((mut health, mut stats)) =
        actor.world.entity_mut(actor.entity).into_components_mut::<(&mut Health, &mut Stats)>()
    {
        health.current = (health.current + more.health).min(health.gauge.max);
        stats.mana = (stats.mana + more.mana).min(rules.mana.max);
        stats.energy = (stats.energy + more.energy).min(rules.energy.max);
    }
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
    region: Res<RegionInfo>,
    mut characters: Query<(&Health, &mut Stats)>,
) {
    let rules = &region.game.players;
    for (_, mut stats) in characters.iter_mut().filter(|(health, _)| health.is_alive()) {
        let (mana, energy) =
            (rules.mana.refill(stats.mana, tick.seconds), rules.energy.refill(stats.energy, tick.seconds));
        stats.set_if_neq(Stats { mana, energy });
    }
}
