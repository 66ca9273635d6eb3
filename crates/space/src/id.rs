use std::{fmt, str::FromStr};

use bytes::Bytes;
use uuid::Uuid;

use crate::{ChunkPos, InvalidId, Random, ZoneId};

/// An entity's network id: the same in every region, save and client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "internal", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct EntityId(pub Uuid);

impl EntityId {
    #[doc(hidden)]
    pub fn random(random: &mut Random) -> Self {
        let bits = u128::from(random.next_u64()) << 64 | u128::from(random.next_u64());
        Self(uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid())
    }

    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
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
#[cfg_attr(feature = "internal", derive(serde::Serialize, serde::Deserialize))]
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
