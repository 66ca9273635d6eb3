pub mod backend;
pub mod binary;
pub mod certificates;
pub mod cluster;
pub mod collector;
pub mod faults;
pub mod games;
pub mod issuer;
pub mod luau;
pub mod player;
mod replica;
pub mod servers;
pub mod services;
pub mod socket;
pub mod truth;

use std::time::Duration;

use tokio::time::{sleep, timeout};

/// Only a test that is going to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Whether to try every staging and seed, as `scripts/test-matrix` does.
pub fn is_full_matrix() -> bool {
    std::env::var_os("FULL_MATRIX").is_some()
}

pub async fn patiently<T>(what: &str, future: impl Future<Output = T>) -> T {
    timeout(PATIENCE, future).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Asks until there is an answer.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let poll = async {
        loop {
            match ask().await {
                Some(answer) => return answer,
                None => sleep(Duration::from_millis(20)).await,
            }
        }
    };
    patiently(what, poll).await
}
