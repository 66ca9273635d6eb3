//! Tasks, which reach their entity once, wherever it is.
//!
//! An order for a character follows it as any letter does. One for another entity goes to the region that was
//! seen to have it, and each region that has just handed that on keeps a forwarding address, in the same commit.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Forwarding, Letter, Order, Reason, Task, Write, letter::Body, task::Kind};
use marchland_game::shared;
use marchland_protocol::{ItemStack, notice};
use marchland_scripting::{Field, Job};
use marchland_space::{EntityId, Land, RegionId, Vec3Swizzles, wire};

use super::{Scripts, bags::Deliveries, declared, records};
use crate::{
    border::{ghosts::Ghosts, handoff, post},
    combat::hits,
    entity::{self, Entities, NetId, Parts},
    items::{
        ground,
        ledger::{self, Ledger, Parcel},
    },
    land::Terrain,
    movement::Placement,
    npcs::reactions,
    output::saving::{self, Saving},
    players::{Actor, Character, chat, session},
    points::{inside, point},
    quota::admission,
    setting::Setting,
    zones::travel,
};

/// Far longer than a letter is under way. It counts only while the region runs, and so reads its mail.
const FORWARDING_SECONDS: u32 = 30;
/// It ends the chase after an entity that has been destroyed, while neighbours still show it.
const MAX_HOPS: u32 = 32;

/// Where each has gone, and for how many more ticks that is kept.
#[derive(Resource, Default)]
pub struct Forwardings(pub BTreeMap<EntityId, (RegionId, u32)>);

impl Forwardings {
    pub fn to_messages(&self) -> Vec<Forwarding> {
        let message = |(&id, &(region, ticks_left)): (&EntityId, &(RegionId, u32))| Forwarding {
            entity: id.into(),
            region: region.to_string(),
            ticks_left,
        };
        self.0.iter().map(message).collect()
    }

    pub fn restore(&mut self, messages: &[Forwarding]) {
        let entry = |it: &Forwarding| {
            Some((EntityId::try_from(&it.entity).ok()?, (it.region.parse().ok()?, it.ticks_left)))
        };
        self.0.extend(messages.iter().filter_map(entry));
    }
}

pub fn leave_address(world: &mut World, id: EntityId, to: RegionId) {
    if declared(world).has_handlers() {
        let ticks = FORWARDING_SECONDS * world.resource::<Setting>().game.tick_rate;
        world.resource_mut::<Forwardings>().0.insert(id, (to, ticks));
        world.resource_mut::<Saving>().touch_region();
    }
}

pub fn age_forwardings(mut forwardings: ResMut<Forwardings>) {
    forwardings.0.retain(|_, (_, ticks_left)| {
        *ticks_left = ticks_left.saturating_sub(1);
        *ticks_left > 0
    });
}

/// Items move first, since any other task may set off a script that would find them where they were.
pub fn carry_out(world: &mut World, tasks: Vec<(EntityId, Task)>) {
    let (mut deliveries, mut others, mut abroad) =
        (Deliveries::default(), Vec::new(), BTreeMap::<_, Order>::new());
    let mut pending = Vec::from_iter(tasks.into_iter().rev().map(|(target, task)| (target, task, None)));
    while let Some((target, task, source)) = pending.pop() {
        let here =
            world.resource::<Entities>().get(target).filter(|_| !records::is_out_of_sight(world, target));
        let Some(entity) = here else {
            let order = abroad.entry(target).or_default();
            order.tasks.push(task);
            source.into_iter().for_each(|source| note_source(world, order, source));
            continue;
        };
        match task.kind {
            Some(Kind::Identify(key)) => records::identify(world, entity, key),
            Some(Kind::Give(items)) => deliveries.mint(world, entity, &items),
            Some(Kind::Deliver(items)) => {
                let parcel = Parcel::from_letter(target, items, Reason::Script);
                match entity::is_doomed(world, target) && !records::is_one(target) {
                    true => {
                        _ = ground::put_at(
                            world,
                            world.entity(entity).part::<Placement>().position,
                            parcel,
                            None,
                        )
                    }
                    false => deliveries.add(entity, parcel),
                }
            }
            Some(Kind::Take(take)) => {
                for parcel in deliveries.take(world, entity, &take).into_iter().rev() {
                    let Ok(to) = EntityId::try_from(&take.to) else {
                        parcel.destroy(world);
                        continue;
                    };
                    pending.push((to, delivery(parcel.enclose(world, to)), Some(entity)));
                }
            }
            kind => others.extend(kind.map(|kind| (entity, kind))),
        }
    }
    deliveries.complete(world);
    // A script that only names a record has nothing to tell it.
    abroad.retain(|_, order| order.tasks.iter().any(|task| !matches!(task.kind, Some(Kind::Identify(_)))));
    for (target, order) in abroad {
        let (&Scripts { depth, sender, .. }, note) =
            (world.resource(), world.resource::<Ledger>().note.clone());
        let sender = sender.map(Into::into).unwrap_or_default();
        send(world, target, Order { target: target.into(), depth, note, sender, ..order });
    }
    let mut others = others.into_iter().peekable();
    while let Some((entity, task)) = others.next() {
        let Kind::Write(first) = task else {
            perform(world, entity, task);
            continue;
        };
        let mut writes = vec![first];
        while let Some((_, Kind::Write(next))) =
            others.next_if(|(other, task)| *other == entity && matches!(task, Kind::Write(_)))
        {
            writes.push(next);
        }
        write(world, entity, &writes);
    }
}

fn delivery(items: ItemStack) -> Task {
    Task { kind: Some(Kind::Deliver(items)) }
}

/// Where the order's items go if its target is no more.
fn note_source(world: &World, order: &mut Order, source: Entity) {
    let source = world.entity(source);
    let id = source.part::<NetId>().0;
    if records::is_one(id) || source.contains::<Character>() {
        order.returns_to = id.into();
    }
    if !records::is_one(id) {
        order.sent_from = order.sent_from.or(wire::vector3(source.part::<Placement>().position));
    }
}

pub fn receive(world: &mut World, order: Order) {
    let Ok(target) = EntityId::try_from(&order.target) else { return };
    match world.resource::<Entities>().get(target) {
        Some(_) if entity::is_doomed(world, target) => abandon(world, order),
        Some(entity) => {
            if let Err(complaint) = admission::admit_order(world, target, &order) {
                super::report(world, format!("what {} has sent", order.note), complaint);
                return abandon(world, order);
            }
            // The letter is used up by the next commit, so what it did must be in that commit too.
            saving::touch(world, entity);
            let tasks = order.tasks.into_iter().map(|task| (target, task)).collect();
            let obey = |world: &mut World| {
                super::sent_by(world, EntityId::try_from(&order.sender).ok(), |world| {
                    super::at_depth(world, (order.depth, false), |world| carry_out(world, tasks))
                })
            };
            ledger::noting(world, order.note, |world| records::about(world, Some(target), obey));
        }
        None if order.hops < MAX_HOPS => send(world, target, order),
        None => abandon(world, order),
    }
}

/// For one whose target is no more, or has no room. Items that exist already go back to the character or record that they
/// have come from, or else fall to the ground where they were sent from.
pub fn abandon(world: &mut World, Order { target, tasks, returns_to, sent_from, .. }: Order) {
    let parcels = tasks.into_iter().filter_map(|task| match task.kind {
        Some(Kind::Deliver(items)) => Some(Parcel::from_letter(target.clone(), items, Reason::Refund)),
        _ => None,
    });
    let Ok(sender) = EntityId::try_from(&returns_to) else {
        for parcel in parcels {
            // It may have followed its target here from another zone.
            let terrain = world.resource::<Terrain>();
            let position =
                terrain.on_distant_ground(inside(terrain.layout().bounds, wire::vec3(sent_from).xz()));
            ground::put_at(world, position, parcel, None);
        }
        return;
    };
    let tasks = Vec::from_iter(parcels.map(|parcel| delivery(parcel.enclose(world, sender))));
    if !tasks.is_empty() {
        // By the store, since the sender may be the one whose batch is being applied.
        let refund = Order { target: returns_to, tasks, sent_from, is_refund: true, ..Order::default() };
        post::send_later(world, route(world, sender).0, Letter::to_character(sender, Body::Order(refund)));
    }
}

fn send(world: &mut World, target: EntityId, order: Order) {
    let (to, is_looked_up) = route(world, target);
    let addressee = if is_looked_up { target.into() } else { bytes::Bytes::new() };
    post::send(
        world,
        to,
        Letter::to_character(addressee, Body::Order(Order { hops: order.hops + 1, ..order })),
    );
}

/// Where an order for an entity that is not here goes next, and whether it goes as for a character or a shared record.
pub fn route(world: &World, target: EntityId) -> (RegionId, bool) {
    let setting = world.resource::<Setting>();
    if let Some(home) = shared::home_of(target) {
        return (home, true);
    }
    let ghost = || world.resource::<Ghosts>().dossiers(setting).get(target);
    match world.resource::<Forwardings>().0.get(&target) {
        Some(&(region, _)) => (region, false),
        None => match ghost() {
            Some(ghost) => (ghost.owner, ghost.fields.contains_key(&Field::Online)),
            // If it is no character either, the letter comes back.
            None => (setting.region, true),
        },
    }
}

/// In one scope, so that they make one change, as they would have without a border.
fn write(world: &mut World, entity: Entity, writes: &[Write]) {
    let id = world.entity(entity).part::<NetId>().0;
    if !entity::is_doomed(world, id) {
        super::run(world, Job::Write(id, writes));
    }
}

fn perform(world: &mut World, entity: Entity, task: Kind) {
    let id = world.entity(entity).part::<NetId>().0;
    let is_character = world.entity(entity).contains::<Character>();
    match task {
        Kind::Say(text) => chat::speak_as(world, entity, text),
        _ if entity::is_doomed(world, id) => {}
        Kind::Act(act) => drop(super::run(world, Job::Act(id, &act))),
        Kind::Destroy(_) => drop(super::run(world, Job::Destroy(id))),
        Kind::Hit(hit) => {
            saving::touch(world, entity);
            hits::take(world, entity, hit);
        }
        Kind::Teleport(to) => {
            to.zone.parse().into_iter().for_each(|zone| {
                travel::teleport_for_script(world, entity, zone, to.point.map(|it| point(Some(it))))
            });
        }
        Kind::Attack(target) => EntityId::try_from(&target)
            .into_iter()
            .for_each(|target| reactions::set_on(world, entity, target)),
        Kind::Message(event) if is_character => {
            Actor { world, entity }.notify(notice::Body::ScriptEvent(event))
        }
        Kind::Kick(reason) if is_character => session::kick(&mut Actor { world, entity }, reason),
        Kind::ForceHandoff(_) => handoff::force(world, entity),
        Kind::Message(_)
        | Kind::Kick(_)
        | Kind::Write(_)
        | Kind::Give(_)
        | Kind::Deliver(_)
        | Kind::Take(_)
        | Kind::Identify(_) => {}
    }
}
