//! The messages and records that Marchland's services exchange and store. Internal: no stable API.

pub mod ghosts;
pub mod names;
pub mod poses;
mod sanction;
pub mod stock;

#[allow(clippy::all, reason = "generated")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/marchland.cluster.v2.rs"));
}

pub use generated::*;
use marchland_protocol::{EntityKind, ItemStack};
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint};

/// The version of everything that is stored, or sent between services. `docs/compatibility.md` says when it changes.
pub const FORMAT: u32 = 2;

impl Letter {
    pub fn to_region(body: letter::Body) -> Self {
        Self::to_character(bytes::Bytes::new(), body)
    }

    pub fn to_character(addressee: impl Into<bytes::Bytes>, body: letter::Body) -> Self {
        Self { format: FORMAT, addressee: addressee.into(), body: Some(body), ..Self::default() }
    }

    /// The character that it follows, makes or carries.
    pub fn character(&self) -> Option<&bytes::Bytes> {
        self.carried_characters()
            .next()
            .or(Some(&self.addressee).filter(|id| !id.is_empty() && names::name_in(id).is_none()))
    }

    pub fn carried_characters(&self) -> impl Iterator<Item = &bytes::Bytes> {
        let (newcomer, arrival) = match &self.body {
            Some(letter::Body::Newcomer(newcomer)) => (Some(&newcomer.character), None),
            Some(letter::Body::Arrival(entity)) => (None, Some(&**entity)),
            _ => (None, None),
        };
        let characters =
            arrival.into_iter().flat_map(EntityRecord::members).filter(|it| it.character.is_some());
        newcomer.into_iter().chain(characters.map(|it| &it.id))
    }

    pub fn is_handoff(&self) -> bool {
        matches!(self.body, Some(letter::Body::Arrival(_)))
    }
}

impl Post {
    /// No script can post under it.
    pub const LEDGER_TOPIC: &str = "marchland.ledger";
}

impl Record {
    pub fn of(entities: Vec<EntityRecord>) -> Self {
        Self { format: FORMAT, entities, ..Self::default() }
    }

    /// Appends an encoded entity to an encoded record.
    pub fn append_entity(record: &mut Vec<u8>, entity: &[u8]) {
        append_bytes(2, entity, record);
    }
}

impl EntityRecord {
    /// A stump or an arrow belongs to its place, and goes with it.
    pub fn is_left_behind(&self) -> bool {
        matches!(self.kind(), EntityKind::Object | EntityKind::Projectile) && self.containers.is_empty()
    }

    /// Appends one of `components` to an encoded entity, with no map built. A region saves entities by the thousand.
    pub fn append_component(entity: &mut Vec<u8>, key: &str, data: &[u8]) {
        let field_len = |len: usize| 1 + encoded_len_varint(len as u64) + len;
        encode_key(11, WireType::LengthDelimited, entity);
        encode_varint((field_len(key.len()) + field_len(data.len())) as u64, entity);
        append_bytes(1, key.as_bytes(), entity);
        append_bytes(2, data, entity);
    }

    /// Itself, and then its family.
    pub fn members(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.family)
    }

    /// What it has equipped, by slot.
    pub fn equipment(&self) -> impl Iterator<Item = (&str, &ItemStack)> {
        self.containers.iter().filter_map(Container::as_equipment)
    }

    /// The stacks in one of its containers, by slot.
    pub fn slots(&self, container: &str) -> impl Iterator<Item = (&u32, &ItemStack)> {
        self.containers.get(container).into_iter().flat_map(|container| &container.slots)
    }
}

impl Container {
    /// Of a container with its name: the slot and the stack, if it is an equipment slot that holds one.
    pub fn as_equipment<'a>((name, this): (&'a String, &'a Self)) -> Option<(&'a str, &'a ItemStack)> {
        name.strip_prefix(names::EQUIPMENT).zip(this.slots.values().next())
    }
}

fn append_bytes(field: u32, bytes: &[u8], message: &mut Vec<u8>) {
    encode_key(field, WireType::LengthDelimited, message);
    encode_varint(bytes.len() as u64, message);
    message.extend_from_slice(bytes);
}

impl World {
    /// It lasts through a loss of writes, and a backup takes it along.
    pub fn id(&self) -> u64 {
        if self.first_incarnation == 0 { self.incarnation } else { self.first_incarnation }
    }
}
