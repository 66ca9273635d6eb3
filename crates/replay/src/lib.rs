//! Records a region's checkpoint and inputs, and plays them back. Internal: no stable API.

pub mod entries;
mod playback;
mod recorder;

use marchland_kernel::region::Region;
use prost::Message;
use sha2::{Digest, Sha256};

pub use crate::{
    playback::{ReplayError, Replayed, replay},
    recorder::{Recorder, Tape},
};

/// Opens every recording, so that other files are not mistaken for one.
const MAGIC: &[u8] = b"marchland recording\n";

/// Equal for two regions whose later ticks, given the same inputs, are equal.
fn world_hash(region: &Region) -> u64 {
    let digest = Sha256::digest(region.checkpoint().encode_to_vec());
    u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
}
