//! The `[npcs.*]` sections of `game.toml`: archetypes.

use serde::Deserialize;

use crate::{Gauge, Skill, Span};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Npc {
    /// Defaults to the NPC's id, as does `asset`.
    pub name: Option<String>,
    pub asset: Option<String>,
    #[serde(deserialize_with = "Gauge::health")]
    pub health: Gauge,
    pub faction: Faction,
    /// Read it with [`Self::enemies`].
    pub(crate) enemies: Option<Vec<Faction>>,
    /// Read it with [`Self::disposition`].
    pub(crate) disposition: Option<i8>,
    pub roles: Vec<Role>,
    #[serde(alias = "behavior")]
    pub behaviour: Routine,

    pub speed: f32,
    pub chase_speed: f32,
    /// Each NPC has its own, from this span.
    pub speed_multiplier: Span<f32>,
    /// Each NPC keeps its own offset, up to this far, from its waypoints.
    pub drift: f32,
    pub arrival_radius: f32,
    /// It chases nothing further than this from home.
    pub leash: f32,
    /// Read it with [`Self::roam`].
    pub(crate) roam: Option<f32>,
    /// The mean time between a wanderer's decisions.
    pub turn_every: f32,
    /// The share of those decisions that are to stand still.
    pub rest_share: f32,

    pub detection_radius: f32,
    /// How long it goes after a target that it no longer sees.
    pub memory: f32,
    pub attack: Skill,
    pub ability: Option<Skill>,
    /// It backs away from a target that is nearer than this.
    pub keep_away: f32,
    /// It flees rather than fights.
    pub timid: bool,
    /// It comes to look at players whom it does not mind.
    pub curious: bool,
    /// It creeps up on its target.
    pub stealthy: bool,
    /// If not, nothing takes it from its routine.
    pub interruptible: bool,
    /// Shares of its health.
    pub call_below: f32,
    pub flee_below: f32,
    pub berserk_below: f32,

    /// The objects that a gatherer is after.
    pub harvests: Vec<String>,
    pub harvest_speed: f32,
    /// It goes home with this many items.
    pub carries: u32,
    pub loot: Vec<Loot>,
    pub corpse_time: f32,
}

impl Default for Npc {
    fn default() -> Self {
        Self {
            name: None,
            asset: None,
            health: Gauge::HEALTH,
            faction: Faction::Neutral,
            enemies: None,
            disposition: None,
            roles: Vec::new(),
            behaviour: Routine::Wander,
            speed: 3.0,
            chase_speed: 5.0,
            speed_multiplier: Span(1.0, 1.0),
            drift: 0.0,
            arrival_radius: 0.5,
            leash: 50.0,
            roam: None,
            turn_every: 2.0,
            rest_share: 0.0,
            detection_radius: 20.0,
            memory: 6.0,
            attack: Skill::default(),
            ability: None,
            keep_away: 0.0,
            timid: false,
            curious: false,
            stealthy: false,
            interruptible: true,
            call_below: 0.5,
            flee_below: 0.2,
            berserk_below: 0.0,
            harvests: Vec::new(),
            harvest_speed: 1.0,
            carries: 10,
            loot: Vec::new(),
            corpse_time: 5.0,
        }
    }
}

impl Npc {
    /// The factions that it fights, or flees, on sight.
    pub fn enemies(&self) -> &[Faction] {
        self.enemies.as_deref().unwrap_or(match self.faction {
            Faction::Hostile | Faction::Boss => &[Faction::Player, Faction::Town],
            Faction::Player | Faction::Town => &[Faction::Hostile, Faction::Boss],
            Faction::Neutral | Faction::Wildlife => &[],
        })
    }

    /// Towards players, before any has given it cause to think otherwise.
    pub fn disposition(&self) -> i8 {
        self.disposition.unwrap_or(if self.enemies().contains(&Faction::Player) { -100 } else { 0 })
    }

    /// How far from home it wanders or gathers.
    pub fn roam(&self) -> f32 {
        self.roam.unwrap_or(self.leash / 2.0)
    }
}

/// Numbered as the social word holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Faction {
    Neutral,
    Player,
    Town,
    Wildlife,
    Hostile,
    Boss,
}

impl Faction {
    /// In a group, only those of one side act together.
    #[must_use]
    pub fn side(self) -> Self {
        if self == Self::Boss { Self::Hostile } else { self }
    }
}

/// Numbered as its bit among the social word's roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Leader,
    Scout,
    Healer,
    Tank,
    DamageDealer,
}

/// What an NPC does when nothing disturbs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Routine {
    Idle,
    Patrol,
    Guard,
    Harvest,
    Follow,
    Wander,
    Scripted,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loot {
    pub item: String,
    #[serde(default = "just_one")]
    pub quantity: Span<u32>,
    #[serde(default = "certain")]
    pub chance: f32,
}

fn just_one() -> Span<u32> {
    Span(1, 1)
}

fn certain() -> f32 {
    1.0
}
