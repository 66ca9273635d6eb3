//! Which world the store holds.

use std::{collections::BTreeMap, time::Duration};

use marchland_clock::Time;
use marchland_cluster_proto::{FORMAT, World};
use marchland_store::{Batch, Outcome, Query};
use prost::Message;

use crate::{Error, Survey, WorldStore, schema};

/// A node that is running has renewed its lease within this time.
const ALIVE: Duration = Duration::from_secs(1);

impl WorldStore {
    /// Founds the world with `incarnation` if the store is empty, and otherwise checks that it is the
    /// world of `fingerprint`, which may only add to it. Returns the world's incarnation. Nothing is
    /// written to a world that does not match.
    pub async fn found_or_join(
        &self,
        fingerprint: &BTreeMap<String, String>,
        incarnation: u64,
    ) -> Result<u64, Error> {
        loop {
            let [seen] = self.read([Query::Cell(schema::world())]).await?;
            let stored =
                schema::message(&seen)?.unwrap_or(World { format: FORMAT, incarnation, ..World::default() });
            check_ground(&stored, fingerprint)?;
            if stored.fingerprint == *fingerprint {
                return Ok(stored.incarnation);
            }
            let (world, mut batch) = (World { fingerprint: fingerprint.clone(), ..stored }, Batch::default());
            batch.expect(schema::world(), schema::raw(&seen)).put(schema::world(), world.encode_to_vec());
            if let Outcome::Written(_) = self.store.write(&batch).await? {
                return Ok(world.incarnation);
            }
        }
    }

    /// Ticks are numbered by their rate, so services that differ in it could not work together.
    pub async fn check_tick_rate(&self, wanted: u32) -> Result<(), Error> {
        let Survey { time, leases, .. } = self.survey(&[]).await?;
        let mut running =
            leases.into_values().filter(|it| time - Time::from_micros(it.renewed_at_micros) < ALIVE);
        match running.find(|lease| lease.tick_rate != wanted) {
            Some(other) => Err(Error::OtherTickRate { running: other.tick_rate, wanted }),
            None => Ok(()),
        }
    }

    /// It changes, or is gone, if the store has lost data or been given another world's.
    pub async fn incarnation(&self) -> Result<Option<u64>, Error> {
        let [world] = self.read([Query::Cell(schema::world())]).await?;
        Ok(schema::message::<World>(&world)?.map(|world| world.incarnation))
    }

    /// Ends every service that is running: what they have in memory is ahead of the store.
    pub(crate) async fn reincarnate(&self, incarnation: u64) -> Result<(), Error> {
        let [seen] = self.read([Query::Cell(schema::world())]).await?;
        if let Some(world) = schema::message::<World>(&seen)? {
            let (world, mut batch) = (World { incarnation, ..world }, Batch::default());
            self.store
                .write(
                    batch
                        .expect(schema::world(), schema::raw(&seen))
                        .put(schema::world(), world.encode_to_vec()),
                )
                .await?;
        }
        Ok(())
    }

    /// Fails if the store would not take a commit.
    pub async fn probe_writes(&self) -> Result<(), Error> {
        self.store.write(Batch::default().put(schema::write_probe(), "")).await?;
        Ok(())
    }
}

/// Whether a game with this fingerprint has all the ground that `stored` was made on.
pub(crate) fn check_ground(stored: &World, fingerprint: &BTreeMap<String, String>) -> Result<(), Error> {
    let mismatch = stored.fingerprint.iter().find(|&(key, value)| fingerprint.get(key) != Some(value));
    let Some((key, stored)) = mismatch else { return Ok(()) };
    let wanted = fingerprint.get(key).map_or("none", String::as_str).to_owned();
    Err(Error::OtherWorld { key: key.clone(), stored: stored.clone(), wanted })
}
