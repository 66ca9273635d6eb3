use bytes::Bytes;
use marchland_cluster_proto::{FORMAT, Letter, PluginLetter, Reason, Settlement, letter::Body};
use marchland_protocol::{Error, ItemStack, ScriptEvent, TradeOutcome};
use marchland_space::{EntityId, Vec3, at_ground_level, wire::vec3};
use marchland_value::{
    Value,
    codec::{self, Packet},
};
use serde::Serialize;

use crate::{
    entities,
    parts::{self, Offer, hit, id, object, offer, point, vacancy},
    v1::{self, effect, letter::Body as Old, task::Kind, trade_letter, write},
};

pub fn convert(v1::Letter { trace, addressee, body, sent_at_micros, .. }: v1::Letter) -> Letter {
    let mut new = Letter { format: FORMAT, trace, addressee, sent_at_micros, ..Letter::default() };
    new.body = body.and_then(|body| body_of(body, &mut new));
    new
}

/// Items move out of the body into the letter, and so does the entity that it follows.
fn body_of(old: Old, new: &mut Letter) -> Option<Body> {
    Some(match old {
        Old::Arrival(entity) => Body::Arrival(Box::new(entities::convert(entity))),
        Old::Newcomer(newcomer) => Body::Newcomer(newcomer),
        Old::Login(login) => Body::Login(login),
        Old::Logout(logout) => Body::Logout(logout),
        Old::Beacon(beacon) => Body::Beacon(beacon),
        Old::Grant(grant) => Body::Grant(grant),
        Old::Mute(mute) => Body::Mute(mute),
        Old::Settlement(v1::Settlement { result, enclosed, preferred_slot }) => {
            enclose(new, enclosed, if preferred_slot.is_some() { Reason::Refund } else { Reason::PickUp });
            Body::Settlement(Settlement { result, preferred_slot })
        }
        Old::GroundItemClaim(claim) => {
            follow(new, claim.ground_item, 0);
            plugin("pick_up", reply_to(claim.reply_to))
        }
        Old::Gift(gift) => {
            enclose(new, gift.items, Reason::Gift);
            plugin("gift", fields! { reply_to: reply_to(gift.reply_to), from_slot: gift.from_slot })
        }
        Old::ObjectClaim(claim) => plugin(
            "harvest_claim",
            fields! { character: id(&claim.reply_to?.character), object: object(claim.object) },
        ),
        Old::HarvestEnded(ended) => {
            enclose(new, ended.items.clone(), Reason::Harvest);
            plugin("harvest_ended", fields! { object: object(ended.object), outcome: ended.outcome() })
        }
        Old::Effect(v1::Effect { target, hops, kind }) => {
            follow(new, target, hops);
            match kind? {
                effect::Kind::Hit(blow) => plugin("hit", hit(blow)),
                effect::Kind::Push(velocity) => plugin("push", vec3(Some(velocity))),
            }
        }
        Old::Vacancy(it) => plugin("vacancy", vacancy(it)),
        Old::InstanceClosed(v1::InstanceClosed { portal, slot, admitted }) => {
            plugin("free_slot", fields! { portal, slot, admitted })
        }
        Old::CloseInstance(_) => plugin("close_instance", [(); 0]),
        Old::Recall(_) => plugin("recall", [(); 0]),
        Old::Whisper(whisper) => plugin(
            "whisper",
            fields! { reply_to: reply_to(whisper.reply_to), line: whisper.line.unwrap_or_default() },
        ),
        Old::Trade(letter) => trade(letter, new)?,
        Old::Order(it) => order(it, new),
    })
}

fn plugin(name: &str, data: impl Serialize) -> Body {
    Body::Plugin(PluginLetter { name: name.into(), data: codec::encode(&data).into() })
}

fn enclose(letter: &mut Letter, items: impl IntoIterator<Item = ItemStack>, reason: Reason) {
    letter.items.extend(items);
    letter.set_reason(reason);
}

/// For a letter that went to the region in which its target was seen.
fn follow(letter: &mut Letter, target: Bytes, hops: u32) {
    (letter.by_sight, letter.addressee, letter.hops) = (letter.addressee.is_empty(), target, hops);
}

fn reply_to(old: Option<v1::ReplyTo>) -> impl Serialize {
    let v1::ReplyTo { character, command, .. } = old.unwrap_or_default();
    fields! { character: id(&character), command }
}

#[derive(Serialize)]
enum Step {
    Proposal { command: u64, expires_at_millis: u64 },
    Offer(Offer),
    Pledge(Vec<ItemStack>),
    Ending(TradeOutcome),
}

fn trade(old: v1::TradeLetter, new: &mut Letter) -> Option<Body> {
    let (trade, sender) = (id(&old.trade), old.sender.unwrap_or_default());
    let step = match old.step? {
        trade_letter::Step::Proposal(expires_at_millis) => {
            Step::Proposal { command: sender.command, expires_at_millis }
        }
        trade_letter::Step::Stance(stance) => Step::Offer(offer(stance)),
        trade_letter::Step::Pledge(pledge) => {
            enclose(new, pledge.enclosed, Reason::Trade);
            Step::Pledge(pledge.wanted)
        }
        trade_letter::Step::Ending(outcome) => Step::Ending(outcome.try_into().unwrap_or_default()),
        trade_letter::Step::Verdict(verdict) => {
            let outcome = verdict.outcome();
            enclose(
                new,
                verdict.enclosed,
                if outcome == TradeOutcome::Completed { Reason::Trade } else { Reason::Refund },
            );
            return Some(plugin("trade_decision", fields! { trade, outcome }));
        }
    };
    Some(plugin(
        "trade",
        fields! { trade, sender: id(&sender.character).map(|id| (id, old.sender_name)), step },
    ))
}

#[derive(Serialize)]
enum Task {
    Write(String, Operation),
    Act { name: String, data: Option<Value>, bubbles: bool },
    Destroy,
    Give(ItemStack),
    Take { item: String, quantity: u32, to: Option<EntityId> },
    Teleport(String, Option<Vec3>),
    Message(ScriptEvent),
    Kick(Error),
    ForceHandoff,
    Identify(String),
    Letter(Packet),
    Broadcast(Packet),
}

#[derive(Serialize)]
enum Operation {
    Set(Option<Value>),
    Add(f64),
    Append(Value),
    Remove(Value),
}

fn order(
    v1::Order { target, tasks, depth, hops, sent_from, returns_to, note }: v1::Order,
    new: &mut Letter,
) -> Body {
    follow(new, target, hops);
    let tasks = Vec::from_iter(tasks.into_iter().filter_map(|it| task(it.kind?, new)));
    let sent_from = sent_from.map(Some).map(vec3);
    plugin(
        "order",
        fields! { tasks, depth, sender: (), note, returns_to: id(&returns_to), sent_from, is_refund: false },
    )
}

fn task(old: Kind, letter: &mut Letter) -> Option<Task> {
    Some(match old {
        Kind::Deliver(items) => {
            enclose(letter, [items], Reason::Script);
            return None;
        }
        Kind::Write(v1::Write { field, operation }) => Task::Write(
            parts::field(field),
            match operation? {
                write::Operation::Set(value) => Operation::Set(Value::from_message(&value)),
                write::Operation::Add(number) => Operation::Add(number),
                write::Operation::Append(item) => Operation::Append(Value::from_message(&item)?),
                write::Operation::Remove(item) => Operation::Remove(Value::from_message(&item)?),
            },
        ),
        Kind::Act(v1::Act { action, bubbles }) => {
            let ScriptEvent { name, data } = action?;
            Task::Act { name, data: data.as_ref().and_then(Value::from_message), bubbles }
        }
        Kind::Destroy(_) => Task::Destroy,
        Kind::Hit(blow) => Task::Letter(Packet::of("script_hit", &hit(blow))),
        Kind::Give(items) => Task::Give(items),
        Kind::Take(v1::Take { item, quantity, to }) => Task::Take { item, quantity, to: id(&to) },
        Kind::Teleport(to) => Task::Teleport(to.zone, to.point.map(|it| at_ground_level(point(Some(it))))),
        Kind::Message(event) => Task::Message(event),
        Kind::Kick(reason) => Task::Kick(reason),
        Kind::Say(text) => Task::Broadcast(Packet::of("say", &text)),
        Kind::Attack(target) => Task::Letter(Packet::of("attack", &id(&target)?)),
        Kind::ForceHandoff(_) => Task::ForceHandoff,
        Kind::Identify(key) => Task::Identify(key),
    })
}
