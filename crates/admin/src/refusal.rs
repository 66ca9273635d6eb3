use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use marchland_durability::Error;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The body of every answer that is not a success.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    /// For programs. A code never changes its meaning.
    code: String,
    pub message: String,
    /// The part of the request that is at fault, such as `items[0].quantity`.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
}

impl Refusal {
    pub fn new(status: StatusCode, code: &str, message: impl ToString) -> Self {
        Self { status, code: code.into(), message: message.to_string(), field: None }
    }

    #[must_use]
    pub fn about(self, field: &str) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    pub fn invalid(field: &str, complaint: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "INVALID_REQUEST", format!("{field}: {complaint}")).about(field)
    }

    pub fn not_found(field: &str, message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, "NOT_FOUND", message).about(field)
    }

    pub fn conflict(code: &str, message: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, code, message)
    }

    pub fn busy(message: &str) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, "BUSY", message)
    }

    pub fn unavailable(message: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE", message)
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL", cause)
    }
}

impl From<Error> for Refusal {
    fn from(cause: Error) -> Self {
        if matches!(cause, Error::Store(_)) { Self::unavailable(cause) } else { Self::internal(cause) }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
