use marchland_protocol::{Error, ErrorCode, motion::Truncated};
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

impl ClientError {
    /// Whether a session whose connection ended like this should try to resume.
    pub fn is_resumable(&self) -> bool {
        // What replaced it may be an earlier try of its own that arrived late. If not, the resume is refused.
        let may_be_mistaken =
            |reason: &Error| matches!(reason.code(), ErrorCode::Replaced | ErrorCode::Stale);
        self.is_retryable() || matches!(self, Self::Goodbye(reason) if may_be_mistaken(reason))
    }

    /// Whether a login or a resume that failed like this may succeed later.
    pub fn is_retryable(&self) -> bool {
        match self {
            Self::Goodbye(reason) => reason.retryable,
            Self::Connection(_) => true,
            Self::BadMessage(_) => false,
        }
    }

    pub(crate) fn connection(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Connection(cause.into())
    }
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
