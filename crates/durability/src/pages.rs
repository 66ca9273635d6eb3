//! A shared record's bag and values are stored in pages, so that a change writes one of them and not all.
//!
//! The first is in the record's own cell. Each other is a record too, with nothing but its slots and values, so audits and backups
//! need not know of pages.

use std::{collections::BTreeMap, mem::take};

use bytes::Bytes;
use marchland_cluster_proto::{EntityRecord, Record, stock::is_shared_record};

use marchland_space::EntityId;
use marchland_store::Batch;
use prost::Message;

use crate::{Error, WorldStore, schema};

const SLOTS_PER_PAGE: u32 = 128;
/// Values of more bytes than this in all are spread over that many pages, by their names.
const MAX_UNPAGED_VALUE_BYTES: usize = 16 << 10;
const VALUE_PAGES: u32 = 61;
/// Above every page of a bag.
const FIRST_VALUE_PAGE: u32 = 1 << 30;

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
    let Some(EntityRecord { id, role, inventory, fields, .. }) = record.entities.first_mut() else {
        return Pages::new();
    };
    let (mut pages, blank) =
        (BTreeMap::new(), || EntityRecord { id: id.clone(), role: role.clone(), ..EntityRecord::default() });
    if let Some(bag) = inventory {
        for slot in bag.slots.split_off(bag.slots.partition_point(|slot| slot.index < SLOTS_PER_PAGE)) {
            let page = pages.entry(slot.index / SLOTS_PER_PAGE).or_insert_with(blank);
            page.inventory.get_or_insert_default().slots.push(slot);
        }
    }
    if fields.iter().map(|(name, value)| name.len() + value.encoded_len()).sum::<usize>()
        > MAX_UNPAGED_VALUE_BYTES
    {
        for (name, value) in take(fields) {
            pages.entry(page_of_value(&name)).or_insert_with(blank).fields.insert(name, value);
        }
    }
    record.pages = pages.keys().copied().collect();
    pages.into_iter().map(|(number, page)| (number, Record::of(vec![page]).encode_to_vec().into())).collect()
}

fn page_of_value(name: &str) -> u32 {
    FIRST_VALUE_PAGE + name.bytes().fold(0, |page, byte| (page * 256 + u32::from(byte)) % VALUE_PAGES)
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
            for EntityRecord { inventory, fields, .. } in page.entities {
                let entity = entity.get_or_insert_default();
                entity.fields.extend(fields);
                if let Some(bag) = inventory {
                    entity.inventory.get_or_insert_default().slots.extend(bag.slots);
                }
            }
            pages.extend(schema::raw(&answer).map(|bytes| (number, bytes)));
        }
        Ok((entity, pages))
    }
}
