//! What goes on with no operator at hand. Any number of gateways may do it at once.

use std::{convert::Infallible, time::Duration};

use marchland_bus::Network;
use marchland_durability::WorldStore;
use tokio::time::{Instant, sleep};

use crate::send_copies;

const INTERVAL: Duration = Duration::from_secs(5);
/// Each look for abandoned guests reads all accounts.
const MAX_EXPIRY_INTERVAL: Duration = Duration::from_secs(3600);

/// Finishes the erasures that were cut short, and erases guests who have been away for `guest_lifetime`.
pub async fn do_chores(store: WorldStore, network: Network, guest_lifetime: Option<Duration>) -> Infallible {
    let mut next_expiry = Instant::now();
    loop {
        sleep(INTERVAL).await;
        // An absent store is reported elsewhere.
        if let Some(age) = guest_lifetime.filter(|_| Instant::now() >= next_expiry)
            && let Ok((guests, posted)) = store.expire_guests(age).await
        {
            next_expiry = Instant::now() + MAX_EXPIRY_INTERVAL.min(age / 4);
            send_copies(&network, posted);
            (guests > 0).then(|| tracing::info!(guests, "abandoned guests have expired"));
        }
        send_copies(&network, store.advance_erasures().await.unwrap_or_default());
    }
}
