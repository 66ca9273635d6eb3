//! Moves the player's own character ahead of the server. Times are in seconds.
//!
//! Time is cut into slices of one step. A slice's input is the mean of how the player steered during it, so
//! the part that has passed can be shown at once, and still ends where the server will put it.

use std::collections::VecDeque;

use marchland_protocol::MovementRules;
use marchland_space::{Intent, Mover, Vec3, Vec3Swizzles};

use crate::Session;

/// The time constant with which a correction fades.
const FADE: f64 = 0.1;
/// A longer correction is shown as the leap that it is.
const SNAP_METRES: f32 = 4.0;
/// After a longer pause, the steps that were missed are not made up.
const MAX_CATCH_UP: f64 = 0.25;
/// A gateway drops inputs after a second, so these will never be acknowledged.
const PATIENCE_SECONDS: u32 = 2;

#[derive(Debug, Default)]
pub struct Predictor {
    /// After every input so far.
    mover: Mover,
    steering: Intent,
    /// `None` while the character is at rest.
    slice: Option<Slice>,
    unacknowledged: VecDeque<Intent>,
    /// The sequence number of the latest input, and of the latest that the session has.
    made: u64,
    handed_over: u64,
    updates_unanswered: u32,
    /// `None` until the server has said where the character is.
    teleports: Option<u32>,
    /// What is added to the shown position, as it was at that time.
    offset: (f64, Vec3),
}

#[derive(Clone, Copy, Debug)]
struct Slice {
    start: f64,
    /// The direction and the vertical axis, integrated over time up to `summed_until`.
    sum: Vec3,
    summed_until: f64,
}

impl Slice {
    fn starting(start: f64) -> Self {
        Self { start, sum: Vec3::ZERO, summed_until: start }
    }

    fn extend(&mut self, until: f64, steering: Intent) {
        self.sum += steering.direction().extend(steering.vertical()).xzy()
            * (until - self.summed_until).max(0.0) as f32;
        self.summed_until = self.summed_until.max(until);
    }

    fn intent(mut self, until: f64, steering: Intent) -> Intent {
        self.extend(until, steering);
        let mean = self.sum / (self.summed_until - self.start) as f32;
        steering.towards(mean.xz()).rising(mean.y)
    }
}

impl Predictor {
    pub fn steer(&mut self, now: f64, mut intent: Intent, session: &Session) {
        let before = self.shown(now, session).position;
        if let Some(slice) = &mut self.slice {
            slice.extend(now, self.steering);
        }
        intent.jump |= self.steering.jump;
        self.steering = intent;
        // A jump or a sprint counts from the start of its slice, which must not show as a jerk.
        self.keep_showing(now, before, session);
    }

    /// Where to draw the character.
    pub fn shown(&mut self, now: f64, session: &Session) -> Mover {
        self.advance(now, session);
        let mut mover = self.mover;
        if let Some(slice) = self.slice.filter(|slice| now > slice.start && self.has_room(session)) {
            let mut rules = rules(session);
            rules.step_seconds = (now - slice.start) as f32;
            mover.step(allowed(slice.intent(now, self.steering), session), &rules, session.replica());
        }
        mover.position += self.offset_at(now);
        mover
    }

    /// When the next input is due.
    pub fn poll_timeout(&self, session: &Session) -> Option<f64> {
        self.slice.map(|slice| slice.start + f64::from(rules(session).step_seconds))
    }

    pub fn hand_over_inputs(&mut self, now: f64, session: &mut Session) {
        self.advance(now, session);
        let new = ((self.made - self.handed_over) as usize).min(self.unacknowledged.len());
        for &intent in self.unacknowledged.range(self.unacknowledged.len() - new..) {
            self.handed_over = session.step(intent);
        }
        self.made = self.handed_over;
    }

    /// Starts again from the server's state. Returns by how many metres the prediction was off.
    pub fn reconcile(&mut self, now: f64, session: &Session) -> f32 {
        let (own, shown, predicted) = (session.own(), self.shown(now, session).position, self.mover.position);
        let outstanding = self.made.saturating_sub(own.input_ack) as usize;
        let answered = self.unacknowledged.len().saturating_sub(outstanding);
        self.unacknowledged.drain(..answered);
        let is_waiting = answered == 0 && !self.unacknowledged.is_empty();
        self.updates_unanswered = if is_waiting { self.updates_unanswered + 1 } else { 0 };
        if self.updates_unanswered > PATIENCE_SECONDS.saturating_mul(session.welcome().tick_rate) {
            self.unacknowledged.clear();
        }

        self.mover = own.into();
        for &intent in &self.unacknowledged {
            self.mover.step(allowed(intent, session), &rules(session), session.replica());
        }
        if self.teleports.replace(own.teleports) != Some(own.teleports) || own.carried {
            self.offset = (now, Vec3::ZERO);
            return 0.0;
        }
        let error = predicted.distance(self.mover.position);
        self.keep_showing(now, shown, session);
        error
    }

    /// Makes an input of each slice that has ended.
    fn advance(&mut self, now: f64, session: &Session) {
        let rules = rules(session);
        let step = f64::from(rules.step_seconds);
        while let Some(slice) = self.slice.filter(|slice| slice.start + step <= now) {
            let end = slice.start + step;
            let intent = slice.intent(end, self.steering);
            if self.has_room(session) {
                self.mover.step(allowed(intent, session), &rules, session.replica());
                self.unacknowledged.push_back(intent);
                self.made += 1;
            }
            self.steering.jump = false;
            let goes_on = intent.is_moving() || self.is_restless(session);
            self.slice = goes_on.then(|| Slice::starting(end.max(now - MAX_CATCH_UP)));
        }
        if self.slice.is_none() && self.is_restless(session) {
            self.slice = Some(Slice::starting(now));
        }
    }

    fn is_restless(&self, session: &Session) -> bool {
        let (intent, motion) = (allowed(self.steering, session), self.mover.motion);
        let has_turned = can_move(session) && intent.aim() != (motion.aim_yaw, motion.aim_pitch);
        let wants_to_move = intent.is_moving() || intent.jump;
        self.teleports.is_some()
            && session.is_ready()
            && !session.own().carried
            && (wants_to_move || has_turned || !motion.is_at_rest())
    }

    /// Out of touch with the server, the character walks on for a second and then waits.
    fn has_room(&self, session: &Session) -> bool {
        self.unacknowledged.len() < session.welcome().tick_rate as usize
    }

    fn keep_showing(&mut self, now: f64, position: Vec3, session: &Session) {
        self.offset = (now, Vec3::ZERO);
        let offset = position - self.shown(now, session).position;
        self.offset.1 = if offset.length() <= SNAP_METRES { offset } else { Vec3::ZERO };
    }

    fn offset_at(&self, now: f64) -> Vec3 {
        let (since, offset) = self.offset;
        offset * ((since - now).min(0.0) / FADE).exp() as f32
    }
}

fn rules(session: &Session) -> MovementRules {
    let mut rules = session.own().movement.or(session.welcome().movement).unwrap_or_default();
    // Worked out here, because a step of no length would never end.
    rules.step_seconds = 1.0 / session.welcome().tick_rate.clamp(1, 1000) as f32;
    rules
}

fn can_move(session: &Session) -> bool {
    !session.own().carried && session.own().respawn_in.is_none() && session.own().stunned_for <= 0.0
}

/// What the server will make of it.
fn allowed(intent: Intent, session: &Session) -> Intent {
    if can_move(session) { intent } else { Intent::default() }
}
