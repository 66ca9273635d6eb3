//! Versions of the game that have been published while the world runs.
//!
//! They are kept by the hash of the game that the services were started with, their *base*. So a restart finds
//! them again, and a deployment of other files leaves them behind.

use std::collections::BTreeMap;

use bytes::Bytes;
use marchland_cluster_proto::{FORMAT, GameFiles, Load, Releases};
use marchland_game::Game;
use marchland_space::RegionId;
use marchland_store::{Batch, Query};
use prost::Message;

use crate::{Error, NodeId, WorldStore, reshaping::GroundCheck, schema};

/// How many can be rolled back one by one. Rolling back the oldest returns to the base.
const KEPT: usize = 16;

impl WorldStore {
    /// Their hashes. The last is current.
    pub async fn releases(&self, base: &str) -> Result<Vec<String>, Error> {
        let [stored] = self.read([Query::Cell(schema::releases(base))]).await?;
        Ok(schema::message::<Releases>(&stored)?.unwrap_or_default().hashes)
    }

    pub async fn game_files(&self, base: &str, hash: &str) -> Result<Option<BTreeMap<String, Bytes>>, Error> {
        let [stored] = self.read([Query::Cell(schema::game(base, hash))]).await?;
        Ok(schema::message::<GameFiles>(&stored)?.map(|game| game.files))
    }

    /// Makes this version the current one, and its ground the world's, in one batch. `check` is of the stored world.
    /// Publishing the current version again changes nothing, so a retry is safe.
    pub async fn publish(&self, base: &str, game: &Game, check: impl GroundCheck) -> Result<(), Error> {
        let files = Bytes::from(GameFiles { format: FORMAT, files: game.files.clone() }.encode_to_vec());
        let publish = |hashes: &mut Vec<String>, batch: &mut Batch| {
            if hashes.last().map_or(base, String::as_str) != game.hash {
                hashes.push(game.hash.clone());
                hashes.drain(..hashes.len().saturating_sub(KEPT));
                batch.put(schema::game(base, &game.hash), files.clone());
            }
            true
        };
        self.change_releases(base, game, check, publish).await.map(drop)
    }

    /// Likewise. Returns whether `game` is the version before the current one.
    pub async fn roll_back(&self, base: &str, game: &Game, check: impl GroundCheck) -> Result<bool, Error> {
        let roll_back = |hashes: &mut Vec<String>, _: &mut Batch| {
            hashes.pop().is_some() && hashes.last().map_or(base, String::as_str) == game.hash
        };
        self.change_releases(base, game, check, roll_back).await
    }

    /// Each region that has an owner, with that node and the hash of the version that it has loaded.
    pub async fn running_versions(&self) -> Result<Vec<(RegionId, NodeId, String)>, Error> {
        let owners = self.survey(&[]).await?.owners;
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
        base: &str,
        game: &Game,
        check: impl GroundCheck,
        change: impl Fn(&mut Vec<String>, &mut Batch) -> bool,
    ) -> Result<bool, Error> {
        loop {
            let [stored] = self.read([Query::Cell(schema::releases(base))]).await?;
            let (before, mut batch) =
                (schema::message::<Releases>(&stored)?.unwrap_or_default().hashes, Batch::default());
            let mut hashes = before.clone();
            if !change(&mut hashes, &mut batch) {
                return Ok(false);
            }
            self.adopt_ground(&mut batch, game, &check).await?;
            before
                .iter()
                .filter(|hash| !hashes.contains(hash))
                .for_each(|hash| _ = batch.delete(schema::game(base, hash)));
            batch.expect(schema::releases(base), schema::raw(&stored));
            batch.put(schema::releases(base), Releases { format: FORMAT, hashes }.encode_to_vec());
            if self.try_write(&batch).await? {
                return Ok(true);
            }
        }
    }
}
