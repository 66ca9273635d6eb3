//! How the sessions are doing, for the gauges.

use metrics::gauge;

use super::{play::Play, session::Session};
use crate::meters::SESSION_STATES;

#[derive(Default)]
pub struct Census {
    states: [u32; SESSION_STATES.len()],
    slow: u32,
    over_budget: u32,
}

impl Census {
    pub fn count(&mut self, session: &Session) {
        self.states[session.state()] += 1;
        self.slow += u32::from(session.play().is_some_and(Play::is_slow));
        self.over_budget += u32::from(session.play().is_some_and(Play::is_over_budget));
    }

    pub fn publish(self) {
        gauge!("marchland_slow_clients").set(self.slow);
        gauge!("marchland_clients_over_budget").set(self.over_budget);
        for (state, count) in SESSION_STATES.into_iter().zip(self.states) {
            gauge!("marchland_sessions", "state" => state).set(count);
        }
    }
}
