//! Mulberry32, as in `colyseus/random.js`, so that both peers start from the same world.

pub struct Random {
    state: u32,
}

impl Random {
    pub fn new(seed: u32) -> Self {
        Self { state: seed }
    }

    /// At least 0 and less than 1.
    pub fn fraction(&mut self) -> f32 {
        self.state = self.state.wrapping_add(0x6d2b_79f5);
        let mut bits = (self.state ^ (self.state >> 15)).wrapping_mul(self.state | 1);
        bits ^= bits.wrapping_add((bits ^ (bits >> 7)).wrapping_mul(bits | 61));
        ((bits ^ (bits >> 14)) >> 8) as f32 / 16_777_216.0
    }
}
