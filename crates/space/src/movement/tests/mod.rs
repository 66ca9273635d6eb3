mod properties;
mod vectors;
mod ways;

use std::collections::BTreeMap;

use super::*;
use crate::{Chunk, ChunkPos, Footprint, HeightGrid, Layout, Mesh, Rect, Solid, Triangle, wire};

/// One chunk, from (-50, -50) to the origin, with a mover in its middle.
struct Yard {
    layout: Layout,
    chunk: Chunk,
    meshes: BTreeMap<u64, Mesh>,
    rules: MovementRules,
    mover: Mover,
}

const START: Vec3 = Vec3::new(-25.0, 0.0, -25.0);
const EAST: Vec2 = Vec2::X;
const RATES: [u32; 4] = [10, 30, 60, 120];

impl Land for Yard {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn chunk(&self, position: ChunkPos) -> Option<&Chunk> {
        (position == self.chunk.position).then_some(&self.chunk)
    }

    fn mesh(&self, model: u64) -> Option<&Mesh> {
        self.meshes.get(&model)
    }
}

/// `offset` is that of its base from the start.
fn block(offset: [f32; 3], [width, height, depth]: [f32; 3], yaw: f32) -> Solid {
    let footprint = Footprint::Box { half: Vec2::new(width, depth) / 2.0, yaw };
    Solid { base: START + Vec3::from(offset), height, rise: 0.0, footprint }
}

/// It rises eastwards.
fn ramp(offset: [f32; 3], length: f32, height: f32) -> Solid {
    Solid { rise: height, ..block(offset, [4.0, height, length], yaw_of(EAST)) }
}

fn faces(solid: &Solid) -> Vec<[Vec3; 3]> {
    solid.faces().collect()
}

fn geometry(triangles: &[[Vec3; 3]]) -> Vec<u8> {
    let triangle = |n| Triangle { corners: [3 * n, 3 * n + 1, 3 * n + 2], attributes: Triangle::CLOSED };
    Mesh::encode(triangles.as_flattened(), &Vec::from_iter((0..triangles.len() as u32).map(triangle)), &[])
}

impl Yard {
    fn flat(rate: u32) -> Self {
        Self::sloping(rate, 0.0)
    }

    /// Level up to the start, and rising eastwards from there.
    fn sloping(rate: u32, gradient: f32) -> Self {
        Self::shaped(rate, |offset| offset.x.max(0.0) * gradient)
    }

    /// The height is given for each whole metre from the start.
    fn shaped(rate: u32, mut height: impl FnMut(Vec2) -> f32) -> Self {
        let bounds = Rect { min: Vec2::splat(-50.0), max: Vec2::ZERO };
        let points = (-25..=25).flat_map(|z| (-25..=25).map(move |x| Vec2::new(x as f32, z as f32)));
        let ground =
            HeightGrid::new(bounds, points.map(|point| wire::units(height(point))).collect()).unwrap();
        let (position, motion) = (ChunkPos { x: -1, z: -1 }, Motion { grounded: true, ..Motion::default() });
        Self {
            layout: Layout { zone: "yard".parse().unwrap(), bounds, chunk_size: 50.0, region_chunks: 1 },
            mover: Mover {
                position: START.with_y(ground.height_at(START.xz())),
                speed: 5.0,
                energy: 100.0,
                motion,
                ..Mover::default()
            },
            chunk: Chunk {
                position,
                ground,
                biome: 0,
                objects: vec![],
                structures: vec![],
                solids: vec![],
                water_level: None,
                waters: vec![],
                is_dry_land: true,
            },
            meshes: BTreeMap::new(),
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
                locomotion: Locomotion::Unspecified.into(),
                swim_multiplier: 0.6,
                acceleration: 10.0,
                turn_rate: 2.0,
            },
        }
    }

    fn with(mut self, offset: Vec3, height: f32, footprint: Footprint) -> Self {
        self.chunk.solids.push(Solid { base: START + offset, height, rise: 0.0, footprint });
        self
    }

    fn with_model(mut self, triangles: &[[Vec3; 3]]) -> Self {
        let id = self.meshes.len() as u64 + 1;
        self.meshes.insert(id, Mesh::decode(&geometry(triangles)).unwrap());
        self.with(-START, 0.0, Footprint::Model { id, yaw: 0.0, scale: 1.0, extent: 100.0 })
    }

    /// At each rate, once with these as they are and once with their triangles.
    fn all_with(solids: &[Solid]) -> impl Iterator<Item = Self> {
        RATES.into_iter().flat_map(move |rate| {
            let mut plain = Self::flat(rate);
            plain.chunk.solids = solids.to_vec();
            [plain, Self::flat(rate).with_model(&Vec::from_iter(solids.iter().flat_map(faces)))]
        })
    }

    fn step(&mut self, intent: Intent) -> Stride {
        let mut mover = self.mover;
        let stride = mover.step(intent, &self.rules, self);
        self.mover = mover;
        stride
    }

    /// Holds `intent`, and returns the offset from the start after each step.
    fn hold(&mut self, intent: Intent, seconds: f32) -> Vec<Vec3> {
        let steps = 0..(seconds / self.rules.step_seconds).round() as u32;
        steps.map(|_| (self.step(intent), self.mover.position - START).1).collect()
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
fn a_slope_too_steep_to_walk_cannot_be_climbed_in_hops() {
    for rate in [10, 30, 60] {
        let hop = Intent::walk(EAST).jumping();
        assert!(Yard::sloping(rate, 1.5).offset_after(hop, 4.0).y < 2.0);
        assert!(Yard::sloping(rate, 0.5).offset_after(hop, 4.0).y > 8.0);
    }
}

#[test]
fn a_line_meets_a_solid_at_its_side_or_its_top_or_passes_over() {
    let post = Solid::cylinder(Vec3::X * 5.0, 1.0, 2.0);
    assert_eq!(post.cast(Vec3::Y, Vec3::new(10.0, 1.0, 0.0)), Some(0.4));
    assert_eq!(post.cast(Vec3::Y * 4.0, Vec3::X * 10.0), Some(0.5));
    assert_eq!(post.cast(Vec3::Y * 3.0, Vec3::new(10.0, 3.0, 0.0)), None);
    assert_eq!(post.cast(Vec3::Y, Vec3::new(3.0, 1.0, 0.0)), None);
}

#[test]
fn a_line_meets_a_ramp_where_it_meets_the_ramps_triangles() {
    let solid = ramp([4.0, 0.0, 0.0], 4.0, 2.0);
    let mesh = Mesh::decode(&geometry(&faces(&solid))).unwrap();
    let (from, to) = (START + Vec3::Y * 1.5, START + Vec3::new(10.0, 1.5, 0.1));
    assert_near(solid.cast(from, to).unwrap(), 0.5);
    assert_near(mesh.cast(from, to).unwrap(), 0.5);
    assert_near(mesh.cast(to, from).unwrap(), 0.4);
    assert!(
        mesh.encloses(START + Vec3::new(5.0, 1.0, 0.0)) && !mesh.encloses(START + Vec3::new(3.0, 1.0, 0.0))
    );
}

#[test]
fn a_ramp_and_stairs_lead_up_and_down_at_full_speed() {
    let landing = block([8.0, 2.8, 0.0], [4.0, 0.2, 4.0], 0.0);
    let stairs = (0..16u8)
        .map(f32::from)
        .map(|n| block([2.125 + n / 4.0, 0.0, 0.0], [0.25, 0.1875 * (n + 1.0), 2.0], 0.0));
    for solids in [vec![ramp([4.0, 0.0, 0.0], 4.0, 3.0), landing], stairs.chain([landing]).collect()] {
        for mut yard in Yard::all_with(&solids) {
            let top = yard.offset_after(Intent::walk(EAST), 1.6);
            assert!(top.abs_diff_eq(Vec3::new(8.0, 3.0, 0.0), 0.01), "{top}");
            while yard.mover.position.x > START.x {
                yard.step(Intent::walk(-EAST));
                assert!(yard.mover.motion.grounded);
            }
            assert_near(yard.mover.position.y, 0.0);
        }
    }
}

#[test]
fn a_mover_passes_under_a_bridge_bumps_its_head_and_is_stopped_by_a_low_beam() {
    let solids = [block([3.0, 2.3, 0.0], [4.0, 0.3, 9.0], 0.0), block([8.0, 1.7, 0.0], [1.0, 0.3, 9.0], 0.0)];
    for mut yard in Yard::all_with(&solids) {
        assert_near(yard.offset_after(Intent::walk(EAST), 0.6).x, 3.0);
        assert_near(peak(yard.hold(Intent::default().jumping(), 0.3)), 0.5);
        assert_near(yard.offset_after(Intent::walk(EAST), 2.0).x, 7.1);
    }
}

#[test]
fn a_narrow_low_door_with_a_sill_lets_a_mover_through_from_the_side() {
    let wall = |z| block([3.0, 0.0, z], [0.2, 3.0, 5.0], 0.0);
    let [sill, lintel] =
        [(0.0, 0.1), (2.0, 1.0)].map(|(y, height)| block([3.0, y, 1.0], [0.2, height, 1.0], 0.0));
    for mut yard in Yard::all_with(&[wall(4.0), wall(-2.0), sill, lintel]) {
        assert!(yard.offset_after(Intent::walk(Vec2::new(1.0, 0.25)), 2.0).x > 5.0);
    }
}

#[test]
fn a_wall_of_pieces_does_not_catch_at_its_seams() {
    let yaw = 0.7;
    let (along, out) = (Vec2::from_angle(-yaw), facing(yaw));
    let piece = |n: u8| (along * f32::from(n) + out * 0.55).extend(0.0).xzy().to_array();
    for mut yard in Yard::all_with(&Vec::from_iter((0..15).map(|n| block(piece(n), [1.0, 3.0, 0.3], yaw)))) {
        assert_near(yard.offset_after(Intent::walk(along * 0.6 + out * 0.8), 4.0).xz().dot(along), 12.0);
    }
}

#[test]
fn a_slow_walker_is_as_fast_at_the_edge_of_the_world_as_in_its_middle() {
    for (rate, chunk) in [(60, 0), (60, 620), (120, 620)] {
        let mut yard = Yard::flat(rate);
        yard.chunk.position.x = chunk;
        yard.layout.bounds = yard.layout.chunk_area(yard.chunk.position);
        yard.chunk.ground = HeightGrid::new(yard.layout.bounds, vec![0; 4]).unwrap();
        (yard.mover.position.x, yard.mover.speed) = (yard.layout.bounds.centre().x, 0.1);
        let from = yard.mover.position;
        yard.hold(Intent::walk(EAST), 20.0);
        assert_near(yard.mover.position.x - from.x, 2.0);
    }
}

#[test]
fn one_on_whom_two_boxes_are_built_stands_still_until_it_is_put_outside() {
    for mut yard in Yard::all_with(&[-3.1, 2.9].map(|x| block([x, -1.0, 1.0], [6.0, 6.0, 6.0], 0.0))) {
        assert!(yard.step(Intent::walk(EAST)).embedded && yard.mover.position == START);
        let outside = Surroundings::new(&yard, &yard.rules).way_out(START);
        assert!((outside - START).abs_diff_eq(Vec3::new(0.0, 0.0, -2.4), 0.01), "{outside}");
    }
}

#[test]
fn a_hole_leads_to_a_cave_under_the_ground() {
    let mut yard = Yard::flat(10);
    let cells = Vec::from_iter((23..27).flat_map(|row| (27..33).map(move |column| row * 50 + column)));
    yard.chunk.ground = yard.chunk.ground.with_holes(&cells);
    let descent = Solid { rise: 4.0, ..block([5.0, -4.0, 0.0], [4.0, 4.0, 6.0], yaw_of(-EAST)) };
    yard.chunk.solids = vec![descent, block([10.0, -5.0, 0.0], [20.0, 1.0, 4.0], 0.0)];
    assert!(yard.offset_after(Intent::walk(EAST), 3.0).abs_diff_eq(Vec3::new(15.0, -4.0, 0.0), 0.01));
    assert!(yard.offset_after(Intent::walk(-EAST), 3.0).abs_diff_eq(Vec3::ZERO, 0.01));
}

#[test]
fn a_mover_waits_near_a_model_that_has_not_arrived() {
    let mut yard = Yard::flat(10).with_model(&[]);
    yard.meshes.clear();
    assert_eq!(yard.offset_after(Intent::walk(EAST), 1.0), Vec3::ZERO);
}
