//! Shows other entities a little in the past, between two poses that have arrived. Times are in seconds.

use std::collections::VecDeque;

use foldhash::HashMap;
use marchland_protocol::EventKind;
use marchland_space::{EntityId, Land, Quat, Vec3, Vec3Swizzles};

use crate::{Changes, Entity, Session};

/// The longest period of a chunk's motion, in ticks.
const MAX_PERIOD: f64 = 8.0;
/// A slowdown spares the nearest entities, and is assumed in full from this far away.
const SLOWDOWN_METRES: f64 = 10.0;
/// How long a late update is remembered.
const LATENESS_WINDOW: f64 = 2.0;
/// The shown time runs at most this much faster or slower than real time, unless it is off by over `SNAP`.
const SLEW: f64 = 0.1;
const SNAP: f64 = 0.5;
/// Over a second's worth at the highest tick rate.
const MAX_SAMPLES: usize = 128;

/// Where to draw something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    pub position: Vec3,
    pub rotation: Quat,
}

impl From<&Entity> for Transform {
    fn from(entity: &Entity) -> Self {
        Self { position: entity.position(), rotation: entity.rotation() }
    }
}

#[derive(Debug, Default)]
pub struct Interpolator {
    lag: Lag,
    slowdown: Easing,
    histories: HashMap<EntityId, VecDeque<(f64, Transform)>>,
}

/// A new slowdown takes the longest period to show. In any less, entities would go backwards.
#[derive(Clone, Copy, Debug, Default)]
struct Easing {
    from: u32,
    to: u32,
    since: f64,
}

impl Interpolator {
    pub fn handle_update(&mut self, now: f64, session: &Session, changes: &Changes) {
        let (time, tick) = (session.tick_micros() as f64 / super::clock::MICROS, tick_seconds(session));
        self.lag.handle_arrival(now, now - time);
        if self.slowdown.to != session.slowdown() {
            self.slowdown = Easing { from: self.slowdown.to, to: session.slowdown(), since: now };
        }

        let leaps = changes.view.events.iter().filter(|event| event.kind() == EventKind::Teleported);
        let leapers = leaps.filter_map(|event| EntityId::try_from(&event.subject).ok());
        for id in changes.view.left.iter().map(|entity| entity.id).chain(leapers) {
            self.histories.remove(&id);
        }

        let oldest_shown = now - self.lag.at(now) - MAX_PERIOD * tick;
        let news = changes.view.entered.iter().chain(&changes.view.updated);
        for entity in news.filter_map(|&id| session.replica().entity(id)) {
            let history = self.histories.entry(entity.id).or_default();
            while history.len() >= MAX_SAMPLES || history.get(1).is_some_and(|next| next.0 <= oldest_shown) {
                history.pop_front();
            }
            // One that has been resting set off within the last period, not when it was last heard of.
            let set_off = time - period(session, entity, session.slowdown()) * tick;
            if let Some(&(_, resting)) = history.back().filter(|last| last.0 < set_off) {
                history.push_back((set_off, resting));
            }
            history.push_back((time, entity.into()));
        }
    }

    /// Starts every history anew.
    pub fn forget(&mut self, session: &Session) {
        let first = |entity: &Entity| (entity.id, VecDeque::from([(f64::MIN, entity.into())]));
        self.histories = session.replica().entities().map(first).collect();
    }

    /// The moment, on the server's clock, at which the entity is shown.
    pub fn shown_time(&self, now: f64, session: &Session, entity: &Entity) -> f64 {
        let (Easing { from, to, since }, tick) = (self.slowdown, tick_seconds(session));
        let progress = ((now - since) / (MAX_PERIOD * tick)).clamp(0.0, 1.0);
        let after = period(session, entity, to);
        let before = if progress < 1.0 { period(session, entity, from) } else { after };
        now - self.lag.at(now) - (before + (after - before) * progress) * tick
    }

    pub fn transform(&self, now: f64, session: &Session, entity: &Entity) -> Transform {
        let Some(history) = self.histories.get(&entity.id) else { return entity.into() };
        let time = self.shown_time(now, session, entity);
        // It is among the last few, so this misses the cache less often than a binary search.
        let next = history.iter().rposition(|sample| sample.0 <= time).map_or(0, |last| last + 1);
        match (next.checked_sub(1).map(|last| history[last]), history.get(next)) {
            (Some((start, from)), Some(&(end, to))) => {
                let share = ((time - start) / (end - start)) as f32;
                let position = from.position.lerp(to.position, share);
                Transform { position, rotation: from.rotation.slerp(to.rotation, share) }
            }
            (None, Some(&(_, first))) => first,
            (_, None) => entity.into(),
        }
    }
}

fn tick_seconds(session: &Session) -> f64 {
    1.0 / f64::from(session.welcome().tick_rate.max(1))
}

/// In ticks. It covers the rate tier of the entity's chunk, but has no steps, which would show as jerks.
fn period(session: &Session, entity: &Entity, slowdown: u32) -> f64 {
    let distance = entity.position().xz().distance(session.position().xz());
    let usual = f64::from(2.0 * distance / session.replica().layout().chunk_size).max(1.0);
    let slowdown =
        1.0 + f64::from(slowdown.saturating_sub(1)) * (f64::from(distance) / SLOWDOWN_METRES).min(1.0);
    (usual * slowdown).min(MAX_PERIOD)
}

/// How far the local clock is ahead of the latest tick that has surely arrived.
#[derive(Debug, Default)]
struct Lag {
    /// When each came, and its lateness.
    arrivals: VecDeque<(f64, f64)>,
    /// From `from` at the time `since`, the lag slews towards `goal`.
    since: f64,
    from: f64,
    goal: f64,
}

impl Lag {
    fn handle_arrival(&mut self, now: f64, lateness: f64) {
        let (current, is_first) = (self.at(now), self.arrivals.is_empty());
        // One that is both older and less late can never be the greatest again.
        self.arrivals.retain(|&(at, earlier)| now - at < LATENESS_WINDOW && earlier > lateness);
        self.arrivals.push_back((now, lateness));
        self.goal = self.arrivals[0].1;
        self.from = if is_first || (self.goal - current).abs() > SNAP { self.goal } else { current };
        self.since = now;
    }

    fn at(&self, now: f64) -> f64 {
        let leeway = SLEW * (now - self.since).max(0.0);
        self.from + (self.goal - self.from).clamp(-leeway, leeway)
    }
}
