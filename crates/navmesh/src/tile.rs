//! A square of the navigation mesh.

use glam::IVec2;
use marchland_space::{Vec2, Vec3, Vec3Swizzles};

pub const TILE_METRES: f32 = 16.0;

#[derive(Default)]
pub struct Tile {
    pub polygons: Vec<Polygon>,
}

/// It is convex on the ground plane.
pub struct Polygon {
    /// Anticlockwise, seen from above.
    pub edges: Vec<Edge>,
    /// It follows the floor more closely than the edges do.
    pub surface: Vec<[Vec3; 3]>,
    pub is_water: bool,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [Vec3; 2],
    pub beyond: Beyond,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Beyond {
    Wall,
    Polygon(u16),
    /// The tile that lies this way.
    Tile(IVec2),
}

impl Polygon {
    /// The point of it that is nearest on the ground plane.
    pub fn nearest(&self, point: Vec2) -> Vec3 {
        let candidates = self.surface.iter().map(|&triangle| nearest_in(triangle, point));
        let distance = |candidate: &Vec3| candidate.xz().distance_squared(point);
        candidates.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(self.edges[0].ends[0])
    }
}

fn nearest_in([a, b, c]: [Vec3; 3], point: Vec2) -> Vec3 {
    let area = |from: Vec3, to: Vec3| (from.xz() - point).perp_dot(to.xz() - point);
    let weights = Vec3::new(area(b, c), area(c, a), area(a, b));
    let weights = weights / weights.element_sum();
    if weights.cmpge(Vec3::ZERO).all() && weights.is_finite() {
        return Vec3::new(point.x, weights.dot(Vec3::new(a.y, b.y, c.y)), point.y);
    }
    let on_edges = [[a, b], [b, c], [c, a]].map(|[from, to]| {
        let way = (to - from).xz();
        from.lerp(to, ((point - from.xz()).dot(way) / way.length_squared().max(1e-9)).clamp(0.0, 1.0))
    });
    on_edges
        .into_iter()
        .min_by(|a, b| a.xz().distance_squared(point).total_cmp(&b.xz().distance_squared(point)))
        .unwrap_or(a)
}
