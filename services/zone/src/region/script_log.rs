//! Tells operators what a region's scripts have printed, and how they have failed.

use std::{collections::BTreeMap, time::Duration};

use marchland_clock::Time;
use marchland_scripts::ScriptLog;
use metrics::{Counter, counter, gauge};

use crate::meters::Share;

/// A failure in the same place is logged again only after this long. Every one is counted.
const REPEAT_AFTER: Duration = Duration::from_secs(10);

pub struct ScriptReporter {
    failures: Counter,
    switched_off: Share,
    /// By place, and by whether it switched its handler off.
    logged_at: BTreeMap<(String, bool), Time>,
}

impl ScriptReporter {
    pub fn new() -> Self {
        Self {
            failures: counter!("marchland_script_failures_total"),
            switched_off: Share::of(gauge!("marchland_script_handlers_off")),
            logged_at: BTreeMap::new(),
        }
    }

    pub fn report(&mut self, now: Time, log: ScriptLog) {
        log.printed.iter().for_each(|line| tracing::info!(line, "a script has printed"));
        self.failures.increment(log.failures);
        self.logged_at.retain(|_, at| now - *at < REPEAT_AFTER);
        for warning in &log.warnings {
            let place = warning.location().unwrap_or_default();
            self.logged_at.entry((format!("warning {place}"), false)).or_insert_with(|| {
                tracing::warn!(cause = warning.message, "a script depends on a border at {place}");
                now
            });
        }
        for fault in log.faults {
            let (place, is_off) = (fault.location().unwrap_or_default(), fault.switched_off_for.is_some());
            self.logged_at.entry((place.into(), is_off)).or_insert_with(|| {
                // As a field, because a player's words may be in it.
                let (error, stack) = (&fault.message, fault.stack.join(" < "));
                match fault.switched_off_for {
                    None => tracing::error!(
                        handler = fault.handler,
                        error,
                        stack,
                        "a script has failed at {place}"
                    ),
                    Some(seconds) => tracing::error!(
                        handler = fault.handler,
                        error,
                        stack,
                        "a script keeps failing at {place}, and is switched off for {seconds} s"
                    ),
                }
                now
            });
        }
        self.switched_off.set(log.switched_off);
    }
}
