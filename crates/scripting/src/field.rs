//! To scripts, an entity is a map from fields to values. So one overlay, one coalescing rule and one kind of
//! letter serve for all that they can change.

use std::{collections::BTreeMap, fmt, str::FromStr};

use smol_str::SmolStr;

use crate::Value;

/// Begins the names of the values of a character's player. No other name has a dot.
pub const PLAYER_PREFIX: &str = "player.";

pub type Fields = BTreeMap<Field, Value>;

macro_rules! fields {
    (named { $($(#[$named_doc:meta])* $named:ident $prefix:literal,)* } plain { $($(#[$doc:meta])* $plain:ident $name:literal,)* }) => {
        /// How each is written is part of the stored format.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Field {
            $($(#[$named_doc])* $named(SmolStr),)*
            $($(#[$doc])* $plain,)*
        }

        impl fmt::Display for Field {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$named(name) => write!(f, "{}:{name}", $prefix),)*
                    $(Self::$plain => f.write_str($name),)*
                }
            }
        }

        impl FromStr for Field {
            type Err = ();

            fn from_str(text: &str) -> Result<Self, ()> {
                match (text, text.split_once(':')) {
                    $((_, Some(($prefix, name))) => Ok(Self::$named(name.into())),)*
                    $(($name, None) => Ok(Self::$plain),)*
                    _ => Err(()),
                }
            }
        }
    };
}

fields! {
    named {
        Value "value",
        Tag "tag",
        /// A [`Timer`].
        Timer "timer",
        /// The lifecycle hook of this name has seen the entity enter.
        Watch "watch",
        /// How many the bag holds. A scope writes it only to read it back: items move by tasks.
        Item "item",
    }
    plain {
        Kind "kind",
        Class "class",
        Name "name",
        Asset "asset",
        Position "position",
        Yaw "yaw",
        Velocity "velocity",
        /// Of a character.
        Aim "aim",
        Mode "mode",
        Health "health",
        MaxHealth "max_health",
        Mana "mana",
        Energy "energy",
        Speed "speed",
        /// Of a ground item.
        Quantity "quantity",
        /// A character whose player is in the world.
        Online "online",
        /// Of a character.
        Account "account",
        /// These three are of a character whose player is in the world.
        Session "session",
        State "state",
        RoundTrip "round_trip",
        /// Of an NPC.
        Group "group",
        /// What the bag holds, slot by slot.
        Stacks "stacks",
        Owner "owner",
        Authority "authority",
        ServerOnly "server_only",
        Dormant "dormant",
        OnlyFor "only_for",
        AlwaysFor "always_for",
        CullDistance "cull_distance",
        Priority "priority",
        Parent "parent",
        /// From the parent, turning with it.
        Offset "offset",
        /// A character whose inputs move its parent.
        Possessing "possessing",
        /// For how many ticks a child has looked for its parent.
        Astray "astray",
        /// Where an NPC is to walk.
        Goal "goal",
/// When the region last knew, its owner or its authority was hidden, and so is left out of what all are told.
Anonymous "anonymous",
    }
}

impl Field {
    /// About as many bytes as it takes to keep this value in it.
    pub fn weight_with(&self, value: Option<&Value>) -> usize {
        let more = match self {
            Self::Value(name) | Self::Tag(name) | Self::Timer(name) | Self::Watch(name) => name.len(),
            // A gateway considers such an entity anew for each client.
            Self::OnlyFor | Self::AlwaysFor | Self::CullDistance | Self::Priority => 1024,
            _ => 0,
        };
        value.map_or(0, |value| 32 + more + value.weight())
    }

    /// Whether a query may match differently once it has come or gone.
    pub fn shapes_queries(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Tag(_) | Self::Dormant)
    }
}

/// Times are on the world's clock, in seconds.
#[derive(Clone, Debug)]
pub struct Timer {
    pub due: f64,
    pub interval: Option<f64>,
    pub data: Option<Value>,
}

impl Timer {
    pub fn from_value(value: &Value) -> Option<Self> {
        let (due, interval) = (value.get("due")?.number()?, value.get("interval").and_then(Value::number));
        Some(Self { due, interval, data: value.get("data").cloned() })
    }

    pub(crate) fn into_value(self) -> Value {
        let (due, interval) = (Some(Value::Number(self.due)), self.interval.map(Value::Number));
        Value::table([("due", due), ("interval", interval), ("data", self.data)])
    }
}
