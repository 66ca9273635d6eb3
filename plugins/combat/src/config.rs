//! Attacks and abilities, which players and NPCs have alike, and the classes that are made of them.

use std::collections::BTreeMap;

use marchland_kernel::{
    game::{MAX_AMOUNT, MAX_REACH},
    prelude::*,
    protocol::{Catalogue, SkillType},
};
use serde::Deserialize;

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Skill {
    pub name: String,
    /// In mana. NPCs have none, and pay nothing.
    pub cost: f32,
    pub cooldown: f32,
    /// How long an NPC stands still before its ability takes effect.
    pub cast_time: f32,
    pub range: f32,
    /// Read it with [`Self::damage`].
    damage: Option<f32>,
    /// Multiplies the damage to a target that faces away.
    pub from_behind: f32,
    pub heal: f32,
    /// In seconds.
    pub stun: f32,
    /// For how long NPCs overlook its user.
    pub conceal: f32,
    /// On bodies, in newton-seconds.
    pub impulse: f32,
    /// It reaches everything in range, rather than one target.
    pub area: bool,
    pub projectile: Option<Projectile>,
}

impl Default for Skill {
    fn default() -> Self {
        Self {
            name: String::new(),
            cost: 0.0,
            cooldown: 1.0,
            cast_time: 0.0,
            range: 2.0,
            damage: None,
            from_behind: 1.0,
            heal: 0.0,
            stun: 0.0,
            conceal: 0.0,
            impulse: 150.0,
            area: false,
            projectile: None,
        }
    }
}

impl Skill {
    pub fn damage(&self) -> f32 {
        self.damage.unwrap_or(if self.is_friendly() { 0.0 } else { 10.0 })
    }

    /// It is for its user or an ally.
    pub fn is_friendly(&self) -> bool {
        self.heal > 0.0 || self.conceal > 0.0
    }

    pub fn needs_target(&self) -> bool {
        !self.is_friendly() && !self.area && self.projectile.is_none()
    }

    pub fn check(&self, check: &mut Checker, max_cooldown: f32) {
        check.text("name", Some(&self.name));
        check.within("cooldown", self.cooldown, 0.1..=max_cooldown);
        check.within("range", self.range, 0.5..=MAX_REACH);
        check.within("from_behind", self.from_behind, 0.0..=100.0);
        check.within("stun", self.stun, 0.0..=60.0);
        check.within("conceal", self.conceal, 0.0..=3600.0);
        for (key, amount) in
            [("cost", self.cost), ("damage", self.damage()), ("heal", self.heal), ("impulse", self.impulse)]
        {
            check.within(key, amount, 0.0..=MAX_AMOUNT);
        }
        let harms = self.damage() > 0.0 || self.stun > 0.0 || self.projectile.is_some();
        check.require(
            "heal",
            !(self.is_friendly() && harms),
            "and conceal go with no damage, stun or projectile",
        );
        if let Some(projectile) = &self.projectile {
            check.text("projectile.asset", Some(&projectile.asset));
            // One tick's flight must stay among the ghosts.
            check.within("projectile.speed", projectile.speed, 1.0..=100.0);
            check.require("area", !self.area, "does not go with a projectile");
            check.require("from_behind", self.from_behind == 1.0, "does not go with a projectile");
        }
    }

    fn to_message(&self) -> SkillType {
        let &Self { range, cooldown, cost, .. } = self;
        SkillType { name: self.name.clone(), range, cooldown, cost, needs_target: self.needs_target() }
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Projectile {
    pub asset: String,
    pub speed: f32,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Class {
    pub attack: Skill,
    pub ability: Option<Skill>,
}

impl Table for Class {
    fn check(&self, check: &mut Checker) {
        for (key, skill) in self.ability.iter().map(|it| ("ability", it)).chain([("attack", &self.attack)]) {
            check.nested(key, |check| {
                skill.check(check, 3600.0);
                check.require("cast_time", skill.cast_time == 0.0, "is for the abilities of NPCs");
            });
        }
    }
}

/// The game's own, and those of the built-in ones that it does not replace.
#[derive(Deserialize)]
#[serde(from = "BTreeMap<String, Class>")]
pub struct Classes(BTreeMap<String, Class>);

impl Classes {
    pub fn get(&self, name: &str) -> Option<&Class> {
        self.0.get(name)
    }
}

impl From<BTreeMap<String, Class>> for Classes {
    fn from(own: BTreeMap<String, Class>) -> Self {
        Self(Self::default().0.into_iter().chain(own).collect())
    }
}

impl Default for Classes {
    fn default() -> Self {
        Self(toml::from_str(include_str!("classes.toml")).expect("the built-in classes are valid"))
    }
}

impl Table for Classes {
    fn check(&self, check: &mut Checker) {
        self.0.check(check);
        check.section = "players.".into();
        check.game.players.classes.iter().for_each(|class| check.names("classes", class, "classes", &self.0));
    }

    fn describe(&self, _: &str, catalogue: &mut Catalogue) {
        for class in &mut catalogue.classes {
            let Class { attack, ability } = &self.0[&class.id];
            (class.attack, class.ability) =
                (Some(attack.to_message()), ability.as_ref().map(Skill::to_message));
        }
    }
}
