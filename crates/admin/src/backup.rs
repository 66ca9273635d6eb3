//! `GET` exports the world, and `PUT` imports one.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::{MethodRouter, get},
};
use futures_util::StreamExt;
use marchland_durability::{BackupError, BackupFile, Contents, Error, WorldStore};
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use crate::refusal::Refusal;

/// An import is one command to Redis, which takes no more than this by default.
const MAX_BYTES: usize = 1 << 30;
/// An upload that stalls for this long gives up its turn.
const MAX_SILENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct Backups {
    store: WorldStore,
    runtime: Handle,
    /// One at a time, as each holds the whole world in memory.
    turn: Arc<Semaphore>,
}

pub fn routes(store: WorldStore, runtime: Handle) -> MethodRouter {
    get(export).put(import).with_state(Backups { store, runtime, turn: Arc::new(Semaphore::new(1)) })
}

async fn export(State(backups): State<Backups>) -> Result<impl IntoResponse, Refusal> {
    let (turn, store) = (backups.take_turn()?, backups.store.clone());
    let export = async move {
        let backup = store.export().await?;
        log("exported the world", backup.contents());
        Ok(backup.encode())
    };
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], backups.run(turn, export).await?))
}

async fn import(State(backups): State<Backups>, body: Body) -> Result<StatusCode, Refusal> {
    let (turn, store) = (backups.take_turn()?, backups.store.clone());
    let bytes = receive(body)
        .await
        .map_err(|cause| Refusal::new(StatusCode::BAD_REQUEST, "INVALID_BACKUP", cause))?;
    let import = async move {
        let backup = BackupFile::decode(bytes)?;
        let contents = backup.contents();
        store.import(backup).await?;
        log("imported a world", contents);
        Ok(())
    };
    backups.run(turn, import).await.map(|()| StatusCode::NO_CONTENT)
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

impl Backups {
    fn take_turn(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        let busy =
            |_| Refusal::new(StatusCode::TOO_MANY_REQUESTS, "BUSY", "another export or import is under way");
        Arc::clone(&self.turn).try_acquire_owned().map_err(busy)
    }

    /// The work goes on to its end even if its caller hangs up.
    async fn run<T: Send + 'static>(
        &self,
        turn: OwnedSemaphorePermit,
        work: impl Future<Output = Result<T, BackupError>> + Send + 'static,
    ) -> Result<T, Refusal> {
        let task = self.runtime.spawn(async move { (work.await, turn).0 });
        task.await
            .map_err(|cause| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL", cause))?
            .map_err(refusal)
    }
}

fn refusal(cause: BackupError) -> Refusal {
    let (status, code) = match &cause {
        BackupError::NotABackup | BackupError::Format(_) | BackupError::Damaged(_) => {
            (StatusCode::BAD_REQUEST, "INVALID_BACKUP")
        }
        BackupError::NotEmpty => (StatusCode::CONFLICT, "WORLD_NOT_EMPTY"),
        BackupError::OtherGame(_) => (StatusCode::CONFLICT, "OTHER_GAME"),
        BackupError::World(Error::Store(_)) => (StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE"),
        BackupError::World(_) => (StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL"),
    };
    Refusal::new(status, code, cause)
}

fn log(what: &str, Contents { characters, regions, letters, .. }: Contents) {
    tracing::info!(characters, regions, letters, "{what}");
}
