//! The counts that all bots add to.

use std::{collections::BTreeMap, time::Duration};

use hdrhistogram::Histogram;
use marchland_client::{
    ClientError,
    protocol::{ErrorCode, Notice, TradeOutcome, command::Action, notice::Body},
};

use crate::{Report, checks::Books, guild};

pub struct Tally {
    /// The figures that are plain counts, kept where they will be reported.
    pub counts: Report,
    pub playing: usize,
    pub books: Books,
    pub last_tick: u64,
    pub ack_micros: Histogram<u64>,
    pub longest_stall: Duration,
    pub ticks: u64,
    pub seconds_played: f64,
    /// Of the bots that keep a full replica.
    pub sample: Sample,
}

#[derive(Default)]
pub struct Sample {
    pub ticks: u64,
    pub updates: u64,
    pub bytes: u64,
}

impl Tally {
    pub fn new(counts: Report) -> Self {
        Self {
            counts,
            playing: 0,
            books: Books::default(),
            last_tick: 0,
            ack_micros: Histogram::new(3).expect("3 digits are allowed"),
            longest_stall: Duration::ZERO,
            ticks: 0,
            seconds_played: 0.0,
            sample: Sample::default(),
        }
    }

    /// `action` is the command that the notice answers, if it answers one.
    pub fn count_notice(&mut self, notice: &Notice, action: Option<&Action>) {
        let counts = &mut self.counts;
        match (&notice.body, action) {
            (Some(Body::HarvestEnded(ended)), _) => counts.harvests += u64::from(ended.items.is_some()),
            (Some(Body::TradeEnded(ended)), _) => {
                counts.trades += u64::from(ended.outcome() == TradeOutcome::Completed)
            }
            (Some(Body::Granted(_)), _) => counts.grants += 1,
            (Some(Body::ScriptEvent(event)), _) => {
                counts.withdrawals += u64::from(guild::payment(event).is_some())
            }
            (Some(Body::Result(result)), Some(action)) => match (&result.refusal, action) {
                (Some(refusal), _) => bump(&mut counts.refusals, refusal.code().name()),
                (None, Action::DropItems(_)) => counts.drops += 1,
                (None, Action::PickUp(_)) => counts.pickups += 1,
                (None, Action::GiveItems(_)) => counts.gifts += 1,
                (None, _) => {}
            },
            (Some(Body::Result(_)), None) => counts.commands_repeated += 1,
            _ => {}
        }
    }

    /// A gateway that stops in good order sends its clients elsewhere; that is no disconnect.
    pub fn count_resume(&mut self, cause: &ClientError) {
        self.counts.resumes += 1;
        if !matches!(cause, ClientError::Goodbye(reason) if reason.code() == ErrorCode::ShuttingDown) {
            self.counts.disconnects += 1;
            bump(&mut self.counts.errors, cause.to_string());
        }
    }

    pub fn ack_millis(&self, quantile: f64) -> f64 {
        rounded(self.ack_micros.value_at_quantile(quantile) as f64 / 1000.0)
    }

    pub fn report(&self, audited: bool) -> Report {
        let audit = if audited { self.books.audit(self.last_tick) } else { Default::default() };
        let Sample { ticks, updates, bytes } = self.sample;
        let ratio = |part: u64, whole: f64| if whole > 0.0 { rounded(part as f64 / whole) } else { 0.0 };
        Report {
            longest_stall_ms: self.longest_stall.as_millis() as u64,
            ack_ms_p50: self.ack_millis(0.5),
            ack_ms_p99: self.ack_millis(0.99),
            ticks_per_s: ratio(self.ticks, self.seconds_played),
            updates_per_tick: ratio(updates, ticks as f64),
            bytes_per_update: ratio(bytes, updates as f64),
            items_acknowledged: audit.acknowledged,
            items_lost: audit.lost,
            items_duplicated: audit.duplicated,
            ..self.counts.clone()
        }
    }
}

pub fn bump(counts: &mut BTreeMap<String, u64>, key: impl Into<String>) {
    *counts.entry(key.into()).or_default() += 1;
}

fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use marchland_client::protocol::{CommandResult, Error, MoveItems};

    use super::*;

    fn is_clean_after(refusal: Option<Error>, awaited: bool) -> bool {
        let mut tally = Tally::new(Report { scenario: "border", ..Report::default() });
        let notice = Notice {
            number: 1,
            body: Some(Body::Result(CommandResult { refusal, ..CommandResult::default() })),
        };
        tally.count_notice(&notice, awaited.then_some(&Action::MoveItems(MoveItems::default())));
        tally.report(false).is_clean()
    }

    #[test]
    fn a_command_that_is_answered_twice_or_finds_the_bag_wrong_fails_the_run() {
        assert!(is_clean_after(None, true));
        assert!(!is_clean_after(None, false));
        assert!(!is_clean_after(Some(Error::new(ErrorCode::InvalidSlot, "")), true));
    }
}
