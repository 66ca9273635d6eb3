//! Where shared records live: in a zone that every game has and no player can enter. A record's id is a hash of
//! its kind and key, and names its region, so any script can write to one without looking it up.
//!
//! Stored records are found by all of this, so none of it may change.

use std::sync::LazyLock;

use marchland_space::{EntityId, RegionId, ZoneId};
use sha2::{Digest, Sha256};

use crate::{Area, Terrain, Zone};

pub const ZONE_NAME: &str = "-records";
pub const MAX_KEY_BYTES: usize = 400;
/// Spreads the records' work over nodes. One with no mail sleeps.
pub const REGIONS: u8 = 16;
const REGION_METRES: f32 = 64.0;

pub(crate) static ZONE: LazyLock<Zone> = LazyLock::new(|| {
    let size = [f32::from(REGIONS) * REGION_METRES, REGION_METRES];
    Zone {
        bounds: Area { centre: size.map(|side| side / 2.0), size },
        chunk_size: REGION_METRES,
        region_chunks: 1,
        terrain: Terrain { amplitude: 0.0, resolution: 1, ..Terrain::default() },
        ..Zone::default()
    }
});

pub fn is_their_zone(zone: ZoneId) -> bool {
    zone.name.as_str() == ZONE_NAME
}

/// A UUID of version 8, whose first four bytes depend on the kind alone.
pub fn id_of(kind: &str, key: &str) -> EntityId {
    let whole = Sha256::new().chain_update(kind).chain_update([0]).chain_update(key).finalize();
    let mut bytes: [u8; 16] = std::array::from_fn(|index| whole[index]);
    bytes[..4].copy_from_slice(&Sha256::digest(kind)[..4]);
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x80, bytes[8] & 0x3f | 0x80);
    EntityId::from_bytes(bytes)
}

pub fn is_of_kind(id: EntityId, kind: &str) -> bool {
    id.0.as_bytes()[..4] == Sha256::digest(kind)[..4]
}

/// `None` if it is not a shared record's id.
pub fn home_of(id: EntityId) -> Option<RegionId> {
    (id.0.get_version_num() == 8).then(|| RegionId {
        zone: ZONE_NAME.parse().expect("it is a label"),
        x: (id.0.as_bytes()[15] % REGIONS).into(),
        z: 0,
    })
}
