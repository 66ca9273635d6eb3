use std::{iter, sync::Arc};

use bytes::{Buf, Bytes};
use marchland_cluster_proto::{FORMAT, RecordingEntry, recording_entry::Entry};
use marchland_game::{Game, GameError};
use marchland_kernel::{Engine, region::LoadError};
use marchland_space::RegionId;
use prost::Message;

use crate::{MAGIC, world_hash};

#[derive(Debug)]
pub struct Replayed {
    pub region: RegionId,
    pub ticks: u64,
    pub last_tick: u64,
    pub last_hash: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error("it is not a recording")]
    NotARecording,
    #[error("it has format {0}, and this version reads {FORMAT}")]
    Format(u32),
    #[error("it is damaged after {0} ticks")]
    Damaged(u64),
    #[error(transparent)]
    Game(#[from] GameError),
    #[error("its checkpoint does not load: {0}")]
    Checkpoint(#[from] LoadError),
    #[error(
        "tick {tick} differs, after {matched} that match: the world hash is {replayed:016x}, and was {recorded:016x}"
    )]
    Diverged { tick: u64, matched: u64, replayed: u64, recorded: u64 },
}

/// Runs every recorded tick again, with `game` if given and else with the recorded one. The last tick
/// may lack its end, or be cut off: the node was still running, or crashed in it.
pub fn replay(
    engine: &Engine,
    mut recording: Bytes,
    game: Option<Arc<Game>>,
) -> Result<Replayed, ReplayError> {
    recording.starts_with(MAGIC).then(|| recording.advance(MAGIC.len())).ok_or(ReplayError::NotARecording)?;
    let mut entries = iter::from_fn(|| {
        let length = prost::decode_length_delimiter(&mut recording)
            .ok()
            .filter(|&length| length <= recording.len())?;
        Some(RecordingEntry::decode(recording.split_to(length)).ok().and_then(|entry| entry.entry))
    });
    let Some(Some(Entry::Opening(opening))) = entries.next() else { return Err(ReplayError::Damaged(0)) };
    if opening.format != FORMAT {
        return Err(ReplayError::Format(opening.format));
    }
    let game = game.map_or_else(|| engine.game_from(&opening.game).map(Arc::new), Ok)?;
    let id = opening.region.parse().map_err(|_| ReplayError::Damaged(0))?;
    let mut region = engine.prepare(&game, id)?.restore(opening.checkpoint.unwrap_or_default())?;

    let mut done = Replayed { region: id, ticks: 0, last_tick: 0, last_hash: 0 };
    while let Some(entry) = entries.next() {
        let Some(Entry::Begin(input)) = entry else { return Err(ReplayError::Damaged(done.ticks)) };
        let tick = input.tick;
        region.begin(input);
        let finish = match entries.next() {
            Some(Some(Entry::Finish(finish))) => finish,
            Some(_) => return Err(ReplayError::Damaged(done.ticks)),
            None => {
                // Run all the same, to crash as the node did.
                region.finish(None);
                break;
            }
        };
        region.finish(finish.physics);
        let (replayed, recorded) = (world_hash(&region), finish.world_hash);
        if replayed != recorded {
            return Err(ReplayError::Diverged { tick, matched: done.ticks, replayed, recorded });
        }
        done = Replayed { ticks: done.ticks + 1, last_tick: tick, last_hash: replayed, ..done };
    }
    Ok(done)
}
