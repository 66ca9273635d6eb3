//! Health, mana and energy. Each has defaults of its own, for whichever key is left out.

use serde::{Deserialize, Deserializer};

/// A value that refills by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gauge {
    pub max: f32,
    /// Per second.
    pub regen: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    max: Option<f32>,
    regen: Option<f32>,
}

impl Gauge {
    pub const HEALTH: Self = Self { max: 100.0, regen: 1.0 };
    pub(crate) const MANA: Self = Self { max: 50.0, regen: 2.0 };
    pub(crate) const ENERGY: Self = Self { max: 100.0, regen: 10.0 };

    pub fn refill(self, value: f32, seconds: f32) -> f32 {
        (value + self.regen * seconds).min(self.max)
    }

    pub fn health<'de, D: Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        Self::HEALTH.overlaid_with(table)
    }

    pub(crate) fn mana<'de, D: Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        Self::MANA.overlaid_with(table)
    }

    pub(crate) fn energy<'de, D: Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        Self::ENERGY.overlaid_with(table)
    }

    fn overlaid_with<'de, D: Deserializer<'de>>(self, table: D) -> Result<Self, D::Error> {
        let Given { max, regen } = Given::deserialize(table)?;
        Ok(Self { max: max.unwrap_or(self.max), regen: regen.unwrap_or(self.regen) })
    }
}
