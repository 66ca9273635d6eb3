use super::*;
use crate::{Footprint, HeightGrid, Random, wire};

/// One chunk, from (-50, -50) to the origin, with a mover in its middle.
struct Yard {
    layout: Layout,
    chunk: Chunk,
    rules: MovementRules,
    mover: Mover,
}

const START: Vec3 = Vec3::new(-25.0, 0.0, -25.0);
const EAST: Vec2 = Vec2::X;

impl Land for Yard {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn chunk(&self, position: ChunkPos) -> Option<&Chunk> {
        (position == self.chunk.position).then_some(&self.chunk)
    }
}

impl Yard {
    fn flat(rate: u32) -> Self {
        Self::sloping(rate, 0.0)
    }

    /// Level up to the start, and rising eastwards from there.
    fn sloping(rate: u32, gradient: f32) -> Self {
        let bounds = Rect { min: Vec2::splat(-50.0), max: Vec2::ZERO };
        let ground = HeightGrid::new(bounds, [0, 0, wire::units(25.0 * gradient)].repeat(3)).unwrap();
        let position = ChunkPos { x: -1, z: -1 };
        let motion = Motion { grounded: true, ..Motion::default() };
        Self {
            layout: Layout { zone: "yard".parse().unwrap(), bounds, chunk_size: 50.0, region_chunks: 1 },
            chunk: Chunk { position, ground, biome: 0, objects: vec![], structures: vec![], solids: vec![] },
            mover: Mover { position: START, speed: 5.0, energy: 100.0, motion, ..Mover::default() },
            rules: MovementRules {
                step_seconds: 1.0 / rate as f32,
                sprint_multiplier: 1.5,
                sprint_cost: 50.0,
                gravity: 20.0,
                jump_speed: 8.0,
                jump_cooldown: 0.3,
                air_jumps: 0,
                max_gradient: 1.0,
                radius: 0.4,
                height: 1.8,
                step_height: 0.4,
            },
        }
    }

    fn with(mut self, offset: Vec3, height: f32, footprint: Footprint) -> Self {
        self.chunk.solids.push(Solid { base: START + offset, height, footprint });
        self
    }

    /// Holds `intent`, and returns the offset from the start after each step.
    fn hold(&mut self, intent: Intent, seconds: f32) -> Vec<Vec3> {
        let mut trail = Vec::new();
        for _ in 0..(seconds / self.rules.step_seconds).round() as u32 {
            let mut mover = self.mover;
            mover.step(intent, &self.rules, self);
            self.mover = mover;
            trail.push(mover.position - START);
        }
        trail
    }

    fn offset_after(&mut self, intent: Intent, seconds: f32) -> Vec3 {
        *self.hold(intent, seconds).last().unwrap()
    }
}

#[track_caller]
fn assert_near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() < 0.02, "{actual} is not {expected}");
}

fn peak(trail: Vec<Vec3>) -> f32 {
    trail.into_iter().map(|offset| offset.y).fold(0.0, f32::max)
}

#[test]
fn speed_is_the_same_in_every_direction_and_at_every_rate() {
    for rate in [10, 30, 60] {
        for direction in [EAST, Vec2::ONE, Vec2::new(-3e38, 3e38)] {
            assert_near(Yard::flat(rate).offset_after(Intent::walk(direction), 2.0).length(), 10.0);
        }
        assert_near(Yard::flat(rate).offset_after(Intent::walk(EAST / 2.0), 2.0).x, 5.0);
    }
}

#[test]
fn a_sprint_lasts_while_energy_does_and_needs_a_new_press() {
    let (mut yard, sprint) = (Yard::flat(10), Intent::walk(EAST).sprinting());
    assert_near(yard.offset_after(sprint, 2.0).x, 15.0);
    assert_near(yard.offset_after(sprint, 0.2).x, 16.0);
    yard.mover.energy = 100.0;
    assert_near(yard.offset_after(sprint, 0.2).x, 17.0);
    yard.hold(Intent::default(), 0.1);
    assert_near(yard.offset_after(sprint, 0.2).x, 18.5);
}

#[test]
fn a_jump_is_equally_high_at_every_rate_however_long_it_is_held() {
    for rate in [10, 30, 60] {
        assert_near(peak(Yard::flat(rate).hold(Intent::default().jumping(), 5.0)), 1.6);
    }
}

#[test]
fn air_jumps_are_counted_and_wait_for_the_cooldown() {
    let mut yard = Yard::flat(10);
    yard.rules.air_jumps = 1;
    // The second jump starts 0.3 s into the first, 1.5 m up.
    assert_near(peak(yard.hold(Intent::default().jumping(), 5.0)), 1.5 + 1.6);
}

#[test]
fn steep_ground_blocks_and_gentle_ground_is_followed() {
    assert_near(Yard::sloping(10, 1.5).offset_after(Intent::walk(EAST), 1.0).x, 0.0);
    let mut yard = Yard::sloping(10, 0.5);
    assert_near(yard.offset_after(Intent::walk(EAST), 2.0).y, 5.0);
    assert_near(yard.offset_after(Intent::walk(-EAST), 1.0).y, 2.5);
    assert!(yard.mover.motion.grounded);
}

#[test]
fn the_edge_of_the_zone_stops_one_axis_only() {
    let mut yard = Yard::flat(10);
    yard.hold(Intent::walk(-EAST), 6.0);
    let offset = yard.offset_after(Intent::walk(Vec2::new(-0.6, 0.8)), 1.0);
    assert_near(offset.x, -24.6);
    assert_near(offset.z, 4.0);
}

#[test]
fn a_trunk_stops_a_mover_head_on_and_turns_it_aside_otherwise() {
    let trunk = |z| Yard::flat(10).with(Vec3::new(3.0, 0.0, z), 5.0, Footprint::Circle { radius: 0.5 });
    assert_near(trunk(0.0).offset_after(Intent::walk(EAST), 2.0).x, 2.1);
    let offset = trunk(0.4).offset_after(Intent::walk(EAST), 2.0);
    assert!(offset.x > 8.0 && offset.z <= -0.5, "{offset}");
}

#[test]
fn a_turned_wall_guides_a_mover_along_itself() {
    // Its depth axis faces (1, 1), so its length runs along (1, -1).
    let wall = Footprint::Box { half: Vec2::new(10.0, 0.2), yaw: yaw_of(Vec2::ONE) };
    let offset = Yard::flat(10).with(Vec3::X * 3.0, 5.0, wall).offset_after(Intent::walk(EAST), 2.0);
    assert_near((offset.xz() - Vec2::X * 3.0).dot(Vec2::ONE.normalize()), -0.6);
    assert!(offset.z < -3.0, "{offset}");
}

#[test]
fn a_low_rock_can_be_jumped_onto_and_walked_off() {
    let mut yard =
        Yard::flat(10).with(Vec3::X * 3.0, 1.0, Footprint::Box { half: Vec2::splat(2.0), yaw: 0.0 });
    assert_near(yard.offset_after(Intent::walk(EAST), 1.0).x, 0.6);
    yard.hold(Intent::walk(EAST).jumping(), 0.1);
    assert_near(yard.offset_after(Intent::walk(EAST), 0.8).y, 1.0);
    assert_near(yard.offset_after(Intent::walk(EAST), 1.5).y, 0.0);
}

#[test]
fn no_walk_through_a_thicket_ends_inside_a_solid_or_gains_speed() {
    let mut random = Random::new(1);
    let mut yard = Yard::flat(10);
    for _ in 0..150 {
        let point = random.point_in(Rect::around(Vec2::ZERO, 24.0));
        let half = Vec2::new(random.between(0.2, 1.5), random.between(0.2, 1.5));
        let shapes =
            [Footprint::Circle { radius: half.x }, Footprint::Box { half, yaw: random.between(0.0, 6.0) }];
        if point.length() > 3.0 {
            yard = yard.with(Vec3::new(point.x, 0.0, point.y), 9.0, shapes[random.range(0..=1) as usize]);
        }
    }
    let mut last = Vec3::ZERO;
    for _ in 0..2_000 {
        for offset in yard.hold(Intent::walk(facing(random.between(0.0, 6.3))), 1.0) {
            assert!(offset.distance(last) < 0.501);
            assert!(
                !yard.chunk.solids.iter().any(|solid| solid.covers((START + offset).xz(), 0.39)),
                "{offset}"
            );
            last = offset;
        }
    }
}

#[test]
fn a_slope_too_steep_to_walk_cannot_be_climbed_in_hops() {
    for rate in [10, 30, 60] {
        let hop = Intent::walk(EAST).jumping();
        assert!(Yard::sloping(rate, 1.5).offset_after(hop, 4.0).y < 2.0);
        assert!(Yard::sloping(rate, 0.5).offset_after(hop, 4.0).y > 8.0);
    }
}

#[test]
fn a_line_meets_a_solid_at_its_side_or_its_top_or_passes_over() {
    let post = Solid { base: Vec3::X * 5.0, height: 2.0, footprint: Footprint::Circle { radius: 1.0 } };
    assert_eq!(post.cast(Vec3::Y, Vec3::new(10.0, 1.0, 0.0)), Some(0.4));
    assert_eq!(post.cast(Vec3::Y * 4.0, Vec3::X * 10.0), Some(0.5));
    assert_eq!(post.cast(Vec3::Y * 3.0, Vec3::new(10.0, 3.0, 0.0)), None);
    assert_eq!(post.cast(Vec3::Y, Vec3::new(3.0, 1.0, 0.0)), None);
}
