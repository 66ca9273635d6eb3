//! Which version of its game a running world has. Internal: no stable API.
//!
//! A version is published to the store. Every gateway and zone node polls for it, so none can miss one.

mod following;
mod impact;

use std::sync::Arc;

use marchland_durability::{Error, Reshape, WorldStore, check_live_ground};
use marchland_game::{Files, Game, GameError};
use marchland_kernel::{Engine, plugin::BoxError};
use marchland_worldgen::Difference;

pub use crate::{
    following::Refresher,
    impact::{Fate, Impact},
};

#[derive(Debug, thiserror::Error)]
pub enum VersionError {
    #[error(transparent)]
    Game(#[from] GameError),
    #[error(transparent)]
    Plugin(#[from] BoxError),
    #[error("tick_rate is {wanted}, and the running world has {running}; that cannot change while it runs")]
    OtherTickRate { running: u32, wanted: u32 },
    #[error("{0}; that changes the ground under a saved world, which takes --reshape")]
    NeedsReshape(Difference),
    #[error("{0}; that cannot change while it runs: stop the world, and start it with --reshape")]
    NeedsRestart(Difference),
    #[error("no version has been published since the world was started with this game")]
    NothingToRollBack,
    #[error(transparent)]
    Store(Error),
}

impl From<Error> for VersionError {
    fn from(cause: Error) -> Self {
        match cause {
            Error::OtherWorld(difference) => Self::NeedsReshape(difference),
            Error::OtherBorders(difference) => Self::NeedsRestart(difference),
            other => Self::Store(other),
        }
    }
}

#[derive(Clone)]
pub struct Versions {
    pub engine: Engine,
    /// The game that the process was started with.
    pub base: Arc<Game>,
    pub store: WorldStore,
}

impl Versions {
    /// Checks that the game loads and, as far as its files tell, can replace the running one.
    pub fn admit(&self, game: Game) -> Result<Arc<Game>, VersionError> {
        if game.tick_rate != self.base.tick_rate {
            return Err(VersionError::OtherTickRate { running: self.base.tick_rate, wanted: game.tick_rate });
        }
        let game = Arc::new(game);
        self.engine.check(&game)?;
        Ok(game)
    }

    pub fn read(&self, files: &Files) -> Result<Arc<Game>, VersionError> {
        self.admit(self.engine.game_from(files)?)
    }

    /// The version before the current one.
    pub async fn previous(&self) -> Result<Arc<Game>, VersionError> {
        let history = self.history().await?;
        let hash = history.iter().nth_back(1).ok_or(VersionError::NothingToRollBack)?;
        self.load(hash).await?.ok_or(VersionError::NothingToRollBack)
    }

    /// Says what would come of making it current, or why it cannot be. It changes nothing.
    pub async fn assess(&self, game: &Arc<Game>, reshape: Reshape) -> Result<Impact, VersionError> {
        let changes = check_live_ground(&self.store.identity().await?.unwrap_or_default(), game, reshape)?;
        Ok(self.impact(game, changes).await?)
    }

    pub async fn publish(&self, game: &Game, reshape: Reshape) -> Result<(), VersionError> {
        Ok(self.store.publish(&self.base, game, |world: &_| check_live_ground(world, game, reshape)).await?)
    }

    /// `game` is what [`Self::previous`] has returned.
    pub async fn roll_back(&self, game: &Game, reshape: Reshape) -> Result<(), VersionError> {
        let check = |world: &_| check_live_ground(world, game, reshape);
        self.store
            .roll_back(&self.base, game, check)
            .await?
            .then_some(())
            .ok_or(VersionError::NothingToRollBack)
    }

    /// For a version that this process alone is about to run, and that is not stored.
    pub async fn try_out(&self, game: &Game, reshape: Reshape) -> Result<(), VersionError> {
        Ok(self.store.change_ground(game, |world: &_| check_live_ground(world, game, reshape)).await?)
    }

    /// The hashes of the base and of each version since. The last is current.
    pub async fn history(&self) -> Result<Vec<String>, VersionError> {
        Ok([vec![self.base.hash.clone()], self.store.releases(&self.base).await?].concat())
    }

    /// `None` if it has just been rolled back.
    async fn load(&self, hash: &str) -> Result<Option<Arc<Game>>, VersionError> {
        if hash == self.base.hash {
            return Ok(Some(Arc::clone(&self.base)));
        }
        let files = self.store.game_files(&self.base, hash).await?;
        files.map(|files| self.read(&files)).transpose()
    }
}
