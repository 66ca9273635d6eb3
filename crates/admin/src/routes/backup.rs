//! Exporting the world, and importing one.

use std::{io, sync::Arc, time::Duration};

use axum::{
    Json,
    body::{Body, BodyDataStream, Bytes},
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
};
use futures_util::{StreamExt, stream};
use marchland_durability::{BackupError, Contents, Export, FrozenWorld};
use serde::Deserialize;
use tokio::{sync::mpsc, time::timeout};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::{Answer, Api, Progress, extract::Query, refusal::Refusal, whole_world::Turn};

/// An upload that stalls for this long gives up its turn.
const MAX_SILENCE: Duration = Duration::from_secs(10);
/// Likewise a download, which may be going on to a slow disk or link.
const MAX_BACKPRESSURE: Duration = Duration::from_secs(50);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Importing {
    /// Whether the backup may be of other ground, which then changes under what it holds.
    #[serde(default)]
    reshape: bool,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(export_world, import_world)).routes(routes!(progress))
}

/// How far this gateway's export, import or audit has come
#[utoipa::path(get, path = "/progress", tag = "backup",
    responses((status = OK, description = "Null unless one is under way", body = Option<Progress>)))]
async fn progress(State(admin): Api) -> Json<Option<Progress>> {
    Json(admin.whole_world.progress())
}

/// Back up the world, as of one instant, while it runs
#[utoipa::path(get, path = "/backup", tag = "backup",
    responses((status = OK, description = "The backup. If it fails part of the way, the answer breaks off", content_type = "application/octet-stream")))]
async fn export_world(State(admin): Api) -> Answer<impl IntoResponse> {
    let (turn, (pieces, mut download)) = (admin.whole_world.begin("export")?, mpsc::channel(2));
    let mut world = admin.versions.store.freeze().await?;
    admin.runtime.spawn(async move {
        let outcome = export(&mut world, &turn, &pieces).await;
        let contents = world.close().await;
        // Before the answer ends, so that its reader can begin the next at once.
        drop(turn);
        match outcome {
            Ok(()) => log("exported the world", &contents),
            Err(cause) => {
                tracing::warn!(%cause, "an export has failed");
                let _ = pieces.send_timeout(Err(cause), MAX_SILENCE).await;
            }
        }
    });
    let body = Body::from_stream(stream::poll_fn(move |context| download.poll_recv(context)));
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], body))
}

async fn export(
    world: &mut FrozenWorld,
    turn: &Turn,
    pieces: &mpsc::Sender<io::Result<Bytes>>,
) -> io::Result<()> {
    let mut export = Export::default();
    while let Some(piece) = export.next(world).await.map_err(io::Error::other)? {
        turn.report(&world.contents);
        let sent = pieces.send_timeout(Ok(piece), MAX_BACKPRESSURE).await;
        sent.map_err(|_| io::Error::other("the download has stalled, or broken off"))?;
    }
    Ok(())
}

/// Restore a backup into a world in which nobody has logged in
#[utoipa::path(put, path = "/backup", tag = "backup", params(Importing), request_body(content_type = "application/octet-stream"),
    responses((status = NO_CONTENT, description = "It is restored")))]
async fn import_world(
    State(admin): Api,
    Query(Importing { reshape }): Query<Importing>,
    body: Body,
) -> Answer<StatusCode> {
    let (turn, base, store) =
        (admin.whole_world.begin("import")?, Arc::clone(&admin.versions.base), admin.versions.store.clone());
    let import = async move {
        let mut upload = body.into_data_stream();
        let mut import = match store.begin_import().await {
            Ok(import) => import,
            Err(cause) => return Err(after_the_rest(upload, cause).await),
        };
        let outcome = async {
            while let Some(bytes) = next(&mut upload).await? {
                if let Err(cause) = import.push(&bytes).await {
                    return Err(after_the_rest(upload, cause).await);
                }
                turn.report(import.contents());
            }
            Ok(import.finish(&base, reshape.into()).await?)
        };
        let outcome = outcome.await.map(|contents| log("imported a world", &contents));
        let _ = import.clear().await;
        outcome.map(|()| StatusCode::NO_CONTENT)
    };
    admin.off_the_io_threads(import).await
}

async fn next(upload: &mut BodyDataStream) -> Answer<Option<Bytes>> {
    let next = timeout(MAX_SILENCE, upload.next()).await.map_err(|_| invalid("the upload has stalled"))?;
    next.transpose().map_err(|cause| invalid(format!("the upload broke off: {cause}")))
}

/// A client that is still sending would see only that the connection has closed.
async fn after_the_rest(mut upload: BodyDataStream, cause: BackupError) -> Refusal {
    while let Ok(Some(_)) = next(&mut upload).await {}
    cause.into()
}

impl From<BackupError> for Refusal {
    fn from(cause: BackupError) -> Self {
        match cause {
            BackupError::NotABackup | BackupError::Format(_) | BackupError::Damaged(_) => invalid(cause),
            BackupError::NotEmpty => Self::conflict("WORLD_NOT_EMPTY", cause),
            BackupError::OtherGame(_) => Self::conflict("OTHER_GAME", cause),
            BackupError::OtherIssuer(_) => Self::conflict("OTHER_ISSUER", cause),
            BackupError::Busy => Self::busy(&cause.to_string()),
            BackupError::World(cause) => cause.into(),
        }
    }
}

fn invalid(cause: impl ToString) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, "INVALID_BACKUP", cause).about("body")
}

fn log(what: &str, Contents { characters, regions, letters, .. }: &Contents) {
    tracing::info!(characters, regions = regions.len(), letters, "{what}");
}
