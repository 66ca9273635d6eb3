//! A session's spans. A login's runs from the hello to the welcome, and a command's from its receipt to its reply.

use std::collections::BTreeMap;

use marchland_cluster_proto::{TraceContext, names};
use marchland_game::COMMAND_WINDOW;
use marchland_protocol::{Command, CommandResult, Error, ErrorCode};
use marchland_replication::Row;
use marchland_telemetry::{Parent, Traced, span};
use tracing::Span;

/// A result can come after its command has left the window, but not often. Past this, commands go untraced.
const MAX_COMMANDS: usize = 2 * COMMAND_WINDOW;

#[derive(Default)]
pub struct Traces {
    login: Option<Span>,
    /// The sampled ones that await their results, by number.
    commands: BTreeMap<u64, Span>,
}

impl Traces {
    pub fn begin_login(&mut self, is_resume: bool) -> Option<TraceContext> {
        self.login
            .insert(span!(Parent::Sampled, "login", otel.kind = "server", marchland.login.resume = is_resume))
            .trace()
    }

    pub fn end_login(&mut self, character: &Row) {
        self.login.take().iter().for_each(|span| describe(span, character));
    }

    pub fn begin_command(&mut self, command: &Command, character: Option<&Row>) -> Option<TraceContext> {
        if self.commands.len() == MAX_COMMANDS {
            return None;
        }
        let span = span!(
            Parent::Sampled,
            "command",
            otel.name = format!("command {}", names::command(command)),
            otel.kind = "server",
            marchland.command = names::command(command),
            marchland.command.number = command.number as i64,
        );
        let trace = span.trace()?;
        character.into_iter().for_each(|character| describe(&span, character));
        self.commands.insert(command.number, span);
        Some(trace)
    }

    /// The spans of the reply and its command, which end when they are dropped.
    pub fn reply(&mut self, result: &CommandResult) -> Option<[Span; 2]> {
        let command = self.commands.remove(&result.command)?;
        if let Some(refusal) = &result.refusal {
            command.set("marchland.refusal", refusal.code().name());
            // Any other refusal is the rules at work.
            if refusal.code() == ErrorCode::Unavailable {
                command.fail(refusal.code().name(), &refusal.message);
            }
        }
        Some([span!(Parent::of(&command.trace()), "reply"), command])
    }

    /// With no `reason`, the client has gone.
    pub fn abandon(self, reason: Option<&Error>) {
        for span in self.login.into_iter().chain(self.commands.into_values()) {
            match reason {
                // Its message may quote the client's, token and all.
                Some(reason) if reason.code() == ErrorCode::Malformed => span.fail(reason.code().name(), ""),
                Some(reason) => span.fail(reason.code().name(), &reason.message),
                None => span.fail("disconnected", "the client went before its answer"),
            }
        }
    }
}

fn describe(span: &Span, character: &Row) {
    span.set("marchland.player", character.id);
    span.set("marchland.player.name", character.name());
    span.set("marchland.zone", character.zone());
    character.region().into_iter().for_each(|region| span.set("marchland.region", region));
}
