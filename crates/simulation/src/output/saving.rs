//! Gathers changes into commits. One commit is in flight at a time, and each is a consistent cut.
//!
//! Anything of value joins the very next commit. Poses and regenerating stats wait for the soft save,
//! once a second.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    mem::take,
};

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{
    Commit, Durable, OfflineChange, Pressure, Reason, Record, RecordChange, Speech, names,
};
use marchland_protocol::HarvestOutcome;
use marchland_space::{ChunkPos, EntityId, Random, Vec3Swizzles};
use prost::Message;

use super::private::{self, Committed};
use crate::{
    border::post::Post,
    entity::{self, NetId, Parts, authority::Licence, to_record, traits::Traits},
    harvest::{self, Harvesting},
    items::{
        inventory::Inventory,
        ledger::{self, Ledger},
        trades::Trading,
    },
    movement::Placement,
    npcs::{Mind, Npc},
    physics::bodies::Rigid,
    players::{Actor, Character, notices::Notices, session::Session, timers::Timers},
    quota::{self, Quota},
    scripts::orders::Forwardings,
    setting::{Setting, Tick},
    spawners::Spawning,
    vitals::{Health, Stats},
    zones::{instances::Instance, portals::Gates},
};

/// Which record holds an entity.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordKey {
    /// The region's own state: held letters, spawners, gates, forwardings and its life as an instance.
    Region,
    Entity(EntityId),
    /// NPCs are many and all move, so those that entered the World in one chunk share a record.
    Npcs(ChunkPos),
}

impl fmt::Display for RecordKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Region => f.write_str("region"),
            Self::Entity(id) => f.write_str(&names::entity_key(id)),
            Self::Npcs(ChunkPos { x, z }) => write!(f, "npcs:{x}.{z}"),
        }
    }
}

#[derive(Resource, Default)]
pub struct Saving {
    members: BTreeMap<RecordKey, BTreeMap<EntityId, Entity>>,
    dirty: BTreeSet<RecordKey>,
    /// The keys that the region was loaded from. Its first commit replaces them all.
    pub loaded_keys: BTreeSet<String>,
    offline: BTreeMap<Bytes, Option<Record>>,
    deleted: Vec<Bytes>,
    pub mail_cursor: u64,
    /// They go out with the next commit.
    pub speeches: Vec<Speech>,
    /// This tick's commit is the last, and holds every record.
    pub everything: bool,
    /// The commit in flight has just landed.
    pub landed: bool,
    pub committing: bool,
    in_flight: Option<InFlight>,
    /// All of value that changed up to this tick is in the store.
    pub committed_tick: u64,
}

struct InFlight {
    tick: u64,
    /// What each character's player may be told once it lands.
    characters: Vec<(EntityId, Durable)>,
}

impl Saving {
    pub fn touch_region(&mut self) {
        self.dirty.insert(RecordKey::Region);
    }

    pub fn forget_offline(&mut self, character: Bytes) {
        self.offline.insert(character, None);
    }
}

pub fn enrol(world: &mut World, entity: Entity) {
    let (layout, parts) = (world.resource::<Setting>().layout, world.entity(entity));
    let (id, chunk) = (parts.part::<NetId>().0, layout.chunk_at(parts.part::<Placement>().position.xz()));
    let key = if parts.contains::<Npc>() { RecordKey::Npcs(chunk) } else { RecordKey::Entity(id) };
    world.entity_mut(entity).insert(key);
    let mut saving = world.resource_mut::<Saving>();
    saving.members.entry(key).or_default().insert(id, entity);
    saving.dirty.insert(key);
}

/// Makes the entity, as it is at the end of this tick, part of the next commit.
pub fn touch(world: &mut World, entity: Entity) {
    let key = *world.entity(entity).part::<RecordKey>();
    world.resource_mut::<Saving>().dirty.insert(key);
}

pub fn withdraw(world: &mut World, entity: Entity) {
    let parts = world.entity(entity);
    let (id, key) = (parts.part::<NetId>().0, *parts.part::<RecordKey>());
    let mut saving = world.resource_mut::<Saving>();
    let members = saving.members.entry(key).or_default();
    members.remove(&id);
    if members.is_empty() {
        saving.members.remove(&key);
    }
    saving.dirty.insert(key);
}

/// A character or a shared record, and after it what it carries.
pub fn save_offline(world: &mut World, members: &[Entity]) {
    harvest::end(&mut Actor { world, entity: members[0] }, HarvestOutcome::Cancelled);
    world.entity_mut(members[0]).remove::<Session>();
    let record = entity::to_family_record(world, members, |record| record);
    if world.get::<Character>(members[0]).is_some_and(|character| character.deleted) {
        ledger::write_off(world, &record, Reason::Deletion);
        return world.resource_mut::<Saving>().deleted.push(record.id);
    }
    world.resource_mut::<Saving>().offline.insert(record.id.clone(), Some(Record::of(vec![record])));
}

pub fn release_committed_state(world: &mut World) {
    let mut saving = world.resource_mut::<Saving>();
    let landed = take(&mut saving.landed);
    let Some(commit) = saving.in_flight.take_if(|_| landed) else { return };
    saving.committed_tick = commit.tick;
    for (id, durable) in commit.characters {
        if let Some(mut committed) = entity::find(world, id).and_then(|entity| world.get_mut(entity)) {
            Mut::<Committed>::set_if_neq(&mut committed, Committed(durable));
        }
    }
}

type ValueChanged =
    Or<(Changed<Character>, Changed<Inventory>, Changed<Notices>, Changed<Traits>, Changed<Trading>)>;
type Drifted = Or<(
    Changed<Placement>,
    Changed<Health>,
    Changed<Stats>,
    Changed<Harvesting>,
    Changed<Timers>,
    Changed<Mind>,
    Changed<Rigid>,
    Changed<Licence>,
)>;

pub fn mark_changes_of_value(mut saving: ResMut<Saving>, changed: Query<&RecordKey, ValueChanged>) {
    saving.dirty.extend(&changed);
}

/// Each region has its own moment in the second, so that they do not all write at once.
pub fn is_soft_save_due(tick: Res<Tick>, setting: Res<Setting>, mut last_second: Local<u64>) -> bool {
    let moment = Random::new(0).at(ChunkPos { x: setting.region.x, z: setting.region.z }).next_u64();
    let rate = u64::from(setting.game.tick_rate);
    // Not "is this the tick", which an overloaded region may skip.
    let second = (tick.number + moment % rate) / rate;
    std::mem::replace(&mut *last_second, second) != second
}

/// Sees every change since it last ran.
pub fn mark_drift(mut saving: ResMut<Saving>, drifted: Query<&RecordKey, Drifted>) {
    // NPCs that share a record mostly follow each other.
    let mut last = None;
    saving.dirty.extend(drifted.iter().filter(|&&key| last.replace(key) != Some(key)));
}

/// `None` if nothing has changed, or if the last commit is still in flight.
pub fn cut_commit(world: &mut World) -> Option<Commit> {
    if world.resource::<Saving>().committing {
        return None;
    }
    let &Tick { number: tick, millis, .. } = world.resource();
    let ledger = world.resource_mut::<Ledger>().take_lines(tick, millis);
    let quota = world.resource_mut::<Quota>().into_inner();
    (quota.sent_bytes, quota.broadcast_bytes, quota.unsaved_bytes) = (0, 0, 0);
    let mut post = world.resource_mut::<Post>();
    let (mail_cursor, postings, lookups) = (post.cursor, take(&mut post.outgoing), post.take_lookups());
    let saving = world.resource_mut::<Saving>().into_inner();
    if saving.everything {
        saving.dirty.extend(saving.members.keys());
    }
    let (dirty, offline, loaded_keys) =
        (take(&mut saving.dirty), take(&mut saving.offline), take(&mut saving.loaded_keys));
    let (speeches, deleted) = (take(&mut saving.speeches), take(&mut saving.deleted));
    // Lookups, offline records and deletions always come with a dirty record.
    if std::mem::replace(&mut saving.mail_cursor, mail_cursor) == mail_cursor
        && dirty.is_empty()
        && postings.is_empty()
        && speeches.is_empty()
        && ledger.is_empty()
    {
        saving.committed_tick = tick;
        return None;
    }

    let mut characters = Vec::new();
    let mut records: BTreeMap<_, _> = loaded_keys.into_iter().map(|key| (key, None)).collect();
    records.extend(dirty.into_iter().map(|key| (key.to_string(), write_record(world, key, &mut characters))));

    world.resource_mut::<Saving>().in_flight = Some(InFlight { tick, characters });
    Some(Commit {
        records: records.into_iter().map(|(key, record)| RecordChange { key, record }).collect(),
        offline: offline.into_iter().map(|(character, record)| OfflineChange { character, record }).collect(),
        postings,
        mail_cursor,
        lookups,
        speeches,
        deleted,
        ledger,
        pressure: if quota::is_full(world) { Pressure::Full } else { Pressure::Unspecified }.into(),
    })
}

fn write_record(world: &World, key: RecordKey, characters: &mut Vec<(EntityId, Durable)>) -> Option<Bytes> {
    if key == RecordKey::Region {
        return Some(region_record(world).encode_to_vec().into());
    }
    let records = world.resource::<Saving>().members.get(&key)?.iter().map(|(&id, &entity)| {
        let entity = world.entity(entity);
        if key == RecordKey::Entity(id) && entity.contains::<Character>() {
            characters.push((id, private::durable(entity)));
        }
        to_record(entity)
    });
    Some(Record::encode_each(records).into())
}

pub fn region_record(world: &World) -> Record {
    let held = world.resource::<Post>().held().map(|held| held.letter.clone()).collect();
    let Spawning { seeded, vacancies } = world.resource();
    Record {
        held,
        seeded: seeded.values().cloned().collect(),
        vacancies: vacancies.clone(),
        gates: world.resource::<Gates>().0.clone(),
        instance: world.resource::<Instance>().0.clone(),
        forwardings: world.resource::<Forwardings>().to_messages(),
        resting_bytes: world.resource::<Quota>().resting_bytes as u64,
        ..Record::of(Vec::new())
    }
}

/// The other direction of [`region_record`]. Records of entities have nothing for it.
pub fn restore_region(world: &mut World, record: Record) {
    record.held.into_iter().for_each(|letter| world.resource_mut::<Post>().hold(letter));
    let mut spawning = world.resource_mut::<Spawning>();
    spawning.seeded.extend(record.seeded.into_iter().map(|next| (next.spawner.clone(), next)));
    spawning.vacancies.extend(record.vacancies);
    world.resource_mut::<Gates>().0.extend(record.gates);
    world.resource_mut::<Forwardings>().restore(&record.forwardings);
    world.resource_mut::<Quota>().resting_bytes += record.resting_bytes as usize;
    if record.instance.is_some() {
        world.resource_mut::<Instance>().0 = record.instance;
    }
}
