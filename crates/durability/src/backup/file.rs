//! A backup as bytes: a fixed line, the format as four big-endian bytes, a `Backup` message, and the SHA-256
//! of all that.

use bytes::Bytes;
use marchland_clock::Time;
use marchland_cluster_proto::{Backup, FORMAT};
use marchland_migration::OLD_FORMAT;
use prost::Message;
use sha2::{Digest, Sha256};

use super::{BackupError, regions_of, tables_of};
use crate::{migration, schema};

const MAGIC: &[u8] = b"Marchland backup\n";
const CHECKSUM_BYTES: usize = 32;

/// A backup that is known to be whole.
pub struct BackupFile(pub(crate) Backup);

/// What a backup holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contents {
    pub taken_at: Time,
    pub characters: usize,
    pub regions: usize,
    /// Those in flight.
    pub letters: usize,
}

impl BackupFile {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(MAGIC.len() + 4 + self.0.encoded_len() + CHECKSUM_BYTES);
        bytes.extend(MAGIC.iter().chain(&FORMAT.to_be_bytes()));
        self.0.encode(&mut bytes).expect("a vector grows");
        let checksum = Sha256::digest(&bytes);
        bytes.extend(checksum);
        bytes
    }

    pub fn decode(bytes: Bytes) -> Result<Self, BackupError> {
        let damaged = |cause: &str| BackupError::Damaged(cause.into());
        let rest = bytes.strip_prefix(MAGIC).ok_or(BackupError::NotABackup)?;
        let (format, rest) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
        if !(OLD_FORMAT..=FORMAT).contains(&u32::from_be_bytes(*format)) {
            return Err(BackupError::Format(u32::from_be_bytes(*format)));
        }
        let (body, checksum) =
            rest.split_last_chunk::<CHECKSUM_BYTES>().ok_or_else(|| damaged("it is cut short"))?;
        if Sha256::digest(&bytes[..bytes.len() - CHECKSUM_BYTES])[..] != checksum[..] {
            return Err(damaged("it is cut short or altered, for its checksum does not match"));
        }

        let mut backup =
            Backup::decode(bytes.slice_ref(body)).map_err(|cause| damaged(&cause.to_string()))?;
        migration::convert_backup(&mut backup);
        let known = tables_of(&regions_of(&backup));
        if let Some(table) = backup.tables.keys().find(|&table| !known.contains(table)) {
            return Err(damaged(&format!("it has a table {table:?}, which this version does not know")));
        }
        match backup.world.as_ref().map(|world| world.format) {
            Some(FORMAT) => Ok(Self(backup)),
            Some(other) => Err(BackupError::Format(other)),
            None => Err(damaged("it names no world")),
        }
    }

    pub fn contents(&self) -> Contents {
        let size_of = |table: &str| self.0.tables.get(table).map_or(0, |table| table.fields.len());
        let regions = regions_of(&self.0);
        Contents {
            taken_at: Time::from_micros(self.0.taken_at_micros),
            characters: size_of(schema::DIRECTORY),
            regions: regions.len(),
            letters: regions.into_iter().map(|region| size_of(&schema::mailbox(region))).sum(),
        }
    }
}
