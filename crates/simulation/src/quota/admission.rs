//! Weighs what a script's batch, or an order, would add, and refuses all of it if that passes a limit.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Order, Pressure, Teleport, Write, task::Kind, write::Operation};
use marchland_protocol::{EntityKind, ItemStack};
use marchland_scripting::{Batch, Change, ChangeKind, Edit, Effect, Field, Value};
use marchland_space::{EntityId, RegionId, ZoneId};

use super::{MAX_ENTITIES, Quota, Weight, bytes_and_limit, pressure_in};
use crate::{
    entity::{Entities, family},
    items::inventory::{self, Inventory},
    players::Character,
    points::{inside, point},
    scripts::{orders, records},
    setting::Setting,
};

const MAX_BODIES: usize = 4096;
const MAX_ENTITY_BYTES: usize = 1 << 20;
/// A record is read whole whenever it has mail.
const MAX_RECORD_BYTES: usize = 2 << 20;
/// A whole bag goes to its client at every change.
const MAX_WAITING_STACKS: usize = 1024;
/// How many times its limits an entity or a region takes by letter. The sender's side of a deal stands already, so what
/// was under way as the room ran out must still arrive.
const LETTER_HEADROOM: usize = 2;
/// These two are for one commit.
const MAX_SENT_BYTES: usize = 8 << 20;
const MAX_BROADCAST_BYTES: usize = 256 << 10;
/// What a letter or a notice takes beside what it holds.
const ENVELOPE_BYTES: usize = 128;
/// What the store could write in the time that it takes for an entity that comes or goes, and for a stack's place in the ledger.
const ENTITY_BYTES: usize = 512;
const STACK_BYTES: usize = 2 << 10;
/// These count as sent too. They keep the numbers small that get through before a limit elsewhere is heard of here.
const TELEPORT_BYTES: usize = 8 << 10;
const INSTANCE_BYTES: usize = 64 << 10;

pub fn admit_batch(world: &mut World, batch: &Batch, is_by_letter: bool) -> Result<(), String> {
    let mut demand = Demand::default();
    batch.changes.iter().for_each(|change| demand.add_change(world, change));
    batch.effects.iter().try_for_each(|effect| demand.add_effect(world, effect))?;
    demand.check_room(world, if is_by_letter { LETTER_HEADROOM } else { 1 })?;
    let quota = world.resource_mut::<Quota>().into_inner();
    let sent = quota.sent_bytes + demand.sent_bytes + demand.instances.len() * INSTANCE_BYTES;
    let broadcast = quota.broadcast_bytes + demand.broadcast_bytes;
    require(sent <= MAX_SENT_BYTES, || {
        format!("a region's scripts can send {} MiB in one commit", MAX_SENT_BYTES >> 20)
    })?;
    require(broadcast <= MAX_BROADCAST_BYTES, || {
        format!("a region's scripts can say and broadcast {} kB in one commit", MAX_BROADCAST_BYTES >> 10)
    })?;
    (quota.sent_bytes, quota.broadcast_bytes) = (sent, broadcast);
    quota.unsaved_bytes += demand.sent_bytes + demand.saved_bytes;
    Ok(())
}

/// For its items. Its other tasks are jobs, whose batches are weighed as they come.
pub fn admit_order(world: &mut World, target: EntityId, order: &Order) -> Result<(), String> {
    let mut demand = Demand::default();
    for task in order.tasks.iter().filter(|_| !order.is_refund) {
        if let Some(Kind::Give(items) | Kind::Deliver(items)) = &task.kind {
            demand.add_items(world, target, items, 1);
            demand.saved_bytes += count_stacks(world, items) * STACK_BYTES;
        }
    }
    demand.check_room(world, LETTER_HEADROOM)?;
    world.resource_mut::<Quota>().unsaved_bytes += demand.saved_bytes;
    Ok(())
}

/// One who has been sent more than can wait must make room before earning more.
pub fn is_overloaded(bag: &Inventory) -> bool {
    bag.waiting.len() > MAX_WAITING_STACKS
}

#[derive(Default)]
struct Demand {
    entities: isize,
    bodies: usize,
    by_entity: BTreeMap<EntityId, Growth>,
    saved_bytes: usize,
    sent_bytes: usize,
    broadcast_bytes: usize,
    instances: BTreeSet<ZoneId>,
}

#[derive(Clone, Copy, Default)]
struct Growth {
    bytes: isize,
    stacks: isize,
}

impl Demand {
    fn add_change(&mut self, world: &World, change: &Change) {
        let mut bytes = 0;
        for Edit { field, before, after } in &change.edits {
            let weight = field.weight_with(after.as_ref());
            bytes += weight as isize - field.weight_with(before.as_ref()) as isize;
            self.saved_bytes += weight;
            match (field, after) {
                (Field::Kind, Some(kind)) => self.bodies += usize::from(kind.text() == Some("body")),
                // Each is sent a beacon.
                (Field::AlwaysFor, Some(Value::List(players))) => {
                    self.sent_bytes += players.len() * ENVELOPE_BYTES
                }
                _ => {}
            }
        }
        match (change.kind, parts_of(world, change.id)) {
            (ChangeKind::Insert, None) => {
                self.entities += 1;
                self.saved_bytes += ENTITY_BYTES;
            }
            // Its bag spills.
            (ChangeKind::Delete, Some(parts)) if !records::is_one(change.id) => {
                let stacks = parts.get::<Inventory>().map_or(0, |bag| bag.stacks().count());
                self.entities += stacks as isize - 1;
                self.saved_bytes += ENTITY_BYTES + stacks * STACK_BYTES;
            }
            _ => {}
        }
        if bytes != 0 || change.kind == ChangeKind::Insert {
            self.by_entity.entry(change.id).or_default().bytes += bytes;
        }
    }

    fn add_effect(&mut self, world: &World, effect: &Effect) -> Result<(), String> {
        let (target, task) = match effect {
            Effect::Broadcast(_)
            | Effect::Task(_, marchland_cluster_proto::Task { kind: Some(Kind::Say(_)) }) => {
                self.broadcast_bytes += effect.weight() + ENVELOPE_BYTES;
                return Ok(());
            }
            Effect::CloseInstance(zone) => return Ok(_ = self.instances.insert(*zone)),
            Effect::Task(target, task) => (*target, &task.kind),
        };
        self.sent_bytes += effect.weight() + ENVELOPE_BYTES;
        match task {
            Some(Kind::Identify(_)) => Ok(()),
            Some(Kind::Give(items)) => self.add_gift(world, target, items),
            Some(Kind::Take(take)) => {
                let items =
                    ItemStack { item: take.item.clone(), quantity: take.quantity, ..ItemStack::default() };
                self.add_items(world, target, &items, -1);
                EntityId::try_from(&take.to).map_or(Ok(()), |to| self.add_gift(world, to, &items))
            }
            Some(Kind::Teleport(to)) => self.add_teleport(world, target, to),
            _ if self.is_here(world, target) => Ok(()),
            Some(Kind::Write(write)) => check_pressure(world, target, may_grow(write)),
            _ => check_pressure(world, target, false),
        }
    }

    fn add_gift(&mut self, world: &World, to: EntityId, items: &ItemStack) -> Result<(), String> {
        self.sent_bytes += count_stacks(world, items) * STACK_BYTES;
        if self.is_here(world, to) {
            self.add_items(world, to, items, 1);
            return Ok(());
        }
        check_pressure(world, to, true)
    }

    fn add_items(&mut self, world: &World, holder: EntityId, items: &ItemStack, sign: isize) {
        let (stacks, growth) =
            (sign * count_stacks(world, items) as isize, self.by_entity.entry(holder).or_default());
        growth.stacks += stacks;
        growth.bytes += stacks * inventory::weight_of(items) as isize;
    }

    fn add_teleport(&mut self, world: &World, traveller: EntityId, to: &Teleport) -> Result<(), String> {
        let setting = world.resource::<Setting>();
        let Some((zone, layout)) = to.zone.parse().ok().and_then(|zone| setting.game.zone(zone)) else {
            return Ok(());
        };
        let goal = to.point.map_or(zone.spawn_area().centre(), |it| point(Some(it)));
        let region = layout.region_at(inside(layout.bounds, goal));
        if region == setting.region {
            return Ok(());
        }
        if region.zone.instance != 0 {
            require(!world.resource::<Quota>().no_room_for_instances, || {
                "the zone nodes have no room for more instances".into()
            })?;
            self.instances.insert(region.zone);
        }
        let members = match world.resource::<Entities>().get(traveller) {
            Some(root) => family::members(world, root),
            None => Vec::new(),
        };
        let is_a_players = members.iter().any(|&member| world.entity(member).contains::<Character>())
            || (!self.is_here(world, traveller) && orders::route(world, traveller).1);
        self.sent_bytes += members.len().max(1) * TELEPORT_BYTES;
        if is_a_players { Ok(()) } else { check_pressure_in(world, region, true) }
    }

    /// Or about to be.
    fn is_here(&self, world: &World, id: EntityId) -> bool {
        self.by_entity.contains_key(&id)
            || (world.resource::<Entities>().contains(id) && !records::is_out_of_sight(world, id))
    }

    fn check_room(&self, world: &World, headroom: usize) -> Result<(), String> {
        // What is over a limit already can still shrink.
        let fits = |present: usize, growth: isize, most: usize| {
            growth <= 0 || present + growth.unsigned_abs() <= most * headroom
        };
        let (mut entities, mut bytes, mut characters_bytes) = (self.entities, 0, 0);
        for (&id, &growth) in &self.by_entity {
            let parts = parts_of(world, id);
            let (what, most) = if records::is_one(id) {
                ("a shared record", MAX_RECORD_BYTES)
            } else {
                ("an entity", MAX_ENTITY_BYTES)
            };
            let weight = parts.and_then(|it| it.get::<Weight>()).map_or(0, |it| it.total());
            require(fits(weight, growth.bytes, most), || {
                format!("{what} holds at most {} MiB of values and items", most >> 20)
            })?;
            match parts.filter(|it| it.contains::<Character>()).and_then(|it| it.get::<Inventory>()) {
                Some(bag) => {
                    require(fits(bag.waiting.len(), growth.stacks, MAX_WAITING_STACKS), || {
                        format!("at most {MAX_WAITING_STACKS} stacks can wait for room in a character's bag")
                    })?;
                    characters_bytes += growth.bytes;
                }
                None => {
                    // What does not fit falls to the ground.
                    entities += if records::is_one(id) { 0 } else { growth.stacks.max(0) };
                    bytes += growth.bytes;
                }
            }
        }
        let (present, (held, most)) = (world.resource::<Entities>(), bytes_and_limit(world));
        require(fits(present.len(), entities, MAX_ENTITIES), || {
            format!("a region holds at most {MAX_ENTITIES} entities")
        })?;
        require(fits(present.count(EntityKind::Body), self.bodies as isize, MAX_BODIES), || {
            format!("a region holds at most {MAX_BODIES} bodies")
        })?;
        // Characters have room of their own, so that whoever fills a region cannot stop others' progress in it.
        require(fits(held, bytes, most) && fits(held, characters_bytes, 2 * most), || {
            let hint = if self.by_entity.keys().any(|&id| records::is_one(id)) {
                " (a sixteenth of scripts.records)"
            } else {
                ""
            };
            format!("a region holds at most {} MiB of values and items{hint}", most >> 20)
        })
    }
}

fn parts_of(world: &World, id: EntityId) -> Option<EntityRef<'_>> {
    world.resource::<Entities>().get(id).map(|entity| world.entity(entity))
}

fn count_stacks(world: &World, items: &ItemStack) -> usize {
    items.quantity.div_ceil(world.resource::<Setting>().game.max_stack(&items.item).max(1)) as usize
}

fn may_grow(write: &Write) -> bool {
    match &write.operation {
        Some(Operation::Set(value)) => value.kind.is_some(),
        Some(Operation::Add(_) | Operation::Append(_)) => true,
        Some(Operation::Remove(_)) | None => false,
    }
}

/// Of the region that has `target`. A character needs none of its room.
fn check_pressure(world: &World, target: EntityId, grows: bool) -> Result<(), String> {
    let (region, may_be_a_character) = orders::route(world, target);
    check_pressure_in(world, region, grows && (!may_be_a_character || records::is_one(target)))
}

fn check_pressure_in(world: &World, region: RegionId, needs_room: bool) -> Result<(), String> {
    match pressure_in(world, region) {
        Pressure::Backlogged => Err(format!("the region {region} has more mail than it can read just now")),
        Pressure::Full if needs_room => Err(format!("the region {region} is full")),
        _ => Ok(()),
    }
}

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<(), String> {
    holds.then_some(()).ok_or_else(complaint)
}
