//! Versions of the game that have been published while the world runs.
//!
//! They are kept by the hash of the game that the services were started with, their *base*. So a restart finds
//! them again, and a deployment of other files leaves them behind.

use std::collections::BTreeMap;

use bytes::Bytes;
use marchland_cluster_proto::{FORMAT, GameFiles, Load, Releases};
use marchland_space::RegionId;
use marchland_store::{Batch, Outcome, Query};
use prost::Message;

use crate::{Error, NodeId, WorldStore, schema};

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

    /// Publishing the current version again changes nothing, so a retry is safe.
    pub async fn publish(&self, base: &str, hash: &str, files: BTreeMap<String, Bytes>) -> Result<(), Error> {
        let files = Bytes::from(GameFiles { format: FORMAT, files }.encode_to_vec());
        let publish = |hashes: &mut Vec<String>, batch: &mut Batch| {
            if hashes.last().map_or(base, String::as_str) != hash {
                hashes.push(hash.into());
                hashes.drain(..hashes.len().saturating_sub(KEPT));
                batch.put(schema::game(base, hash), files.clone());
            }
        };
        self.change_releases(base, publish).await
    }

    /// Returns whether there was a version to take back.
    pub async fn roll_back(&self, base: &str) -> Result<bool, Error> {
        self.change_releases(base, |hashes, _| hashes.pop().is_some()).await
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

    async fn change_releases<T>(
        &self,
        base: &str,
        change: impl Fn(&mut Vec<String>, &mut Batch) -> T,
    ) -> Result<T, Error> {
        loop {
            let [stored] = self.read([Query::Cell(schema::releases(base))]).await?;
            let (before, mut batch) =
                (schema::message::<Releases>(&stored)?.unwrap_or_default().hashes, Batch::default());
            let mut hashes = before.clone();
            let outcome = change(&mut hashes, &mut batch);
            before
                .iter()
                .filter(|hash| !hashes.contains(hash))
                .for_each(|hash| _ = batch.delete(schema::game(base, hash)));
            batch.expect(schema::releases(base), schema::raw(&stored));
            batch.put(schema::releases(base), Releases { format: FORMAT, hashes }.encode_to_vec());
            if let Outcome::Written(_) = self.store.write(&batch).await? {
                return Ok(outcome);
            }
        }
    }
}
