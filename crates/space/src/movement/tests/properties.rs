//! Random inputs, timings and geometry. What must hold is judged by lines cast at the solids, and not by their hulls.

use std::f32::consts::TAU;

use super::*;
use crate::Random;

/// `STEP_SEEDS="FIRST END"` asks for others.
fn seeds() -> std::ops::Range<u64> {
    let text = std::env::var("STEP_SEEDS").unwrap_or("0 40".into());
    let (first, end) = text.split_once(' ').unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

fn solid(random: &mut Random) -> Solid {
    let point = random.point_in(Rect::around(Vec2::ZERO, 9.0));
    // Half are on a grid, so that they touch, and leave gaps of exactly a mover's size.
    let grid = if random.unit() < 0.5 { 0.2 } else { 1e-4 };
    let snap = |metres: f32| (metres / grid).round() * grid;
    let offset = [point.x, random.between(-3.0, 4.0), point.y].map(snap);
    let size = [(); 3].map(|()| snap(0.2 + 5.0 * random.unit().powi(2)));
    let block = block(offset, size, if grid > 0.1 { 0.0 } else { random.between(0.0, TAU) });
    match random.range(0..=3) {
        0 => Solid::cylinder(block.base, size[0] / 2.0, size[1]),
        1 => Solid { rise: size[1], ..block },
        _ => block,
    }
}

fn junkyard(random: &mut Random) -> Yard {
    let roughness = [0.0, 0.3, 1.5][random.range(0..=2) as usize];
    let mut yard = Yard::shaped(10, |_| random.between(0.0, roughness));
    yard.layout.bounds = Rect::around(START.xz(), 10.0);
    yard.chunk.solids = (0..25).map(|_| solid(random)).collect();
    yard.chunk.water_level = (random.unit() < 0.2).then_some(2.0);
    let mut triangles = Vec::from_iter((0..6).flat_map(|_| faces(&solid(random))));
    let closed = std::mem::take(&mut triangles);
    for _ in 0..20 {
        let centre =
            START + Vec3::new(random.between(-9.0, 9.0), random.between(0.0, 4.0), random.between(-9.0, 9.0));
        triangles.push([(); 3].map(|()| centre + Vec3::from([(); 3].map(|()| random.between(-2.0, 2.0)))));
    }
    let ways = [Locomotion::Unspecified, Locomotion::Unspecified, Locomotion::Fly, Locomotion::Vehicle];
    yard.rules.locomotion = ways[random.range(0..=3) as usize].into();
    (yard.rules.radius, yard.rules.height) =
        [(0.4, 1.8), (0.1, 0.8), (1.0, 3.0)][random.range(0..=2) as usize];
    yard.mover.speed = [0.5, 5.0, 5.0, 50.0][random.range(0..=3) as usize];
    yard.with_model(&closed).with_model(&triangles)
}

impl Yard {
    fn is_crossed(&self, from: Vec3, to: Vec3) -> bool {
        self.chunk.solids.iter().any(|solid| solid.cast(from, to).is_some())
            || self.meshes.values().any(|mesh| mesh.cast(from, to).is_some())
    }

    /// Whether anything cuts a cage of lines that is just inside a body at `feet`.
    fn is_in_a_solid(&self, feet: Vec3) -> bool {
        let ring =
            Solid::cylinder(feet + Vec3::Y * 0.004, self.rules.radius - 0.004, self.rules.height - 0.008)
                .corners();
        (0..ring.len()).step_by(2).any(|i| {
            let ([foot, head], [far_foot, far_head]) = (ring[i], ring[(i + ring.len() / 2) % ring.len()]);
            [(foot, head), (foot, far_foot), (head, far_head), (foot, far_head)]
                .into_iter()
                .any(|(a, b)| self.is_crossed(a, b))
        })
    }

    /// Whether there is room beside it, and no steering gets it anywhere.
    fn is_stuck(&mut self) -> bool {
        let (mover, ways) = (self.mover, (0..8u8).map(|eighth| facing(f32::from(eighth) * TAU / 8.0)));
        let has_room = ways.clone().any(|way| {
            let places = (1..=6u8).map(|n| mover.position + way.extend(0.0).xzy() * 0.05 * f32::from(n));
            let is_free = |place: Vec3| {
                let is_open = self.ground_at(place.xz()).unwrap() <= place.y + 0.001
                    && self.bounds().grown(-self.rules.radius).contains(place.xz());
                is_open && Surroundings::new(self, &self.rules).is_clear(mover.position, place)
            };
            places.into_iter().all(is_free)
        });
        let gets_away = ways.into_iter().any(|way| {
            self.mover = mover;
            self.hold(Intent::walk(way), 2.0)
                .iter()
                .any(|offset| offset.distance(mover.position - START) > 0.1)
        });
        self.mover = mover;
        has_room && !gets_away
    }
}

fn intent(random: &mut Random) -> Intent {
    let yaw =
        if random.unit() < 0.3 { random.range(0..=7) as f32 * TAU / 8.0 } else { random.between(0.0, TAU) };
    let mut intent = Intent::walk(facing(yaw) * random.between(0.0, 3.0)).rising(random.between(-1.0, 0.7));
    (intent.jump, intent.sprint) = (random.unit() < 0.3, random.unit() < 0.3);
    intent
}

#[test]
fn nobody_ends_in_a_solid_passes_through_one_or_is_stuck() {
    for seed in seeds() {
        let random = &mut Random::new(seed);
        let mut yard = junkyard(random);
        yard.mover.position = Surroundings::new(&yard, &yard.rules).way_out(yard.mover.position);
        for _ in 0..30 {
            let intent = intent(random);
            if random.unit() < 0.1 {
                let motion = &mut yard.mover.motion;
                (motion.momentum, motion.velocity.y) =
                    (intent.direction() * 100.0, random.between(-80.0, 10.0));
            }
            for _ in 0..random.range(1..=12) {
                yard.rules.step_seconds =
                    [0.1, 1.0 / 30.0, 1.0 / 120.0, random.between(0.001, 0.5)][random.range(0..=3) as usize];
                let before = yard.mover;
                let (stride, after) = (yard.step(intent), yard.mover);
                let story = format!(
                    "seed {seed}: {intent:?} for {} s took {before:?} to {after:?}",
                    yard.rules.step_seconds
                );
                assert!(!stride.embedded && !yard.is_in_a_solid(after.position), "in a solid; {story}");
                assert!(
                    after.position.y > yard.ground_at(after.position.xz()).unwrap() - 0.002,
                    "under the ground; {story}"
                );
                // A longer step may go round a corner. The next test has those.
                let middle = Vec3::Y * yard.rules.height / 2.0;
                let is_short = before.position.distance(after.position) < 2.0 * yard.rules.radius;
                assert!(
                    !is_short || !yard.is_crossed(before.position + middle, after.position + middle),
                    "through a solid; {story}"
                );
            }
            yard.rules.step_seconds = 0.1;
            assert!(!yard.is_stuck(), "seed {seed}: {:?} is stuck", yard.mover);
        }
        yard.chunk.water_level = None;
        yard.hold(Intent::default(), 30.0);
        assert!(yard.mover.motion.is_at_rest(), "seed {seed}: {:?} never comes to rest", yard.mover);
    }
}

#[test]
fn no_speed_gets_a_mover_out_of_a_room_whose_walls_have_no_thickness() {
    for seed in seeds() {
        let random = &mut Random::new(seed);
        let mut yard = junkyard(random);
        yard.mover.position = Surroundings::new(&yard, &yard.rules).way_out(yard.mover.position);
        let room =
            block((yard.mover.position - START - Vec3::Y * 2.0).into(), [7.0; 3], random.between(0.0, TAU));
        let mut yard = yard.with_model(&faces(&room));
        for _ in 0..100 {
            let (intent, motion) = (intent(random), &mut yard.mover.motion);
            (motion.momentum, motion.velocity.y) =
                (intent.direction() * 200.0, random.between(-200.0, 200.0));
            yard.rules.step_seconds = random.between(0.001, 0.3);
            yard.step(intent);
            let middle = yard.mover.position + Vec3::Y * yard.rules.height / 2.0;
            assert_eq!(room.cast(middle, middle), Some(0.0), "seed {seed}");
        }
    }
}

#[test]
fn no_steering_or_timing_gets_a_mover_up_the_side_of_a_pit() {
    for seed in seeds() {
        let random = &mut Random::new(seed);
        // Four or more faces, with gullies between them, and a little too steep or very much so.
        let (gradient, turn) = (random.between(1.6, 7.0), random.between(0.0, TAU));
        let normals = Vec::from_iter((0..4u8).map(|side| facing(turn + f32::from(side) * TAU / 4.0)));
        let height =
            |offset: Vec2| normals.iter().map(|it| (offset.dot(*it) - 3.0) * gradient).fold(0.0, f32::max);
        let face = |it: &Vec2| Solid {
            rise: 9.0 * gradient,
            ..block((*it * 7.5).extend(0.0).xzy().into(), [30.0, 9.0 * gradient, 9.0], yaw_of(*it))
        };
        let faces_of_pit = Vec::from_iter(normals.iter().map(face));
        let yards = Yard::all_with(&faces_of_pit).chain(RATES.map(|rate| Yard::shaped(rate, height)));
        for mut yard in yards.skip(seed as usize % 3).step_by(3) {
            // The grid leaves gentle spots near the foot of a gully.
            let foot = if yard.chunk.solids.is_empty() { 3.0 } else { 0.01 };
            for _ in 0..40 {
                let highest = peak(yard.hold(intent(random), random.between(0.1, 1.0)));
                assert!(highest < foot + 1.6, "seed {seed}: {highest} m up, {:?}", yard.mover);
            }
        }
    }
}

#[test]
fn the_short_cut_over_open_ground_changes_nothing() {
    struct Open<'a>(&'a Yard);

    impl Land for Open<'_> {
        fn layout(&self) -> &Layout {
            self.0.layout()
        }

        fn chunk(&self, position: ChunkPos) -> Option<&Chunk> {
            self.0.chunk(position)
        }

        fn is_open(&self, point: Vec2, distance: f32) -> bool {
            self.bounds().grown(-distance).contains(point)
        }
    }

    let random = &mut Random::new(1);
    let mut yard = Yard::shaped(10, |_| random.between(0.0, 0.6));
    for _ in 0..5000 {
        let (intent, mut quick) = (intent(random), yard.mover);
        quick.step(intent, &yard.rules, &Open(&yard));
        yard.step(intent);
        assert!(
            quick.position.abs_diff_eq(yard.mover.position, 1e-5)
                && quick.motion.grounded == yard.mover.motion.grounded
        );
    }
}
