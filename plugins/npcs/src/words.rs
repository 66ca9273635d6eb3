//! An NPC's state, packed into four words. Counters are in tenths of a second at every tick rate.

use bitfield_struct::bitfield;
use marchland_kernel::prelude::*;
use serde::{Deserialize, Serialize};

use crate::config::Faction;

/// An enum that takes up one byte of a word. A number that is none of its values reads as the first.
pub trait Packed: Copy {
    fn into_bits(self) -> u8;
    fn from_bits(bits: u8) -> Self;
}

/// The protocol numbers its enums from 1, in the same order.
pub fn public_number(field: impl Packed) -> i32 {
    i32::from(field.into_bits()) + 1
}

/// `bitfield` calls the conversions in `const fn`s, so they cannot be the trait's alone.
macro_rules! field {
    ($(#[$doc:meta])* $name:ident { $first:ident, $($rest:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { #[default] $first, $($rest),* }

        impl $name {
            pub const fn into_bits(self) -> u8 {
                self as u8
            }

            pub const fn from_bits(bits: u8) -> Self {
                $(if bits == Self::$rest as u8 {
                    return Self::$rest;
                })*
                Self::$first
            }
        }

        impl Packed for $name {
            fn into_bits(self) -> u8 {
                Self::into_bits(self)
            }

            fn from_bits(bits: u8) -> Self {
                Self::from_bits(bits)
            }
        }
    };
}

field!(Emotion { Neutral, Alert, Afraid, Angry, Curious, Happy, Sad, Confused, Berserk });
field!(Stance { Idle, Engaged, Pursuing, Retreating, Flanking, Defending, Casting, Stunned, Dead });
field!(Behaviour { Idle, Patrol, Guard, Harvest, Follow, Wander, Flee, ReturnHome, Scripted });
field!(
    /// What an NPC is doing gives way only to something of a higher priority.
    Priority { Routine, Curiosity, Fight, Flight, Leash }
);
field!(
    /// How a walk is going.
    #[derive(Serialize, Deserialize)]
    #[serde(from = "u8", into = "u8")]
    Progress { Resting, Walking, WantsPath, Blocked, Lost, Arrived }
);

impl From<u8> for Progress {
    fn from(bits: u8) -> Self {
        Self::from_bits(bits)
    }
}

impl From<Progress> for u8 {
    fn from(progress: Progress) -> Self {
        progress.into_bits()
    }
}

impl Packed for Faction {
    fn into_bits(self) -> u8 {
        self as u8
    }

    fn from_bits(bits: u8) -> Self {
        let all = [Self::Neutral, Self::Player, Self::Town, Self::Wildlife, Self::Hostile, Self::Boss];
        all.get(usize::from(bits)).copied().unwrap_or(Self::Neutral)
    }
}

#[bitfield(u64)]
#[derive(Serialize, Deserialize)]
pub struct EmotionalWord {
    #[bits(8)]
    pub emotion: Emotion,
    pub intensity: u8,
    pub remaining: u16,
    /// The hash of whoever caused it.
    pub source: u16,
    __: u16,
}

#[bitfield(u64)]
#[derive(Serialize, Deserialize)]
pub struct CombatWord {
    #[bits(8)]
    pub stance: Stance,
    pub attack_cooldown: u8,
    pub ability_cooldown: u8,
    /// Blows in a row on this target.
    pub combo: u8,
    pub target: u16,
    /// How much another attacker must do to become the target.
    pub threat: u8,
    /// In percent.
    pub damage_modifier: i8,
}

#[bitfield(u64)]
#[derive(Serialize, Deserialize)]
pub struct BehaviourWord {
    #[bits(8)]
    pub behaviour: Behaviour,
    pub interruptible: bool,
    pub looping: bool,
    pub urgent: bool,
    pub stealthy: bool,
    #[bits(4)]
    __: u8,
    /// How far along its route or its steps it is. For a gatherer, 1 while it is at work.
    pub waypoint: u8,
    #[bits(8)]
    pub priority: Priority,
    /// When it took up what it is doing, by [`Tenths::short_clock`].
    pub started: u16,
    /// A hash, which tells a new destination from the one that it has a path to.
    pub destination: u16,
}

#[bitfield(u64)]
#[derive(Serialize, Deserialize)]
pub struct SocialWord {
    pub faction: u8,
    /// 0 if it has none.
    pub group: u8,
    pub leader: bool,
    pub scout: bool,
    pub healer: bool,
    pub tank: bool,
    pub damage_dealer: bool,
    #[bits(3)]
    __: u8,
    /// Towards players.
    pub disposition: i8,
    pub called_help: bool,
    pub received_help: bool,
    pub sharing_target: bool,
    #[bits(29)]
    __: u32,
}

pub fn tenths(seconds: f32) -> u32 {
    (seconds * 10.0).round() as u32
}

pub trait Tenths {
    /// How many tenths of a second begin in this tick.
    fn tenths(&self) -> u8;

    /// In tenths of a second. It wraps.
    fn short_clock(&self) -> u16;
}

impl Tenths for Tick {
    fn tenths(&self) -> u8 {
        let tenths_before = |tick: u64| tick % u64::from(self.rate) * 10 / u64::from(self.rate);
        ((tenths_before(self.number + 1) + 10 - tenths_before(self.number)) % 10) as u8
    }

    fn short_clock(&self) -> u16 {
        (self.millis / 100) as u16
    }
}

/// Never 0, which stands for nobody.
pub fn short_hash(id: EntityId) -> u16 {
    (id.seed() as u16).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words are stored, so no field may move.
    #[test]
    fn every_field_is_at_its_bits() {
        let emotional = EmotionalWord::new()
            .with_emotion(Emotion::Berserk)
            .with_intensity(0xaa)
            .with_remaining(0xbbbb)
            .with_source(0xcccc);
        assert_eq!(emotional.into_bits(), 0x0000_cccc_bbbb_aa08);

        let combat = CombatWord::new()
            .with_stance(Stance::Dead)
            .with_attack_cooldown(0x11)
            .with_ability_cooldown(0x22)
            .with_combo(0x33);
        assert_eq!(
            combat.with_target(0x4444).with_threat(0x55).with_damage_modifier(-2).into_bits(),
            0xfe55_4444_3322_1108
        );

        let behaviour = BehaviourWord::new()
            .with_behaviour(Behaviour::Scripted)
            .with_waypoint(0x11)
            .with_priority(Priority::Leash);
        assert_eq!(
            behaviour.with_started(0x2222).with_destination(0x3333).into_bits(),
            0x3333_2222_0411_0008
        );
        let flags = [
            BehaviourWord::with_interruptible,
            BehaviourWord::with_looping,
            BehaviourWord::with_urgent,
            BehaviourWord::with_stealthy,
        ];
        assert_eq!(flags.map(|with| with(BehaviourWord::new(), true).into_bits().ilog2()), [8, 9, 10, 11]);

        let social =
            SocialWord::new().with_faction(Faction::Boss.into_bits()).with_group(0x11).with_disposition(-1);
        assert_eq!(social.into_bits(), 0xff00_1105);
        let flags = [
            SocialWord::with_leader,
            SocialWord::with_scout,
            SocialWord::with_healer,
            SocialWord::with_tank,
            SocialWord::with_damage_dealer,
            SocialWord::with_called_help,
            SocialWord::with_received_help,
            SocialWord::with_sharing_target,
        ];
        assert_eq!(
            flags.map(|with| with(SocialWord::new(), true).into_bits().ilog2()),
            [16, 17, 18, 19, 20, 32, 33, 34]
        );
    }
}
