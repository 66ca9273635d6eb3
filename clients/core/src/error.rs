use std::{fmt::Display, time::Duration};

use marchland_protocol::{Error, ErrorCode, motion::Truncated};
use marchland_space::{EntityId, InvalidChunk, InvalidId};

/// Why a command has failed, or a connection has ended or could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    #[error("the command was refused: {0}")]
    Refused(Error),
    #[error("the server said goodbye: {0}")]
    Goodbye(Error),
    #[error("the connection failed: {0}")]
    Connection(String),
    #[error("the server speaks another version of the protocol: {0}")]
    WrongVersion(String),
    #[error("the server broke the protocol: {0}")]
    BadMessage(#[from] BadMessage),
    #[error("the client has been closed")]
    Closed,
}

impl ClientError {
    /// Whether a session whose connection ended like this should try to resume.
    pub fn is_resumable(&self) -> bool {
        // What replaced it may be an earlier try of its own that arrived late. If not, the resume is refused.
        let may_be_mistaken =
            |reason: &Error| matches!(reason.code(), ErrorCode::Replaced | ErrorCode::Stale);
        self.is_retryable() || matches!(self, Self::Goodbye(reason) if may_be_mistaken(reason))
    }

    /// Whether a command, a login or a resume that failed like this may succeed later.
    pub fn is_retryable(&self) -> bool {
        self.reason().map_or(matches!(self, Self::Connection(_)), |reason| reason.retryable)
    }

    /// The server's, if the error is.
    pub fn code(&self) -> Option<ErrorCode> {
        self.reason().map(Error::code)
    }

    /// How long the server advises to wait before another try.
    pub fn retry_after(&self) -> Option<Duration> {
        Duration::try_from_secs_f32(self.reason()?.retry_after).ok().filter(|wait| !wait.is_zero())
    }

    fn reason(&self) -> Option<&Error> {
        match self {
            Self::Refused(reason) | Self::Goodbye(reason) => Some(reason),
            _ => None,
        }
    }

    /// For a transport's own errors.
    pub fn connection(cause: impl Display) -> Self {
        Self::Connection(cause.to_string())
    }
}

/// A message that a correct server never sends.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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

impl From<prost::DecodeError> for BadMessage {
    fn from(cause: prost::DecodeError) -> Self {
        Self::Undecodable(cause.to_string())
    }
}

impl From<Truncated> for BadMessage {
    fn from(_: Truncated) -> Self {
        Self::TruncatedMotion
    }
}
