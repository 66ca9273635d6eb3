//! Lines against the solids in view, as for a camera.

use marchland_protocol::MovementRules;
use marchland_space::{Chunk, ChunkPos, Land, Layout, Mesh, Solid, Surroundings, Vec2, Vec3};

use super::Replica;

/// A long line is swept piece by piece, which passes over what lies beside it or behind the first hit.
const PIECE_METRES: f32 = 8.0;
const MAX_PIECES: f32 = 256.0;
/// A triangle's hull must be thicker than its skin.
const MIN_RADIUS: f32 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Of the way, from 0 to 1.
    pub share: f32,
    pub normal: Vec3,
}

impl Replica {
    /// Where a line of this thickness first meets a solid that `counts`. It passes through the terrain, and through what it begins in.
    pub fn sweep(&self, from: Vec3, to: Vec3, radius: f32, counts: impl Fn(&Solid) -> bool) -> Option<Hit> {
        let (land, mut body) = (Filtered(self, counts), MovementRules::default());
        (body.radius, body.height) = (radius.max(MIN_RADIUS), 2.0 * radius.max(MIN_RADIUS));
        let (mut around, pieces) = (
            Surroundings::new(&land, &body),
            (from.distance(to) / PIECE_METRES).ceil().clamp(1.0, MAX_PIECES),
        );
        let feet = |pieces_done: f32| from.lerp(to, pieces_done / pieces) - Vec3::Y * body.radius;
        (0..pieces as u16).map(f32::from).find_map(|piece| {
            let (share, normal) = around.first_contact(feet(piece), feet(piece + 1.0))?;
            Some(Hit { share: (piece + share) / pieces, normal })
        })
    }
}

struct Filtered<'a, F>(&'a Replica, F);

impl<F: Fn(&Solid) -> bool> Land for Filtered<'_, F> {
    fn layout(&self) -> &Layout {
        self.0.layout()
    }

    fn chunk(&self, position: ChunkPos) -> Option<&Chunk> {
        self.0.chunk(position)
    }

    fn mesh(&self, model: u64) -> Option<&Mesh> {
        self.0.mesh(model)
    }

    fn solids_near(&self, point: Vec2, distance: f32) -> impl Iterator<Item = &Solid> {
        self.0.solids_near(point, distance).filter(|solid| self.1(solid))
    }
}
