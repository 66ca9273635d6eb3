//! An entity's own way of moving: from its archetype, and over that from its stored fields.

use std::ops::RangeInclusive;

use marchland_kernel::{
    dirty,
    family::{ControlChanged, Passive},
    fields::{self, FieldChanged, StoredFields},
    game::Locomotion,
    prelude::*,
    protocol::{self, Collider, MovementRules},
    sight::Figure,
    value::{Field, from_value},
};
use marchland_vitals::{
    Modifiers, StatBook,
    config::{MAX_SPEED, SPEED},
};
use serde::Deserialize;

use crate::{
    mover::{Movement, OwnRules, rules_of},
    placing,
};

/// These are stored fields.
pub const BASE_SPEED: Field = Field::property("stat.speed");
pub const LOCOMOTION: Field = Field::property("locomotion");

/// A rule that is a number, and that an entity can have of its own.
pub struct Setting {
    /// As scripts name it. Its field, and its key in `game.toml`, is `key`.
    pub property: &'static str,
    pub key: &'static str,
    pub range: RangeInclusive<f32>,
    pub rule: fn(&mut MovementRules) -> &mut f32,
}

pub const SETTINGS: [Setting; 6] = [
    Setting {
        property: "radius",
        key: "radius",
        range: 0.1..=Figure::MAX_RADIUS_METRES,
        rule: |it| &mut it.radius,
    },
    Setting { property: "height", key: "height", range: 0.2..=10.0, rule: |it| &mut it.height },
    Setting { property: "gravity", key: "gravity", range: 0.0..=200.0, rule: |it| &mut it.gravity },
    Setting {
        property: "swimMultiplier",
        key: "swim_multiplier",
        range: 0.0..=4.0,
        rule: |it| &mut it.swim_multiplier,
    },
    Setting {
        property: "acceleration",
        key: "acceleration",
        range: 0.1..=1000.0,
        rule: |it| &mut it.acceleration,
    },
    Setting { property: "turnRate", key: "turn_rate", range: 0.01..=63.0, rule: |it| &mut it.turn_rate },
];

/// Some of the keys of `[movement]`, in place of the game's.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overrides {
    locomotion: Option<Locomotion>,
    radius: Option<f32>,
    height: Option<f32>,
    gravity: Option<f32>,
    swim_multiplier: Option<f32>,
    acceleration: Option<f32>,
    /// In degrees per second.
    turn_rate: Option<f32>,
}

impl Overrides {
    pub fn check(&self, check: &mut Checker) {
        for (setting, number) in SETTINGS.iter().zip(self.numbers()).take(SETTINGS.len() - 1) {
            number.inspect(|&number| check.within(setting.key, number, setting.range.clone()));
        }
        self.turn_rate.inspect(|&degrees| check.within("turn_rate", degrees, 1.0..=3600.0));
    }

    pub fn apply(&self, rules: MovementRules) -> MovementRules {
        overridden(rules, self.locomotion, self.numbers())
    }

    /// In the order of [`SETTINGS`].
    fn numbers(&self) -> [Option<f32>; SETTINGS.len()] {
        let turn_rate = self.turn_rate.map(f32::to_radians);
        [self.radius, self.height, self.gravity, self.swim_multiplier, self.acceleration, turn_rate]
    }
}

fn overridden(
    mut rules: MovementRules,
    locomotion: Option<Locomotion>,
    numbers: [Option<f32>; SETTINGS.len()],
) -> MovementRules {
    locomotion.inspect(|&it| rules.set_locomotion(it.into()));
    for (setting, number) in SETTINGS.iter().zip(numbers) {
        number.inspect(|&number| *(setting.rule)(&mut rules) = number);
    }
    MovementRules { step_height: rules.step_height.min(rules.height / 2.0), ..rules }
}

/// What an archetype has in place of the game's `[movement]`.
#[derive(Component)]
pub struct Gait {
    pub speed: f32,
    /// While something else moves it.
    pub passive_speed: f32,
    pub overrides: Overrides,
}

pub fn set_gait(world: &mut World, entity: Entity, gait: Gait) {
    world.entity_mut(entity).insert(gait);
    follow_control(world, &mut ControlChanged { entity });
}

pub fn follow_control(world: &mut World, &mut ControlChanged { entity }: &mut ControlChanged) {
    let (parts, region) = (world.entity(entity), world.resource::<RegionInfo>());
    if !parts.contains::<Movement>() {
        return;
    }
    let (gait, stored) = (parts.get::<Gait>(), StoredFields::of(parts));
    let own = gait.map(|it| if parts.contains::<Passive>() { it.passive_speed } else { it.speed });
    let speed = match (own, world.get_resource::<StatBook>()) {
        (None, Some(book)) => book.stat(parts, SPEED),
        _ => modified_speed(
            stored.number(&BASE_SPEED).or(own).unwrap_or(region.game.movement.speed),
            parts.get(),
        ),
    };
    let rules = overridden(
        gait.map_or(region.movement, |it| it.overrides.apply(region.movement)),
        stored.get(&LOCOMOTION).and_then(|it| from_value(Some(it)).ok()),
        SETTINGS.map(|it| stored.number(&Field::property(it.key))),
    );
    let (is_usual, mut parts) = (rules == region.movement, world.entity_mut(entity));
    parts
        .get_mut::<Movement>()
        .into_iter()
        .for_each(|mut it| (it.speed, it.locomotion) = (speed, rules.locomotion()));
    if !is_usual {
        parts.insert(OwnRules(rules));
    } else if parts.contains::<OwnRules>() {
        parts.remove::<OwnRules>();
    }
    fields::outdate_cache(world, entity);
}

/// For an entity whose speed before modifiers is not its stat's base, as when it gives chase.
pub fn modified_speed(base: f32, modifiers: Option<&Modifiers>) -> f32 {
    modifiers.and_then(|it| it.of(SPEED)).map_or(base, |it| (base + it.add) * it.factor).clamp(0.0, MAX_SPEED)
}

pub fn follow_field(world: &mut World, FieldChanged { entity, field, .. }: &mut FieldChanged) {
    let is_a_rule = *field == LOCOMOTION || SETTINGS.iter().any(|it| *field == Field::property(it.key));
    if is_a_rule || *field == BASE_SPEED {
        follow_control(world, &mut ControlChanged { entity: *entity });
        dirty::restate(world, *entity);
    }
    if is_a_rule {
        placing::settle(world, *entity);
    }
}

pub fn show_size(world: &World, entity: EntityRef, shown: &mut protocol::Entity) {
    let (MovementRules { radius, height, .. }, usual) =
        (rules_of(world, entity), world.resource::<RegionInfo>().movement);
    if (radius, height) != (usual.radius, usual.height) {
        shown.collider = Some(Box::new(Collider { solid: None, radius, height }));
    }
}
