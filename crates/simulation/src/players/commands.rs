//! Applies each command once, in order, with no gaps.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{TracedCommand, names};
use marchland_protocol::{Command, CommandResult, Error, ErrorCode, command::Action, notice};

use super::{Actor, Character, Inputs, chat, notices::Notices, timers::Timers};
use crate::{
    causes::{self, Cause, CauseKind},
    combat::commands as combat,
    harvest,
    items::{self, gifts, ground, inventory::Inventory, trades::commands as trade},
    quota::admission,
    scripts::rules,
    setting::Tick,
    vitals::Health,
};

/// How a command that was not refused ends.
#[expect(clippy::large_enum_variant, reason = "it is returned, and never stored")]
pub enum Outcome {
    Done(CommandResult),
    /// The result comes later: from physics in this tick, or with the settlement of a letter.
    Awaiting,
}

pub fn refused(refusal: Error) -> CommandResult {
    CommandResult { refusal: Some(refusal), ..CommandResult::default() }
}

pub fn apply_commands(world: &mut World) {
    for (entity, sent) in std::mem::take(&mut world.resource_mut::<Inputs>().accepted) {
        if sent.harvest_heartbeat {
            harvest::heartbeat(&mut Actor { world, entity });
        }
        for TracedCommand { trace, command, refusal, .. } in sent.commands {
            let actor = Actor { world, entity };
            let Some(command) = command.filter(|it| it.number == actor.part::<Character>().command_mark + 1)
            else {
                continue;
            };
            // Its gateway sends it again.
            if !actor.part::<Notices>().have_room_for_results() {
                break;
            }
            let (kind, name, character) = (CauseKind::Command, names::command(&command), Some(actor.id()));
            let cause = trace.map(|trace| Cause { trace, kind, name, character });
            causes::apply(world, cause, |world| {
                apply_command(&mut Actor { world, entity }, command, refusal)
            });
        }
    }
}

fn apply_command(actor: &mut Actor, Command { number, action }: Command, refusal: Option<Box<Error>>) {
    actor.part_mut::<Character>().command_mark = number;
    let result = match refusal.map_or_else(|| execute(actor, number, action), |refusal| Err(*refusal)) {
        Ok(Outcome::Awaiting) => return,
        Ok(Outcome::Done(result)) => result,
        Err(refusal) => refused(refusal),
    };
    actor.notify(notice::Body::Result(CommandResult { command: number, ..result }));
}

/// A refusal has changed nothing, but for what a script that has vetoed it wrote.
fn execute(actor: &mut Actor, number: u64, action: Option<Action>) -> Result<Outcome, Error> {
    let action =
        action.ok_or_else(|| Error::new(ErrorCode::Unsupported, "this server does not know that command"))?;
    if !matches!(action, Action::Say(_) | Action::Emit(_) | Action::CancelTrade(_)) {
        check_able(actor)?;
    }
    if actor.world.resource::<Tick>().store_away && !matches!(action, Action::CancelHarvest(_)) {
        return Err(Error::new(ErrorCode::Unavailable, "the world cannot save just now"));
    }
    if matches!(action, Action::Emit(_)) && admission::is_overloaded(actor.part()) {
        return Err(Error::new(ErrorCode::BagFull, "too much waits for room in the bag: make some first"));
    }
    let game = actor.game();
    let done = |()| Outcome::Done(CommandResult::default());
    match action {
        Action::StartHarvest(start) => {
            harvest::start(actor, start.object.unwrap_or_default().into()).map(done)
        }
        Action::CancelHarvest(_) => harvest::cancel(actor).map(done),
        Action::MoveItems(it) => actor.part_mut::<Inventory>().swap(it.from, it.to, &game).map(done),
        Action::SplitItems(it) => {
            actor.part_mut::<Inventory>().split(it.from, it.to, it.quantity, &game).map(done)
        }
        Action::MergeItems(it) => actor.part_mut::<Inventory>().merge(it.from, it.to, &game).map(done),
        Action::UseItem(it) => items::use_one(actor, it.slot),
        Action::DropItems(it) => ground::drop_items(actor, it.slot, it.quantity),
        Action::PickUp(it) => ground::pick_up(actor, number, &it.target),
        Action::GiveItems(it) => gifts::give(actor, number, it),
        Action::OpenTrade(it) => trade::open(actor, number, &it),
        Action::AddToTrade(it) => trade::add(actor, it).map(done),
        Action::TakeFromTrade(it) => trade::take_back(actor, it.index).map(done),
        Action::ConfirmTrade(it) => trade::confirm(actor, it.revision).map(done),
        Action::CancelTrade(_) => trade::cancel(actor).map(done),
        Action::Attack(it) => combat::attack(actor, number, &it),
        Action::UseAbility(it) => combat::use_ability(actor, number, &it),
        Action::Say(it) => chat::say(actor, number, it),
        Action::Emit(event) => rules::emit(actor, &event),
    }
}

pub fn check_able(actor: &Actor) -> Result<(), Error> {
    if !actor.part::<Health>().is_alive() {
        return Err(Error::new(ErrorCode::Dead, "the dead cannot act"));
    }
    if actor.part::<Timers>().is_stunned() {
        return Err(Error::new(ErrorCode::Stunned, "the stunned cannot act"));
    }
    Ok(())
}
