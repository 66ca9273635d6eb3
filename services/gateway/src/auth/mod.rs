//! Which account a token stands for.

mod issuer;
mod keyring;
mod keys;

use std::sync::Arc;

use marchland_durability::Holder;
use marchland_protocol::{AuthMode, Error, ErrorCode};

pub use self::{
    issuer::{Issuer, IssuerError},
    keyring::KeySource,
};

#[derive(Clone)]
pub enum Auth {
    Guest,
    Jwt(Arc<Issuer>),
}

impl Auth {
    pub(crate) fn mode(&self) -> AuthMode {
        match self {
            Self::Guest => AuthMode::Guest,
            Self::Jwt(_) => AuthMode::Jwt,
        }
    }

    /// Begins the name of each of its accounts, so that neither kind of token can stand for the other's.
    pub(crate) fn prefix(&self) -> &'static str {
        match self {
            Self::Guest => "guest:",
            Self::Jwt(_) => JWT_PREFIX,
        }
    }
}

const JWT_PREFIX: &str = "jwt:";

/// Who a client says that it is.
pub enum Claim {
    /// The store will tell whether that is so.
    Holder(Holder),
    Jwt(Arc<Issuer>, String),
}

impl Claim {
    pub async fn verify(self) -> Result<Holder, Error> {
        let (issuer, token) = match self {
            Self::Holder(holder) => return Ok(holder),
            Self::Jwt(issuer, token) => (issuer, token),
        };
        // A task of its own, because a rush of signatures would hold up the hub's tick.
        let verified = tokio::spawn(async move { issuer.subject_of(&token).await }).await;
        let subject = verified.unwrap_or_else(|_| Err(invalid_token("the token could not be checked")))?;
        Ok(Holder { account: format!("{JWT_PREFIX}{subject}"), may_be_new: true })
    }
}

/// `cause` must not quote the token.
pub fn invalid_token(cause: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidToken, cause)
}
