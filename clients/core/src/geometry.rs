use bytes::{Buf, Bytes};
use marchland_space::Mesh;
use sha2::{Digest, Sha256};

use crate::{BadMessage, http_url};

/// The triangles of a model, as a gateway serves them at `/geometry`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Geometry {
    /// As in [`Solid::model`](crate::space::Solid::model): a hash of the bytes.
    pub id: u64,
    /// For drawing. The protocol's manual has their layout.
    pub bytes: Bytes,
    /// For colliding.
    pub mesh: Mesh,
}

impl Geometry {
    /// More than the largest model has.
    pub const MAX_BYTES: usize = 128 << 20;

    /// Where the gateway with this WebSocket serves it.
    pub fn url(gateway: &str, id: u64) -> String {
        http_url(gateway, &format!("geometry/{id:016x}"))
    }

    pub fn decode(bytes: Bytes) -> Result<Self, BadMessage> {
        let mesh = Mesh::decode(&bytes).map_err(|cause| BadMessage::Undecodable(cause.to_string()))?;
        Ok(Self { id: (&Sha256::digest(&bytes)[..]).get_u64().max(1), bytes, mesh })
    }
}
