//! A player's attacks and abilities. Nothing is paid until the strike lands, so a refusal changes nothing.

use bytes::Bytes;
use marchland_game::{Class, Skill};
use marchland_protocol::{Attack, Error, ErrorCode, UseAbility};
use marchland_space::{EntityId, Vec3};

use super::strikes::{self, Slot, Strike, Strikes, Target};
use crate::{
    border::ghosts,
    causes,
    figure::marks,
    land::Terrain,
    players::{
        Actor, Character,
        commands::{Outcome, check_able},
        timers::Timers,
    },
    setting::Setting,
    vitals::Stats,
};

pub fn attack(actor: &mut Actor, command: u64, attack: &Attack) -> Result<Outcome, Error> {
    let skill = class_of(actor).attack;
    begin(actor, command, Slot::Attack, skill, &attack.target, attack.seen_micros)
}

pub fn use_ability(actor: &mut Actor, command: u64, ability: &UseAbility) -> Result<Outcome, Error> {
    let skill = class_of(actor)
        .ability
        .ok_or_else(|| Error::new(ErrorCode::NotUsable, "this class has no ability"))?;
    begin(actor, command, Slot::Ability, skill, &ability.target, ability.seen_micros)
}

/// A class that the game no longer defines still has the plainest attack.
fn class_of(actor: &Actor) -> Class {
    actor.game().classes.get(&actor.part::<Character>().class).cloned().unwrap_or_default()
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
    let players = if actor.game().combat.pvp { marks::CHARACTER } else { 0 };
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
    reaches: u16,
    target: &Bytes,
    seen_micros: u64,
) -> Result<Target, Error> {
    let (world, setting) = (&*actor.world, actor.world.resource::<Setting>());
    let seen = EntityId::try_from(target)
        .ok()
        .filter(|&id| actor.may_know_of(id))
        .and_then(|id| ghosts::sight(world, id));
    let (_, figure) =
        seen.ok_or_else(|| Error::new(ErrorCode::NoSuchTarget, "no such player, NPC or body is nearby"))?;
    if !figure.has(reaches) || (figure.id == actor.id() && !skill.is_friendly()) {
        let cause = if figure.has(marks::FALLEN) { "it is dead" } else { "that cannot be done to it" };
        return Err(Error::new(ErrorCode::InvalidTarget, cause));
    }
    let target = Target::as_seen(world, figure, seen_micros);
    actor.check_distance(target.seen_at, skill.range)?;
    match world
        .resource::<Terrain>()
        .cast(actor.position() + Vec3::Y * setting.eye_height(), target.aim_point(setting))
    {
        Some(_) => Err(strikes::out_of_sight()),
        None => Ok(target),
    }
}

fn check_ready(actor: &Actor, slot: Slot, skill: &Skill) -> Result<(), Error> {
    let Timers(timers) = actor.part();
    let cooldown = if slot == Slot::Attack { timers.attack_cooldown } else { timers.ability_cooldown };
    if cooldown > 0.0 {
        return Err(Error::new(ErrorCode::CoolingDown, format!("it is ready in {cooldown:.1} s")));
    }
    if actor.part::<Stats>().mana < skill.cost {
        return Err(Error::new(ErrorCode::NotEnoughMana, format!("it takes {} mana", skill.cost)));
    }
    Ok(())
}

/// Checks again, since an earlier strike of the same tick may have killed or stunned the actor, or been its own.
pub(super) fn pay(actor: &mut Actor, slot: Slot, skill: &Skill) -> Result<(), Error> {
    check_able(actor)?;
    check_ready(actor, slot, skill)?;
    actor.part_mut::<Stats>().mana -= skill.cost;
    let Timers(timers) = actor.part_mut::<Timers>().into_inner();
    *(if slot == Slot::Attack { &mut timers.attack_cooldown } else { &mut timers.ability_cooldown }) =
        skill.cooldown;
    // Any other skill gives away one who is concealed.
    timers.concealed_for = skill.conceal;
    Ok(())
}
