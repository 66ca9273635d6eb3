//! A mover's state, to and from the protocol's messages.

use marchland_protocol as protocol;

use super::{Motion, Mover};
use crate::wire;

impl From<protocol::Motion> for Motion {
    fn from(motion: protocol::Motion) -> Self {
        let protocol::Motion {
            velocity,
            aim_yaw,
            aim_pitch,
            grounded,
            air_jumps_used,
            jump_cooldown,
            winded,
            ..
        } = motion;
        Self {
            velocity: wire::vec3(velocity),
            aim_yaw,
            aim_pitch,
            grounded,
            air_jumps_used,
            jump_cooldown,
            winded,
        }
    }
}

impl From<&protocol::OwnState> for Mover {
    fn from(own: &protocol::OwnState) -> Self {
        let (position, motion) = (wire::vec3(own.position), own.motion.unwrap_or_default().into());
        Self { position, yaw: own.yaw, speed: own.move_speed, energy: own.energy, motion }
    }
}

#[cfg(any(test, feature = "internal"))]
impl From<Motion> for protocol::Motion {
    fn from(motion: Motion) -> Self {
        let Motion { velocity, aim_yaw, aim_pitch, grounded, air_jumps_used, jump_cooldown, winded } = motion;
        Self {
            velocity: wire::vector3(velocity),
            aim_yaw,
            aim_pitch,
            grounded,
            air_jumps_used,
            jump_cooldown,
            winded,
        }
    }
}
