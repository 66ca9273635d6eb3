//! The attack and the ability of a player's class. Nothing is paid until a strike lands, so a refusal changes nothing.

use marchland_kernel::{
    entity::Class as ClassName,
    players::{Outcome, ReplyTo},
    prelude::*,
    protocol::{Attack, UseAbility},
};

use crate::{
    aiming::{Aiming, prepare},
    casting::check_not_casting,
    config::{Class, Classes, Skill},
    strikes::{Slot, Strikes},
};

pub fn attack(
    actor: &mut Actor,
    to: ReplyTo,
    Attack { target, seen_micros }: Attack,
) -> Result<Outcome, Error> {
    let (skill, aiming) = (class_of(actor)?.attack, Aiming { target, seen_micros, ..Aiming::default() });
    strike_now(actor, to.command, Slot::Attack, skill, &aiming)
}

pub fn use_ability(
    actor: &mut Actor,
    to: ReplyTo,
    UseAbility { target, seen_micros }: UseAbility,
) -> Result<Outcome, Error> {
    let skill = class_of(actor)?
        .ability
        .ok_or_else(|| Error::new(ErrorCode::NotUsable, "this class has no ability"))?;
    strike_now(actor, to.command, Slot::Ability, skill, &Aiming { target, seen_micros, ..Aiming::default() })
}

fn class_of(actor: &Actor) -> Result<Class, Error> {
    let id = &actor.expect::<ClassName>().0;
    let class = actor.world.resource::<Config<Classes>>().get(id).cloned();
    class.ok_or_else(|| Error::new(ErrorCode::NotUsable, format!("the game no longer has the class `{id}`")))
}

fn strike_now(
    actor: &mut Actor,
    command: u64,
    slot: Slot,
    skill: Skill,
    aiming: &Aiming,
) -> Result<Outcome, Error> {
    check_not_casting(actor)?;
    let strike = prepare(actor, command, slot, skill, aiming)?;
    actor.world.resource_mut::<Strikes>().add(strike);
    Ok(Outcome::Awaiting)
}
