//! Applies a `View`, whole. Everything is taken out before anything is put in, so an entity that goes
//! from one chunk to another never seems to leave.

use std::collections::BTreeSet;

use foldhash::HashMap;
use marchland_protocol::{Occupant, View, motion};
use marchland_space::{Chunk, EntityId};

use super::{Entity, HeldChunk, Replica, ViewChanges};
use crate::BadMessage;

impl Replica {
    pub(crate) fn apply(&mut self, view: View) -> Result<ViewChanges, BadMessage> {
        let mut unplaced = self.vacate(&view)?;
        let mut changes = ViewChanges::default();
        for snapshot in view.snapshots {
            self.chunk_mut(snapshot.key)?.depleted = snapshot.depleted.into_iter().collect();
            self.place(snapshot.key, snapshot.occupants, &mut unplaced, &mut changes)?;
        }
        for events in view.events {
            self.place(events.key, events.arrivals, &mut unplaced, &mut changes)?;
            for change in events.healths {
                let entity = self.occupant(events.key, change.slot)?;
                entity.health = change.health;
                changes.updated.push(entity.id);
            }
            let depleted = &mut self.chunk_mut(events.key)?.depleted;
            depleted.extend(events.depleted);
            depleted.retain(|index| !events.regrown.contains(index));
        }
        motion::read_blocks(&view.motion, |entry| {
            let entity = self.occupant(entry.key, entry.slot)?;
            entry.apply(&mut entity.pose);
            changes.updated.push(entity.id);
            Ok::<_, BadMessage>(())
        })?;
        changes.left = unplaced.iter().filter_map(|id| self.entities.remove(id)).collect();
        changes.updated.sort_unstable();
        changes.updated.dedup();
        Ok(changes)
    }

    /// Drops and adds chunks, empties the slots that the view replaces, and returns who was in them.
    fn vacate(&mut self, view: &View) -> Result<BTreeSet<EntityId>, BadMessage> {
        let mut unplaced = BTreeSet::new();
        for &key in &view.dropped {
            let held = self.chunks.remove(&key).ok_or(BadMessage::UnknownChunk(key))?;
            self.keys.remove(&held.chunk.position);
            unplaced.extend(held.slots.into_values());
        }
        for packed in &view.statics {
            let chunk = Chunk::unpack(packed, &self.layout, &self.object_types)?;
            self.keys.insert(chunk.position, packed.key);
            let held = HeldChunk { chunk, slots: HashMap::default(), depleted: BTreeSet::new() };
            unplaced.extend(
                self.chunks.insert(packed.key, held).into_iter().flat_map(|old| old.slots.into_values()),
            );
        }
        for snapshot in &view.snapshots {
            unplaced.extend(self.chunk_mut(snapshot.key)?.slots.drain().map(|(_, id)| id));
        }
        for (key, &slot) in
            view.events.iter().flat_map(|events| events.leaves.iter().map(|slot| (events.key, slot)))
        {
            unplaced.insert(self.chunk_mut(key)?.slots.remove(&slot).ok_or(BadMessage::Slot { key, slot })?);
        }
        Ok(unplaced)
    }

    fn place(
        &mut self,
        key: u32,
        occupants: Vec<Occupant>,
        unplaced: &mut BTreeSet<EntityId>,
        changes: &mut ViewChanges,
    ) -> Result<(), BadMessage> {
        for Occupant { slot, entity } in occupants {
            let sent = entity.unwrap_or_default();
            let id = EntityId::try_from(&sent.id)?;
            if self.chunk_mut(key)?.slots.insert(slot, id).is_some() {
                return Err(BadMessage::Slot { key, slot });
            }
            let (description, pose) = (sent.description.unwrap_or_default(), sent.pose.unwrap_or_default());
            match self.entities.insert(id, Entity { id, description, pose, health: sent.health }) {
                None => changes.entered.push(id),
                Some(_) if unplaced.remove(&id) => changes.updated.push(id),
                Some(_) => return Err(BadMessage::Doubled(id)),
            }
        }
        Ok(())
    }

    fn chunk_mut(&mut self, key: u32) -> Result<&mut HeldChunk, BadMessage> {
        self.chunks.get_mut(&key).ok_or(BadMessage::UnknownChunk(key))
    }

    fn occupant(&mut self, key: u32, slot: u32) -> Result<&mut Entity, BadMessage> {
        let id = self.chunk_mut(key)?.slots.get(&slot).copied();
        id.and_then(|id| self.entities.get_mut(&id)).ok_or(BadMessage::Slot { key, slot })
    }
}
