//! A [`Session`] as a player sees it from frame to frame, with no socket and no clock.

mod clock;
mod interpolation;
mod pace;
mod prediction;
#[cfg(test)]
mod tests;

use std::{
    ops::Deref,
    sync::Arc,
    time::{Duration, Instant},
};

use marchland_protocol::{Attack, Cast, ClientMessage, ServerMessage, UseAbility, Welcome, command::Action};
use marchland_space::{EntityId, Intent, Mover, Quat, Vec3};
use parking_lot::Mutex;
use prost::Message;

pub use self::interpolation::Transform;
use self::{
    clock::{MICROS, ServerClock},
    interpolation::Interpolator,
    pace::Pace,
    prediction::Predictor,
};
use crate::{BadMessage, Changes, ClientError, Entity, Geometry, Session};

/// An entity and all the ancestors that it can have.
const MAX_LINEAGE: usize = 9;

/// Adds prediction, interpolation and the server's clock to the [`Session`] that it dereferences to.
#[derive(Debug)]
pub struct Scene {
    session: Session,
    epoch: Instant,
    clock: ServerClock,
    interpolator: Interpolator,
    /// Steering and drawing move it on, and neither should need the whole scene to itself.
    predictor: Mutex<Predictor>,
    pace: Pace,
    /// What the session has to say waits until then.
    paused_until: Option<f64>,
}

impl Deref for Scene {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

/// What a game asks.
impl Scene {
    /// Holds until the next call, but for a jump, which happens once.
    pub fn steer(&self, now: Instant, intent: Intent) {
        self.predictor.lock().steer(self.seconds(now), intent, &self.session);
    }

    /// What the player's inputs move, predicted. While `own().carried`, use [`Self::pose_of`] instead.
    pub fn own_pose(&self, now: Instant) -> Mover {
        self.predictor.lock().shown(self.seconds(now), &self.session)
    }

    /// Where to draw an entity: predicted if the player's inputs move it or what carries it, else interpolated.
    pub fn pose_of(&self, now: Instant, entity: &Entity) -> Transform {
        let lineage = std::iter::successors(Some(entity), |child| self.replica().entity(child.parent()?));
        let moved = lineage.take(MAX_LINEAGE).find(|member| member.id == self.possessed());
        if let Some(moved) = moved.filter(|_| !self.own().carried) {
            let Mover { position, yaw, .. } = self.own_pose(now);
            let turn = Quat::from_rotation_y(yaw - moved.yaw());
            return Transform {
                position: position + turn * (entity.position() - moved.position()),
                rotation: turn * entity.rotation(),
            };
        }
        self.interpolator.transform(self.seconds(now), &self.session, entity)
    }

    /// The moment at which an entity is being shown, for an attack on it. 0 if it is not in view.
    pub fn seen_micros(&self, now: Instant, id: EntityId) -> u64 {
        let shown = |entity| self.interpolator.shown_time(self.seconds(now), &self.session, entity);
        self.replica().entity(id).map_or(0, |entity| (shown(entity) * MICROS) as u64)
    }

    /// Has a blow or an ability that names no moment judged by what is being shown. An area goes by the nearest entities.
    pub fn as_seen(&self, now: Instant, mut action: Action) -> Action {
        if let Action::Attack(Attack { target, seen_micros: seen @ 0 })
        | Action::UseAbility(UseAbility { target, seen_micros: seen @ 0 })
        | Action::Cast(Cast { target, seen_micros: seen @ 0, .. }) = &mut action
        {
            *seen = self.seen_micros(now, EntityId::try_from(&*target).unwrap_or(self.character()));
        }
        action
    }

    /// The time since the zero of the cluster's clock.
    pub fn server_time(&self, now: Instant) -> Duration {
        Duration::try_from_secs_f64(self.clock.server_time(self.seconds(now))).unwrap_or_default()
    }

    /// Of the latest ping.
    pub fn round_trip(&self) -> Option<Duration> {
        self.clock.round_trip().map(Duration::from_secs_f64)
    }

    fn seconds(&self, now: Instant) -> f64 {
        now.saturating_duration_since(self.epoch).as_secs_f64()
    }
}

/// What a transport does. Each is as in [`Session`].
impl Scene {
    pub fn new(now: Instant, welcome: Welcome) -> Result<Self, BadMessage> {
        Ok(Self {
            epoch: now,
            clock: ServerClock::new(0.0, welcome.time_micros),
            interpolator: Interpolator::default(),
            predictor: Mutex::default(),
            pace: Pace::default(),
            paused_until: None,
            session: Session::new(welcome)?,
        })
    }

    pub fn receive(&mut self, now: Instant, message: ServerMessage) -> Result<Changes, ClientError> {
        self.apply(now, |session| session.receive(message))
    }

    #[doc(hidden)]
    pub fn receive_trailing(&mut self, now: Instant, message: ServerMessage) -> Result<Changes, ClientError> {
        self.apply(now, |session| session.receive_trailing(message))
    }

    #[doc(hidden)]
    pub fn move_to(&mut self, welcome: Welcome) -> Result<(), BadMessage> {
        self.session.move_to(welcome)
    }

    fn apply(
        &mut self,
        now: Instant,
        receive: impl FnOnce(&mut Session) -> Result<Changes, ClientError>,
    ) -> Result<Changes, ClientError> {
        let (now, was_catching_up) = (self.seconds(now), self.is_catching_up());
        let mut changes = receive(&mut self.session)?;
        if let Some(pong) = changes.pong {
            self.clock.handle_pong(now, pong);
        }
        if changes.tick.is_some() {
            if changes.zone_changed || (was_catching_up && !self.is_catching_up()) {
                self.interpolator.forget(&self.session);
            }
            self.interpolator.handle_update(now, &self.session, &changes);
            changes.correction = self.predictor.get_mut().reconcile(now, &self.session);
        }
        Ok(changes)
    }

    pub fn resume(&mut self, now: Instant, welcome: Welcome) -> Result<(), BadMessage> {
        self.clock = ServerClock::new(self.seconds(now), welcome.time_micros);
        self.session.resume(welcome)
    }

    pub fn add_geometry(&mut self, geometry: Arc<Geometry>) {
        self.session.add_geometry(geometry);
    }

    pub fn command(&mut self, action: Action) -> u64 {
        self.session.command(action)
    }

    pub fn keep_harvesting(&mut self) {
        self.session.keep_harvesting();
    }

    pub fn report(&mut self, entity: EntityId, position: Vec3, yaw: f32) {
        self.session.report(entity, position, yaw);
    }

    pub fn inspect(&mut self, on: bool) {
        self.session.inspect(on);
    }

    /// Call it after each of the above, after steering, and at [`Self::poll_timeout`].
    pub fn poll_message(&mut self, now: Instant) -> Option<ClientMessage> {
        let now = self.seconds(now);
        self.predictor.get_mut().hand_over_inputs(now, &mut self.session);
        if let Some(echo) = self.clock.poll_ping(now) {
            self.session.ping(echo);
        }
        self.paused_until = self.pace.pause_until(now);
        let message = self.paused_until.is_none().then(|| self.session.poll_message())??;
        self.session
            .welcome()
            .limits
            .inspect(|limits| self.pace.note_sent(now, message.encoded_len(), limits));
        Some(message)
    }

    /// When the next input is due, or a message that the gateway's limits hold back. `None` while the character is at rest.
    pub fn poll_timeout(&self) -> Option<Instant> {
        // Rounded up, or the slice would not quite have ended.
        let instant = |seconds| self.epoch + Duration::from_secs_f64(seconds) + Duration::from_nanos(1);
        let input_due = self.predictor.lock().poll_timeout(&self.session);
        input_due.into_iter().chain(self.paused_until).reduce(f64::min).map(instant)
    }
}
