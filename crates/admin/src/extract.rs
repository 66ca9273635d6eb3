//! Reads requests, and names the field when one is wrong.

use std::{error::Error, fmt::Display, iter, ops::RangeInclusive};

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use marchland_game::{Game, Item, nearest};
use marchland_space::EntityId;
use serde::de::DeserializeOwned;

use crate::{Answer, refusal::Refusal};

/// An empty one counts as `{}`.
pub struct Body<T>(pub T);
pub struct Query<T>(pub T);
pub struct Path<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Answer<Self> {
        let bytes = Bytes::from_request(request, state).await;
        let bytes =
            bytes.map_err(|cause| Refusal::new(cause.status(), "INVALID_REQUEST", cause).about("body"))?;
        let mut json = serde_json::Deserializer::from_slice(if bytes.is_empty() { b"{}" } else { &bytes });
        let value = serde_path_to_error::deserialize(&mut json).map_err(|cause| blame("body", &cause))?;
        json.end().map(|()| Self(value)).map_err(|cause| Refusal::invalid("body", cause))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        let rejection = match axum::extract::Query::try_from_uri(&parts.uri) {
            Ok(query) => return Ok(Self(query.0)),
            Err(rejection) => rejection,
        };
        let mut causes = iter::successors(rejection.source(), |&cause| cause.source());
        let traced =
            causes.find_map(|it| it.downcast_ref::<serde_path_to_error::Error<serde::de::value::Error>>());
        Err(traced.map_or_else(|| Refusal::invalid("query", &rejection), |cause| blame("query", cause)))
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        // The store takes no NUL in a name.
        if parts.uri.path().contains("%00") {
            return Err(Refusal::invalid("path", "it holds a NUL"));
        }
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|cause| Refusal::invalid("path", cause))
    }
}

/// Serde blames a missing field on what lacks it.
fn blame(whole: &str, cause: &serde_path_to_error::Error<impl Display>) -> Refusal {
    let (path, complaint) = (cause.path().to_string(), cause.inner().to_string());
    let missing = complaint.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
    let field = match (path.as_str(), missing) {
        ("." | "?", missing) => missing.unwrap_or(whole).into(),
        (path, Some(missing)) => format!("{path}.{missing}"),
        (path, None) => path.into(),
    };
    Refusal::invalid(&field, &complaint)
}

pub fn text<'a>(field: &str, text: &'a str, length: RangeInclusive<usize>) -> Answer<&'a str> {
    if text.contains(char::is_control) {
        return Err(Refusal::invalid(field, "it holds a control character"));
    }
    let complaint = || format!("it must have from {} to {} characters", length.start(), length.end());
    length.contains(&text.chars().count()).then_some(text).ok_or_else(|| Refusal::invalid(field, complaint()))
}

pub fn within<T: PartialOrd + Display>(field: &str, number: T, range: RangeInclusive<T>) -> Answer<T> {
    match range.contains(&number) {
        true => Ok(number),
        false => {
            Err(Refusal::invalid(field, format!("it must be from {} to {}", range.start(), range.end())))
        }
    }
}

pub fn id(field: &str, text: &str) -> Answer<EntityId> {
    text.parse().map_err(|_| Refusal::invalid(field, "it is not a UUID"))
}

/// By its id, or by one that it has had.
pub fn item<'a>(field: &str, id: &str, game: &'a Game) -> Answer<&'a Item> {
    game.items.get(game.renames.present("items", id)).ok_or_else(|| {
        let hint = nearest(id, game.items.keys()).map(|it| format!("; did you mean {it:?}?"));
        Refusal::invalid(field, format!("the game has no item {id:?}{}", hint.unwrap_or_default()))
    })
}
