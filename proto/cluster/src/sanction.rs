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
        let term = match self.until_millis.saturating_sub(millis).div_ceil(1000) {
            _ if self.until_millis == Self::FOR_GOOD => String::new(),
            seconds @ ..60 => format!(" for another {seconds} s"),
            seconds @ ..7200 => format!(" for another {} min", seconds.div_ceil(60)),
            seconds => format!(" for another {} h", seconds.div_ceil(3600)),
        };
        let reason = if self.reason.is_empty() { String::new() } else { format!(": {}", self.reason) };
        self.holds_at(millis).then(|| Error::new(code, format!("the account is {state}{term}{reason}")))
    }
}

#[test]
fn a_term_is_told_in_a_unit_that_suits_it() {
    for (until_millis, term) in [(7_500, "8 s"), (59_001, "1 min"), (600_000, "10 min"), (7_200_000, "2 h")] {
        let refusal = Sanction { until_millis, ..Sanction::default() }.refusal(0, ErrorCode::Muted, "muted");
        assert_eq!(refusal.unwrap().message, format!("the account is muted for another {term}"));
    }
}
