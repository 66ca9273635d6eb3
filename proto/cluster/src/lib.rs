//! The messages and records that Marchland's services exchange and store. Internal: no stable API.

pub mod names;
pub mod poses;
mod sanction;
pub mod stock;

#[allow(clippy::all, reason = "generated")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/marchland.cluster.v1.rs"));
}

pub use generated::*;

/// The version of everything that is stored, or sent between services. `docs/compatibility.md` says when it changes.
pub const FORMAT: u32 = 1;

impl Letter {
    pub fn to_region(body: letter::Body) -> Self {
        Self::to_character(bytes::Bytes::new(), body)
    }

    pub fn to_character(addressee: impl Into<bytes::Bytes>, body: letter::Body) -> Self {
        Self { format: FORMAT, addressee: addressee.into(), body: Some(body), ..Self::default() }
    }

    /// The character that it follows, makes or carries.
    pub fn character(&self) -> Option<&bytes::Bytes> {
        self.carried_characters().next().or(Some(&self.addressee).filter(|id| !id.is_empty()))
    }

    pub fn carried_characters(&self) -> impl Iterator<Item = &bytes::Bytes> {
        let (newcomer, arrival) = match &self.body {
            Some(letter::Body::Newcomer(newcomer)) => (Some(&newcomer.character), None),
            Some(letter::Body::Arrival(entity)) => (None, Some(&**entity)),
            _ => (None, None),
        };
        let entities = arrival.into_iter().flat_map(|entity| std::iter::once(entity).chain(&entity.family));
        let characters = entities.filter(|it| matches!(it.role, Some(entity_record::Role::Character(_))));
        newcomer.into_iter().chain(characters.map(|it| &it.id))
    }

    pub fn is_handoff(&self) -> bool {
        matches!(self.body, Some(letter::Body::Arrival(_)))
    }
}

impl Record {
    pub fn of(entities: Vec<EntityRecord>) -> Self {
        Self { format: FORMAT, entities, ..Self::default() }
    }

    /// The bytes of [`Self::of`]. An entity's record is several times as large as its bytes, so only one exists at a time.
    pub fn encode_each(entities: impl ExactSizeIterator<Item = EntityRecord>) -> Vec<u8> {
        const ENTITIES_FIELD: u32 = 2;
        const USUAL_BYTES: usize = 160;
        let mut bytes = prost::Message::encode_to_vec(&Self::of(Vec::new()));
        bytes.reserve(entities.len() * USUAL_BYTES);
        entities.for_each(|entity| prost::encoding::message::encode(ENTITIES_FIELD, &entity, &mut bytes));
        bytes
    }
}
