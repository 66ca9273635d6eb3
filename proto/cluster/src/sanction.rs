use marchland_protocol::{Error, ErrorCode};

use crate::Sanction;

impl Sanction {
    /// As `until_millis`.
    pub const FOR_GOOD: u64 = u64::MAX;

    pub fn holds_at(&self, millis: u64) -> bool {
        millis < self.until_millis
    }

    /// What the player is told while it holds. `state` is "banned" or "muted".
    pub fn refusal(&self, millis: u64, code: ErrorCode, state: &str) -> Option<Error> {
        let term = match self.until_millis.saturating_sub(millis).div_ceil(60_000) {
            _ if self.until_millis == Self::FOR_GOOD => String::new(),
            minutes @ ..120 => format!(" for another {minutes} min"),
            minutes => format!(" for another {} h", minutes.div_ceil(60)),
        };
        let reason = if self.reason.is_empty() { String::new() } else { format!(": {}", self.reason) };
        self.holds_at(millis).then(|| Error::new(code, format!("the account is {state}{term}{reason}")))
    }
}
