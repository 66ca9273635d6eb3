//! Tasks, which reach their entity once, wherever it is.

use std::collections::BTreeMap;

use marchland_kernel::{
    dirty, entity,
    items::{BAG, ContainerId, EquipmentChanged, EquipmentSlot},
    players::kick,
    prelude::*,
    proto::Letter,
    protocol::notice,
    travel,
    value::{Field, codec::Packet},
};
use marchland_scripting::{Job, Operation, Slot, Task};
use serde::{Deserialize, Serialize};

use super::{admission, run};
use crate::state::{Chain, Scripts, in_chain, is_out_of_sight, report};

pub const LETTER: &str = "order";

/// All that one scope has done to one entity of another region. Items that exist already are in its letter.
#[derive(Default, Serialize, Deserialize)]
pub struct Order {
    pub tasks: Vec<Task>,
    /// How many handlers have led to it, one causing the next.
    depth: u32,
    sender: Option<EntityId>,
    /// What sent it, for the ledger.
    note: String,
    /// Who gets its items back, if its target is no more.
    returns_to: Option<EntityId>,
    /// Where they fall, if nobody does.
    sent_from: Option<Vec3>,
    /// It is never refused for lack of room.
    pub is_refund: bool,
}

/// What is due to each bag. It goes in last, so that an item which is given and then taken cannot first spill, and so
/// that what is taken makes room.
type Deliveries = Vec<(Entity, Parcel)>;

/// Items move first, since any other task may set off a script that would find them where they were.
pub fn carry_out(world: &mut World, tasks: Vec<(EntityId, Task)>, enclosed: Option<(Entity, Vec<Parcel>)>) {
    let (mut due, mut others, mut abroad) =
        (Deliveries::new(), Vec::new(), BTreeMap::<_, (Order, Vec<_>)>::new());
    let mut refitted = Vec::new();
    enclosed.into_iter().for_each(|(entity, parcels)| deliver(world, entity, parcels, &mut due));
    let here =
        |world: &World, id| world.resource::<Entities>().get(id).filter(|_| !is_out_of_sight(world, id));
    for (target, task) in tasks {
        let Some(entity) = here(world, target) else {
            abroad.entry(target).or_default().0.tasks.push(task);
            continue;
        };
        let mut taken = None;
        match task {
            Task::Identify(key) if world.get::<Name>(entity).is_none() => {
                _ = world.entity_mut(entity).insert(Name(key))
            }
            Task::Give(wanted) => {
                let parcels = items::mint_stacks(world, &wanted.item, wanted.quantity, Reason::Script);
                due.extend(parcels.into_iter().map(|it| (entity, it.with_metadata(wanted.metadata.clone()))));
            }
            Task::Take { item, quantity, to } => {
                taken = Some((take(world, entity, &item, quantity, &mut due), to))
            }
            Task::TakeStack { slot, items, to } => {
                change_slot(world, entity, &slot, &mut refitted, |world, place| {
                    taken = Some((
                        Vec::from_iter(items::take(world, entity, place, items.quantity, Reason::Script)),
                        to,
                    ));
                })
            }
            Task::SetMetadata(slot, metadata) => {
                change_slot(world, entity, &slot, &mut refitted, |world, place| {
                    items::set_metadata(world, entity, place, metadata)
                });
            }
            task => others.push((entity, task)),
        }
        let Some((parcels, to)) = taken else { continue };
        match to.map(|to| (to, here(world, to))) {
            None => parcels.into_iter().for_each(|parcel| parcel.destroy(world)),
            Some((_, Some(receiver))) => deliver(world, receiver, parcels, &mut due),
            Some((to, None)) => {
                let (order, enclosed) = abroad.entry(to).or_default();
                note_source(order, world.entity(entity));
                enclosed.extend(parcels);
            }
        }
    }
    for (entity, parcel) in due.into_iter().filter(|(_, parcel)| parcel.items().quantity > 0) {
        items::receive(world, entity, parcel);
    }
    for (target, (order, parcels)) in abroad {
        // A script that only names a record has nothing to tell it.
        if !parcels.is_empty() || order.tasks.iter().any(|task| !matches!(task, Task::Identify(_))) {
            let (Chain { depth, sender, .. }, note) =
                (world.resource::<Scripts>().chain, items::current_note(world).into());
            mail::send_items(world, target, &Order { depth, sender, note, ..order }, parcels);
        }
    }
    refitted.into_iter().for_each(|change| _ = announce(world, change));
    let mut others = others.into_iter().peekable();
    while let Some((entity, task)) = others.next() {
        let Task::Write(field, operation) = task else {
            perform(&mut Actor { world, entity }, task);
            continue;
        };
        let mut writes = vec![(field, operation)];
        while let Some((_, Task::Write(field, operation))) =
            others.next_if(|(other, task)| *other == entity && matches!(task, Task::Write(..)))
        {
            writes.push((field, operation));
        }
        write(world, entity, &writes);
    }
}

fn change_slot(
    world: &mut World,
    entity: Entity,
    slot: &Slot,
    refitted: &mut Vec<EquipmentChanged>,
    change: impl FnOnce(&mut World, (ContainerId, u32)),
) {
    match slot {
        &Slot::Bag(slot) => change(world, (BAG, slot)),
        Slot::Equipment(name) => {
            let container = EquipmentSlot::named(name);
            let held =
                |world: &World| world.get::<Containers>(entity)?.slots(container.id()).get(&0).cloned();
            let before = held(world);
            change(world, (container.id(), 0));
            let emptied = before.filter(|_| held(world).is_none()).map(|items| (name.to_string(), items));
            refitted.push(EquipmentChanged { entity, emptied });
        }
    }
}

fn deliver(world: &mut World, entity: Entity, parcels: Vec<Parcel>, due: &mut Deliveries) {
    let id = world.entity(entity).net_id();
    match entity::is_doomed(world, id) && !entity::is_shared(id) {
        true => items::spill_at(world, world.entity(entity).position(), parcels),
        false => due.extend(parcels.into_iter().map(|parcel| (entity, parcel))),
    }
}

/// From the bag first.
fn take(world: &mut World, entity: Entity, item: &str, quantity: u32, due: &mut Deliveries) -> Vec<Parcel> {
    let mut taken = items::take_any(world, entity, item, quantity, Reason::Script);
    let mut lacking = quantity - taken.iter().map(|parcel| parcel.items().quantity).sum::<u32>();
    for (_, parcel) in
        due.iter_mut().filter(|(holder, parcel)| *holder == entity && parcel.items().item == item)
    {
        if lacking == 0 {
            break;
        }
        let part = parcel.split_off(lacking);
        lacking -= part.items().quantity;
        taken.extend((part.items().quantity > 0).then_some(part));
    }
    taken
}

/// Where the order's items go if its target is no more.
fn note_source(order: &mut Order, source: EntityRef) {
    let is_shared = entity::is_shared(source.net_id());
    if is_shared || source.contains::<Character>() {
        order.returns_to = Some(source.net_id());
    }
    order.sent_from = order.sent_from.or((!is_shared).then(|| source.position()));
}

pub fn receive(actor: &mut Actor, order: Order, parcels: Vec<Parcel>) {
    let (target, entity) = (actor.id(), actor.entity);
    super::versions::migrate(actor.world, target);
    if let Err(complaint) = admission::admit_order(actor.world, target, &order, &parcels) {
        report(actor.world, format!("what {} has sent", order.note), complaint);
        return abandon(actor.world, order, parcels);
    }
    dirty::save(actor.world, entity);
    let tasks = order.tasks.into_iter().map(|task| (target, task)).collect();
    let next = |chain: Chain| Chain {
        depth: order.depth,
        is_direct: false,
        ..chain.about(Some(target), order.sender)
    };
    items::noting(actor.world, order.note, |world| {
        in_chain(world, next, |world| carry_out(world, tasks, Some((entity, parcels))))
    });
}

/// For one whose target is no more, or has no room. Its items go back to the character or record that they have come
/// from, or else fall to the ground where they were sent from.
pub fn abandon(world: &mut World, Order { returns_to, sent_from, .. }: Order, parcels: Vec<Parcel>) {
    let parcels = Vec::from_iter(parcels.into_iter().map(|parcel| parcel.because(Reason::Refund)));
    match returns_to {
        _ if parcels.is_empty() => {}
        None => items::spill_at(world, sent_from.unwrap_or_default(), parcels),
        // By the store, since the sender may be the one whose batch is being applied.
        Some(sender) => {
            let refund = mail::pack(world, &Order { sent_from, is_refund: true, ..Order::default() });
            mail::send_later(world, sender, refund, parcels);
        }
    }
}

/// In one scope, so that they make one change, as they would have without a border.
fn write(world: &mut World, entity: Entity, writes: &[(Field, Operation)]) {
    let id = world.entity(entity).net_id();
    if !entity::is_doomed(world, id) {
        run(world, Job::Write(id, writes));
    }
}

fn perform(actor: &mut Actor, task: Task) {
    let (id, entity, is_character) = (actor.id(), actor.entity, actor.get::<Character>().is_some());
    match task {
        Task::Broadcast(packet) => mail::open(actor, &packet),
        _ if entity::is_doomed(actor.world, id) => {}
        Task::Letter(packet) => {
            dirty::save(actor.world, entity);
            mail::open(actor, &packet);
        }
        Task::Act(action) => drop(run(actor.world, Job::Act(id, &action))),
        Task::Destroy => drop(run(actor.world, Job::Destroy(id))),
        Task::Teleport(zone, point) => teleport(actor.world, entity, zone, point),
        Task::Message(event) if is_character => actor.notify(notice::Body::ScriptEvent(event)),
        Task::Kick(reason) if is_character => kick(actor, reason),
        Task::ForceHandoff => travel::force_handoff(actor.world, entity),
        Task::Message(_)
        | Task::Kick(_)
        | Task::Write(..)
        | Task::Give(_)
        | Task::Take { .. }
        | Task::TakeStack { .. }
        | Task::SetMetadata(..)
        | Task::Identify(_) => {}
    }
}

/// A letter from outside the world, for tests.
pub fn order_letter(target: EntityId, tasks: Vec<Task>) -> Letter {
    let body = mail::body_of(Packet::of(LETTER, &Order { tasks, ..Order::default() }));
    Letter { by_sight: !entity::is_shared(target), ..Letter::to_character(target, body) }
}
