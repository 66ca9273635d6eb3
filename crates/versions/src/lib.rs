//! Which version of its game a running world has. Internal: no stable API.
//!
//! A version is published to the store. Every gateway and zone node polls for it, so none can miss one.

use std::sync::Arc;

use marchland_durability::WorldStore;
use marchland_game::{Files, Game, GameError};
use marchland_kernel::{Engine, plugin::BoxError};
use marchland_worldgen::fingerprint;
use tokio::sync::watch;

#[derive(Debug, thiserror::Error)]
pub enum VersionError {
    #[error(transparent)]
    Game(#[from] GameError),
    #[error(transparent)]
    Plugin(#[from] BoxError),
    #[error("{key} is {wanted}, and the running world has {running}; that cannot change while it runs")]
    NeedsRestart { key: String, running: String, wanted: String },
    #[error("it adds the zone `{0}`, which takes a restart")]
    AddsZone(String),
    #[error("it lacks the zone `{0}`, which the world has")]
    LacksZone(String),
    #[error("no version has been published since the world was started with this game")]
    NothingToRollBack,
    #[error(transparent)]
    Store(#[from] marchland_durability::Error),
}

#[derive(Clone)]
pub struct Versions {
    pub engine: Engine,
    /// The game that the process was started with.
    pub base: Arc<Game>,
    pub store: WorldStore,
}

impl Versions {
    /// Returns it if it loads, and can take the running game's place.
    pub fn admit(&self, game: Game) -> Result<Arc<Game>, VersionError> {
        let only_in =
            |one: &Game, other: &Game| one.zones.keys().find(|&it| !other.zones.contains_key(it)).cloned();
        only_in(&self.base, &game).map_or(Ok(()), |zone| Err(VersionError::LacksZone(zone)))?;
        only_in(&game, &self.base).map_or(Ok(()), |zone| Err(VersionError::AddsZone(zone)))?;
        let fixed = |game: &Game| {
            fingerprint(game).into_iter().chain([("tick_rate".into(), game.tick_rate.to_string())])
        };
        let [running, wanted] =
            [&*self.base, &game].map(|game| std::collections::BTreeMap::from_iter(fixed(game)));
        if let Some(key) =
            running.keys().chain(wanted.keys()).find(|&key| running.get(key) != wanted.get(key))
        {
            let [running, wanted] =
                [&running, &wanted].map(|it| it.get(key).map_or("none".into(), String::clone));
            return Err(VersionError::NeedsRestart { key: key.clone(), running, wanted });
        }
        let game = Arc::new(game);
        self.engine.check(&game)?;
        Ok(game)
    }

    /// Returns its hash.
    pub async fn publish(&self, files: &Files) -> Result<String, VersionError> {
        let game = self.admit(self.engine.game_from(files)?)?;
        self.store.publish(&self.base.hash, &game.hash, game.files.clone()).await?;
        Ok(game.hash.clone())
    }

    pub async fn roll_back(&self) -> Result<(), VersionError> {
        self.store.roll_back(&self.base.hash).await?.then_some(()).ok_or(VersionError::NothingToRollBack)
    }

    /// The hashes of the base and of each version since. The last is current.
    pub async fn history(&self) -> Result<Vec<String>, VersionError> {
        Ok([vec![self.base.hash.clone()], self.store.releases(&self.base.hash).await?].concat())
    }

    /// Sends the current version if it is not `seen`, and returns whether the store has answered. A version that
    /// this process cannot load is passed over.
    async fn poll(&self, seen: &mut String, current: &watch::Sender<Arc<Game>>) -> bool {
        let Ok(hash) = self.history().await.map(|mut hashes| hashes.pop().unwrap_or_default()) else {
            return false;
        };
        if hash != *seen {
            match self.load(&hash).await {
                Ok(Some(game)) => {
                    tracing::info!(game = hash, "the game has a new version");
                    current.send_replace(game);
                }
                Ok(None) | Err(VersionError::Store(marchland_durability::Error::Store(_))) => return false,
                Err(cause) => tracing::error!(game = hash, %cause, "a published version does not load here"),
            }
            *seen = hash;
        }
        true
    }

    /// Waits until `current` has the version that the store names, and returns what keeps it so.
    pub async fn follow(self, current: watch::Sender<Arc<Game>>) -> impl Future<Output = ()> {
        let mut seen = self.base.hash.clone();
        while !self.poll(&mut seen, &current).await {
            self.store.next_poll().await;
        }
        async move {
            loop {
                self.store.next_poll().await;
                self.poll(&mut seen, &current).await;
            }
        }
    }

    /// `None` if it has just been rolled back.
    async fn load(&self, hash: &str) -> Result<Option<Arc<Game>>, VersionError> {
        if hash == self.base.hash {
            return Ok(Some(Arc::clone(&self.base)));
        }
        let files = self.store.game_files(&self.base.hash, hash).await?;
        files.map(|files| self.admit(self.engine.game_from(&files)?)).transpose()
    }
}
