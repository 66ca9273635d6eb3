//! Versions of the game.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Json,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use marchland_durability::Reshape;
use marchland_game::{Files, Game};
use marchland_versions::{VersionError, Versions};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Answer, Api,
    extract::{Body, Query},
    refusal::Refusal,
};

const MAX_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    /// In base64, by their paths in the game's folder.
    files: BTreeMap<String, String>,
    /// The paths of the art that is as `GET /game/assets` lists it, and so is left out of `files`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unchanged: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DeployedArt {
    /// By path in `assets`: the first 32 hex digits of each file's SHA-256, and its ending.
    pub assets: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct GameStatus {
    pub current: String,
    /// The game that the gateway was started with, and each version since that can be rolled back.
    pub history: Vec<String>,
    pub regions: Vec<RegionVersion>,
    /// Of the version that has been published or rolled back to, or would be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub impact: Option<Impact>,
}

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Switching {
    /// Whether the version may change the ground under the world.
    #[serde(default)]
    reshape: bool,
    /// Only to get its `impact`.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Impact {
    /// Of the ground, in words.
    pub changes: Vec<String>,
    pub displaced: Vec<Displaced>,
    /// What is stored, and that the version does not define.
    pub orphans: Vec<Orphans>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Displaced {
    pub zone: String,
    /// Of entity.
    pub kind: String,
    /// `raised`, `lowered`, `moved_inside`, `moved_to_start_zone` or `removed`.
    pub fate: String,
    pub count: u64,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Orphans {
    /// `item`, `class`, `npc`, `record` or `timer`.
    pub kind: String,
    pub id: String,
    pub count: u64,
}

impl From<marchland_versions::Impact> for Impact {
    fn from(impact: marchland_versions::Impact) -> Self {
        let displaced = impact.displaced.into_iter();
        Self {
            changes: impact.changes.iter().map(ToString::to_string).collect(),
            displaced: displaced
                .map(|((zone, kind, fate), count)| Displaced {
                    zone,
                    kind: kind.into(),
                    fate: fate.name().into(),
                    count,
                })
                .collect(),
            orphans: impact
                .orphans
                .into_iter()
                .map(|((kind, id), count)| Orphans { kind: kind.into(), id, count })
                .collect(),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RegionVersion {
    pub region: String,
    pub node: String,
    pub game: String,
}

impl Upload {
    pub fn of(game: &Game, deployed: &BTreeMap<String, String>) -> Self {
        let (files, unchanged) = game.files_beyond(deployed);
        let files = files.into_iter().map(|(path, bytes)| (path, BASE64_STANDARD.encode(bytes)));
        Self { files: files.collect(), unchanged }
    }

    fn decode(self, base: &Game) -> Answer<Files> {
        let look_up = |path: String| match base.art.file(&path) {
            Some(bytes) => Ok((path, bytes)),
            None => Err(Refusal::invalid("unchanged", format!("the game that is deployed has no {path:?}"))),
        };
        let decode = |(path, text): (String, String)| match BASE64_STANDARD.decode(text) {
            Ok(bytes) => Ok((path, bytes.into())),
            Err(cause) => {
                Err(Refusal::invalid(&format!("files.{path}"), format!("it is not base64: {cause}")))
            }
        };
        self.unchanged.into_iter().map(look_up).chain(self.files.into_iter().map(decode)).collect()
    }
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(game_status, publish_game))
        .routes(routes!(deployed_art))
        .routes(routes!(roll_back_game))
        .layer(DefaultBodyLimit::max(MAX_BYTES))
}

/// Which version of the game each region runs
#[utoipa::path(get, path = "/game", tag = "game", responses((status = OK, description = "By hash", body = GameStatus)))]
async fn game_status(State(admin): Api) -> Answer<Json<GameStatus>> {
    status(&admin.versions, None).await
}

/// The art of the game that the gateway was started with, which a version need not bring again
#[utoipa::path(get, path = "/game/assets", tag = "game", responses((status = OK, description = "By path", body = DeployedArt)))]
async fn deployed_art(State(admin): Api) -> Json<DeployedArt> {
    Json(DeployedArt { assets: admin.versions.base.art.names.clone() })
}

/// Have every region run this version of the game
#[utoipa::path(put, path = "/game", tag = "game", params(Switching), request_body = Upload,
    responses((status = OK, description = "It is current, and regions are switching", body = GameStatus)))]
async fn publish_game(
    State(admin): Api,
    Query(how): Query<Switching>,
    Body(upload): Body<Upload>,
) -> Answer<Json<GameStatus>> {
    let (files, versions) = (upload.decode(&admin.versions.base)?, admin.versions.clone());
    let publish = async move {
        let game = versions.read(&files)?;
        let impact = assess(&versions, &game, how).await?;
        if !how.dry_run {
            versions.publish(&game, how.reshape.into()).await?;
            tracing::info!(game = game.hash, "published a version of the game");
        }
        status(&versions, Some(impact)).await
    };
    admin.off_the_io_threads(publish).await
}

/// Go back to the version before the last that was published
#[utoipa::path(post, path = "/game/rollback", tag = "game", params(Switching),
    responses((status = OK, description = "It is current, and regions are switching", body = GameStatus)))]
async fn roll_back_game(State(admin): Api, Query(how): Query<Switching>) -> Answer<Json<GameStatus>> {
    let versions = admin.versions.clone();
    let roll_back = async move {
        let game = versions.previous().await?;
        let impact = assess(&versions, &game, how).await?;
        if !how.dry_run {
            versions.roll_back(&game, how.reshape.into()).await?;
            tracing::info!(game = game.hash, "rolled the game back");
        }
        status(&versions, Some(impact)).await
    };
    admin.off_the_io_threads(roll_back).await
}

/// A dry run needs no leave to reshape, since it is how one finds out whether to give that.
async fn assess(versions: &Versions, game: &Arc<Game>, how: Switching) -> Answer<Impact> {
    Ok(versions.assess(game, Reshape::from(how.reshape || how.dry_run)).await?.into())
}

async fn status(versions: &Versions, impact: Option<Impact>) -> Answer<Json<GameStatus>> {
    let history = versions.history().await?;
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
        impact,
    }))
}

impl From<VersionError> for Refusal {
    fn from(cause: VersionError) -> Self {
        let (status, code) = match cause {
            VersionError::Game(_) | VersionError::Plugin(_) => (StatusCode::BAD_REQUEST, "INVALID_GAME"),
            VersionError::OtherTickRate { .. } | VersionError::NeedsRestart(_) => {
                (StatusCode::CONFLICT, "NEEDS_RESTART")
            }
            VersionError::NeedsReshape(_) => (StatusCode::CONFLICT, "NEEDS_RESHAPE"),
            VersionError::NothingToRollBack => (StatusCode::CONFLICT, "NOTHING_TO_ROLL_BACK"),
            VersionError::Store(_) => (StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE"),
        };
        Self::new(status, code, cause)
    }
}
