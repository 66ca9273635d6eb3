//! The messages and records that Marchland's services exchange and store. Internal: no stable API.

pub mod names;
pub mod poses;

#[allow(clippy::all, reason = "generated")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/marchland.cluster.v1.rs"));
}

pub use generated::*;

/// The version of everything that is stored, or sent between services.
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
        self.carried_character().or(Some(&self.addressee).filter(|id| !id.is_empty()))
    }

    pub fn carried_character(&self) -> Option<&bytes::Bytes> {
        match self.body.as_ref()? {
            letter::Body::Newcomer(newcomer) => Some(&newcomer.character),
            letter::Body::Arrival(entity)
                if matches!(entity.role, Some(entity_record::Role::Character(_))) =>
            {
                Some(&entity.id)
            }
            _ => None,
        }
    }

    pub fn is_handoff(&self) -> bool {
        matches!(self.body, Some(letter::Body::Arrival(_)))
    }
}

impl Record {
    pub fn of(entities: Vec<EntityRecord>) -> Self {
        Self { format: FORMAT, entities, ..Self::default() }
    }
}
