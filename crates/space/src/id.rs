use std::{fmt, str::FromStr};

use arrayvec::ArrayString;
use bytes::Bytes;
use uuid::Uuid;

use crate::{ChunkPos, Random};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub enum InvalidId {
    #[error("an entity id has 16 bytes, not {0}")]
    Entity(usize),
    #[error("{0:?} is not 1 to 32 characters from a-z, 0-9, `_` and `-`")]
    Label(String),
    #[error("{0:?} does not name a region, as `overworld.-1.0` does")]
    Region(String),
}

/// The name of a world or zone. Its alphabet makes it safe in subjects, keys and metric labels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(ArrayString<32>);

impl Label {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Label {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, InvalidId> {
        let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
        match ArrayString::from(text) {
            Ok(label) if !text.is_empty() && text.bytes().all(allowed) => Ok(Self(label)),
            _ => Err(InvalidId::Label(text.to_owned())),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

/// A zone of the game, or one instance of it. Written as `crypt`, or with the instance in hex, as `crypt~1f`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ZoneId {
    pub name: Label,
    /// 0 if it is not an instance.
    pub instance: u64,
}

impl From<Label> for ZoneId {
    fn from(name: Label) -> Self {
        Self { name, instance: 0 }
    }
}

impl FromStr for ZoneId {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, InvalidId> {
        let (name, instance) = text.split_once('~').unwrap_or((text, "0"));
        let instance = u64::from_str_radix(instance, 16).map_err(|_| InvalidId::Label(text.to_owned()))?;
        Ok(Self { name: name.parse()?, instance })
    }
}

impl fmt::Display for ZoneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.instance {
            0 => self.name.fmt(f),
            instance => write!(f, "{}~{instance:x}", self.name),
        }
    }
}

/// An entity's network id: the same in every region, save and client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub Uuid);

impl EntityId {
    #[doc(hidden)]
    pub fn random(random: &mut Random) -> Self {
        let bits = u128::from(random.next_u64()) << 64 | u128::from(random.next_u64());
        Self(uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid())
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(Uuid::from_bytes(bytes))
    }

    /// A seed that depends on nothing but this id.
    #[doc(hidden)]
    pub fn seed(self) -> u64 {
        let (high, low) = self.0.as_u64_pair();
        high ^ low
    }
}

impl TryFrom<&Bytes> for EntityId {
    type Error = InvalidId;

    fn try_from(bytes: &Bytes) -> Result<Self, InvalidId> {
        Uuid::from_slice(bytes).map(Self).map_err(|_| InvalidId::Entity(bytes.len()))
    }
}

impl FromStr for EntityId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, uuid::Error> {
        text.parse().map(Self)
    }
}

impl From<EntityId> for Bytes {
    fn from(id: EntityId) -> Self {
        Self::copy_from_slice(id.0.as_bytes())
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A tree, rock or other thing that is part of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub chunk: ChunkPos,
    pub index: u32,
}

impl ObjectId {
    /// The id that the object has whenever it is an entity.
    #[doc(hidden)]
    pub fn entity_id(self, zone: ZoneId) -> EntityId {
        EntityId::random(
            &mut Random::named(zone.instance, zone.name.as_str()).at(self.chunk).with(self.index.into()),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_admit_nothing_that_means_something_in_a_subject_or_key() {
        assert_eq!("eu-1_test".parse::<Label>().unwrap().as_str(), "eu-1_test");
        for text in ["", "a.b", "*", ">", "a b", "a:b", "{a}", "Upper", "é", &"x".repeat(33)] {
            assert!(text.parse::<Label>().is_err(), "{text:?}");
        }
    }
}
