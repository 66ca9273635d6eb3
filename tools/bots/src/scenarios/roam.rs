//! Always walks, turns about every two seconds and bounces off the zone's bounds.

use std::f32::consts::TAU;

use marchland_client::Session;
use marchland_space::{Intent, Land, Random, Vec2, Vec3Swizzles, facing};

use super::{Move, Script, chance};
use crate::checks::Books;

/// More than a bot walks before it hears where it is.
const TURN_BACK_METRES: f32 = 2.0;

pub struct Roamer {
    random: Random,
    heading: Vec2,
}

impl Roamer {
    pub fn new(mut random: Random) -> Self {
        Self { heading: facing(random.between(0.0, TAU)), random }
    }
}

impl Script for Roamer {
    fn next_move(&mut self, session: &Session, _: &Books) -> Move {
        if chance(&mut self.random, session, 0.5) {
            self.heading = facing(self.random.between(0.0, TAU));
        }
        let here = session.position().xz();
        let inwards = session.replica().bounds().grown(-TURN_BACK_METRES).nearest(here) - here;
        self.heading = Vec2::select(inwards.cmpeq(Vec2::ZERO), self.heading, self.heading.copysign(inwards));
        Move { intent: Intent::walk(self.heading), ..Move::default() }
    }
}
