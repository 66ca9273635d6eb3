//! Exporting the world, and importing one.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
};
use futures_util::StreamExt;
use marchland_durability::{BackupError, BackupFile, Contents};
use serde::Deserialize;
use tokio::time::timeout;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::{Answer, Api, extract::Query, refusal::Refusal};

/// An import is one command to Redis, which takes no more than this by default.
const MAX_BYTES: usize = 1 << 30;
/// An upload that stalls for this long gives up its turn.
const MAX_SILENCE: Duration = Duration::from_secs(10);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Importing {
    /// Whether the backup may be of other ground, which then changes under what it holds.
    #[serde(default)]
    reshape: bool,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(export_world, import_world))
}

/// Back up the world, as of one instant, while it runs
#[utoipa::path(get, path = "/backup", tag = "backup",
    responses((status = OK, description = "The backup", content_type = "application/octet-stream")))]
async fn export_world(State(admin): Api) -> Answer<impl IntoResponse> {
    let export = admin.with_the_whole_world(|store| async move {
        let backup = store.export().await?;
        log("exported the world", backup.contents());
        Ok(backup.encode())
    });
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], export.await?))
}

/// Restore a backup into a world in which nobody has logged in
#[utoipa::path(put, path = "/backup", tag = "backup", params(Importing), request_body(content_type = "application/octet-stream"),
    responses((status = NO_CONTENT, description = "It is restored")))]
async fn import_world(
    State(admin): Api,
    Query(Importing { reshape }): Query<Importing>,
    body: Body,
) -> Answer<StatusCode> {
    let base = Arc::clone(&admin.versions.base);
    let import = admin.with_the_whole_world(|store| async move {
        let backup = BackupFile::decode(receive(body).await.map_err(invalid)?).map_err(refusal)?;
        let contents = backup.contents();
        store.import(backup, &base, reshape.into()).await.map_err(refusal)?;
        log("imported a world", contents);
        Ok(StatusCode::NO_CONTENT)
    });
    import.await
}

async fn receive(body: Body) -> Result<Bytes, String> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = timeout(MAX_SILENCE, chunks.next()).await.map_err(|_| "the upload has stalled")? {
        let chunk = chunk.map_err(|cause| format!("the upload broke off: {cause}"))?;
        if bytes.len() + chunk.len() > MAX_BYTES {
            return Err(format!("a backup of over {} MiB cannot be imported", MAX_BYTES >> 20));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

fn refusal(cause: BackupError) -> Refusal {
    match cause {
        BackupError::NotABackup | BackupError::Format(_) | BackupError::Damaged(_) => invalid(cause),
        BackupError::NotEmpty => Refusal::conflict("WORLD_NOT_EMPTY", cause),
        BackupError::OtherGame(_) => Refusal::conflict("OTHER_GAME", cause),
        BackupError::OtherIssuer(_) => Refusal::conflict("OTHER_ISSUER", cause),
        BackupError::World(cause) => cause.into(),
    }
}

fn invalid(cause: impl ToString) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, "INVALID_BACKUP", cause).about("body")
}

fn log(what: &str, Contents { characters, regions, letters, .. }: Contents) {
    tracing::info!(characters, regions, letters, "{what}");
}
