//! Versions of the game.

use std::collections::BTreeMap;

use axum::{
    Json,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use marchland_game::Files;
use marchland_versions::{VersionError, Versions};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::{Answer, Api, extract::Body, refusal::Refusal};

const MAX_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    /// In base64, by their paths in the game's folder.
    files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct GameStatus {
    pub current: String,
    /// The game that the gateway was started with, and each version since that can be rolled back.
    pub history: Vec<String>,
    pub regions: Vec<RegionVersion>,
}

#[derive(Serialize, Deserialize, ToSchema)]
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

    fn decode(self) -> Answer<Files> {
        let decode = |(path, text): (String, String)| match BASE64_STANDARD.decode(text) {
            Ok(bytes) => Ok((path, bytes.into())),
            Err(cause) => {
                Err(Refusal::invalid(&format!("files.{path}"), format!("it is not base64: {cause}")))
            }
        };
        self.files.into_iter().map(decode).collect()
    }
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(game_status, publish_game))
        .routes(routes!(roll_back_game))
        .layer(DefaultBodyLimit::max(MAX_BYTES))
}

/// Which version of the game each region runs
#[utoipa::path(get, path = "/game", tag = "game", responses((status = OK, description = "By hash", body = GameStatus)))]
async fn game_status(State(admin): Api) -> Answer<Json<GameStatus>> {
    status(&admin.versions).await
}

/// Have every region run this version of the game
#[utoipa::path(put, path = "/game", tag = "game", request_body = Upload,
    responses((status = OK, description = "It is current, and regions are switching", body = GameStatus)))]
async fn publish_game(State(admin): Api, Body(upload): Body<Upload>) -> Answer<Json<GameStatus>> {
    let (files, versions) = (upload.decode()?, admin.versions.clone());
    let hash =
        admin.off_the_io_threads(async move { versions.publish(&files).await.map_err(refusal) }).await?;
    tracing::info!(game = hash, "published a version of the game");
    status(&admin.versions).await
}

/// Go back to the version before the last that was published
#[utoipa::path(post, path = "/game/rollback", tag = "game",
    responses((status = OK, description = "It is current, and regions are switching", body = GameStatus)))]
async fn roll_back_game(State(admin): Api) -> Answer<Json<GameStatus>> {
    admin.versions.roll_back().await.map_err(refusal)?;
    tracing::info!("rolled the game back");
    status(&admin.versions).await
}

async fn status(versions: &Versions) -> Answer<Json<GameStatus>> {
    let history = versions.history().await.map_err(refusal)?;
    let running = versions.store.running_versions().await?;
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
        VersionError::Game(_) | VersionError::Plugin(_) => (StatusCode::BAD_REQUEST, "INVALID_GAME"),
        VersionError::NeedsRestart { .. } | VersionError::AddsZone(_) | VersionError::LacksZone(_) => {
            (StatusCode::CONFLICT, "NEEDS_RESTART")
        }
        VersionError::NothingToRollBack => (StatusCode::CONFLICT, "NOTHING_TO_ROLL_BACK"),
        VersionError::Store(_) => (StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE"),
    };
    Refusal::new(status, code, cause)
}
