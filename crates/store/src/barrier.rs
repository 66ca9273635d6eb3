//! Waits for replicas once for many callers.
//!
//! A primary shows a write to every reader before any replica has it, so reads must wait as writes do. Replication is
//! one ordered stream, so one wait covers all that the primary had answered before it began.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use tokio::sync::Mutex;

use crate::StoreError;

#[derive(Default)]
pub struct Barrier {
    rounds_begun: AtomicU64,
    /// The last round that has ended, and its failure.
    last: Mutex<(u64, Option<StoreError>)>,
}

impl Barrier {
    /// Call it once the primary has answered. `wait` runs unless another caller's has begun since. Safe to cancel.
    pub async fn pass(&self, wait: impl Future<Output = Result<(), StoreError>>) -> Result<(), StoreError> {
        let too_early = self.rounds_begun.load(SeqCst);
        let mut last = self.last.lock().await;
        if last.0 <= too_early {
            *last = (self.rounds_begun.fetch_add(1, SeqCst) + 1, wait.await.err());
        }
        last.1.clone().map_or(Ok(()), Err)
    }
}
