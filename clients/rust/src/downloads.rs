//! Fetches models' geometry over HTTP, once for all the clients of a process.

use std::{
    collections::{BTreeMap, BTreeSet},
    future::pending,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::Mutex as AsyncMutex,
    task::{JoinSet, spawn_blocking},
    time::sleep,
};

use crate::{Geometry, socket::choose_cryptography};

const RETRY_PAUSE: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(10);

/// Whoever fetches one holds its lock meanwhile. It is kept for as long as any session has it.
static CACHE: Mutex<BTreeMap<u64, Arc<AsyncMutex<Weak<Geometry>>>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub struct Downloads {
    begun: BTreeSet<u64>,
    running: JoinSet<(u64, Option<Arc<Geometry>>)>,
}

impl Downloads {
    /// `gateway` is the URL of its WebSocket. One that has failed is tried again by a later call.
    pub fn want(&mut self, gateway: &str, models: impl Iterator<Item = u64>) {
        for id in models.filter(|&id| self.begun.insert(id)) {
            let gateway = gateway.to_owned();
            self.running.spawn(async move {
                let geometry = cached_or_fetched(&gateway, id).await;
                sleep(if geometry.is_some() { Duration::ZERO } else { RETRY_PAUSE }).await;
                (id, geometry)
            });
        }
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Arc<Geometry> {
        while let Some(ended) = self.running.join_next().await {
            let Ok((id, geometry)) = ended else { continue };
            self.begun.remove(&id);
            if let Some(geometry) = geometry {
                return geometry;
            }
        }
        pending().await
    }
}

async fn cached_or_fetched(gateway: &str, id: u64) -> Option<Arc<Geometry>> {
    let slot = Arc::clone(CACHE.lock().entry(id).or_default());
    let mut slot = slot.lock().await;
    let geometry = match slot.upgrade() {
        Some(known) => known,
        None => Arc::new(fetch(gateway, id).await?),
    };
    *slot = Arc::downgrade(&geometry);
    Some(geometry)
}

async fn fetch(gateway: &str, id: u64) -> Option<Geometry> {
    choose_cryptography();
    let url = Geometry::url(gateway, id);
    // The WebSocket goes through no proxy either.
    let client =
        reqwest::Client::builder().no_proxy().connect_timeout(SILENCE).read_timeout(SILENCE).build().ok()?;
    let (mut response, mut bytes) = (client.get(url).send().await.ok()?.error_for_status().ok()?, Vec::new());
    while let Some(part) = response.chunk().await.ok().filter(|_| bytes.len() <= Geometry::MAX_BYTES)? {
        bytes.extend_from_slice(&part);
    }
    spawn_blocking(|| Geometry::decode(bytes.into())).await.ok()?.ok().filter(|geometry| geometry.id == id)
}
