//! What only a bare region can be made to show.

use std::sync::Arc;

use bytes::Bytes;
use marchland::unstable::vitals::Hit;
use marchland_cluster_proto::{
    BorderStrip, Letter, Mail, Newcomer, PlayerInput, Shift, StepResponse, TickInput, TracedCommand,
    letter::Body, poses,
};
use marchland_game::Game;
use marchland_kernel::{
    mail::body_of,
    players::Notices,
    prelude::{Character, Component, Placement, Terrain, With, bevy_ecs::component::Mutable},
    region::{Region, TickOutput},
};
use marchland_protocol::{Command, HarvestOutcome, StartHarvest, command::Action, notice};
use marchland_space::{ChunkPos, Intent, Land, ObjectId, Vec2, Vec3, Vec3Swizzles};
use marchland_value::codec::Packet;

use crate::support::games::{self, ENGINE};

const ADA: Bytes = Bytes::from_static(&[1; 16]);

/// One region of the default game, with a character a step and a half west of a tree.
struct Glade {
    region: Region,
    tick: u64,
    tree: ObjectId,
}

impl Glade {
    fn new() -> Self {
        Self::in_game(games::built_in())
    }

    /// In empty woods instead, with a crate beside the character.
    fn with_a_crate() -> Self {
        let at = Self::in_game(games::woods()).position() + Vec3::Z * 1.2;
        let zone = format!(
            "objects = ['tree', 'bush']\nspawners.s = {{ body = 'crate', at = [{}, {}] }}",
            at.x, at.z
        );
        Self::in_game(games::plain_with("bodies.crate = {}", &zone))
    }

    fn in_game(game: Game) -> Self {
        let game = Arc::new(game);
        let region = ENGINE
            .prepare(&game, "overworld.-1.-1".parse().unwrap())
            .unwrap()
            .load(Vec::new(), 0, 7)
            .unwrap();
        let chunk = region.world().resource::<Terrain>().chunk(ChunkPos { x: -3, z: -3 }).unwrap();
        let kind = game.objects.keys().position(|id| id == "tree").unwrap();
        let (object, index) = chunk.objects.iter().zip(0..).find(|(object, _)| object.kind == kind).unwrap();
        let newcomer = Newcomer {
            character: ADA,
            generation: 1,
            x: object.position.x - 1.52,
            z: object.position.z,
            ..Newcomer::default()
        };

        let mut glade = Self { tree: ObjectId { chunk: chunk.position, index }, region, tick: 1000 };
        let mail =
            vec![Mail { number: 1, letter: Some(Box::new(Letter::to_region(Body::Newcomer(newcomer)))) }];
        glade.region.begin(TickInput { tick: glade.tick, mail, ..TickInput::default() });
        glade.region.finish(None);
        glade
    }

    /// The next tick's input, in which the last commit has landed.
    fn input(&mut self, intent: Intent, action: Option<Action>) -> TickInput {
        self.tick += 1;
        let commands = Vec::from_iter(action.map(|action| TracedCommand {
            command: Some(Command { number: 1, action: Some(action) }),
            ..TracedCommand::default()
        }));
        let player = PlayerInput {
            character: ADA,
            generation: 1,
            inputs: vec![intent.into_input(self.tick)],
            commands,
            ..Default::default()
        };
        TickInput { tick: self.tick, players: vec![player], landed: true, ..TickInput::default() }
    }

    fn run(&mut self, input: TickInput) -> TickOutput {
        self.region.begin(input);
        self.region.finish(None)
    }

    fn ada<T: Component<Mutability = Mutable>>(&mut self) -> &mut T {
        let world = self.region.world_mut();
        world.query_filtered::<&mut T, With<Character>>().single_mut(world).unwrap().into_inner()
    }

    fn position(&mut self) -> Vec3 {
        self.ada::<Placement>().position
    }
}

#[test]
fn physics_has_the_last_word_unless_it_is_silent_or_absurd() {
    for (answer, moved) in [(Some(0.1), 0.1), (None, 0.5), (Some(40.0), 0.5), (Some(f32::NAN), 0.5)] {
        let mut glade = Glade::with_a_crate();
        let (before, input) = (glade.position(), glade.input(Intent::walk(Vec2::X), None));
        assert_eq!(glade.region.begin(input).expect("the crate is near").sweeps.len(), 1);
        glade.region.finish(
            answer.map(|x| StepResponse { shifts: vec![Shift { x, z: 0.0 }], ..StepResponse::default() }),
        );
        assert!((glade.position() - before).xz().abs_diff_eq(Vec2::X * moved, 1e-3), "{answer:?}");
    }
}

#[test]
fn solids_go_to_physics_once_for_each_scene() {
    let mut glade = Glade::with_a_crate();
    let sent_solids = [(true, 1.0), (false, -1.0), (true, 1.0)].map(|(empty_scene, east)| {
        let input = TickInput { empty_scene, ..glade.input(Intent::walk(Vec2::X * east), None) };
        let request = glade.region.begin(input).unwrap();
        glade.region.finish(None);
        request.tiles.iter().any(|tile| !tile.solids.is_empty())
    });
    assert_eq!(sent_solids, [true, false, true]);
}

#[test]
fn a_blow_ends_a_harvest_also_if_it_leaves_no_mark() {
    for hit in [Hit { damage: 0.01, ..Hit::default() }, Hit { stun: 0.1, ..Hit::default() }] {
        let mut glade = Glade::new();
        let start = Action::StartHarvest(StartHarvest { object: Some(glade.tree.into()) });
        let input = glade.input(Intent::default(), Some(start));
        glade.run(input);

        let blow = Letter::to_character(ADA, body_of(Packet::of("hit", &hit)));
        let mail = vec![Mail { number: 2, letter: Some(Box::new(blow)) }];
        let input = TickInput { mail, ..glade.input(Intent::default(), None) };
        glade.run(input);
        let last = glade.ada::<Notices>().unacknowledged().pop().unwrap().body;
        assert!(matches!(last, Some(notice::Body::HarvestEnded(it)) if it.outcome() == HarvestOutcome::Hurt));
    }
}

#[test]
fn a_neighbours_fenced_out_owner_stays_ignored_after_its_ghosts_have_faded() {
    let mut glade = Glade::new();
    let epochs = [(2, 0), (1, 0), (1, 50), (3, 0)].map(|(epoch, wait)| {
        glade.tick += wait;
        let (region, tick) = ("overworld.0.-1".into(), glade.tick);
        let strips = vec![BorderStrip { region, epoch, tick, ..BorderStrip::default() }];
        let input = TickInput { strips, ..glade.input(Intent::default(), None) };
        glade.run(input);
        glade.region.strips().next().unwrap().epoch
    });
    assert_eq!(epochs, [2, 2, 2, 3]);
}

#[test]
fn a_region_in_which_nothing_happens_commits_nothing() {
    let mut glade = Glade::new();
    for _ in 0..50 {
        let input = glade.input(Intent::default(), None);
        assert_eq!(glade.run(input).commit, None);
    }
}

#[test]
fn the_same_inputs_give_the_same_outputs() {
    let history = || {
        let mut glade = Glade::new();
        let ticks = (0..100).map(|_| {
            let input = TickInput { watched: true, ..glade.input(Intent::walk(Vec2::ONE), None) };
            let TickOutput { frame, strip, commit, .. } = glade.run(input);
            (frame, strip, commit)
        });
        ticks.collect::<Vec<_>>()
    };
    let first = history();
    assert!(first.iter().all(|(frame, ..)| poses::unpack_all(&frame.poses).len() > 1) && first == history());
}

#[test]
fn a_region_that_skips_ticks_still_saves_poses_every_second() {
    let mut glade = Glade::new();
    let commits = (0..20).filter(|_| {
        glade.tick += 4;
        let input = glade.input(Intent::walk(Vec2::NEG_X), None);
        glade.run(input).commit.is_some()
    });
    assert_eq!(commits.count(), 10);
}
