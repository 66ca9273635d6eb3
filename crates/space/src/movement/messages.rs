//! A mover's state, to and from the protocol's messages.

use marchland_protocol as protocol;

use super::{Motion, Mover};
use crate::{Vec2, wire};

impl From<protocol::Motion> for Motion {
    fn from(motion: protocol::Motion) -> Self {
        Self {
            velocity: wire::vec3(motion.velocity),
            aim_yaw: motion.aim_yaw,
            aim_pitch: motion.aim_pitch,
            grounded: motion.grounded,
            air_jumps_used: motion.air_jumps_used,
            jump_cooldown: motion.jump_cooldown,
            winded: motion.winded,
            momentum: Vec2::new(motion.momentum_x, motion.momentum_z),
            afloat: motion.afloat,
            remainder: wire::vec3(motion.remainder),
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
        Self {
            velocity: wire::vector3(motion.velocity),
            aim_yaw: motion.aim_yaw,
            aim_pitch: motion.aim_pitch,
            grounded: motion.grounded,
            air_jumps_used: motion.air_jumps_used,
            jump_cooldown: motion.jump_cooldown,
            winded: motion.winded,
            momentum_x: motion.momentum.x,
            momentum_z: motion.momentum.y,
            afloat: motion.afloat,
            remainder: wire::vector3(motion.remainder),
        }
    }
}
