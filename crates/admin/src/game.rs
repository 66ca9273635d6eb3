//! `GET` says which version of the game each region runs, `PUT` publishes one, and a `POST` rolls back.

use std::collections::BTreeMap;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State, rejection::JsonRejection},
    http::StatusCode,
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use marchland_game::Files;
use marchland_versions::{VersionError, Versions};
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

use crate::{GAME, ROLLBACK, refusal::Refusal};

const MAX_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
pub struct Upload {
    /// In base64, by their paths in the game's folder.
    files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct GameStatus {
    pub current: String,
    /// The game that the gateway was started with, and each version since that can be rolled back.
    pub history: Vec<String>,
    pub regions: Vec<RegionVersion>,
}

#[derive(Serialize, Deserialize)]
pub struct RegionVersion {
    pub region: String,
    pub node: String,
    pub game: String,
}

impl Upload {
    pub fn of(files: &Files) -> Self {
        Self {
            files: files.iter().map(|(path, bytes)| (path.clone(), BASE64_STANDARD.encode(bytes))).collect(),
        }
    }

    fn decode(self) -> Result<Files, String> {
        let decode = |(path, text): (String, String)| match BASE64_STANDARD.decode(text) {
            Ok(bytes) => Ok((path, bytes.into())),
            Err(cause) => Err(format!("files[{path:?}] is not base64: {cause}")),
        };
        self.files.into_iter().map(decode).collect()
    }
}

pub fn routes(versions: Versions, runtime: Handle) -> Router {
    Router::new()
        .route(GAME, get(async |State((versions, _))| status(&versions).await).put(publish))
        .route(ROLLBACK, post(roll_back))
        .layer(DefaultBodyLimit::max(MAX_BYTES))
        .with_state((versions, runtime))
}

async fn publish(
    State((versions, runtime)): State<(Versions, Handle)>,
    upload: Result<Json<Upload>, JsonRejection>,
) -> Result<Json<GameStatus>, Refusal> {
    let files = upload.map_err(|cause| cause.body_text()).and_then(|Json(upload)| upload.decode());
    let files = files.map_err(|cause| Refusal::new(StatusCode::BAD_REQUEST, "INVALID_REQUEST", cause))?;
    // Loading a game takes too long for the threads that serve players.
    let published = runtime.spawn(async move {
        let hash = versions.publish(&files).await.map_err(refusal)?;
        tracing::info!(game = hash, "published a version of the game");
        status(&versions).await
    });
    published.await.map_err(|cause| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL", cause))?
}

async fn roll_back(State((versions, _)): State<(Versions, Handle)>) -> Result<Json<GameStatus>, Refusal> {
    versions.roll_back().await.map_err(refusal)?;
    status(&versions).await.inspect(|status| tracing::info!(game = status.current, "rolled the game back"))
}

async fn status(versions: &Versions) -> Result<Json<GameStatus>, Refusal> {
    let history = versions.history().await.map_err(refusal)?;
    let running = versions.store.running_versions().await.map_err(|cause| refusal(cause.into()))?;
    let regions = running.into_iter().map(|(region, node, game)| RegionVersion {
        region: region.to_string(),
        node,
        game,
    });
    Ok(Json(GameStatus {
        current: history.last().cloned().unwrap_or_default(),
        history,
        regions: regions.collect(),
    }))
}

fn refusal(cause: VersionError) -> Refusal {
    let (status, code) = match cause {
        VersionError::Game(_) | VersionError::Script(_) => (StatusCode::BAD_REQUEST, "INVALID_GAME"),
        VersionError::NeedsRestart { .. } => (StatusCode::CONFLICT, "NEEDS_RESTART"),
        VersionError::NothingToRollBack => (StatusCode::CONFLICT, "NOTHING_TO_ROLL_BACK"),
        VersionError::Store(_) => (StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE"),
    };
    Refusal::new(status, code, cause)
}
