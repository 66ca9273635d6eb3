//! A whole world out of one store and into another, each in one atomic step.

mod file;

use std::collections::{BTreeMap, BTreeSet};

use marchland_cluster_proto::{Account, Backup, BackupTable, FORMAT, Releases, World};
use marchland_game::Game;
use marchland_space::RegionId;
use marchland_store::{Batch, Cell, Outcome, Query};
use prost::Message;

pub use self::file::{BackupFile, Contents};
use crate::{
    Error, Reshape, WorldStore, check_ground, issuers, lookalikes, record_keys, releases::published_over,
    reshaping::wake_displaced, schema,
};

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("it is not a Marchland backup")]
    NotABackup,
    #[error("the backup has format {0}, and this version reads {FORMAT}")]
    Format(u32),
    #[error("the backup is damaged: {0}")]
    Damaged(String),
    #[error("the world is not empty: someone has logged in to it; start one anew with --world or --data")]
    NotEmpty,
    #[error(
        "the backup is of another game: {0}; run the game that it was made with, or import it with --reshape"
    )]
    OtherGame(Error),
    #[error("{0}; import it into a new world whose gateway has that issuer, or names it with --jwt-replaces")]
    OtherIssuer(Error),
    #[error(transparent)]
    World(#[from] Error),
}

impl WorldStore {
    /// The world as of one instant, while it runs. Every commit is a consistent cut, so any instant is one too.
    pub async fn export(&self) -> Result<BackupFile, Error> {
        let mut regions = BTreeSet::from_iter(self.known_regions().await?);
        // Which tables there are is known only from the instant before. A region that has woken since means another try.
        loop {
            let backup = self.read_tables_of(&regions).await?;
            let found = regions_of(&backup);
            if found.is_subset(&regions) {
                return Ok(BackupFile(backup));
            }
            regions.extend(found);
        }
    }

    /// Fills a world that is running and in which nobody has logged in. If it refuses, nothing has changed.
    /// `base` is the game that its services were started with.
    pub async fn import(
        &self,
        BackupFile(backup): BackupFile,
        base: &Game,
        reshape: Reshape,
    ) -> Result<(), BackupError> {
        let (regions, mut batch) = (regions_of(&backup), Batch::default());
        let [seen] = self.read([Query::Cell(schema::world())]).await?;
        let (mut running, imported): (World, _) =
            (schema::message(&seen)?.ok_or_else(Error::not_founded)?, backup.world.unwrap_or_default());
        running.first_incarnation = imported.id();
        let releases =
            backup.tables.get(schema::RELEASES).and_then(|it| it.fields.get(&base.hash_without_art));
        if releases
            .and_then(|it| Releases::decode(it.clone()).ok())
            .is_some_and(|it| !published_over(base, it).is_empty())
        {
            // The version that has been published over this game becomes the current one again.
            running.fingerprint.clone_from(&imported.fingerprint);
        } else {
            let changes = check_ground(&imported, base, reshape).map_err(BackupError::OtherGame)?;
            wake_displaced(&mut batch, regions, base, &changes);
        }
        issuers::merge(&mut running.issuers, imported.issuers).map_err(BackupError::OtherIssuer)?;

        batch.expect(schema::world(), schema::raw(&seen)).put(schema::world(), running.encode_to_vec());
        schema::LASTING.into_iter().for_each(|table| _ = batch.expect_empty(table));
        for (table, BackupTable { fields }) in backup.tables {
            for mut entry in fields {
                if table == schema::OFFLINE {
                    record_keys::add_stored(&mut batch, &entry);
                } else if table == schema::ACCOUNTS {
                    lookalikes::add_account(&mut batch, &entry);
                    // A session that resumed would count its commands from a time that is no more.
                    entry.1 = Account { resume_key: Default::default(), ..schema::decode(&entry)? }
                        .encode_to_vec()
                        .into();
                }
                batch.put(Cell::new(&table, entry.0), entry.1);
            }
        }
        match self.store.write(&batch).await.map_err(Error::from)? {
            Outcome::Written(_) => Ok(()),
            Outcome::Refused(_) => Err(BackupError::NotEmpty),
        }
    }

    async fn read_tables_of(&self, regions: &BTreeSet<RegionId>) -> Result<Backup, Error> {
        let names = tables_of(regions);
        let queries = names.iter().cloned().map(Query::Table).chain([Query::Cell(schema::world())]);
        let mut snapshot = self.store.read(&Vec::from_iter(queries)).await?;
        let world = Some(
            schema::message(&snapshot.answers.pop().unwrap_or_default())?.ok_or_else(Error::not_founded)?,
        );
        let tables = names.into_iter().zip(snapshot.answers).filter(|(_, fields)| !fields.is_empty());
        Ok(Backup {
            taken_at_micros: snapshot.time.micros(),
            world,
            tables: tables
                .map(|(name, fields)| (name, BackupTable { fields: BTreeMap::from_iter(fields) }))
                .collect(),
        })
    }
}

/// Those that have been loaded or written to.
fn regions_of(backup: &Backup) -> BTreeSet<RegionId> {
    let lists = [schema::LOADS, schema::MAIL_HEADS].into_iter().filter_map(|table| backup.tables.get(table));
    regions_among(lists.flat_map(|table| table.fields.keys()))
}

pub(crate) fn regions_among<'a>(names: impl Iterator<Item = &'a String>) -> BTreeSet<RegionId> {
    names.filter_map(|name| name.parse().ok()).collect()
}

fn tables_of(regions: &BTreeSet<RegionId>) -> BTreeSet<String> {
    let own = regions.iter().flat_map(|&region| [schema::records(region), schema::mailbox(region)]);
    own.chain(schema::LASTING.map(String::from)).collect()
}
