//! Walks to a point without a map: straight at it, and aside for a moment when stuck.

use std::f32::consts::TAU;

use marchland_client::Session;
use marchland_space::{Intent, Random, Vec2, Vec3Swizzles, facing};

#[derive(Default)]
pub struct Legs {
    /// Where the bot last made headway, and how many ticks ago.
    headway: (Vec2, u32),
    detour: (Vec2, u32),
}

impl Legs {
    /// `None` once the bot is within `near` of `goal`.
    pub fn walk(&mut self, session: &Session, goal: Vec2, near: f32, random: &mut Random) -> Option<Intent> {
        let (here, second) = (session.position().xz(), session.welcome().tick_rate);
        let arrived = here.distance(goal) <= near;
        self.headway = if arrived || here.distance(self.headway.0) > 1.0 {
            (here, 0)
        } else {
            (self.headway.0, self.headway.1 + 1)
        };
        if self.headway.1 > second {
            (self.detour, self.headway.1) = ((facing(random.between(0.0, TAU)), second / 2), 0);
        }
        self.detour.1 = self.detour.1.saturating_sub(1);
        (!arrived).then(|| Intent::walk(if self.detour.1 > 0 { self.detour.0 } else { goal - here }))
    }
}
