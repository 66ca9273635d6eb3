//! A node's chores: it keeps the ledger within the game's retention, and sees that no retired region sleeps on anything.

use std::{sync::Arc, time::Duration};

use marchland_durability::{Error, Retention, Sweeper};
use tokio::time::sleep;

use crate::ZoneNode;

const INTERVAL: Duration = Duration::from_secs(1);
/// Books that nobody adds to only grow old, which is slow.
const SWEEPS_PER_PAGE: u64 = 10;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub async fn wake_retired_regions(seams: Arc<ZoneNode>) {
    let mut versions = seams.game.clone();
    loop {
        let game = Arc::clone(&versions.borrow_and_update());
        // By then no region of any node runs the version before.
        sleep(5 * INTERVAL).await;
        if seams.store.wake_retired(&game).await.is_ok() && versions.changed().await.is_err() {
            return;
        }
    }
}

pub async fn sweep_ledger(seams: Arc<ZoneNode>) {
    let mut sweeper = Sweeper::new(seams.store.clone());
    for count in 1u64.. {
        sleep(INTERVAL).await;
        let limits = seams.current_game().ledger;
        let retention = Retention {
            age: DAY.mul_f32(limits.days),
            entries: limits.entries.into(),
            bytes: u64::from(limits.megabytes) << 20,
        };
        let mut outcome = sweeper.sweep_grown(retention).await;
        if count.is_multiple_of(SWEEPS_PER_PAGE) {
            outcome = outcome.and(sweeper.sweep_next(retention).await);
        }
        // An absent store is reported elsewhere.
        if let Err(cause @ (Error::Unreadable { .. } | Error::Format { .. })) = outcome {
            tracing::warn!(%cause, "the ledger cannot be swept");
        }
    }
}
