//! A stat is `(base + all that is added) × all factors`, within its limits. Only a base that a script has set is stored.
//! The rest follows from the game and from the entity's fields, so a neighbour or a scope can work it out too.

use std::collections::BTreeMap;

use bevy_ecs::world::FromWorld;
use marchland_kernel::{
    fields::{self, FieldChanged, StoredFields},
    game::{Amounts, Gauge},
    hooks::fill,
    prelude::*,
    proto::EntityRecord,
    protocol::Sheet,
    value::{Field, codec},
};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::{
    config::{self, HEALTH_REGEN, MAX_HEALTH, StatKind},
    gauges::{Health, Resources},
};

/// The group of the stored fields that are an entity's own bases.
pub const BASES: &str = "stat";

#[derive(Resource)]
pub struct StatBook {
    pub(crate) kinds: BTreeMap<String, StatKind>,
    /// Bases, which the plugins that have these tables fill in.
    pub classes: BTreeMap<String, Amounts>,
    pub archetypes: BTreeMap<String, Amounts>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Modifier {
    pub add: f32,
    pub factor: f32,
}

/// By stat. Plugins fill it in, and call [`refresh`] when their part has changed. An entity with none lacks it.
#[derive(Component, Default, PartialEq, Serialize, Deserialize)]
pub struct Modifiers(BTreeMap<SmolStr, Modifier>);

pub struct StatsChanged {
    pub entity: Entity,
}

impl FromWorld for StatBook {
    fn from_world(world: &mut World) -> Self {
        let kinds = config::all_stats(&world.resource::<RegionInfo>().game);
        Self { kinds, classes: BTreeMap::new(), archetypes: BTreeMap::new() }
    }
}

impl StatBook {
    /// Of an entity that has none of its own. `None` if the game has no such stat.
    pub(crate) fn base(&self, is_character: bool, class: &str, stat: &str) -> Option<f32> {
        let of_class = if is_character { &self.classes } else { &self.archetypes }.get(class);
        of_class.and_then(|it| it.get(stat).copied()).or_else(|| Some(self.kinds.get(stat)?.base))
    }

    pub(crate) fn modified(&self, stat: &str, base: f32, modifier: Option<Modifier>) -> f32 {
        let value = modifier.map_or(base, |it| (base + it.add) * it.factor);
        self.kinds.get(stat).map_or(value, |kind| value.max(kind.min).min(kind.max))
    }

    /// 0 if the game has no such stat.
    pub fn stat(&self, entity: EntityRef, stat: &str) -> f32 {
        let own = entity.get::<StoredFields>().and_then(|it| it.number(&Field::entry(BASES, stat)));
        let base =
            own.or_else(|| self.base(entity.contains::<Character>(), &entity.expect::<Class>().0, stat));
        self.modified(stat, base.unwrap_or(0.0), entity.get::<Modifiers>().and_then(|it| it.of(stat)))
    }
}

impl Modifiers {
    pub fn of(&self, stat: &str) -> Option<Modifier> {
        self.0.get(stat).copied()
    }

    pub fn include(&mut self, add: &Amounts, multiply: &Amounts, times: u32) {
        add.iter().for_each(|(stat, amount)| self.add(stat, amount * times as f32));
        // Not `powi`, whose rounding differs between machines.
        multiply.iter().for_each(|(stat, &factor)| (0..times).for_each(|_| self.multiply(stat, factor)));
    }

    pub fn add(&mut self, stat: &str, amount: f32) {
        self.entry(stat).add += amount;
    }

    pub fn multiply(&mut self, stat: &str, factor: f32) {
        let modifier = self.entry(stat);
        modifier.factor = (modifier.factor * factor).min(f32::MAX);
    }

    fn entry(&mut self, stat: &str) -> &mut Modifier {
        self.0.entry(stat.into()).or_insert(Modifier { add: 0.0, factor: 1.0 })
    }
}

/// Call when anything has changed that fills in its [`Modifiers`].
pub fn refresh(world: &mut World, entity: Entity) {
    if world.entity(entity).contains::<Health>() {
        fit_to_stats(world, entity);
        fields::outdate_cache(world, entity);
        announce(world, StatsChanged { entity });
    }
}

pub fn follow_field(world: &mut World, FieldChanged { entity, field, .. }: &mut FieldChanged) {
    if field.as_entry().is_some_and(|(group, _)| group == BASES) {
        refresh(world, *entity);
    }
}

/// Gives it the modifiers and the gauges that follow from its stats.
fn fit_to_stats(world: &mut World, entity: Entity) {
    let (modifiers, mut parts) =
        (fill(world, world.entity(entity), Modifiers::default()), world.entity_mut(entity));
    if !modifiers.0.is_empty() {
        parts.insert(modifiers);
    } else if parts.contains::<Modifiers>() {
        parts.remove::<Modifiers>();
    }
    let (book, parts) = (world.resource::<StatBook>(), world.entity(entity));
    // One that the game does not define keeps the health that it has.
    if !parts.contains::<Character>() && !book.archetypes.contains_key(parts.expect::<Class>().0.as_str()) {
        return;
    }
    let gauge = |max: &str, regen: &str| Gauge { max: book.stat(parts, max), regen: book.stat(parts, regen) };
    let health = gauge(MAX_HEALTH, HEALTH_REGEN);
    let resources = parts.get::<Resources>().map(|it| it.fitted(&world.resource::<RegionInfo>().game, gauge));
    let mut actor = Actor { world, entity };
    actor.expect_mut::<Health>().set_gauge(health);
    resources.into_iter().for_each(|resources| actor.insert(resources));
}

pub fn show_stats(world: &World, entity: EntityRef, sheet: &mut Sheet) {
    sheet.stats = all_of(world, entity);
}

/// For operators, as if it were a component.
pub fn list_stats(world: &World, entity: EntityRef, record: &mut EntityRecord) {
    if entity.contains::<Health>() {
        record.components.insert("stats".into(), codec::encode(&all_of(world, entity)).into());
    }
}

fn all_of(world: &World, entity: EntityRef) -> Amounts {
    let book = world.resource::<StatBook>();
    book.kinds.keys().map(|stat| (stat.clone(), book.stat(entity, stat))).collect()
}
