use marchland_protocol::{Error, motion::Truncated};
use marchland_space::{EntityId, InvalidChunk, InvalidId};

/// Why a connection has ended, or could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    #[error("the server said goodbye: {0}")]
    Goodbye(Error),
    #[error("the connection failed: {0}")]
    Connection(Box<dyn std::error::Error + Send + Sync>),
    #[error("the server broke the protocol: {0}")]
    BadMessage(#[from] BadMessage),
}

/// A message that a correct server never sends.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadMessage {
    #[error("a message cannot be decoded: {0}")]
    Undecodable(String),
    #[error("chunk key {0} is not in view")]
    UnknownChunk(u32),
    #[error("slot {slot} of chunk key {key} is not as the server believes")]
    Slot { key: u32, slot: u32 },
    #[error("entity {0} is in two places")]
    Doubled(EntityId),
    #[error("a motion block is cut short")]
    TruncatedMotion,
    #[error(transparent)]
    Id(#[from] InvalidId),
    #[error(transparent)]
    Chunk(#[from] InvalidChunk),
}

impl From<Truncated> for BadMessage {
    fn from(_: Truncated) -> Self {
        Self::TruncatedMotion
    }
}
