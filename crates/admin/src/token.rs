//! Who may use the API.

use std::str::FromStr;

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};

use crate::refusal::Refusal;

const MIN_CHARS: usize = 16;

/// The hash of the secret, so that the time which a comparison takes gives nothing away.
#[derive(Clone, PartialEq)]
pub struct Token([u8; 32]);

#[derive(Debug, thiserror::Error)]
#[error("a token has at least {MIN_CHARS} characters, all of them ASCII letters, digits or signs")]
pub struct WeakToken;

impl FromStr for Token {
    type Err = WeakToken;

    /// Trims it, because a secret that is made from a file often ends with a line break.
    fn from_str(text: &str) -> Result<Self, WeakToken> {
        let text = text.trim();
        let is_fit = text.len() >= MIN_CHARS && text.bytes().all(|byte| byte.is_ascii_graphic());
        is_fit.then(|| Self(Sha256::digest(text).into())).ok_or(WeakToken)
    }
}

pub async fn require(State(token): State<Option<Token>>, request: Request, next: Next) -> Response {
    let Some(token) = token else {
        return Refusal::new(
            StatusCode::FORBIDDEN,
            "ADMIN_OFF",
            "the admin API is off: start the server with --admin-token",
        )
        .into_response();
    };
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    let offered = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"));
    if offered.and_then(|(_, secret)| secret.parse().ok()) != Some(token) {
        let refusal =
            Refusal::new(StatusCode::UNAUTHORIZED, "INVALID_TOKEN", "the admin token is missing or wrong");
        return ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response();
    }
    next.run(request).await
}
