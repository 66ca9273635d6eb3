//! A player's attacks and abilities. Nothing is paid until the strike lands, so a refusal changes nothing.

use bytes::Bytes;
use marchland_kernel::{
    causes,
    entity::Class as ClassName,
    players::{Outcome, ReplyTo, out_of_sight},
    prelude::*,
    protocol::{Attack, UseAbility},
    sight::sight,
};
use marchland_vitals::CombatRules;

use crate::{
    config::{Class, Classes, Skill},
    marks,
    strikes::{Slot, Strike, Strikes, Target, check_ready},
};

pub fn attack(actor: &mut Actor, ReplyTo { command, .. }: ReplyTo, attack: Attack) -> Result<Outcome, Error> {
    let skill = class_of(actor).attack;
    begin(actor, command, Slot::Attack, skill, &attack.target, attack.seen_micros)
}

pub fn use_ability(
    actor: &mut Actor,
    ReplyTo { command, .. }: ReplyTo,
    ability: UseAbility,
) -> Result<Outcome, Error> {
    let skill = class_of(actor)
        .ability
        .ok_or_else(|| Error::new(ErrorCode::NotUsable, "this class has no ability"))?;
    begin(actor, command, Slot::Ability, skill, &ability.target, ability.seen_micros)
}

/// A class that the game no longer defines still has the plainest attack.
fn class_of(actor: &Actor) -> Class {
    actor
        .world
        .resource::<Config<Classes>>()
        .get(actor.expect::<ClassName>().0.as_str())
        .cloned()
        .unwrap_or_default()
}

fn begin(
    actor: &mut Actor,
    command: u64,
    slot: Slot,
    skill: Skill,
    target: &Bytes,
    seen_micros: u64,
) -> Result<Outcome, Error> {
    check_ready(actor, slot, &skill)?;
    let players = if actor.world.resource::<Config<CombatRules>>().pvp { marks::CHARACTER } else { 0 };
    let reaches = if skill.is_friendly() { marks::CHARACTER } else { marks::NPC | marks::BODY | players };
    let is_aimed = skill.needs_target() || (!target.is_empty() && !skill.area && skill.conceal == 0.0);
    let target = is_aimed.then(|| aim(actor, &skill, reaches, target, seen_micros)).transpose()?;
    let strike = Strike {
        attacker: actor.id(),
        slot,
        skill,
        target,
        seen_micros,
        reaches,
        scale: 1.0,
        command: Some(command),
        trace: causes::current(actor.world),
    };
    actor.world.resource_mut::<Strikes>().add(strike);
    Ok(Outcome::Awaiting)
}

fn aim(
    actor: &Actor,
    skill: &Skill,
    reaches: u32,
    target: &Bytes,
    seen_micros: u64,
) -> Result<Target, Error> {
    let (world, region) = (&*actor.world, actor.world.resource::<RegionInfo>());
    let seen = actor.known_id(target).and_then(|id| sight(world, id));
    let figure =
        seen.ok_or_else(|| Error::new(ErrorCode::NoSuchTarget, "no such player, NPC or body is nearby"))?;
    if !figure.has(reaches) || (figure.id == actor.id() && !skill.is_friendly()) {
        let cause = if figure.has(marks::FALLEN) { "it is dead" } else { "that cannot be done to it" };
        return Err(Error::new(ErrorCode::InvalidTarget, cause));
    }
    let target = Target::as_seen(world, figure, seen_micros);
    actor.check_distance(target.seen_at, skill.range)?;
    match world
        .resource::<Terrain>()
        .cast(crate::strikes::eye_of(world, actor.entity), target.aim_point(region))
    {
        Some(_) => Err(out_of_sight()),
        None => Ok(target),
    }
}
