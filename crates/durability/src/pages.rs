//! A shared record's bag is stored in pages, so that a deposit writes one of them and not all.
//!
//! The first is in the record's own cell. Each other is a record too, with nothing but its slots, so audits and backups
//! need not know of pages.

use std::collections::BTreeMap;

use bytes::Bytes;
use marchland_cluster_proto::{EntityRecord, Record, stock::is_shared_record};
use marchland_protocol::Inventory;
use marchland_space::EntityId;
use marchland_store::Batch;
use prost::Message;

use crate::{Error, WorldStore, schema};

const SLOTS_PER_PAGE: u32 = 128;

/// By number, as they are stored.
pub(crate) type Pages = BTreeMap<u32, Bytes>;

/// Writes a character or a shared record that is out of the World, or deletes it. `stored` are its pages so far.
pub(crate) fn write(batch: &mut Batch, id: EntityId, mut record: Option<Record>, mut stored: Pages) {
    let pages = record.as_mut().filter(|_| is_shared_record(id.0.as_bytes())).map(split).unwrap_or_default();
    for (number, page) in pages {
        if stored.remove(&number).as_ref() != Some(&page) {
            batch.put(schema::offline_page(id, number), page);
        }
    }
    stored.into_keys().for_each(|number| _ = batch.delete(schema::offline_page(id, number)));
    match record {
        Some(record) => batch.put(schema::offline(id), record.encode_to_vec()),
        None => batch.delete(schema::offline(id)),
    };
}

fn split(record: &mut Record) -> Pages {
    let Some(EntityRecord { id, role, inventory: Some(bag), .. }) = record.entities.first_mut() else {
        return Pages::new();
    };
    let later = bag.slots.split_off(bag.slots.partition_point(|slot| slot.index < SLOTS_PER_PAGE));
    let pages = later.chunk_by(|a, b| a.index / SLOTS_PER_PAGE == b.index / SLOTS_PER_PAGE).map(|slots| {
        let inventory = Some(Inventory { slots: slots.into(), ..Inventory::default() });
        let page = EntityRecord { id: id.clone(), role: role.clone(), inventory, ..EntityRecord::default() };
        (slots[0].index / SLOTS_PER_PAGE, Record::of(vec![page]).encode_to_vec().into())
    });
    let pages = Pages::from_iter(pages);
    record.pages = pages.keys().copied().collect();
    pages
}

impl WorldStore {
    /// Puts a record together again. Only its own region can be sure that no page changes meanwhile.
    pub(crate) async fn with_pages(
        &self,
        id: EntityId,
        mut record: Record,
    ) -> Result<(Option<EntityRecord>, Pages), Error> {
        let answers =
            self.read_cells(record.pages.iter().map(|&number| schema::offline_page(id, number))).await?;
        let (mut entity, mut pages) = (record.entities.pop(), Pages::new());
        for (number, answer) in record.pages.into_iter().zip(answers) {
            let page = schema::message::<Record>(&answer)?.unwrap_or_default();
            let slots = page.entities.into_iter().flat_map(|it| it.inventory).flat_map(|bag| bag.slots);
            entity.get_or_insert_default().inventory.get_or_insert_default().slots.extend(slots);
            pages.extend(schema::raw(&answer).map(|bytes| (number, bytes)));
        }
        Ok((entity, pages))
    }
}
