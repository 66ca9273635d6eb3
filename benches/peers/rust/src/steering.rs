//! A player's input: one heading a tick, which changes now and then.

use std::f32::consts::TAU;

use crate::Random;

/// In each tick, which makes a turn about every 2 s.
pub const TURN_CHANCE: f32 = 0.05;

const STEPS_PER_TURN: f32 = 65_536.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Heading(u16);

impl Heading {
    fn random(random: &mut Random) -> Self {
        Self((random.fraction() * STEPS_PER_TURN) as u16)
    }

    pub fn from_bytes(bytes: [u8; 2]) -> Self {
        Self(u16::from_le_bytes(bytes))
    }

    pub fn to_bytes(self) -> [u8; 2] {
        self.0.to_le_bytes()
    }

    pub fn radians(self) -> f32 {
        f32::from(self.0) / STEPS_PER_TURN * TAU
    }
}

pub struct Steering {
    random: Random,
    heading: Heading,
}

impl Steering {
    pub fn new(client: usize) -> Self {
        let mut random = Random::new(1000 + client as u32);
        let heading = Heading::random(&mut random);
        Self { random, heading }
    }

    pub fn next_heading(&mut self) -> Heading {
        if self.random.fraction() < TURN_CHANCE {
            self.heading = Heading::random(&mut self.random);
        }
        self.heading
    }
}
