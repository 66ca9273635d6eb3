//! Turns players' inputs into steps. Each step is paid for with a tick of real time.

use bevy_ecs::system::SystemParam;
use marchland_kernel::{
    family::Passive,
    fields::StoredFields,
    game::{INPUT_HISTORY_SECONDS, INPUT_LIFETIME_SECONDS},
    players::Inputs,
    prelude::*,
    protocol::OwnState,
    space::{Intent, wire},
    value::Field,
};
use marchland_vitals::{Health, Resources, STUNNED, config::ENERGY};

use crate::mover::{Movement, Moving, MovingItem, OwnRules, Stepper};

/// A gap between inputs up to this long is jitter, not standing still.
const JITTER_SECONDS: f32 = 0.3;

/// Where characters stood between two steps of this tick. One who spends saved-up steps all at once must not
/// get over a trap or through a portal unnoticed.
#[derive(Resource, Default)]
pub struct Footprints(pub Vec<(EntityId, Vec3)>);

pub fn earn_step_credit(tick: Res<Tick>, mut sessions: Query<&mut Session>) {
    let rate = u64::from(tick.rate);
    for mut session in &mut sessions {
        let ticks = (tick.millis.saturating_sub(session.0.credited_at_millis) * rate + 500) / 1000;
        // After a crash, all the steps since the last commit are taken again at once.
        let most = (rate * u64::from(INPUT_LIFETIME_SECONDS) + ticks.saturating_sub(1))
            .min(rate * u64::from(INPUT_HISTORY_SECONDS));
        let saved = u64::from(session.0.step_credit);
        let credit = (saved + ticks).min(most.max(saved));
        (session.0.step_credit, session.0.credited_at_millis) = (credit as u32, tick.millis);
    }
}

/// What each character's inputs move.
#[derive(SystemParam)]
pub struct Steered<'w, 's> {
    entities: Res<'w, Entities>,
    passive: Query<'w, 's, &'static StoredFields, With<Passive>>,
    bodies: Query<'w, 's, Moving>,
}

impl<'s> Steered<'_, 's> {
    /// Itself, or what it possesses. `None` if something else moves that.
    fn of(&mut self, character: Entity) -> Option<MovingItem<'_, 's>> {
        let Ok(stored) = self.passive.get(character) else { return self.bodies.get_mut(character).ok() };
        let steed = self.entities.get(stored.possessed()?)?;
        let is_taken =
            self.passive.get(steed).is_ok_and(|it| it.has(&Field::Parent) || it.has(&Field::Authority));
        self.bodies.get_mut(steed).ok().filter(|_| !is_taken)
    }
}

/// An input that cannot be paid for stays unacknowledged, so its gateway sends it again.
pub fn move_players(
    (tick, inputs): (Res<Tick>, Res<Inputs>),
    mut footprints: ResMut<Footprints>,
    (mut stepper, mut bodies): (Stepper, Steered),
    mut players: Query<(Option<&Health>, &Cooldowns, &mut Session, Option<&mut Resources>)>,
) {
    footprints.0.clear();
    stepper.strides.0.clear();
    for (entity, sent) in inputs.iter() {
        let Ok((health, cooldowns, mut session, mut resources)) = players.get_mut(entity) else { continue };
        let (last_ack, session, mut body) = (session.0.input_ack, &mut session.0, bodies.of(entity));
        for input in &sent.inputs {
            if input.sequence > session.input_ack && session.step_credit > 0 {
                let is_first = std::mem::replace(&mut session.input_ack, input.sequence) == last_ack;
                // One who is not at rest stays as far behind real time as it is, or slow inputs would slow a fall.
                let is_behind = body.as_ref().is_some_and(|it| !it.movement.motion.is_at_rest());
                session.quiet = if is_behind { (session.quiet - tick.seconds).max(0.0) } else { 0.0 };
                session.step_credit -= 1;
                let Some(body) = &mut body else { continue };
                footprints.0.extend((!is_first).then_some((body.id.0, body.placement.position)));
                let can_move = health.is_none_or(Health::is_alive) && !cooldowns.is_running(STUNNED);
                let intent = Intent::try_from(input).ok().filter(|_| can_move).unwrap_or_default();
                let (speed, mut energy) =
                    (body.movement.speed, resources.as_ref().map_or(0.0, |it| it.get(ENERGY)));
                stepper.step(body, intent, speed, &mut energy);
                resources
                    .iter_mut()
                    .filter(|it| it.get(ENERGY) != energy)
                    .for_each(|it| it.set(ENERGY, energy));
            }
        }
    }
}

/// A player who falls silent stops walking. One who is not at rest is stepped all the same, and pays for that.
pub fn settle_quiet_players(
    tick: Res<Tick>,
    (mut stepper, mut bodies): (Stepper, Steered),
    mut players: Query<(Entity, &mut Session)>,
) {
    for (entity, mut session) in &mut players {
        let quiet = session.0.quiet;
        session.0.quiet += tick.seconds;
        let Some(mut body) = bodies.of(entity) else { continue };
        let motion = body.movement.motion;
        if quiet < JITTER_SECONDS - 1e-3 {
            continue;
        }
        session.0.quiet = quiet;
        if motion.is_at_rest() {
            body.movement.motion.velocity = Vec3::ZERO;
        } else {
            session.0.step_credit = session.0.step_credit.saturating_sub(1);
            stepper.step(
                &mut body,
                Intent::default().aiming(motion.aim_yaw, motion.aim_pitch),
                0.0,
                &mut 0.0,
            );
        }
    }
}

/// A player predicts what it possesses, in place of its character.
pub fn show_own(world: &World, character: EntityRef, own: &mut OwnState) {
    let possessed =
        StoredFields::of(character).possessed().and_then(|id| world.resource::<Entities>().get(id));
    let steed = possessed.map(|entity| world.entity(entity)).filter(|steed| steed.contains::<Movement>());
    let (placement, movement) =
        (steed.unwrap_or(character).expect::<Placement>(), steed.unwrap_or(character).expect::<Movement>());
    (own.position, own.yaw) = (wire::vector3(placement.position), placement.yaw);
    (own.motion, own.move_speed) = (Some(movement.motion.into()), movement.speed);
    own.movement = steed.unwrap_or(character).get::<OwnRules>().map(|rules| rules.0);
    (own.possessing, own.carried) = (steed.is_some(), steed.is_none() && character.contains::<Passive>());
}
