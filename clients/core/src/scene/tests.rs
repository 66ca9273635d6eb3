use marchland_protocol::{
    Catalogue, ChunkEvents, ChunkSnapshot, ChunkStatic, Event, EventKind, Motion, MovementRules, Occupant,
    OwnState, Pong, Update, View, Zone,
};
use marchland_space::{Random, Vec2, Vec3, wire};

use super::*;

const START: Vec3 = Vec3::new(25.0, 0.0, 25.0);
/// The server's clock at the welcome, in ticks of 100 ms.
const FIRST_TICK: u64 = 1000;

/// A scene on level ground, with another entity 5 m to the north. Times are milliseconds since the welcome.
struct Stage {
    scene: Scene,
    start: Instant,
}

fn other() -> EntityId {
    EntityId::random(&mut Random::new(2))
}

fn standing(x: f32, input_ack: u64) -> OwnState {
    let motion = Some(Motion { grounded: true, ..Motion::default() });
    let position = wire::vector3(START + Vec3::X * x);
    OwnState { position, input_ack, motion, move_speed: 5.0, ..OwnState::default() }
}

/// The other entity moves a metre east.
fn stride() -> View {
    View { motion: vec![0, 0b10, 1, 128, 0], ..View::default() }
}

impl Stage {
    fn new() -> Self {
        let rules = MovementRules { step_seconds: 0.1, gravity: 20.0, jump_speed: 7.5, ..Default::default() };
        let zone =
            Zone { name: "yard".into(), max_x: 50.0, max_z: 50.0, chunk_size: 50.0, ..Zone::default() };
        let welcome = Welcome {
            character: EntityId::random(&mut Random::new(1)).into(),
            tick_rate: 10,
            time_micros: FIRST_TICK * 100_000,
            movement: Some(rules),
            zone: Some(zone),
            ..Welcome::default()
        };
        let pose = Some(wire::pose(START - Vec3::Z * 5.0, 0.0));
        let entity = Some(marchland_protocol::Entity { id: other().into(), pose, ..Default::default() });
        let view = View {
            statics: vec![ChunkStatic { heights: vec![0; 4], ..ChunkStatic::default() }],
            snapshots: vec![ChunkSnapshot {
                occupants: vec![Occupant { slot: 0, entity }],
                ..Default::default()
            }],
            ..View::default()
        };
        let start = Instant::now();
        let mut stage = Self { scene: Scene::new(start, welcome).unwrap(), start };
        stage.update(0, 0, Some(standing(0.0, 0)), view);
        stage
    }

    fn at(&self, millis: u64) -> Instant {
        self.start + Duration::from_millis(millis)
    }

    fn update(&mut self, millis: u64, tick: u64, own: Option<OwnState>, view: View) -> Changes {
        let update = Some(Update { tick: FIRST_TICK + tick, own, ready: true, ..Update::default() });
        let message = ServerMessage { update, view: Some(view), ..ServerMessage::default() };
        self.scene.receive(self.at(millis), message).unwrap()
    }

    fn steer(&self, millis: u64, direction: Vec2) {
        self.scene.steer(self.at(millis), Intent::walk(direction));
    }

    fn inputs(&mut self, millis: u64) -> Vec<marchland_protocol::Input> {
        self.scene.poll_message(self.at(millis)).unwrap_or_default().inputs
    }

    fn own_x(&self, millis: u64) -> f32 {
        self.scene.own_pose(self.at(millis)).position.x - START.x
    }

    fn other_x(&self, millis: u64) -> f32 {
        self.scene.pose_of(self.at(millis), self.scene.replica().entity(other()).unwrap()).position.x
            - START.x
    }
}

#[track_caller]
fn assert_near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() < 0.005, "{actual} is not {expected}");
}

#[test]
fn steering_shows_in_the_next_frame_and_a_tap_becomes_a_short_step() {
    let mut stage = Stage::new();
    stage.steer(1000, Vec2::X);
    assert_near(stage.own_x(1016), 0.08);
    stage.steer(1040, Vec2::ZERO);
    assert_near(stage.own_x(1090), 0.2);

    let inputs = stage.inputs(1250);
    assert_eq!(inputs.len(), 2, "the step, and one that stands still");
    assert_near(inputs[0].move_x, 0.4);
    assert_eq!((stage.inputs(5000), stage.scene.poll_timeout()), (vec![], None));
    assert_near(stage.update(5000, 50, Some(standing(0.2, 2)), View::default()).correction, 0.0);
}

#[test]
fn a_correction_is_reported_and_fades_but_a_teleport_is_a_leap() {
    let mut stage = Stage::new();
    assert_near(stage.update(100, 1, Some(standing(1.0, 0)), View::default()).correction, 1.0);
    assert_near(stage.own_x(100), 0.0);
    assert_near(stage.own_x(200), 1.0 - (-1.0f32).exp());

    let leap = OwnState { teleports: 1, ..standing(3.0, 0) };
    assert_near(stage.update(200, 2, Some(leap), View::default()).correction, 0.0);
    assert_near(stage.own_x(200), 3.0);
}

#[test]
fn unacknowledged_inputs_are_applied_again_for_a_second_and_given_up_after_two() {
    let mut stage = Stage::new();
    stage.steer(0, Vec2::X);
    let mut sent = 0;
    for tick in 1..=15 {
        sent += stage.inputs(tick * 100 + 1).len();
        assert_near(stage.update(tick * 100 + 2, tick, None, View::default()).correction, 0.0);
    }
    assert_eq!(sent, 10);
    assert_near(stage.own_x(1550), 5.0);

    stage.steer(1550, Vec2::ZERO);
    (16..=30).for_each(|tick| drop(stage.update(tick * 100, tick, None, View::default())));
    assert_near(stage.own_x(3000), 0.0);
}

#[test]
fn a_jump_happens_once_without_a_jerk_and_inputs_go_on_until_it_lands() {
    let mut stage = Stage::new();
    stage.steer(0, Vec2::X);
    stage.scene.steer(stage.at(90), Intent::default().jumping());
    assert_near(stage.scene.own_pose(stage.at(90)).position.y, 0.0);
    stage.steer(95, Vec2::ZERO);
    let jumps = Vec::from_iter((1..=20).flat_map(|tick| stage.inputs(tick * 100 + 1)).map(|it| it.jump));
    assert_eq!(jumps, [true, false, false, false, false, false, false, false]);
}

#[test]
fn the_stunned_are_not_predicted_to_move() {
    let mut stage = Stage::new();
    stage.update(100, 1, Some(OwnState { stunned_for: 2.0, ..standing(0.0, 0) }), View::default());
    stage.steer(100, Vec2::X);
    assert_near(stage.own_x(350), 0.0);
}

#[test]
fn an_entity_sets_off_after_its_rest_and_moves_evenly_whenever_updates_arrive() {
    let mut stage = Stage::new();
    stage.update(940, 9, None, View::default());
    for (tick, arrival) in [(20, 2040), (21, 2110), (22, 2240), (23, 2305)] {
        stage.update(arrival, tick, None, stride());
        // The latest update was 40 ms late, and a near entity is shown one tick behind that.
        assert_near(stage.other_x(tick * 100 + 65), (tick - 20) as f32 + 0.25);
    }
    assert_eq!((stage.scene.seen_micros(stage.at(2340), other()) + 500) / 1000, (FIRST_TICK + 22) * 100);
    assert_near(stage.other_x(9000), 4.0);
}

#[test]
fn a_teleported_entity_is_not_interpolated() {
    let mut stage = Stage::new();
    let leap = Event { kind: EventKind::Teleported.into(), subject: other().into(), ..Event::default() };
    let events = vec![ChunkEvents { happened: vec![leap], ..ChunkEvents::default() }];
    stage.update(100, 1, None, View { events, ..stride() });
    assert_near(stage.other_x(110), 1.0);
}

#[test]
fn the_clock_follows_the_fastest_ping() {
    let mut stage = Stage::new();
    // The server's clock is 7 s ahead, and each ping takes 10 ms to reach it.
    for (sent, round_trip) in [(0, 300), (1000, 20), (2001, 500)] {
        let echo = stage.scene.poll_message(stage.at(sent)).unwrap().ping.unwrap().echo;
        let pong = Some(Pong { echo, time_micros: (7010 + sent) * 1000 });
        stage
            .scene
            .receive(stage.at(sent + round_trip), ServerMessage { pong, ..Default::default() })
            .unwrap();
    }
    assert_near(stage.scene.server_time(stage.at(3000)).as_secs_f32(), 10.0);
    assert_near(stage.scene.round_trip().unwrap().as_secs_f32(), 0.5);
}

#[test]
fn a_slowdown_never_takes_an_entity_backwards() {
    let (mut stage, mut shown) = (Stage::new(), Vec::new());
    for tick in 1..30 {
        let update = Some(Update {
            tick: FIRST_TICK + tick,
            slowdown: (tick == 12).then_some(8),
            ..Update::default()
        });
        let message = ServerMessage { update, view: Some(stride()), ..ServerMessage::default() };
        stage.scene.receive(stage.at(tick * 100), message).unwrap();
        shown.extend([0, 50].map(|millis| stage.other_x(tick * 100 + millis)));
    }
    assert!(shown.is_sorted_by(|before, after| *before < after + 0.001), "{shown:?}");
    assert_near(stage.other_x(2900), 21.0);
}

#[test]
fn an_absurd_speed_in_a_vast_zone_does_not_hang_the_prediction() {
    let mut stage = Stage::new();
    let zone = Some(Zone { max_x: 1e9, max_z: 1e9, ..stage.scene.zone().clone() });
    let own = Some(OwnState { move_speed: 1e30, ..standing(0.0, 0) });
    let update = Some(Update { zone, own, ready: true, ..Update::default() });
    stage.scene.receive(stage.at(100), ServerMessage { update, ..ServerMessage::default() }).unwrap();
    stage.steer(100, Vec2::X);
    assert!(stage.own_x(150) < 100.0);
}

#[test]
fn a_catalogue_that_a_resume_brings_waits_for_its_view() {
    let mut stage = Stage::new();
    let catalogue = Catalogue { reach: 9.0, ..Catalogue::default() };
    let welcome = Welcome { catalogue: Some(catalogue.clone()), ..stage.scene.welcome().clone() };
    stage.scene.resume(stage.at(100), welcome).unwrap();
    assert_eq!(stage.scene.catalogue(), &Catalogue::default());
    assert!(stage.update(200, 2, None, View::default()).rules_changed);
    assert_eq!(stage.scene.catalogue(), &catalogue);
    assert!(!stage.update(300, 3, None, View::default()).rules_changed);
}
