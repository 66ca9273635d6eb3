//! The messages and records that Marchland's services exchange and store. Internal: no stable API.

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
        Self { format: FORMAT, trace: None, addressee: addressee.into(), body: Some(body) }
    }
}

impl Record {
    pub fn of(entities: Vec<EntityRecord>) -> Self {
        Self { format: FORMAT, entities, ..Self::default() }
    }
}
