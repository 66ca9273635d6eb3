//! Attacks and abilities, which players and NPCs have alike, and the classes that are made of them.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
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
    pub(crate) damage: Option<f32>,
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
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Projectile {
    pub asset: String,
    pub speed: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Class {
    pub attack: Skill,
    pub ability: Option<Skill>,
}

pub(crate) fn built_in_classes() -> BTreeMap<String, Class> {
    toml::from_str(include_str!("classes.toml")).expect("the built-in classes are valid")
}
