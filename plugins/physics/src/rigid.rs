//! The state of a rigid body. Its position is that of its centre.

use marchland_kernel::{
    frame::Tilt,
    prelude::*,
    proto::{BodyMotion, Quaternion},
    space::{Quat, wire},
};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// No blow makes a body faster, so none can outrun the ground that its scene has.
const MAX_SPEED: f32 = 25.0;
/// The scene is not told of a smaller change.
pub const SLACK_SPEED: f32 = 0.05;

#[derive(Component, Serialize, Deserialize)]
#[require(Tilt)]
pub struct Rigid {
    /// Its class, for neighbours.
    pub kind: SmolStr,
    pub(crate) motion: RigidMotion,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct RigidMotion {
    pub rotation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub asleep: bool,
}

impl Rigid {
    /// At rest.
    pub fn upright(kind: &str, yaw: f32) -> Self {
        Self {
            kind: kind.into(),
            motion: RigidMotion { rotation: Quat::from_rotation_y(yaw), ..RigidMotion::default() },
        }
    }

    /// A change too small for the scene to be told of is none.
    pub(crate) fn speed_up(&mut self, change: Vec3) {
        if change.length() >= 2.0 * SLACK_SPEED {
            (self.motion.velocity, self.motion.asleep) =
                ((self.motion.velocity + change).clamp_length_max(MAX_SPEED), false);
        }
    }
}

impl From<RigidMotion> for BodyMotion {
    fn from(RigidMotion { rotation, velocity, spin, asleep }: RigidMotion) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self {
            rotation: Some(Quaternion { x, y, z, w }),
            velocity: wire::vector3(velocity),
            spin: wire::vector3(spin),
            asleep,
        }
    }
}

impl From<BodyMotion> for RigidMotion {
    fn from(BodyMotion { rotation, velocity, spin, asleep }: BodyMotion) -> Self {
        let rotation =
            rotation.map_or(Quat::IDENTITY, |Quaternion { x, y, z, w }| Quat::from_xyzw(x, y, z, w));
        Self { rotation, velocity: wire::vec3(velocity), spin: wire::vec3(spin), asleep }
    }
}
