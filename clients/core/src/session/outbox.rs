//! What a session has to say, kept until the server has acknowledged it.

use std::{
    collections::{BTreeMap, VecDeque},
    mem::take,
};

use marchland_protocol::{
    ClientMessage, Command, FindPlayer, Input, MAX_VALUE_DEPTH, MoveItems, Notice, Report, Say, SayInGroup,
    ScriptEvent, SplitItems, Welcome, command::Action, notice,
};
use marchland_space::{EntityId, Intent, Vec3, wire};
use prost::Message;

/// After this long with nothing to say, a session says that it is still there.
const KEEPALIVE_SECONDS: u32 = 2;
/// Of one message, for all but its commands: a second's inputs at the highest tick rate, and some reports.
const RESERVED_BYTES: usize = 6 << 10;
/// The least `Welcome.max_message_bytes`.
const MIN_MESSAGE_BYTES: usize = 8 << 10;
/// How many messages a tick are sent for nothing but reports, so that calling at every frame breaks no limit.
const REPORTS_PER_TICK: u8 = 2;

#[derive(Debug, Default)]
pub struct Outbox {
    pub next: ClientMessage,
    quiet_ticks: u32,
    reports_sent: u8,
    is_inspecting: bool,
    last_input: u64,
    /// A second's worth at most, to be sent again after a resume.
    unacknowledged_inputs: VecDeque<Input>,
    last_notice: u64,
    last_command: u64,
    /// Held back until the server's window has room.
    unsent: VecDeque<Command>,
    awaiting: BTreeMap<u64, Command>,
}

impl Outbox {
    pub fn new(welcome: &Welcome) -> Self {
        Self { last_command: welcome.command_mark, ..Self::default() }
    }

    /// Has all that the server has not saved go out again.
    pub fn resume(&mut self, welcome: &Welcome) {
        let unsaved = self.awaiting.values().filter(|command| command.number > welcome.command_mark);
        self.next = ClientMessage::default();
        self.next.inputs.extend(&self.unacknowledged_inputs);
        self.next.commands.extend(unsaved.cloned());
        (self.next.notice_ack, self.next.inspect) = (self.last_notice, self.is_inspecting.then_some(true));
    }

    pub fn poll_message(&mut self, welcome: &Welcome) -> Option<ClientMessage> {
        while self.awaiting.len() < welcome.command_window as usize
            && let Some(command) = self.unsent.pop_front()
        {
            self.awaiting.insert(command.number, command.clone());
            self.next.commands.push(command);
        }
        let reports = take(&mut self.next.reports);
        let is_due = self.quiet_ticks >= KEEPALIVE_SECONDS.saturating_mul(welcome.tick_rate)
            || self.next != ClientMessage::default()
            || (!reports.is_empty() && self.reports_sent < REPORTS_PER_TICK);
        self.next.reports = reports;
        if !is_due {
            return None;
        }
        let (mut message, mut bytes) = (take(&mut self.next), 0);
        self.quiet_ticks = 0;
        self.reports_sent = self.reports_sent.saturating_add((!message.reports.is_empty()).into());
        let fitting = message.commands.iter().take_while(|command| {
            bytes += command.encoded_len();
            bytes <= room_for_commands(welcome)
        });
        self.next.commands = message.commands.split_off(fitting.count().max(1).min(message.commands.len()));
        Some(message)
    }

    pub fn step(&mut self, intent: Intent, welcome: &Welcome) -> u64 {
        self.last_input += 1;
        let (input, lifetime) = (intent.into_input(self.last_input), welcome.tick_rate.max(1) as usize);
        // The server drops what is older than a second, so there is no use in keeping it.
        if self.unacknowledged_inputs.len() >= lifetime {
            self.unacknowledged_inputs.pop_front();
        }
        if self.next.inputs.len() >= lifetime {
            self.next.inputs.remove(0);
        }
        self.unacknowledged_inputs.push_back(input);
        self.next.inputs.push(input);
        self.last_input
    }

    pub fn command(&mut self, mut action: Action, welcome: &Welcome) -> u64 {
        // The server refuses what is left all the same, and the whole might cost the connection.
        let room = room_for_commands(welcome);
        match &mut action {
            Action::Emit(event) if event.check(room, MAX_VALUE_DEPTH).is_err() => {
                *event = ScriptEvent::default()
            }
            Action::Say(Say { text, .. })
            | Action::SayInGroup(SayInGroup { text, .. })
            | Action::FindPlayer(FindPlayer { name: text }) => text.truncate(text.floor_char_boundary(room)),
            _ => {}
        }
        let action = Some(action).filter(|it| it.encoded_len() <= room + RESERVED_BYTES / 8);
        self.last_command += 1;
        self.unsent.push_back(Command { number: self.last_command, action });
        self.last_command
    }

    /// Where the bag now has what will be in this slot once the commands that are pending have been carried out.
    pub fn slot_before_moves(&self, slot: u32) -> u32 {
        let pending = self.awaiting.values().chain(&self.unsent).filter_map(|it| it.action.as_ref());
        pending.rev().fold(slot, |slot, action| {
            let inner =
                if let Action::IfHeld(it) = action { it.open().map(|(_, inner)| inner) } else { None };
            match *inner.as_ref().unwrap_or(action) {
                Action::MoveItems(MoveItems { from, to })
                | Action::SplitItems(SplitItems { from, to, .. })
                    if slot == to =>
                {
                    from
                }
                Action::MoveItems(MoveItems { from, to }) if slot == from => to,
                _ => slot,
            }
        })
    }

    pub fn report(&mut self, entity: EntityId, position: Vec3, yaw: f32) {
        let mut report = Report::default();
        (report.entity, report.position, report.yaw) = (entity.into(), wire::vector3(position), yaw);
        self.next.reports.retain(|earlier| earlier.entity != report.entity);
        self.next.reports.extend((position.is_finite() && yaw.is_finite()).then_some(report));
    }

    pub fn inspect(&mut self, on: bool) {
        (self.is_inspecting, self.next.inspect) = (on, Some(on));
    }

    pub fn pending_commands(&self) -> usize {
        self.unsent.len() + self.awaiting.len()
    }

    pub fn note_tick(&mut self, input_ack: u64) {
        (self.quiet_ticks, self.reports_sent) = (self.quiet_ticks.saturating_add(1), 0);
        self.unacknowledged_inputs.retain(|input| input.sequence > input_ack);
    }

    /// Returns whether it is news. A new connection repeats those whose acknowledgement was lost.
    pub fn acknowledge(&mut self, notice: &Notice) -> bool {
        if notice.number <= self.last_notice {
            return false;
        }
        (self.last_notice, self.next.notice_ack) = (notice.number, notice.number);
        if let Some(notice::Body::Result(result)) = &notice.body {
            self.awaiting.remove(&result.command);
        }
        true
    }
}

fn room_for_commands(welcome: &Welcome) -> usize {
    (welcome.max_message_bytes as usize).max(MIN_MESSAGE_BYTES) - RESERVED_BYTES
}
