//! What a player has sent and its region has not yet acknowledged. All of it goes into every batch,
//! so a lost batch, a hand-off and a failover are all repaired in the same way. Inputs are kept a little longer, for a
//! region that has crashed before it has saved where they led.

use std::{
    collections::VecDeque,
    mem::{replace, take},
    time::Duration,
};

use bytes::Bytes;
use marchland_clock::Time;
use marchland_cluster_proto::{PlayerInput, TraceContext, TracedCommand};
use marchland_game::{COMMAND_WINDOW, INPUT_HISTORY_SECONDS, INPUT_LIFETIME_SECONDS, MAX_CHAT_CHARS};
use marchland_protocol::{
    Attack, Cast, ClientMessage, Command, Error, ErrorCode, IfHeld, Input, Say, SayInGroup, UseAbility,
    command::Action, if_held,
};
use marchland_space::{EntityId, Intent};
use prost::Message;

use crate::{
    Limits,
    flood_guard::{self, malformed, window_is_full},
    limits::Bucket,
};

const INPUT_LIFETIME: Duration = Duration::from_secs(INPUT_LIFETIME_SECONDS as u64);

const INPUT_HISTORY: Duration = Duration::from_secs(INPUT_HISTORY_SECONDS as u64);

/// How often a region hears that a silent client is still connected.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(1);

/// Once a batch has this much of a player's commands, the later ones wait until the earlier are saved.
const COMMAND_BYTES: usize = 16 << 10;

pub struct Uplink {
    /// As every batch has it.
    character: Bytes,
    /// Those of the last seconds, acknowledged or not.
    inputs: VecDeque<(Time, Input)>,
    tick_rate: usize,
    input_ack: u64,
    last_input: u64,
    commands: VecDeque<TracedCommand>,
    last_command: u64,
    command_rate: Bucket,
    pub notice_ack: u64,
    harvest_heartbeat: bool,
    heard: bool,
    reported_at: Time,
    /// The client has had a whole view.
    ready: bool,
}

impl Uplink {
    pub fn new(character: EntityId, command_mark: u64, tick_rate: u32, limits: &Limits) -> Self {
        Self {
            character: character.into(),
            inputs: VecDeque::new(),
            tick_rate: tick_rate as usize,
            input_ack: 0,
            last_input: 0,
            commands: VecDeque::new(),
            last_command: command_mark,
            command_rate: Bucket::per_second(limits.commands_per_second),
            notice_ack: 0,
            harvest_heartbeat: false,
            heard: false,
            reported_at: Time::default(),
            ready: false,
        }
    }

    /// `trace` is asked about each command that is new.
    pub fn receive(
        &mut self,
        now: Time,
        message: ClientMessage,
        limits: &Limits,
        mut trace: impl FnMut(&Command) -> Option<TraceContext>,
    ) -> Result<(), Error> {
        message.inputs.into_iter().try_for_each(|input| self.push_input(now, input))?;
        message
            .commands
            .into_iter()
            .try_for_each(|command| self.push_command(now, command, limits, &mut trace))?;
        self.notice_ack = self.notice_ack.max(message.notice_ack);
        self.harvest_heartbeat |= message.harvest_heartbeat;
        self.heard = true;
        Ok(())
    }

    pub fn note_ready(&mut self) {
        (self.ready, self.heard) = (true, true);
    }

    /// Inputs are not sent again once applied; commands only once that is saved.
    pub fn acknowledge(&mut self, input_ack: u64, command_mark: u64) {
        self.input_ack = input_ack;
        self.commands.retain(|it| it.command.as_ref().is_some_and(|command| command.number > command_mark));
    }

    /// `None` if there is nothing to say, not even that the player is still there.
    pub fn outstanding(&mut self, now: Time, generation: u64, is_recalled: bool) -> Option<PlayerInput> {
        while self.inputs.pop_front_if(|(received, _)| now - *received > INPUT_HISTORY).is_some() {}
        // Older ones could not be paid for in time.
        let recent = self.inputs.iter().rev().take(self.tick_rate * INPUT_LIFETIME_SECONDS as usize);
        let due =
            recent.take_while(|(at, input)| input.sequence > self.input_ack && now - *at <= INPUT_LIFETIME);
        let first = if is_recalled { 0 } else { self.inputs.len() - due.count() };
        let silent = !take(&mut self.heard) && first == self.inputs.len() && self.commands.is_empty();
        if silent && now - self.reported_at < KEEPALIVE_INTERVAL {
            return None;
        }
        self.reported_at = now;
        let mut bytes = 0;
        let has_room = |it: &&mut TracedCommand| {
            bytes += it.encoded_len();
            bytes - it.encoded_len() < COMMAND_BYTES
        };
        Some(PlayerInput {
            silent,
            character: self.character.clone(),
            generation,
            inputs: self.inputs.range(first..).map(|&(_, input)| input).collect(),
            commands: self
                .commands
                .iter_mut()
                .take_while(has_room)
                .map(|it| TracedCommand { resent: replace(&mut it.resent, true), ..it.clone() })
                .collect(),
            notice_ack: self.notice_ack,
            ready: self.ready,
            harvest_heartbeat: take(&mut self.harvest_heartbeat),
            ..PlayerInput::default()
        })
    }

    fn push_input(&mut self, now: Time, input: Input) -> Result<(), Error> {
        Intent::try_from(&input).map_err(malformed)?;
        if input.sequence > self.last_input {
            self.last_input = input.sequence;
            if self.inputs.len() == self.tick_rate * INPUT_HISTORY_SECONDS as usize {
                self.inputs.pop_front();
            }
            self.inputs.push_back((now, input));
        }
        Ok(())
    }

    fn push_command(
        &mut self,
        now: Time,
        mut command: Command,
        limits: &Limits,
        trace: impl FnOnce(&Command) -> Option<TraceContext>,
    ) -> Result<(), Error> {
        let target = match &mut command.action {
            Some(Action::PickUp(pick_up)) => Some(&pick_up.target),
            Some(
                Action::GiveItems(give)
                | Action::IfHeld(IfHeld { action: Some(if_held::Action::GiveItems(give)), .. }),
            ) => Some(&give.target),
            Some(Action::OpenTrade(open)) => Some(&open.target),
            Some(Action::OpenContainer(open)) => Some(&open.target),
            Some(
                Action::Attack(Attack { target, .. })
                | Action::UseAbility(UseAbility { target, .. })
                | Action::Cast(Cast { target, .. }),
            ) => Some(&*target).filter(|it| !it.is_empty()),
            Some(Action::Say(Say { text, target, .. })) => {
                shorten(text);
                Some(&*target).filter(|it| !it.is_empty())
            }
            Some(Action::SayInGroup(SayInGroup { text, .. })) => {
                shorten(text);
                None
            }
            // Named, so that a new command's ids and texts are not forgotten. `permit` checks an event.
            Some(
                Action::MoveItems(_)
                | Action::SplitItems(_)
                | Action::MergeItems(_)
                | Action::UseItem(_)
                | Action::DropItems(_)
                | Action::StartHarvest(_)
                | Action::CancelHarvest(_)
                | Action::AddToTrade(_)
                | Action::TakeFromTrade(_)
                | Action::ConfirmTrade(_)
                | Action::CancelTrade(_)
                | Action::Equip(_)
                | Action::Unequip(_)
                | Action::CloseContainer(_)
                | Action::PutInContainer(_)
                | Action::TakeFromContainer(_)
                | Action::CancelCast(_)
                | Action::FindPlayer(_)
                | Action::IfHeld(_)
                | Action::Emit(_),
            )
            | None => None,
        };
        target.map(EntityId::try_from).transpose().map_err(malformed)?;

        let (number, expected) = (command.number, self.last_command + 1);
        if number > expected {
            return Err(Error::new(
                ErrorCode::OutOfOrder,
                format!("command {number} came before command {expected}"),
            ));
        }
        if number < expected {
            return Ok(());
        }
        if self.commands.len() == COMMAND_WINDOW {
            return Err(window_is_full());
        }
        let (trace, refusal) = (trace(&command), self.permit(now, &command, limits).err().map(Box::new));
        command.action.take_if(|_| refusal.is_some());
        self.last_command = number;
        self.commands.push_back(TracedCommand { trace, command: Some(command), resent: false, refusal });
        Ok(())
    }

    fn permit(&mut self, now: Time, command: &Command, limits: &Limits) -> Result<(), Error> {
        flood_guard::take(&mut self.command_rate, now, 1, "commands")?;
        match &command.action {
            Some(Action::Emit(event)) => {
                event.check(limits.value_bytes as usize, limits.value_depth as usize)
            }
            _ => Ok(()),
        }
    }
}

/// The region refuses a line that is too long all the same, and it is sent again every tick until then.
fn shorten(line: &mut String) {
    line.truncate(line.char_indices().nth(MAX_CHAT_CHARS + 1).map_or(line.len(), |(end, _)| end));
}
