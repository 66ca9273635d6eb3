//! A whole world out of one store and into another. Both stream, so neither holds the world in memory or holds the store up.

mod export;
mod file;
mod import;

use std::collections::BTreeSet;

use marchland_cluster_proto::FORMAT;
use marchland_space::RegionId;
use marchland_store::StoreError;

pub use self::{
    export::{Export, FrozenWorld},
    file::{BackupReader, Contents},
    import::Import,
};
use crate::{Error, schema};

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
    #[error("another export, import or audit is under way")]
    Busy,
    #[error(transparent)]
    World(#[from] Error),
}

impl From<StoreError> for BackupError {
    fn from(cause: StoreError) -> Self {
        Error::from(cause).into()
    }
}

fn tables_of(regions: &BTreeSet<RegionId>) -> impl Iterator<Item = String> {
    let own = regions.iter().flat_map(|&region| [schema::records(region), schema::mailbox(region)]);
    schema::LASTING.into_iter().map(String::from).chain(own)
}
