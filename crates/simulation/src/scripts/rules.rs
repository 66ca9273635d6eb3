//! Where the built-in rules ask scripts, or tell them.

use bevy_ecs::prelude::*;
use marchland_protocol::{CommandResult, Error, ErrorCode, MAX_VALUE_BYTES, MAX_VALUE_DEPTH, ScriptEvent};
use marchland_scripting::{Job, Moment, Value, Verdict};

use super::{declared, has_time, run, sent_by};
use crate::{
    entity::{NetId, Parts},
    players::{Actor, commands::Outcome},
};

/// A reason is shown to a player, and saved with its notices.
const MAX_REASON_CHARS: usize = 200;

/// Returns the data as the entity's behaviours have left it, if it has any. An error is their veto, or their failure.
pub fn ask<'a, Data: IntoIterator<Item = (&'a str, Option<Value>)>>(
    world: &mut World,
    entity: Entity,
    name: &str,
    data: impl FnOnce() -> Data,
) -> Result<Option<Value>, Error> {
    match consult(world, entity, (name, true), data) {
        Verdict::Done(data) => Ok(data),
        Verdict::Stopped(reason) | Verdict::Refused(reason) => Err(refusal(&reason)),
        Verdict::Failed => Err(failure()),
    }
}

/// For what has happened already.
pub fn tell<'a, Data: IntoIterator<Item = (&'a str, Option<Value>)>>(
    world: &mut World,
    entity: Entity,
    name: &str,
    data: impl FnOnce() -> Data,
) {
    consult(world, entity, (name, false), data);
}

fn consult<'a, Data: IntoIterator<Item = (&'a str, Option<Value>)>>(
    world: &mut World,
    entity: Entity,
    (name, asks): (&str, bool),
    data: impl FnOnce() -> Data,
) -> Verdict {
    if !declared(world).has_behaviour(name) {
        return Verdict::Done(None);
    }
    let (entity, data) = (world.entity(entity).part::<NetId>().0, Vec::from_iter(data()));
    // The attacker or the partner, whose failures must not switch the behaviour off for others.
    let other = data.iter().find_map(|(_, value)| value.as_ref()?.entity());
    sent_by(world, other, |world| run(world, Job::Rule { entity, name, data: Value::table(data), asks }))
}

pub fn mark(actor: &mut Actor, moment: Moment) {
    let id = actor.id();
    for number in 0..declared(actor.world).count_handlers_of(moment) {
        run(actor.world, Job::Moment(moment, number, id));
    }
}

pub fn emit(actor: &mut Actor, event: &ScriptEvent) -> Result<Outcome, Error> {
    event.check(MAX_VALUE_BYTES, MAX_VALUE_DEPTH)?;
    if !declared(actor.world).has_client_event(&event.name) {
        return Err(Error::new(ErrorCode::Unsupported, "the game has no handler for that event"));
    }
    if !has_time(actor.world) {
        return Err(Error::new(ErrorCode::Busy, "the game's scripts have no time just now"));
    }
    let (character, data) = (actor.id(), event.data.as_ref().and_then(Value::from_message));
    match run(actor.world, Job::ClientEvent { character, name: &event.name, data }) {
        Verdict::Done(reply) => Ok(Outcome::Done(CommandResult {
            reply: reply.map(|it| it.to_message()),
            ..CommandResult::default()
        })),
        Verdict::Stopped(reason) | Verdict::Refused(reason) => Err(refusal(&reason)),
        Verdict::Failed => Err(failure()),
    }
}

fn failure() -> Error {
    Error::new(ErrorCode::ScriptFailed, "the game's script has failed")
}

fn refusal(reason: &str) -> Error {
    let reason = if reason.is_empty() { "the game does not allow that" } else { reason };
    Error::new(ErrorCode::Refused, String::from_iter(reason.chars().take(MAX_REASON_CHARS)))
}
