//! What a run found, for people and as JSON.

use std::{collections::BTreeMap, fmt, time::Duration};

use serde::Serialize;

/// Counted from what the clients received, from when each was ready. The field names are public.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub scenario: &'static str,
    pub bots: usize,
    pub connected: usize,
    /// How many bots kept a full replica, and so give the figures that need one.
    pub sampled: usize,
    pub disconnects: u64,
    pub resumes: u64,
    /// Bots whose session ended for good.
    pub dropped_out: u64,
    pub handoffs: u64,
    pub commands: u64,
    pub commands_lost: u64,
    pub commands_repeated: u64,
    pub flickers: u64,
    pub rewinds: u64,
    pub longest_stall_ms: u64,
    pub ack_ms_p50: f64,
    pub ack_ms_p99: f64,
    pub ticks_per_s: f64,
    pub updates_per_tick: f64,
    pub bytes_per_update: f64,
    pub harvests: u64,
    pub drops: u64,
    pub pickups: u64,
    pub gifts: u64,
    /// Completed trades, counted by each of the two sides.
    pub trades: u64,
    pub grants: u64,
    /// From the guild's bank.
    pub withdrawals: u64,
    pub items_acknowledged: u64,
    pub items_lost: u64,
    pub items_duplicated: u64,
    /// By error code.
    pub refusals: BTreeMap<String, u64>,
    /// Why bots could not connect or were cut off, and how many.
    pub errors: BTreeMap<String, u64>,
}

impl Report {
    /// Whether the server kept its promises. Speed is reported, not judged; so are rewinds, which a crash may cause.
    pub fn is_clean(&self) -> bool {
        let faults =
            self.disconnects + self.commands_lost + self.flickers + self.items_lost + self.items_duplicated;
        // `border` sends only commands that succeed if each earlier one took effect once, and the store is there.
        let misapplied = self.commands_repeated > 0
            || (self.scenario == "border" && self.refusals.keys().any(|code| code != "UNAVAILABLE"));
        self.connected == self.bots && faults == 0 && !misapplied
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, text: fmt::Arguments| writeln!(f, "{label:<12}{text}");
        let Self {
            bots, connected, sampled, disconnects, handoffs, commands, commands_lost, flickers, ..
        } = self;
        let Self {
            longest_stall_ms,
            ack_ms_p50,
            ack_ms_p99,
            ticks_per_s,
            updates_per_tick,
            bytes_per_update,
            ..
        } = self;
        let Self {
            harvests, drops, pickups, gifts, items_acknowledged, items_lost, items_duplicated, ..
        } = self;

        line("scenario", format_args!("{}", self.scenario))?;
        line(
            "bots",
            format_args!(
                "{connected} of {bots} connected, {disconnects} disconnects, {} resumes",
                self.resumes
            ),
        )?;
        line("borders", format_args!("{handoffs} hand-offs, {flickers} flickers, {} rewinds", self.rewinds))?;
        line(
            "inputs",
            format_args!(
                "acknowledged in {ack_ms_p50:.0} ms (p50), {ack_ms_p99:.0} ms (p99); longest stall {longest_stall_ms} ms"
            ),
        )?;
        line(
            "updates",
            format_args!(
                "{ticks_per_s} ticks/s, {updates_per_tick:.0} entities a tick, {bytes_per_update} bytes each (from {sampled} bots)"
            ),
        )?;
        line(
            "commands",
            format_args!("{commands} sent, {commands_lost} lost, {} repeated", self.commands_repeated),
        )?;
        self.refusals
            .iter()
            .try_for_each(|(code, count)| line("  refused", format_args!("{count} {code}")))?;
        if *items_acknowledged > 0 {
            line(
                "economy",
                format_args!("{harvests} harvests, {drops} drops, {pickups} pick-ups, {gifts} gifts"),
            )?;
            let Self { trades, grants, withdrawals, .. } = self;
            line("", format_args!("{trades} sides of trades, {grants} grants, {withdrawals} withdrawals"))?;
            line(
                "items",
                format_args!(
                    "{items_acknowledged} acknowledged, {items_lost} lost, {items_duplicated} duplicated"
                ),
            )?;
        }
        self.errors.iter().try_for_each(|(error, count)| line("error", format_args!("{count} x {error}")))?;
        line("result", format_args!("{}", if self.is_clean() { "ok" } else { "FAILED" }))
    }
}

/// A run so far, on one line.
pub struct Progress {
    pub elapsed: Duration,
    pub bots: usize,
    pub playing: usize,
    pub handoffs: u64,
    pub commands: u64,
    pub ack_ms_p99: f64,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { elapsed, bots, playing, handoffs, commands, ack_ms_p99 } = self;
        let seconds = elapsed.as_secs();
        write!(
            f,
            "{seconds:>4} s  {playing}/{bots} playing  {handoffs} hand-offs  {commands} commands  p99 {ack_ms_p99:.0} ms"
        )
    }
}
