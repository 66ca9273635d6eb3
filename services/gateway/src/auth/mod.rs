//! Which account a token stands for.

mod issuer;
mod keyring;
mod keys;

use std::sync::Arc;

use marchland_durability::{GUEST_PREFIX, Holder, WorldStore};
use marchland_protocol::{AuthMode, Error, ErrorCode};

pub use self::{
    issuer::{Issuer, IssuerError},
    keyring::KeySource,
};

#[derive(Clone)]
pub enum Auth {
    Guest,
    Jwt(Arc<Issuer>),
    Both(Arc<Issuer>),
}

impl Auth {
    /// Says why it can let nobody in, if so.
    pub fn status(&self) -> Result<(), String> {
        match self.issuer() {
            Some(issuer) if !issuer.has_keys() => Err("it has none of the issuer's keys".into()),
            _ => Ok(()),
        }
    }

    pub(crate) fn mode(&self) -> AuthMode {
        match self {
            Self::Guest => AuthMode::Guest,
            Self::Jwt(_) => AuthMode::Jwt,
            Self::Both(_) => AuthMode::Both,
        }
    }

    pub fn takes_guests(&self) -> bool {
        !matches!(self, Self::Jwt(_))
    }

    pub(crate) fn issuer(&self) -> Option<&Arc<Issuer>> {
        match self {
            Self::Guest => None,
            Self::Jwt(issuer) | Self::Both(issuer) => Some(issuer),
        }
    }

    /// `None` if none of its tokens could stand for that account.
    pub(crate) fn resumer_of(&self, account: String) -> Option<Holder> {
        let is_a_guest = self.takes_guests() && account.starts_with(GUEST_PREFIX);
        let is_a_subject = self.issuer().is_some_and(|issuer| account.starts_with(issuer.prefix()));
        // A subject can be guessed, so a made-up token must not tell whether that one has an account.
        (is_a_guest || is_a_subject).then_some(Holder { account, may_be_new: is_a_subject })
    }

    /// Checks that the world's accounts are those that its tokens stand for. Call it before the gateway runs.
    pub async fn join(&self, store: &WorldStore) -> Result<(), marchland_durability::Error> {
        match self.issuer() {
            None => Ok(()),
            Some(issuer) => issuer.join(store).await,
        }
    }
}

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
        let verify = async move { Ok(format!("{}{}", issuer.prefix(), issuer.subject_of(&token).await?)) };
        // A task of its own, because a rush of signatures would hold up the hub's tick.
        let account = tokio::spawn(verify)
            .await
            .unwrap_or_else(|_| Err(invalid_token("the token could not be checked")))?;
        Ok(Holder { account, may_be_new: true })
    }
}

/// `cause` must not quote the token.
pub fn invalid_token(cause: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidToken, cause)
}
