//! Sends letters, and delivers those that arrive.
//!
//! A letter for a character who is not in the World is held, as part of the region's saved state.
//! The next commit looks the character up, and the answer says whether to forward the letter, to
//! bring the character in from its offline record, or to wait because it is on its way here.

use std::{collections::BTreeMap, mem::take};

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{
    EntityRecord, Letter, Mail, Posting, ReplyTo, Settlement, TradeLetter, Whereabouts, letter::Body, names,
    trade_letter::Step,
};
use marchland_protocol::CommandResult;
use marchland_space::{EntityId, RegionId};

use prost::Message;

use super::effects;
use crate::{
    causes::{self, Cause, CauseKind},
    entity,
    harvest::{self, objects},
    items::{self, gifts, grants, ground, trades},
    output::{audience, saving::Saving},
    players::{Actor, chat, session},
    scripts::{self, orders, records},
    setting::Setting,
    spawners,
    zones::{instances, portals, travel},
};

/// With this much held that has yet to be looked up, further mail stays in the mailbox.
const MAX_UNASKED_BYTES: usize = 1 << 20;

#[derive(Resource, Default)]
pub struct Post {
    pub arrived: Vec<Mail>,
    /// The answers to the last commit's lookups.
    pub found: Vec<Whereabouts>,
    /// The number of the last letter applied.
    pub cursor: u64,
    /// Waits for the next commit.
    pub outgoing: Vec<Posting>,
    /// By addressee, oldest first.
    held: BTreeMap<Bytes, Vec<Held>>,
    /// Right only while mail is being applied.
    unasked_bytes: usize,
}

pub struct Held {
    pub letter: Letter,
    /// An answer speaks only for letters that were held when it was asked for.
    pub asked: bool,
}

impl Post {
    pub fn hold(&mut self, letter: Letter) {
        self.unasked_bytes += letter.encoded_len();
        self.held.entry(letter.addressee.clone()).or_default().push(Held { letter, asked: false });
    }

    pub fn held(&self) -> impl Iterator<Item = &Held> {
        self.held.values().flatten()
    }

    pub fn held_mut(&mut self) -> impl Iterator<Item = &mut Held> {
        self.held.values_mut().flatten()
    }

    /// The characters to look up with the commit that is being made.
    pub fn take_lookups(&mut self) -> Vec<Bytes> {
        let unasked =
            self.held_mut().filter_map(|held| (!std::mem::replace(&mut held.asked, true)).then_some(held));
        let mut characters: Vec<_> = unasked.map(|held| held.letter.addressee.clone()).collect();
        characters.dedup();
        characters
    }
}

/// A letter for something in this region is delivered before this returns.
pub fn send(world: &mut World, to: RegionId, mut letter: Letter) {
    let addressee_is_here =
        EntityId::try_from(&letter.addressee).is_ok_and(|id| entity::find(world, id).is_some());
    if addressee_is_here || to == world.resource::<Setting>().region {
        letter.trace = letter.trace.or_else(|| causes::current(world));
        deliver(world, letter);
    } else {
        send_later(world, to, letter);
    }
}

/// By the store, even to this region.
pub fn send_later(world: &mut World, to: RegionId, mut letter: Letter) {
    letter.trace = letter.trace.or_else(|| causes::current(world));
    world.resource_mut::<Post>().outgoing.push(Posting { region: to.to_string(), letter: Some(letter) });
}

/// Answers a command that was awaiting this.
pub fn settle(world: &mut World, reply_to: Option<ReplyTo>, result: CommandResult, settlement: Settlement) {
    let reply_to = reply_to.unwrap_or_default();
    let result = Some(CommandResult { command: reply_to.command, ..result });
    reply(world, reply_to, Body::Settlement(Settlement { result, ..settlement }));
}

pub fn reply(world: &mut World, to: ReplyTo, body: Body) {
    let region = to.region.parse().unwrap_or(world.resource::<Setting>().region);
    send(world, region, Letter::to_character(to.character, body));
}

/// Leaves in `Post.arrived` what it has no time or no room for.
pub fn apply_mail(world: &mut World) {
    let post = world.resource_mut::<Post>().into_inner();
    let mut arrived = take(&mut post.arrived).into_iter();
    post.unasked_bytes = post.held().filter(|held| !held.asked).map(|held| held.letter.encoded_len()).sum();
    while scripts::has_time(world)
        && world.resource::<Post>().unasked_bytes < MAX_UNASKED_BYTES
        && let Some(mail) = arrived.next()
    {
        let mut post = world.resource_mut::<Post>();
        if mail.number == post.cursor + 1 {
            post.cursor = mail.number;
            deliver(world, *mail.letter.unwrap_or_default());
        }
    }
    world.resource_mut::<Post>().arrived = arrived.collect();
}

pub fn follow_addressees(world: &mut World) {
    let here = world.resource::<Setting>().region;
    for Whereabouts { character, region, offline, deferred } in take(&mut world.resource_mut::<Post>().found)
    {
        let is_answered = |held: &Held| held.asked;
        // If none is left, the character has been here since, and the answer is out of date.
        let held = world.resource_mut::<Post>().into_inner().held.get_mut(&character);
        let Some(held) = held.filter(|held| held.iter().any(is_answered)) else { continue };
        if deferred {
            held.iter_mut().for_each(|held| held.asked = false);
            world.resource_mut::<Saving>().touch_region();
            continue;
        }
        if let Some(id) = EntityId::try_from(&character).ok().filter(|&id| records::is_one(id)) {
            // Letters to a kind that the game does not declare stay, for a version that does.
            if let Some(record) = offline.or_else(|| records::blank(world, id)) {
                world.resource_mut::<Saving>().forget_offline(character);
                admit(world, record);
            }
            continue;
        }
        match (region.parse::<RegionId>(), offline) {
            (Ok(region), Some(record)) if region == here => {
                world.resource_mut::<Saving>().forget_offline(character);
                admit(world, record);
            }
            (Ok(region), None) if region == here => {}
            (Ok(region), _) => release(world, &character, is_answered)
                .into_iter()
                .for_each(|letter| send(world, region, letter)),
            (Err(_), _) => {
                let letters =
                    release(world, &character, |held| is_answered(held) && can_bounce(&held.letter));
                letters.into_iter().for_each(|letter| bounce(world, letter));
            }
        }
    }
}

/// A letter that holds items, and has nobody to take them back to, stays.
fn can_bounce(letter: &Letter) -> bool {
    match &letter.body {
        Some(Body::Settlement(settlement)) => settlement.enclosed.is_none(),
        Some(Body::HarvestEnded(ended)) => ended.items.is_none(),
        Some(Body::Trade(TradeLetter { step: Some(Step::Verdict(verdict)), .. })) => {
            verdict.enclosed.is_empty()
        }
        _ => true,
    }
}

/// There is no such character, or no longer. Those who wait for an answer get one.
fn bounce(world: &mut World, Letter { addressee, body, .. }: Letter) {
    match body {
        Some(Body::Gift(gift)) => gifts::send_back(world, addressee, gift, gifts::absent()),
        Some(Body::Trade(letter)) => trades::letters::bounce(world, addressee, letter),
        Some(Body::Whisper(whisper)) => chat::bounce(world, whisper),
        Some(Body::Order(order)) => orders::abandon(world, order),
        _ => {}
    }
}

fn deliver(world: &mut World, letter: Letter) {
    let cause = letter.trace.clone().map(|trace| Cause {
        trace,
        kind: CauseKind::Letter,
        name: names::letter(&letter),
        character: letter.character().and_then(|id| id.try_into().ok()),
    });
    causes::apply(world, cause, |world| deliver_or_hold(world, letter));
}

fn deliver_or_hold(world: &mut World, letter: Letter) {
    let Ok(addressee) = EntityId::try_from(&letter.addressee) else {
        return deliver_to_region(world, letter.body);
    };
    if records::is_one(addressee) {
        // Only orders are sent to a record's home. To look it up for any other letter would bring it here.
        if !matches!(letter.body, Some(Body::Order(_))) {
            return bounce(world, letter);
        } else if entity::find(world, addressee).is_some() && scripts::has_time(world) {
            return deliver_to_region(world, letter.body);
        }
    }
    match Actor::find(world, addressee) {
        Some(mut actor) => deliver_to_character(&mut actor, letter.body),
        None => {
            world.resource_mut::<Post>().hold(letter);
            world.resource_mut::<Saving>().touch_region();
        }
    }
}

fn deliver_to_region(world: &mut World, body: Option<Body>) {
    match body {
        Some(Body::Arrival(record)) => admit(world, *record),
        Some(Body::Newcomer(newcomer)) => {
            let id = newcomer.character.clone();
            session::create_character(world, newcomer);
            deliver_held(world, &[id]);
        }
        Some(Body::GroundItemClaim(claim)) => ground::receive_claim(world, claim),
        Some(Body::ObjectClaim(claim)) => objects::receive_claim(world, claim),
        Some(Body::Effect(effect)) => effects::receive(world, effect),
        Some(Body::Vacancy(vacancy)) => spawners::receive_vacancy(world, vacancy),
        Some(Body::Order(order)) => orders::receive(world, order),
        Some(Body::CloseInstance(_)) => instances::receive_closing_order(world),
        Some(Body::InstanceClosed(closed)) => portals::receive_closing(world, &closed),
        _ => {}
    }
}

fn deliver_to_character(actor: &mut Actor, body: Option<Body>) {
    match body {
        Some(Body::Login(login)) => session::log_in(actor, login),
        Some(Body::Logout(logout)) => session::log_out(actor, logout),
        Some(Body::Gift(gift)) => gifts::receive_gift(actor, gift),
        Some(Body::Settlement(settlement)) => items::receive_settlement(actor, settlement),
        Some(Body::HarvestEnded(ending)) => harvest::receive_ending(actor, ending),
        Some(Body::Whisper(whisper)) => chat::receive_whisper(actor, whisper),
        Some(Body::Order(order)) => orders::receive(actor.world, order),
        Some(Body::Beacon(beacon)) => audience::receive_beacon(actor, beacon),
        Some(Body::Trade(letter)) => trades::letters::receive(actor, letter),
        Some(Body::Grant(grant)) => grants::receive(actor, grant),
        Some(Body::Mute(mute)) => chat::receive_mute(actor, mute),
        Some(Body::Recall(_)) => instances::receive_recall(actor),
        _ => {}
    }
}

/// Spawns an entity and its family, and gives them the letters that were waiting for them.
fn admit(world: &mut World, mut root: EntityRecord) {
    let family = take(&mut root.family);
    let mut ids = Vec::new();
    for record in std::iter::once(root).chain(family) {
        let teleported = record.teleported;
        ids.push(record.id.clone());
        if let Some(entity) = entity::spawn(world, record) {
            records::note_waking(world, entity);
            if teleported {
                travel::touch_down(world, entity);
            }
            instances::note_admission(world, entity, teleported);
            audience::signal(world, entity, true);
        }
    }
    deliver_held(world, &ids);
}

fn deliver_held(world: &mut World, addressees: &[Bytes]) {
    for addressee in addressees {
        release(world, addressee, |_| true).into_iter().for_each(|letter| deliver(world, letter));
    }
}

fn release(world: &mut World, addressee: &Bytes, wanted: impl Fn(&Held) -> bool) -> Vec<Letter> {
    let all = &mut world.resource_mut::<Post>().into_inner().held;
    let mut kept = all.remove(addressee).unwrap_or_default();
    let letters = Vec::from_iter(kept.extract_if(.., |held| wanted(held)).map(|held| held.letter));
    all.extend((!kept.is_empty()).then(|| (addressee.clone(), kept)));
    if !letters.is_empty() {
        world.resource_mut::<Saving>().touch_region();
    }
    letters
}
