//! The conversion of a store from format 1, when something gets in its way.

use std::{
    collections::BTreeSet,
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use async_trait::async_trait;
use bytes::Bytes;
use marchland_cluster_proto::{Backup, BackupPart, Lease, World};
use marchland_durability::{Audit, Reshape, WorldStore};
use marchland_store::{
    Batch, Cell, EmbeddedStore, Frozen, Outcome, Page, Query, Snapshot, Store, StoreError,
};
use prost::Message;
use tempfile::TempDir;

use super::v1;
use crate::support::{
    cluster::export,
    games,
    servers::{Server, free_ports, redis_store},
};

/// As if its process were killed after this many writes.
struct Mortal(Arc<dyn Store>, AtomicUsize);

#[async_trait]
impl Store for Mortal {
    async fn read(&self, queries: &[Query]) -> Result<Snapshot, StoreError> {
        self.0.read(queries).await
    }

    async fn write(&self, batch: &Batch) -> Result<Outcome, StoreError> {
        self.1
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
            .map_err(|_| StoreError("killed".into()))?;
        self.0.write(batch).await
    }

    async fn scan(&self, table: &str, cursor: &str) -> Result<Page, StoreError> {
        self.0.scan(table, cursor).await
    }

    async fn freeze(&self, families: &[&str]) -> Result<Option<Box<dyn Frozen>>, StoreError> {
        self.0.freeze(families).await
    }
}

fn data_folder() -> (Arc<dyn Store>, TempDir) {
    let data = TempDir::new().unwrap();
    fs::copy(v1("world.redb"), data.path().join("world.redb")).unwrap();
    (Arc::new(EmbeddedStore::open(data.path()).unwrap()), data)
}

async fn start(store: &Arc<dyn Store>, writes: usize) -> Result<(), marchland_durability::Error> {
    let world = WorldStore::new(Arc::new(Mortal(Arc::clone(store), writes.into())));
    world.found_or_join(&games::load(&v1("game")).unwrap(), Reshape::Refused, 0).await.map(drop)
}

/// All that it holds, which must pass an audit.
async fn contents(store: &Arc<dyn Store>) -> (Option<World>, BTreeSet<(String, String, Bytes)>) {
    let store = WorldStore::new(Arc::clone(store));
    let mut frozen = store.freeze().await.unwrap();
    let audit = Audit::of(&mut frozen, |_| ()).await.unwrap();
    assert!(audit.is_clean() && audit.balances["coin"].made > 0, "{audit:?}");
    frozen.close().await;
    let bytes = export(&store).await;
    let Backup { world, tables, .. } =
        Backup::decode(&bytes["Marchland backup\n".len() + 4..bytes.len() - 32]).unwrap();
    let cells = |part: BackupPart| {
        part.cells.unwrap().fields.into_iter().map(move |(field, value)| (part.table.clone(), field, value))
    };
    (world, tables.into_iter().flat_map(cells).collect())
}

#[tokio::test(start_paused = true)]
async fn one_that_is_killed_after_any_write_finishes_at_the_next_start() {
    let (whole, _data) = data_folder();
    start(&whole, usize::MAX).await.unwrap();
    for writes in 0.. {
        let (store, _data) = data_folder();
        if start(&store, writes).await.is_ok() {
            return assert!(writes > 8);
        }
        start(&store, usize::MAX).await.unwrap();
        assert_eq!(contents(&store).await, contents(&whole).await, "after {writes} writes");
    }
}

#[tokio::test]
async fn on_redis_several_services_finish_one_that_was_killed() {
    let redis = Server::redis_from(free_ports(1), &v1("redis.rdb")).await;
    let store: Arc<dyn Store> = Arc::new(redis_store(&redis.url, "marchland"));
    start(&store, 5).await.unwrap_err();
    assert!(WorldStore::new(Arc::clone(&store)).identity().await.unwrap().unwrap().migrating);
    tokio::try_join!(start(&store, usize::MAX), start(&store, usize::MAX)).unwrap();
    assert!(!contents(&store).await.0.unwrap().migrating);
}

// In real time: a paused clock would run ahead of the store's own thread.
#[tokio::test]
async fn nothing_is_converted_while_a_node_of_the_earlier_release_holds_a_lease() {
    let (store, _data) = data_folder();
    let lease = async |renewed_at_micros| {
        let lease = Lease { format: 1, renewed_at_micros, ..Lease::default() };
        store
            .write(Batch::default().put(Cell::new("leases", "old-node"), lease.encode_to_vec()))
            .await
            .unwrap();
    };
    lease(0).await;
    let renew = async {
        for renewed_at_micros in 1.. {
            lease(renewed_at_micros).await;
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    // It may write nothing.
    let refusal = tokio::select! { biased; () = renew => unreachable!(), outcome = start(&store, 0) => outcome.unwrap_err() };
    assert!(refusal.to_string().contains("old-node of the earlier release still runs"), "{refusal}");
    start(&store, usize::MAX).await.unwrap();
}
