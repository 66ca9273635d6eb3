//! Versions of the game that have been published while the world runs.
//!
//! They are kept by the hash of the game that the services were started with, their *base*. So a restart finds
//! them again, and a deployment of other files leaves them behind.

use bytes::Bytes;
use marchland_cluster_proto::{FORMAT, GameFiles, Load, Releases};
use marchland_game::{Files, Game};
use marchland_space::RegionId;
use marchland_store::{Batch, Query};
use prost::Message;

use crate::{Error, NodeId, WorldStore, reshaping::GroundCheck, schema};

/// How many can be rolled back one by one. Rolling back the oldest returns to the base.
const KEPT: usize = 16;

/// The hashes of the versions, or none if they were published over a base with other art.
pub(crate) fn published_over(base: &Game, releases: Releases) -> Vec<String> {
    if releases.base.is_empty() || releases.base == base.hash { releases.hashes } else { Vec::new() }
}

impl WorldStore {
    /// The hashes of the published versions. The last is current.
    pub async fn releases(&self, base: &Game) -> Result<Vec<String>, Error> {
        let [stored] = self.read([Query::Cell(schema::releases(&base.hash_without_art))]).await?;
        Ok(published_over(base, schema::message(&stored)?.unwrap_or_default()))
    }

    pub async fn game_files(&self, base: &Game, hash: &str) -> Result<Option<Files>, Error> {
        let [stored] = self.read([Query::Cell(schema::game(&base.hash_without_art, hash))]).await?;
        Ok(schema::message(&stored)?.map(|GameFiles { mut files, unchanged, .. }| {
            files.extend(unchanged.into_iter().filter_map(|path| base.art.file(&path).map(|it| (path, it))));
            files
        }))
    }

    /// Makes this version the current one, and its ground the world's, in one batch. `check` is of the stored world.
    /// Publishing the current version again changes nothing, so a retry is safe.
    pub async fn publish(&self, base: &Game, game: &Game, check: impl GroundCheck) -> Result<(), Error> {
        let (files, unchanged) = game.files_beyond(&base.art.names);
        let files = Bytes::from(GameFiles { format: FORMAT, files, unchanged }.encode_to_vec());
        let publish = |hashes: &mut Vec<String>, batch: &mut Batch| {
            if *hashes.last().unwrap_or(&base.hash) != game.hash {
                hashes.push(game.hash.clone());
                hashes.drain(..hashes.len().saturating_sub(KEPT));
                batch.put(schema::game(&base.hash_without_art, &game.hash), files.clone());
            }
            true
        };
        self.change_releases(base, game, check, publish).await.map(drop)
    }

    /// Makes `game` current again. Returns false, and does nothing, unless it is the version before the current one.
    pub async fn roll_back(&self, base: &Game, game: &Game, check: impl GroundCheck) -> Result<bool, Error> {
        let roll_back = |hashes: &mut Vec<String>, _: &mut Batch| {
            hashes.pop().is_some() && *hashes.last().unwrap_or(&base.hash) == game.hash
        };
        self.change_releases(base, game, check, roll_back).await
    }

    /// Each region that has an owner, with that node and the hash of the version that it has loaded.
    pub async fn running_versions(&self) -> Result<Vec<(RegionId, NodeId, String)>, Error> {
        let owners = self.survey().await?.owners;
        let loads = self
            .store
            .read(&Vec::from_iter(owners.keys().map(|&region| Query::Cell(schema::load(region)))))
            .await?;
        let running = owners.into_iter().zip(&loads.answers).map(|((region, owner), load)| {
            Ok((region, owner.node, schema::message::<Load>(load)?.unwrap_or_default().game))
        });
        running.collect()
    }

    /// Writes nothing unless `change` returns true.
    async fn change_releases(
        &self,
        base: &Game,
        game: &Game,
        check: impl GroundCheck,
        change: impl Fn(&mut Vec<String>, &mut Batch) -> bool,
    ) -> Result<bool, Error> {
        let key = &base.hash_without_art;
        loop {
            let [stored] = self.read([Query::Cell(schema::releases(key))]).await?;
            let (before, mut batch) =
                (schema::message::<Releases>(&stored)?.unwrap_or_default(), Batch::default());
            let mut hashes = published_over(base, before.clone());
            if !change(&mut hashes, &mut batch) {
                return Ok(false);
            }
            self.adopt_ground(&mut batch, game, &check).await?;
            for forgotten in before.hashes.iter().filter(|hash| !hashes.contains(hash)) {
                batch.delete(schema::game(key, forgotten));
            }
            batch.expect(schema::releases(key), schema::raw(&stored));
            batch.put(
                schema::releases(key),
                Releases { format: FORMAT, hashes, base: base.hash.clone() }.encode_to_vec(),
            );
            if self.try_write(&batch).await? {
                return Ok(true);
            }
        }
    }
}
