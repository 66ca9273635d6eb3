//! `[effects]`.

use std::collections::BTreeMap;

use marchland_kernel::{
    game::{Amounts, MAX_AMOUNT, OwnKeys, YEAR},
    prelude::*,
    protocol::{Catalogue, EffectType},
};
use marchland_vitals::config::{ANY_AMOUNT, ANY_FACTOR, check_restores, check_stats};
use serde::Deserialize;

pub const MAX_STACKS: u32 = 1000;

/// All its amounts and factors are for each stack.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EffectKind {
    name: Option<String>,
    /// Without it, it lasts until it is removed.
    pub duration: Option<f32>,
    pub max_stacks: u32,
    pub add: Amounts,
    pub multiply: Amounts,
    /// The time between its ticks, each of which does the next three.
    pub interval: Option<f32>,
    pub damage: f32,
    pub heal: f32,
    pub restores: Amounts,
    /// What dispels it.
    pub tags: Vec<String>,
    pub keep_on_death: bool,
    data: OwnKeys,
}

#[derive(Default, Deserialize)]
pub struct EffectKinds(pub BTreeMap<String, EffectKind>);

impl Default for EffectKind {
    fn default() -> Self {
        let (name, duration, add, multiply, interval, damage, heal, restores, tags, keep_on_death, data) =
            Default::default();
        Self {
            name,
            duration,
            max_stacks: 1,
            add,
            multiply,
            interval,
            damage,
            heal,
            restores,
            tags,
            keep_on_death,
            data,
        }
    }
}

impl Table for EffectKind {
    fn check(&self, check: &mut Checker) {
        check.text("name", self.name.as_ref());
        self.duration.inspect(|&seconds| check.within("duration", seconds, 0.01..=YEAR));
        self.interval.inspect(|&seconds| check.within("interval", seconds, 0.1..=YEAR));
        check.within("max_stacks", self.max_stacks, 1..=MAX_STACKS);
        check.within("damage", self.damage, 0.0..=MAX_AMOUNT);
        check.within("heal", self.heal, 0.0..=MAX_AMOUNT);
        check_stats(check, "add", &self.add, ANY_AMOUNT);
        check_stats(check, "multiply", &self.multiply, ANY_FACTOR);
        check_restores(check, &self.restores);
        let needs_ticks = self.damage + self.heal > 0.0 || !self.restores.is_empty();
        check.require(
            "interval",
            self.interval.is_some() || !needs_ticks,
            "is needed for damage, heal and restores",
        );
        self.tags.iter().for_each(|tag| check.id("tags", tag));
        check.own_keys(&self.data);
    }

    fn describe(&self, id: &str, catalogue: &mut Catalogue) {
        catalogue.effects.push(EffectType {
            id: id.into(),
            name: self.name.as_deref().unwrap_or(id).into(),
            max_stacks: self.max_stacks,
            tags: self.tags.clone(),
            data: self.data.to_message(),
        });
    }
}

impl Table for EffectKinds {
    fn check(&self, check: &mut Checker) {
        self.0.check(check);
        for (id, item) in &check.game.items {
            check.elsewhere(&format!("items.{id}"), |check| check_effects(check, &item.effects));
        }
    }

    fn describe(&self, id: &str, catalogue: &mut Catalogue) {
        self.0.describe(id, catalogue);
    }
}

pub fn is_defined(game: &Game, effect: &str) -> bool {
    game.tables.get::<EffectKinds>().is_some_and(|known| known.0.contains_key(effect))
}

/// For the key `effects` of another table.
pub fn check_effects(check: &mut Checker, ids: &[String]) {
    match check.game.tables.get::<EffectKinds>() {
        Some(known) => ids.iter().for_each(|id| check.names("effects", id, "effects", &known.0)),
        None => check.require("effects", ids.is_empty(), "needs EffectsPlugin, which is left out"),
    }
}
