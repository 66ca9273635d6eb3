//! Keeps a process on the store's current version.

use std::{iter, sync::Arc};

use marchland_durability::{Error, WorldStore};
use marchland_game::Game;
use tokio::sync::{mpsc, oneshot, watch};

use crate::{VersionError, Versions};

/// Further requests wait for room.
const MAX_REQUESTS: usize = 1024;

/// Has the process poll for its version at once. Requests that wait together share one poll.
#[derive(Clone)]
pub struct Refresher(mpsc::Sender<oneshot::Sender<bool>>);

impl Refresher {
    /// Returns once the process has the store's version, or has found that it cannot load it. False if the store has
    /// not answered.
    pub async fn refresh(&self) -> bool {
        let (request, answer) = oneshot::channel();
        self.0.send(request).await.is_ok() && answer.await == Ok(true)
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
        while !self.poll(&polled, &mut seen, &current).await {
            polled.next_poll().await;
        }
        let following = async move {
            loop {
                let first = tokio::select! {
                    biased;
                    Some(request) = requests.recv() => Some(request),
                    () = polled.next_poll() => None,
                };
                let waiting: Vec<oneshot::Sender<bool>> =
                    first.into_iter().chain(iter::from_fn(|| requests.try_recv().ok())).collect();
                let has_answered = self.poll(&polled, &mut seen, &current).await;
                waiting.into_iter().for_each(|request| _ = request.send(has_answered));
            }
        };
        (Refresher(refresher), following)
    }

    /// Sends the current version if it is not `seen`, and returns whether the store has answered. A version that
    /// this process cannot load is passed over.
    async fn poll(&self, store: &WorldStore, seen: &mut String, current: &watch::Sender<Arc<Game>>) -> bool {
        let Ok(mut published) = store.releases(&self.base).await else { return false };
        let hash = published.pop().unwrap_or_else(|| self.base.hash.clone());
        if hash != *seen {
            match self.load(&hash).await {
                Ok(Some(game)) => {
                    tracing::info!(game = hash, "the game has a new version");
                    current.send_replace(game);
                }
                Ok(None) | Err(VersionError::Store(Error::Store(_))) => return false,
                Err(cause) => tracing::error!(game = hash, %cause, "a published version does not load here"),
            }
            *seen = hash;
        }
        true
    }
}
