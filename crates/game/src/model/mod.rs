//! Models: the triangles and named points of a glTF file, ready for colliding and for sending to clients.

mod builder;
mod gltf;

use std::{collections::BTreeMap, fmt};

use bytes::Bytes;
use marchland_space::{Footprint, Mesh, Solid, Vec3};

pub struct Model {
    /// The first 64 bits of the SHA-256 of its geometry.
    pub id: u64,
    /// As clients get it.
    pub geometry: Bytes,
    pub mesh: Mesh,
    /// How far it reaches from its origin on the ground plane.
    pub extent: f32,
    /// The places of its empties, by name.
    pub points: BTreeMap<String, Vec3>,
}

impl Model {
    /// `read` gives the file at a path that the model names. An error says what is wrong, to follow the file's name.
    pub fn decode(file: &[u8], read: impl FnMut(&str) -> Result<Bytes, String>) -> Result<Self, String> {
        gltf::read(file, read)?.finish()
    }

    /// At the origin, and not turned.
    pub fn solid(&self, scale: f32) -> Solid {
        let footprint = Footprint::Model { id: self.id, yaw: 0.0, scale, extent: self.extent * scale };
        Solid { base: Vec3::ZERO, height: 0.0, rise: 0.0, footprint }
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.id)
    }
}
