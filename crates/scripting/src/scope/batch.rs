//! What a scope that has succeeded yields: one change for each entity, however often it was written.

use marchland_cluster_proto::{Speech, Task};
use marchland_space::{EntityId, ZoneId};
use prost::Message;
use smol_str::SmolStr;

use super::{Life, Slot};
use crate::{Field, Place, Value};

#[derive(Debug, Default)]
pub struct Batch {
    /// To the region's own entities.
    pub changes: Vec<Change>,
    /// In the order in which they were asked for. They follow the changes.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub id: EntityId,
    /// Where it was before.
    pub place: Place,
    pub kind: ChangeKind,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeKind {
    /// It replaces any entity with that id.
    Insert,
    Update,
    Delete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub field: Field,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Task(EntityId, Task),
    Broadcast(Speech),
    CloseInstance(ZoneId),
}

impl Batch {
    pub fn may_move_items(&self) -> bool {
        !self.effects.is_empty() || self.changes.iter().any(|change| change.kind == ChangeKind::Insert)
    }
}

impl Change {
    pub(super) fn of(Slot { id, place, life, mut edits, .. }: Slot) -> Option<Self> {
        let kind = match (life, place) {
            (Life::Inserted, _) => ChangeKind::Insert,
            (Life::Kept, Place::Here(_)) => ChangeKind::Update,
            (Life::Deleted, Place::Here(_)) => ChangeKind::Delete,
            _ => return None,
        };
        let is_news =
            |edit: &Edit| edit.before != edit.after || (kind == ChangeKind::Insert && edit.after.is_some());
        edits.retain(|edit| is_news(edit) && !matches!(edit.field, Field::Item(_)));
        (kind != ChangeKind::Update || !edits.is_empty()).then_some(Self { id, place, kind, edits })
    }

    /// What one who cares only for these values is told of it.
    pub fn filtered(&self, interest: &[SmolStr]) -> Option<Self> {
        let is_wanted = |edit: &&Edit| matches!(&edit.field, Field::Value(name) if interest.contains(name));
        let edits = Vec::from_iter(self.edits.iter().filter(is_wanted).cloned());
        (!edits.is_empty()).then_some(Self { edits, ..*self })
    }
}

impl Effect {
    pub fn weight(&self) -> usize {
        match self {
            Self::Task(_, task) => task.encoded_len(),
            Self::Broadcast(speech) => speech.encoded_len(),
            Self::CloseInstance(_) => 0,
        }
    }
}
