use std::f32::consts::{FRAC_PI_2, TAU};

use marchland_protocol::Input;

use crate::Vec2;

/// What a player wants for one step. Its numbers are finite, and its direction is no longer than 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    direction: Vec2,
    vertical: f32,
    aim_yaw: f32,
    aim_pitch: f32,
    pub sprint: bool,
    pub jump: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an input holds a number that is not finite")]
pub struct NotFinite;

impl Intent {
    /// Walks in `direction`, at full speed if it is at least 1 long. Stands if it is not finite.
    pub fn walk(direction: Vec2) -> Self {
        // Scaled down first, so that the length of a huge vector cannot overflow.
        let scaled = direction / direction.abs().max_element().max(1.0);
        Self {
            direction: if scaled.is_finite() { scaled.clamp_length_max(1.0) } else { Vec2::ZERO },
            ..Self::default()
        }
    }

    /// The same in all else.
    #[must_use]
    pub fn towards(self, direction: Vec2) -> Self {
        Self { direction: Self::walk(direction).direction, ..self }
    }

    /// Up at 1 and down at -1, for one who swims or flies.
    #[must_use]
    pub fn rising(self, vertical: f32) -> Self {
        Self { vertical: if vertical.is_finite() { vertical.clamp(-1.0, 1.0) } else { 0.0 }, ..self }
    }

    #[must_use]
    pub fn aiming(self, yaw: f32, pitch: f32) -> Self {
        let finite = |angle: f32| if angle.is_finite() { angle } else { 0.0 };
        Self { aim_yaw: finite(yaw) % TAU, aim_pitch: finite(pitch).clamp(-FRAC_PI_2, FRAC_PI_2), ..self }
    }

    #[must_use]
    pub fn sprinting(self) -> Self {
        Self { sprint: true, ..self }
    }

    #[must_use]
    pub fn jumping(self) -> Self {
        Self { jump: true, ..self }
    }

    pub fn direction(self) -> Vec2 {
        self.direction
    }

    pub fn vertical(self) -> f32 {
        self.vertical
    }

    pub fn is_moving(self) -> bool {
        self.direction != Vec2::ZERO || self.vertical != 0.0
    }

    /// Yaw and pitch.
    pub fn aim(self) -> (f32, f32) {
        (self.aim_yaw, self.aim_pitch)
    }

    pub fn into_input(self, sequence: u64) -> Input {
        let mut input = Input::default();
        (input.sequence, input.sprint, input.jump) = (sequence, self.sprint, self.jump);
        (input.move_x, input.move_y, input.move_z) = (self.direction.x, self.vertical, self.direction.y);
        (input.aim_yaw, input.aim_pitch) = self.aim();
        input
    }
}

impl TryFrom<&Input> for Intent {
    type Error = NotFinite;

    fn try_from(input: &Input) -> Result<Self, NotFinite> {
        if ![input.move_x, input.move_y, input.move_z, input.aim_yaw, input.aim_pitch]
            .into_iter()
            .all(f32::is_finite)
        {
            return Err(NotFinite);
        }
        let intent = Self::walk(Vec2::new(input.move_x, input.move_z)).aiming(input.aim_yaw, input.aim_pitch);
        Ok(Self { sprint: input.sprint, jump: input.jump, ..intent.rising(input.move_y) })
    }
}
