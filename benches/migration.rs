//! How long a world of 100,000 characters takes to convert from format 1: `cargo bench --bench migration`.
//!
//! It uses a data folder, or with `-- redis://…` that Redis, which should be empty. Each character has an account, a
//! full bag and 20 values.

use std::{sync::Arc, time::Instant};

use marchland_cluster_proto::{Account, World};
use marchland_durability::WorldStore;
use marchland_migration::v1;
use marchland_protocol::{Inventory, InventorySlot, ItemStack};
use marchland_space::{EntityId, Random};
use marchland_store::{Batch, Cell, EmbeddedStore, RedisStore, Store};
use prost::Message;

const CHARACTERS: usize = 100_000;
const PER_BATCH: usize = 1000;

fn character(id: EntityId) -> v1::Record {
    let stack = ItemStack { item: "berries".into(), quantity: 20, ..ItemStack::default() };
    let slots = (0..40).map(|index| InventorySlot { index, stack: Some(stack.clone()) }).collect();
    let entity = v1::EntityRecord {
        id: id.into(),
        inventory: Some(Inventory { slots, ..Inventory::default() }),
        fields: (0..20).map(|number| (format!("value:quest{number}"), "done".into())).collect(),
        role: Some(v1::entity_record::Role::Character(v1::CharacterRecord::default())),
        ..v1::EntityRecord::default()
    };
    v1::Record { format: 1, entities: vec![entity], ..v1::Record::default() }
}

#[tokio::main]
async fn main() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::new(1));
    let store: Arc<dyn Store> = match std::env::args().find(|argument| argument.starts_with("redis://")) {
        Some(url) => Arc::new(RedisStore::new(&url, "bench".parse().unwrap()).unwrap()),
        None => Arc::new(EmbeddedStore::open(folder.path()).unwrap()),
    };
    for _ in 0..CHARACTERS / PER_BATCH {
        let mut batch = Batch::default();
        batch.put(Cell::new("world", "identity"), World { format: 1, ..World::default() }.encode_to_vec());
        for id in std::iter::repeat_with(|| EntityId::random(&mut random)).take(PER_BATCH) {
            batch.put(Cell::new("offline", id), character(id).encode_to_vec());
            batch.put(
                Cell::new("accounts", id),
                Account { format: 1, character: id.into(), ..Account::default() }.encode_to_vec(),
            );
        }
        store.write(&batch).await.unwrap();
    }

    let (world, started) = (WorldStore::new(store), Instant::now());
    world.migrate(|_| Ok(())).await.unwrap();
    println!("{CHARACTERS} characters in {:.1?}", started.elapsed());
    let first = world.at_rest(EntityId::random(&mut Random::new(1))).await.unwrap().unwrap();
    assert_eq!(first.slots("bag").count(), 40);
}
