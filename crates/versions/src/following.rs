//! Keeps a process on the store's current version.

use std::{iter, sync::Arc};

use marchland_durability::{Error, WorldStore};
use marchland_game::Game;
use marchland_store::StoreError;
use tokio::sync::{mpsc, oneshot, watch};

use crate::{VersionError, Versions};

/// Further requests wait for room.
const MAX_REQUESTS: usize = 1024;

type Request = oneshot::Sender<Result<(), StoreError>>;

/// Has the process poll for its version at once. Requests that wait together share one poll.
#[derive(Clone)]
pub struct Refresher(mpsc::Sender<Request>);

impl Refresher {
    /// Returns once the process has the store's version, or has found that it cannot load it.
    pub async fn refresh(&self) -> Result<(), Error> {
        let (request, answer) = oneshot::channel();
        // A request that cannot be sent is dropped, which ends the wait for its answer.
        _ = self.0.send(request).await;
        Ok(answer.await.unwrap_or_else(|_| Err(StoreError("the process is stopping".into())))?)
    }
}

impl Versions {
    /// Waits until `current` has the store's version. The future that it returns keeps `current` up to date.
    ///
    /// Loads of regions wait for polls, so `polled` should be a connection with no large reads and a short timeout.
    pub async fn follow(
        self,
        polled: WorldStore,
        current: watch::Sender<Arc<Game>>,
    ) -> (Refresher, impl Future<Output = ()>) {
        let (mut seen, (refresher, mut requests)) = (self.base.hash.clone(), mpsc::channel(MAX_REQUESTS));
        while self.poll(&polled, &mut seen, &current).await.is_err() {
            polled.next_poll().await;
        }
        let following = async move {
            loop {
                let first = tokio::select! {
                    biased;
                    Some(request) = requests.recv() => Some(request),
                    () = polled.next_poll() => None,
                };
                let waiting: Vec<Request> =
                    first.into_iter().chain(iter::from_fn(|| requests.try_recv().ok())).collect();
                let outcome = self.poll(&polled, &mut seen, &current).await;
                waiting.into_iter().for_each(|request| _ = request.send(outcome.clone()));
            }
        };
        (Refresher(refresher), following)
    }

    /// Sends the current version if it is not `seen`. A version that this process cannot load is passed over.
    async fn poll(
        &self,
        store: &WorldStore,
        seen: &mut String,
        current: &watch::Sender<Arc<Game>>,
    ) -> Result<(), StoreError> {
        let mut published =
            store.releases(&self.base).await.map_err(|cause| StoreError(cause.to_string()))?;
        let hash = published.pop().unwrap_or_else(|| self.base.hash.clone());
        if hash != *seen {
            match self.load(&hash).await {
                Ok(Some(game)) => {
                    tracing::info!(game = hash, "the game has a new version");
                    current.send_replace(game);
                }
                Ok(None) => return Err(StoreError(format!("the version {hash} has just been rolled back"))),
                Err(VersionError::Store(Error::Store(cause))) => return Err(cause),
                Err(cause) => tracing::error!(game = hash, %cause, "a published version does not load here"),
            }
            *seen = hash;
        }
        Ok(())
    }
}
