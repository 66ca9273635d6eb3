//! A recording's parts, as bytes.

use marchland_cluster_proto::{
    FORMAT, RecordedFinish, RecordingEntry, RecordingOpening, StepResponse, TickInput, recording_entry::Entry,
};
use marchland_kernel::region::Region;
use prost::Message;

use crate::{MAGIC, world_hash};

/// Between two ticks.
pub fn opening(region: &Region) -> Vec<u8> {
    let opening = RecordingOpening {
        format: FORMAT,
        region: region.id().to_string(),
        game: region.game().files.clone(),
        checkpoint: Some(region.checkpoint()),
    };
    [MAGIC, &encode(Entry::Opening(opening))].concat()
}

pub fn begin(input: &TickInput) -> Vec<u8> {
    encode(Entry::Begin(input.clone()))
}

/// After [`Region::finish`], with what that was given.
pub fn finish(region: &Region, physics: Option<StepResponse>) -> Vec<u8> {
    encode(Entry::Finish(RecordedFinish { physics, world_hash: world_hash(region) }))
}

fn encode(entry: Entry) -> Vec<u8> {
    RecordingEntry { entry: Some(entry) }.encode_length_delimited_to_vec()
}
