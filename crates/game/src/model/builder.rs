//! Puts a model's geometry together. The same triangles give the same bytes on every machine.

use std::collections::BTreeMap;

use bytes::Buf;
use foldhash::HashMap;
use marchland_space::{Bounds, Mesh, Random, Triangle, Vec3, Vec3Swizzles};
use sha2::{Digest, Sha256};

use super::Model;

/// Every client downloads them, at about 22 bytes each.
pub const MAX_TRIANGLES: usize = 2_000_000;
/// From its origin.
const MAX_METRES: f32 = 1e6;

/// What a node's triangles are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Both,
    Collision,
    Scenery,
}

#[derive(Default)]
pub struct Builder {
    vertices: Vec<Vec3>,
    /// By position, so that faces which an exporter has split share their corners again.
    numbers: HashMap<[u32; 3], u32>,
    colliding: Vec<Triangle>,
    scenery: Vec<Triangle>,
    pub points: BTreeMap<String, Vec3>,
}

impl Builder {
    /// The triangles of one node, each with its colour.
    pub fn add(&mut self, role: Role, faces: Vec<([Vec3; 3], u32)>) {
        let mut triangles = Vec::from_iter(faces.into_iter().map(|(corners, attributes)| Triangle {
            corners: corners.map(|it| self.number(it)),
            attributes,
        }));
        triangles.retain(|&Triangle { corners: [a, b, c], .. }| a != b && b != c && c != a);
        let flags = (u32::from(role == Role::Collision) * Triangle::HIDDEN)
            | (u32::from(is_closed(&triangles)) * Triangle::CLOSED);
        let list = if role == Role::Scenery { &mut self.scenery } else { &mut self.colliding };
        list.extend(triangles.into_iter().map(|it| Triangle { attributes: it.attributes | flags, ..it }));
    }

    pub fn finish(self) -> Result<Model, String> {
        let Self { vertices, colliding, scenery, points, .. } = self;
        if vertices.is_empty() && points.is_empty() {
            return Err("has no triangles and no named empties in its scene".into());
        }
        if let Some(far) =
            vertices.iter().chain(points.values()).find(|it| !it.abs().cmple(Vec3::splat(MAX_METRES)).all())
        {
            return Err(format!("has a point at {far}, which is no number or too far from its origin"));
        }
        let centre = |triangle: &Triangle| triangle.corners.iter().map(|&it| vertices[it as usize]).sum();
        let mut centred = Vec::from_iter(colliding.into_iter().map(|it| (centre(&it), it)));
        cluster(&mut centred);
        let geometry =
            Mesh::encode(&vertices, &Vec::from_iter(centred.into_iter().map(|(_, it)| it)), &scenery);
        Ok(Model {
            id: (&Sha256::digest(&geometry)[..]).get_u64().max(1),
            mesh: Mesh::decode(&geometry).expect("it has just been encoded"),
            geometry: geometry.into(),
            extent: vertices.iter().map(|it| it.xz().length()).fold(0.0, f32::max),
            points,
        })
    }

    fn number(&mut self, vertex: Vec3) -> u32 {
        // Adding zero makes one number of 0 and -0.
        *self.numbers.entry((vertex + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
            self.vertices.push(vertex);
            self.vertices.len() as u32 - 1
        })
    }
}

/// In a surface with no gap each edge is used once in each direction, so the edges' hashes cancel.
fn is_closed(triangles: &[Triangle]) -> bool {
    let hash = |from: u32, to: u32| Random::new(from.into()).with(to.into()).next_u64();
    let edges = triangles.iter().flat_map(|&Triangle { corners: [a, b, c], .. }| [(a, b), (b, c), (c, a)]);
    edges.fold(0u64, |sum, (a, b)| sum.wrapping_add(hash(a, b)).wrapping_sub(hash(b, a))) == 0
}

/// Orders triangles by their centres, so that each node of a [`Mesh`]'s hierarchy has near ones.
fn cluster(triangles: &mut [(Vec3, Triangle)]) {
    if triangles.len() <= Mesh::FAN_OUT {
        return;
    }
    let Bounds { min, max } = Bounds::of(triangles.iter().map(|&(centre, _)| centre));
    let axis = (max - min).max_position();
    // A stable sort, since the order is part of the hash.
    triangles.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (first, rest) = triangles.split_at_mut(triangles.len().next_power_of_two() / 2);
    cluster(first);
    cluster(rest);
}
