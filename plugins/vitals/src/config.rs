//! `[stats]`, `[resources]` and `[combat]`.

use std::{collections::BTreeMap, ops::RangeInclusive};

use marchland_kernel::{
    game::{Amounts, Gauge, MAX_AMOUNT},
    prelude::*,
    protocol::{Catalogue, ResourceType, StatType},
};
use serde::Deserialize;

pub const MAX_HEALTH: &str = "max_health";
pub const HEALTH_REGEN: &str = "health_regen";
pub const SPEED: &str = "speed";
pub const MANA: &str = "mana";
pub const ENERGY: &str = "energy";

pub const ANY_AMOUNT: RangeInclusive<f32> = -MAX_AMOUNT..=MAX_AMOUNT;
pub const ANY_FACTOR: RangeInclusive<f32> = 0.0..=1000.0;
pub const MAX_SPEED: f32 = 50.0;
/// A player is sent all of its stats when one changes, and all of its resources.
const MAX_STATS: usize = 256;
const MAX_RESOURCES: usize = 32;

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatKind {
    name: Option<String>,
    /// For a class or an archetype that does not say.
    pub base: f32,
    pub min: f32,
    pub max: f32,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResourceKind {
    name: Option<String>,
    max: f32,
    /// Per second. One that is negative runs down.
    regen: f32,
    /// Of a character that is new, or has come back to life. By default it is full.
    pub start: f32,
}

#[derive(Default, Deserialize)]
pub struct StatKinds(BTreeMap<String, StatKind>);

/// The game's own. Mana and energy have their keys in `[players]`.
#[derive(Default, Deserialize)]
pub struct ResourceKinds(pub(crate) BTreeMap<String, ResourceKind>);

impl Default for StatKind {
    fn default() -> Self {
        Self { name: None, base: 0.0, min: -MAX_AMOUNT, max: MAX_AMOUNT }
    }
}

impl Default for ResourceKind {
    fn default() -> Self {
        Self { name: None, max: 100.0, regen: 0.0, start: MAX_AMOUNT }
    }
}

/// The names of the stats that are a resource's limit and its rate.
pub fn gauge_stats(resource: &str) -> [String; 2] {
    [format!("max_{resource}"), format!("{resource}_regen")]
}

pub fn all_resources(game: &Game) -> BTreeMap<String, ResourceKind> {
    let built_in =
        [(MANA, game.players.mana), (ENERGY, game.players.energy)].map(|(id, Gauge { max, regen })| {
            (id.into(), ResourceKind { max, regen, ..ResourceKind::default() })
        });
    game.tables.get::<ResourceKinds>().into_iter().flat_map(|own| own.0.clone()).chain(built_in).collect()
}

pub fn all_stats(game: &Game) -> BTreeMap<String, StatKind> {
    let own = game.tables.get::<StatKinds>().into_iter().flat_map(|own| own.0.clone());
    own.chain(built_in_stats(game)).collect()
}

fn built_in_stats(game: &Game) -> BTreeMap<String, StatKind> {
    let stat = |base, min| StatKind { base, min, ..StatKind::default() };
    let of_resources = all_resources(game).into_iter().flat_map(|(id, it)| {
        gauge_stats(&id).into_iter().zip([stat(it.max, 0.0), stat(it.regen, -MAX_AMOUNT)])
    });
    let others = [
        (MAX_HEALTH, stat(game.players.health.max, 1.0)),
        (HEALTH_REGEN, stat(game.players.health.regen, 0.0)),
        (SPEED, StatKind { max: MAX_SPEED, ..stat(game.movement.speed, 0.0) }),
    ];
    of_resources.chain(others.map(|(id, stat)| (id.into(), stat))).collect()
}

/// For a table of amounts by stat.
pub fn check_stats(check: &mut Checker, key: &str, amounts: &Amounts, range: RangeInclusive<f32>) {
    if !amounts.is_empty() {
        check_amounts(check, (key, amounts, range), "stats", &all_stats(check.game));
    }
}

/// Likewise, by resource.
pub fn check_costs(check: &mut Checker, key: &str, amounts: &Amounts) {
    check_amounts(check, (key, amounts, 0.0..=MAX_AMOUNT), "resources", &all_resources(check.game));
}

/// Likewise, where health counts as one.
pub fn check_restores(check: &mut Checker, amounts: &Amounts) {
    let mut known = all_resources(check.game);
    known.insert("health".into(), ResourceKind::default());
    check_amounts(check, ("restores", amounts, ANY_AMOUNT), "resources", &known);
}

fn check_amounts<T>(
    check: &mut Checker,
    (key, amounts, range): (&str, &Amounts, RangeInclusive<f32>),
    table: &str,
    known: &BTreeMap<String, T>,
) {
    for (name, &amount) in amounts {
        check.names(key, name, table, known);
        check.within(&format!("{key}.{name}"), amount, range.clone());
    }
}

impl Table for StatKinds {
    fn check(&self, check: &mut Checker) {
        let (game, built_in) = (check.game, built_in_stats(check.game));
        for (id, place) in self.0.keys().zip(1..) {
            check.require(
                id,
                !built_in.contains_key(id),
                "is built in; a class or an NPC sets it in its `stats`",
            );
            check.require(
                id,
                place != MAX_STATS + 1,
                format_args!("is one too many: the most is {MAX_STATS}"),
            );
        }
        check.entries(&self.0, |check, stat| {
            check.text("name", stat.name.as_ref());
            check.within("min", stat.min, ANY_AMOUNT);
            check.within("max", stat.max, stat.min..=MAX_AMOUNT);
            check.within("base", stat.base, ANY_AMOUNT);
        });
        for (id, item) in &game.items {
            check.elsewhere(&format!("items.{id}"), |check| {
                check_stats(check, "add", &item.add, ANY_AMOUNT);
                check_stats(check, "multiply", &item.multiply, ANY_FACTOR);
                item.restores.iter().for_each(|amounts| check_restores(check, amounts));
            });
        }
    }

    fn describe(&self, _: &str, catalogue: &mut Catalogue) {
        let describe = |(id, it): (&String, &StatKind)| StatType {
            id: id.clone(),
            name: it.name.as_ref().unwrap_or(id).clone(),
        };
        catalogue.stats = self.0.iter().map(describe).collect();
    }
}

impl Table for ResourceKinds {
    fn check(&self, check: &mut Checker) {
        for (id, place) in self.0.keys().zip(1..) {
            let is_built_in = [MANA, ENERGY, "health"].contains(&id.as_str());
            check.require(id, !is_built_in, format_args!("is built in, and is set by players.{id}"));
            check.require(
                id,
                place != MAX_RESOURCES + 1,
                format_args!("is one too many: the most is {MAX_RESOURCES}"),
            );
        }
        check.entries(&self.0, |check, resource| {
            check.text("name", resource.name.as_ref());
            check.within("max", resource.max, 0.0..=MAX_AMOUNT);
            check.within("regen", resource.regen, ANY_AMOUNT);
            check.within("start", resource.start, 0.0..=MAX_AMOUNT);
        });
    }

    fn describe(&self, _: &str, catalogue: &mut Catalogue) {
        let own = self.0.iter().map(|(id, it)| (id.as_str(), it.name.as_deref().unwrap_or(id)));
        let all = [(MANA, "Mana"), (ENERGY, "Energy")].into_iter().chain(own);
        catalogue.resources =
            all.map(|(id, name)| ResourceType { id: id.into(), name: name.into() }).collect();
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CombatRules {
    /// Players may attack each other.
    pub pvp: bool,
    /// How long a player lies dead.
    pub respawn_time: f32,
    /// How far back an attack is judged against what its player saw.
    pub max_rewind: f32,
}

impl Default for CombatRules {
    fn default() -> Self {
        Self { pvp: true, respawn_time: 5.0, max_rewind: 0.25 }
    }
}

impl Table for CombatRules {
    fn check(&self, check: &mut Checker) {
        check.within("respawn_time", self.respawn_time, 0.0..=3600.0);
        check.within("max_rewind", self.max_rewind, 0.0..=1.0);
    }
}
