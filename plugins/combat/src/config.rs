//! Attacks and abilities, which players and NPCs have alike, and the classes that are made of them.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use marchland_effects::check_effects;
use marchland_kernel::{
    game::{Amounts, MAX_AMOUNT, MAX_RANGE, MAX_REACH, MIN_TICK_RATE, OwnKeys},
    plugin::OrphanFinder,
    prelude::*,
    protocol::{self, AbilityType, Catalogue, SkillType},
};
use marchland_vitals::config::{ANY_AMOUNT, MANA, check_costs, check_stats};
use serde::Deserialize;

/// In metres per second. One tick's flight must stay among the ghosts.
pub const PROJECTILE_SPEEDS: RangeInclusive<f32> = 1.0..=100.0;

/// A cooldown counts down in a 32-bit float, which could not take a tick off a much longer one.
pub const MAX_COOLDOWN_SECONDS: f32 = 3600.0;

/// What a player must point an ability at.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    Target,
    Point,
    Direction,
    #[serde(rename = "self")]
    Oneself,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Skill {
    pub name: String,
    /// In mana, and by resource. Read both with [`Self::costs`]. NPCs have none, and pay nothing.
    cost: f32,
    costs: Amounts,
    pub cooldown: f32,
    /// How long its user stands still before it takes effect.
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
    impulse: Option<f32>,
    /// It reaches everything in range, rather than one target.
    pub area: bool,
    /// It reaches everything this near to where it lands.
    pub radius: f32,
    pub projectile: Option<Projectile>,
    /// It puts them on all that it reaches.
    pub effects: Vec<String>,
    /// What each point of its user's stats adds to its damage, or to its healing.
    pub scaling: Amounts,
    /// The rest is only for `[abilities]`. Read this with [`Self::aim`].
    aim: Option<Aim>,
    friendly: bool,
    pub while_moving: bool,
    data: OwnKeys,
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
            impulse: None,
            area: false,
            radius: 0.0,
            projectile: None,
            costs: Amounts::new(),
            effects: Vec::new(),
            scaling: Amounts::new(),
            aim: None,
            friendly: false,
            while_moving: false,
            data: OwnKeys::default(),
        }
    }
}

impl Skill {
    pub fn damage(&self) -> f32 {
        self.damage.unwrap_or(if self.is_friendly() { 0.0 } else { 10.0 })
    }

    pub fn impulse(&self) -> f32 {
        self.impulse.unwrap_or(150.0)
    }

    pub fn costs(&self) -> Amounts {
        let mut costs = self.costs.clone();
        costs.extend((self.cost > 0.0).then(|| (MANA.into(), self.cost)));
        costs
    }

    /// It is for its user or an ally.
    pub fn is_friendly(&self) -> bool {
        let is_for_its_user = self.aim == Some(Aim::Oneself) && self.radius == 0.0 && !self.area;
        self.friendly || self.heal > 0.0 || self.conceal > 0.0 || is_for_its_user
    }

    /// `None` if a target may be given, and need not be.
    pub fn aim(&self) -> Option<Aim> {
        self.aim.or(match () {
            () if self.area || self.conceal > 0.0 => Some(Aim::Oneself),
            () if self.is_friendly() || self.projectile.is_some() => None,
            () => Some(Aim::Target),
        })
    }

    /// How far from its user it can hit.
    pub fn reach(&self) -> f32 {
        // It may burst one tick's flight past a border.
        let flight = self
            .projectile
            .as_ref()
            .filter(|_| self.radius > 0.0)
            .map_or(0.0, |it| it.speed / MIN_TICK_RATE as f32);
        let range = if self.aim == Some(Aim::Oneself) && !self.area { 0.0 } else { self.range };
        range.max(flight) + self.radius
    }

    /// For the attack or the ability of a class or an NPC.
    pub fn check(&self, check: &mut Checker, max_cooldown: f32) {
        check.within("cooldown", self.cooldown, 0.1..=max_cooldown);
        let given = [self.aim.is_some(), self.friendly, self.while_moving, !self.data.0.is_empty()];
        for (key, is_given) in ["aim", "friendly", "while_moving", "data"].into_iter().zip(given) {
            check.require(key, !is_given, "is only for [abilities]");
        }
        self.check_effect(check);
    }

    fn check_effect(&self, check: &mut Checker) {
        check.text("name", Some(&self.name));
        check.within("range", self.range, 0.5..=MAX_RANGE);
        check.within("radius", self.radius, 0.0..=MAX_REACH);
        check.require(
            "radius",
            self.radius == 0.0 || !self.area,
            "does not go with area, which goes by the range",
        );
        check.require("cost", self.cost == 0.0 || !self.costs.contains_key(MANA), "is in costs already");
        check_costs(check, "costs", &self.costs);
        check_stats(check, "scaling", &self.scaling, ANY_AMOUNT);
        check_effects(check, &self.effects);
        check.within("from_behind", self.from_behind, 0.0..=100.0);
        check.within("stun", self.stun, 0.0..=60.0);
        check.within("conceal", self.conceal, 0.0..=3600.0);
        for (key, amount) in
            [("cost", self.cost), ("damage", self.damage()), ("heal", self.heal), ("impulse", self.impulse())]
        {
            check.within(key, amount, 0.0..=MAX_AMOUNT);
        }
        let harms = self.damage() > 0.0 || self.stun > 0.0 || self.projectile.is_some();
        check.require(
            "heal",
            !(self.is_friendly() && harms),
            "and whatever else is friendly go with no damage, stun or projectile",
        );
        if let Some(projectile) = &self.projectile {
            check.text("projectile.asset", Some(&projectile.asset));
            check.within("projectile.speed", projectile.speed, PROJECTILE_SPEEDS);
            check.require("area", !self.area, "does not go with a projectile");
            check.require("from_behind", self.from_behind == 1.0, "does not go with a projectile");
        }
    }

    fn to_message(&self) -> SkillType {
        let (&Self { range, cooldown, .. }, cost) = (self, self.costs().remove(MANA).unwrap_or(0.0));
        SkillType {
            name: self.name.clone(),
            range,
            cooldown,
            cost,
            needs_target: self.aim() == Some(Aim::Target),
        }
    }
}

/// A skill that characters learn. A script may give it its effect, so it does no harm unless it says so.
#[derive(Deserialize)]
#[serde(from = "Skill")]
pub struct Ability(pub Skill);

pub type Abilities = BTreeMap<String, Ability>;

impl From<Skill> for Ability {
    fn from(skill: Skill) -> Self {
        let impulse = skill.impulse.or(skill.damage.is_none().then_some(0.0));
        Self(Skill { damage: skill.damage.or(Some(0.0)), impulse, ..skill })
    }
}

impl Table for Ability {
    fn check(&self, check: &mut Checker) {
        let Self(skill) = self;
        skill.check_effect(check);
        check.within("cooldown", skill.cooldown, 0.0..=MAX_COOLDOWN_SECONDS);
        check.within("cast_time", skill.cast_time, 0.0..=60.0);
        check.require(
            "aim",
            !skill.area || skill.aim() == Some(Aim::Oneself),
            "does not go with area; give a radius",
        );
        check.own_keys(&skill.data);
    }

    fn describe(&self, id: &str, catalogue: &mut Catalogue) {
        let Self(skill @ Skill { range, radius, cooldown, cast_time, .. }) = self;
        let aim = match skill.aim() {
            None => protocol::Aim::Unspecified,
            Some(Aim::Target) => protocol::Aim::Target,
            Some(Aim::Point) => protocol::Aim::Point,
            Some(Aim::Direction) => protocol::Aim::Direction,
            Some(Aim::Oneself) => protocol::Aim::Caster,
        };
        catalogue.abilities.push(AbilityType {
            id: id.into(),
            name: if skill.name.is_empty() { id } else { &skill.name }.into(),
            aim: aim.into(),
            range: *range,
            radius: if skill.area { *range } else { *radius },
            cooldown: *cooldown,
            cast_time: *cast_time,
            costs: skill.costs(),
            friendly: skill.is_friendly(),
            data: skill.data.to_message(),
        });
    }

    fn range(&self) -> f32 {
        self.0.reach()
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
    /// Its former ids.
    pub was: Vec<String>,
    pub attack: Skill,
    pub ability: Option<Skill>,
    /// Those of `[abilities]` that it knows from the start.
    pub abilities: Vec<String>,
    /// Their bases.
    pub stats: Amounts,
}

impl Table for Class {
    fn check(&self, check: &mut Checker) {
        let offered = &check.game.players.classes;
        check.was(&self.was, |id| offered.iter().any(|it| it == id));
        for (key, skill) in self.ability.iter().map(|it| ("ability", it)).chain([("attack", &self.attack)]) {
            check.nested(key, |check| {
                skill.check(check, MAX_COOLDOWN_SECONDS);
                check.require(
                    "cast_time",
                    skill.cast_time == 0.0,
                    "is for [abilities], and for the abilities of NPCs",
                );
            });
        }
        check_abilities(check, &self.abilities);
        check_stats(check, "stats", &self.stats, ANY_AMOUNT);
    }

    fn range(&self) -> f32 {
        self.ability.iter().chain([&self.attack]).map(Skill::reach).fold(0.0, f32::max)
    }
}

fn check_abilities(check: &mut Checker, ids: &[String]) {
    let known = check.game.tables.get::<Abilities>().expect("this plugin has added the table");
    ids.iter().for_each(|id| check.names("abilities", id, "abilities", known));
}

/// The game's own, and those of the built-in ones that it does not replace.
#[derive(Deserialize)]
#[serde(from = "BTreeMap<String, Class>")]
pub struct Classes(BTreeMap<String, Class>);

impl Classes {
    pub fn get(&self, name: &str) -> Option<&Class> {
        self.0.get(name)
    }

    pub(crate) fn stats(&self) -> BTreeMap<String, Amounts> {
        self.0.iter().map(|(id, class)| (id.clone(), class.stats.clone())).collect()
    }
}

pub(crate) fn find_orphans(_: &World, game: &Arc<Game>) -> OrphanFinder {
    let game = Arc::clone(game);
    Box::new(move |record| {
        let is_defined = |id| game.tables.get::<Classes>().is_some_and(|all| all.get(id).is_some());
        let is_orphan =
            record.character.is_some() && !is_defined(game.renames.present("classes", &record.class));
        Vec::from_iter(is_orphan.then(|| ("class", record.class.clone())))
    })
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
        for (id, item) in &check.game.items {
            check.section = format!("items.{id}.");
            check_abilities(check, &item.abilities);
        }
        check.section = "players.".into();
        check.game.players.classes.iter().for_each(|class| check.names("classes", class, "classes", &self.0));
    }

    fn describe(&self, _: &str, catalogue: &mut Catalogue) {
        for class in &mut catalogue.classes {
            let Class { attack, ability, .. } = &self.0[&class.id];
            (class.attack, class.ability) =
                (Some(attack.to_message()), ability.as_ref().map(Skill::to_message));
        }
    }

    fn range(&self) -> f32 {
        Table::range(&self.0)
    }
}
