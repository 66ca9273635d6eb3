//! Keeps the ledger within the game's retention.

use std::{sync::Arc, time::Duration};

use marchland_durability::{Error, Retention};
use tokio::time::sleep;

use crate::ZoneNode;

const INTERVAL: Duration = Duration::from_secs(10);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub async fn sweep_ledger(seams: Arc<ZoneNode>) {
    loop {
        sleep(INTERVAL).await;
        let limits = seams.current_game().ledger;
        let retention = Retention { age: DAY.mul_f32(limits.days), entries: limits.entries.into() };
        // An absent store is reported elsewhere.
        if let Err(cause @ (Error::Unreadable { .. } | Error::Format { .. })) =
            seams.store.sweep_ledger(retention).await
        {
            tracing::warn!(%cause, "the ledger cannot be swept");
        }
    }
}
