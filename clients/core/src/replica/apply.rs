//! Applies a `View`, whole. Everything is taken out before anything is put in, so an entity that goes
//! from one chunk to another never seems to leave.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use marchland_protocol::{Occupant, View, motion};
use marchland_space::{Built, Chunk, EntityId, ObjectId, Solid};

use super::{Entity, HeldChunk, Replica, ViewChanges};
use crate::BadMessage;

/// Entities that have been taken out of their slots, and may yet be put into others.
type Unplaced = BTreeMap<EntityId, Entity>;

impl Replica {
    pub(crate) fn apply(&mut self, view: View) -> Result<ViewChanges, BadMessage> {
        let mut changes = ViewChanges::default();
        let mut unplaced = self.vacate(&view, &mut changes)?;
        for snapshot in view.snapshots {
            self.chunk_mut(snapshot.key)?.set_depleted(snapshot.depleted.into_iter().collect(), &mut changes);
            self.place(snapshot.key, snapshot.occupants, &mut unplaced, &mut changes)?;
        }
        for events in view.events {
            self.place(events.key, events.arrivals, &mut unplaced, &mut changes)?;
            for change in events.healths {
                let entity = self.occupant(events.key, change.slot)?;
                entity.health = change.health;
                changes.updated.push(entity.id);
            }
            for change in events.demeanours {
                let entity = self.occupant(events.key, change.slot)?;
                entity.demeanour = change.demeanour;
                changes.updated.push(entity.id);
            }
            for change in events.values {
                let entity = self.occupant(events.key, change.slot)?;
                changes.values.extend(change.values.keys().map(|name| (entity.id, name.clone())));
                entity.values.extend(change.values);
                entity.values.retain(|_, value| value.kind.is_some());
                changes.updated.push(entity.id);
            }
            changes.events.extend(events.happened);
            if !events.depleted.is_empty() || !events.regrown.is_empty() {
                let held = self.chunk_mut(events.key)?;
                let depleted = held.depleted.iter().copied().chain(events.depleted);
                held.set_depleted(
                    depleted.filter(|index| !events.regrown.contains(index)).collect(),
                    &mut changes,
                );
            }
        }
        motion::read_blocks(&view.motion, |entry| {
            let entity = self.occupant(entry.key, entry.slot)?;
            entry.apply(&mut entity.pose);
            changes.updated.push(entity.id);
            Ok::<_, BadMessage>(())
        })?;
        // One entity may be in several blocks.
        let mut listed = HashSet::with_capacity_and_hasher(changes.updated.len(), Default::default());
        changes.updated.retain(|&id| listed.insert(id));
        changes.left = unplaced.into_values().collect();
        Ok(changes)
    }

    /// Drops and adds chunks, and empties the slots that the view replaces.
    fn vacate(&mut self, view: &View, changes: &mut ViewChanges) -> Result<Unplaced, BadMessage> {
        let mut taken = Vec::new();
        for &key in &view.dropped {
            let held = self.chunks.remove(&key).ok_or(BadMessage::UnknownChunk(key))?;
            if let Some(chunk) = held.chunk {
                self.keys.remove(&chunk.position);
                changes.chunks_left.push(chunk.position);
            }
            taken.extend(held.slots.into_values());
        }
        for packed in &view.statics {
            let chunk = (!packed.personal)
                .then(|| Chunk::unpack(packed, &self.layout, &self.object_types))
                .transpose()?;
            if let Some(chunk) = &chunk {
                self.models.extend(chunk.solids.iter().filter_map(Solid::model));
                self.keys.insert(chunk.position, packed.key);
                changes.chunks_entered.push(chunk.position);
            }
            let held = HeldChunk { chunk, slots: HashMap::default(), depleted: BTreeSet::new() };
            taken.extend(
                self.chunks.insert(packed.key, held).into_iter().flat_map(|old| old.slots.into_values()),
            );
        }
        for snapshot in &view.snapshots {
            taken.extend(self.chunk_mut(snapshot.key)?.slots.drain().map(|(_, entity)| entity));
        }
        for events in &view.events {
            let (key, slots) = (events.key, &mut self.chunk_mut(events.key)?.slots);
            for &slot in &events.leaves {
                taken.push(slots.remove(&slot).ok_or(BadMessage::Slot { key, slot })?);
            }
        }
        let unplaced: Unplaced = taken.into_iter().map(|entity| (entity.id, entity)).collect();
        for (id, entity) in &unplaced {
            self.places.remove(id);
            entity.solid().inspect(|solid| self.built.remove(*id, solid));
        }
        Ok(unplaced)
    }

    fn place(
        &mut self,
        key: u32,
        occupants: Vec<Occupant>,
        unplaced: &mut Unplaced,
        changes: &mut ViewChanges,
    ) -> Result<(), BadMessage> {
        for Occupant { slot, entity, .. } in occupants {
            let sent = entity.unwrap_or_default();
            let id = EntityId::try_from(&sent.id)?;
            if self.entity_in((key, slot)).is_some() {
                return Err(BadMessage::Slot { key, slot });
            }
            if self.places.insert(id, (key, slot)).is_some() {
                return Err(BadMessage::Doubled(id));
            }
            let (description, pose) = (sent.description.unwrap_or_default(), sent.pose.unwrap_or_default());
            let marchland_protocol::Entity { health, demeanour, values, collider, condition, .. } = sent;
            let entity = Entity { id, description, pose, health, demeanour, values, collider, condition };
            match unplaced.remove(&id) {
                Some(before) => changes.note_update(&before, &entity),
                None => changes.entered.push(id),
            }
            if let Some(solid) = entity.solid() {
                self.built.insert(Built { id, solid, is_secret: false });
                self.models.extend(solid.model());
            }
            self.chunk_mut(key)?.slots.insert(slot, entity);
        }
        Ok(())
    }

    fn chunk_mut(&mut self, key: u32) -> Result<&mut HeldChunk, BadMessage> {
        self.chunks.get_mut(&key).ok_or(BadMessage::UnknownChunk(key))
    }

    fn occupant(&mut self, key: u32, slot: u32) -> Result<&mut Entity, BadMessage> {
        self.chunk_mut(key)?.slots.get_mut(&slot).ok_or(BadMessage::Slot { key, slot })
    }
}

impl HeldChunk {
    fn set_depleted(&mut self, depleted: BTreeSet<u32>, changes: &mut ViewChanges) {
        let changed = self.depleted.symmetric_difference(&depleted);
        changes.objects.extend(
            changed.filter_map(|&index| Some(ObjectId { chunk: self.chunk.as_ref()?.position, index })),
        );
        self.depleted = depleted;
    }
}
