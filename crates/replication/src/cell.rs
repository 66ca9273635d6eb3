//! One chunk's occupants, and how its blocks are encoded.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
    sync::Arc,
};

use marchland_protocol::{
    ChunkEvents, ChunkSnapshot, ChunkStatic, Collider, Condition, Demeanour, DemeanourChange, Description,
    Entity, Event, Health, HealthChange, Occupant, Pose, Value, ValueChange, View, motion,
};
use marchland_space::{ChunkPos, EntityId, ZoneId};
use prost::Message;
use slab::Slab;

use crate::{
    message::{EVENTS, put_varint},
    row::Row,
    tier::Tier,
};

/// A piece of a `View`, encoded when the first client needs it. Protobuf joins repeated fields when their bytes are joined.
#[derive(Default)]
struct Block(Option<Box<[u8]>>);

impl Block {
    fn get(&mut self, view: impl FnOnce() -> View) -> &[u8] {
        self.0.get_or_insert_with(|| view().encode_to_vec().into())
    }
}

/// An occupant as clients know it, but for its pose.
struct OccupantState {
    id: EntityId,
    description: Option<Arc<Description>>,
    collider: Option<Box<Collider>>,
    condition: Option<Box<Condition>>,
    health: Option<Health>,
    demeanour: Option<Demeanour>,
    values: BTreeMap<String, Value>,
}

impl OccupantState {
    fn of(row: &Row, description: Option<Arc<Description>>) -> Self {
        Self {
            id: row.id,
            description,
            collider: row.collider.clone(),
            condition: row.condition.clone(),
            health: row.health,
            demeanour: row.demeanour,
            values: row.values.clone(),
        }
    }

    fn in_slot(&self, slot: usize, pose: Pose) -> Occupant {
        let entity = Entity {
            id: self.id.into(),
            description: self.description.as_deref().cloned(),
            collider: self.collider.clone(),
            condition: self.condition.clone(),
            pose: Some(pose),
            health: self.health,
            demeanour: self.demeanour,
            values: self.values.clone(),
        };
        Occupant { slot: slot as u32, entity: Some(entity) }
    }
}

/// What every beat reads of it comes first, in as few cache lines as can be.
#[repr(C, align(64))]
pub(crate) struct Cell {
    pub viewers: u32,
    pub key: u32,
    /// Whether each of `baselines` is out of date.
    is_behind: [bool; Tier::ALL.len()],
    /// This beat's, if it has any.
    events: Option<Box<ChunkEvents>>,
    snapshot_block: Block,
    /// By slot.
    poses: Vec<Pose>,
    /// The poses that the clients of each tier hold.
    baselines: [Vec<Pose>; Tier::ALL.len()],

    occupants: Slab<OccupantState>,
    depleted: BTreeSet<u32>,
    static_block: Block,
    pub zone: ZoneId,
    pub chunk: ChunkPos,
}

impl Cell {
    pub fn new(key: u32, zone: ZoneId, chunk: ChunkPos) -> Self {
        Self {
            zone,
            chunk,
            viewers: 0,
            key,
            occupants: Slab::new(),
            poses: Vec::new(),
            baselines: Default::default(),
            is_behind: Default::default(),
            depleted: BTreeSet::new(),
            events: None,
            static_block: Block::default(),
            snapshot_block: Block::default(),
        }
    }

    pub fn is_unused(&self) -> bool {
        self.viewers == 0 && self.occupants.is_empty() && self.depleted.is_empty()
    }

    /// Of each occupant, with its slot.
    pub fn poses(&self) -> impl Iterator<Item = (usize, &Pose)> {
        self.occupants.iter().map(|(slot, _)| (slot, &self.poses[slot]))
    }

    pub fn pose(&self, slot: usize) -> Pose {
        self.poses[slot]
    }

    pub fn baseline(&self, tier: Tier, slot: usize) -> Pose {
        self.baselines[tier.index()][slot]
    }

    /// In this beat.
    pub fn was_vacated(&self, slot: usize) -> bool {
        self.events.as_ref().is_some_and(|events| events.leaves.contains(&(slot as u32)))
    }

    /// `description` is the row's, as this cell's viewers may know it.
    pub fn admit(&mut self, row: &Row, description: Option<Arc<Description>>) -> usize {
        let slot = self.occupants.insert(OccupantState::of(row, description));
        let arrival = self.occupants[slot].in_slot(slot, row.pose);
        self.events().arrivals.push(arrival);
        self.overwrite(slot, row.pose);
        slot
    }

    pub fn dismiss(&mut self, slot: usize) {
        self.occupants.remove(slot);
        self.events().leaves.push(slot as u32);
        self.overwrite(slot, Pose::default());
    }

    /// Takes on the row's description and values. Returns its slot, which a new description, collider or condition changes.
    pub fn revise(&mut self, slot: usize, row: &Row, description: Option<Arc<Description>>) -> usize {
        let occupant = &mut self.occupants[slot];
        if occupant.description != description
            || occupant.collider != row.collider
            || occupant.condition != row.condition
        {
            self.dismiss(slot);
            return self.admit(row, description);
        }
        if occupant.values != row.values {
            let before = std::mem::replace(&mut occupant.values, row.values.clone());
            let set = row.values.iter().filter(|&(name, value)| before.get(name) != Some(value));
            let removed =
                before.keys().filter(|&name| !row.values.contains_key(name)).map(|name| (name, &Value::NIL));
            let values = set.chain(removed).map(|(name, value)| (name.clone(), value.clone())).collect();
            self.events().values.push(ValueChange { slot: slot as u32, values });
        }
        slot
    }

    pub fn update_pose(&mut self, slot: usize, pose: Pose) {
        (self.poses[slot], self.is_behind) = (pose, [true; Tier::ALL.len()]);
    }

    pub fn update_condition(&mut self, slot: usize, row: &Row) {
        if std::mem::replace(&mut self.occupants[slot].health, row.health) != row.health {
            self.events().healths.push(HealthChange { slot: slot as u32, health: row.health });
        }
        if std::mem::replace(&mut self.occupants[slot].demeanour, row.demeanour) != row.demeanour {
            self.events().demeanours.push(DemeanourChange { slot: slot as u32, demeanour: row.demeanour });
        }
    }

    pub fn announce(&mut self, event: Event) {
        self.events().happened.push(event);
    }

    pub fn set_depleted(&mut self, index: u32, depleted: bool) {
        let ChunkEvents { depleted: now_depleted, regrown, .. } = self.events();
        let (news, outdated) = if depleted { (now_depleted, regrown) } else { (regrown, now_depleted) };
        outdated.retain(|&other| other != index);
        news.push(index);
        match depleted {
            true => self.depleted.insert(index),
            false => self.depleted.remove(&index),
        };
    }

    pub fn forget_ground(&mut self) {
        self.static_block = Block::default();
    }

    pub fn static_block(&mut self, generate: impl FnOnce() -> ChunkStatic) -> &[u8] {
        self.static_block
            .get(|| View { statics: vec![ChunkStatic { key: self.key, ..generate() }], ..View::default() })
    }

    /// Leaves a client with the baseline of [`Tier::FULL_RATE`].
    pub fn snapshot_block(&mut self) -> &[u8] {
        self.snapshot_block.get(|| {
            let occupants = self.occupants.iter().map(|(slot, it)| it.in_slot(slot, self.poses[slot]));
            let depleted = self.depleted.iter().copied().collect();
            View {
                snapshots: vec![ChunkSnapshot { key: self.key, occupants: occupants.collect(), depleted }],
                ..View::default()
            }
        })
    }

    pub fn write_events(&self, bytes: &mut Vec<u8>) {
        if let Some(events) = &self.events {
            bytes.push(EVENTS);
            events.encode_length_delimited(bytes).expect("a Vec has room");
        }
    }

    /// Bare varints, to be joined with other chunks' into one `View.motion`.
    pub fn write_motion(&self, tier: Tier, bytes: &mut Vec<u8>) {
        if self.is_behind[tier.index()] {
            motion::write_block(self.key, &self.baselines[tier.index()], &self.poses, |it| {
                put_varint(bytes, it)
            });
        }
    }

    pub fn advance(&mut self, beat: u64) {
        for tier in Tier::ALL.into_iter().filter(|tier| tier.is_due(beat)) {
            if take(&mut self.is_behind[tier.index()]) {
                self.baselines[tier.index()].copy_from_slice(&self.poses);
            }
        }
        (self.events, self.snapshot_block) = (None, Block::default());
    }

    fn events(&mut self) -> &mut ChunkEvents {
        self.events.get_or_insert_with(|| Box::new(ChunkEvents { key: self.key, ..ChunkEvents::default() }))
    }

    /// An event reaches every tier at once, so it sets the pose in every baseline.
    fn overwrite(&mut self, slot: usize, pose: Pose) {
        for poses in self.baselines.iter_mut().chain([&mut self.poses]) {
            poses.resize(poses.len().max(slot + 1), Pose::default());
            poses[slot] = pose;
        }
    }
}
