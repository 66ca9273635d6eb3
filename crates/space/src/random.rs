use std::ops::RangeInclusive;

use crate::{ChunkPos, Rect, Vec2};

/// SplitMix64. Saved worlds depend on the numbers it gives, so it is spelled out here rather than
/// taken from a library that may change its sequences. Not for secrets.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The seed that continues this sequence.
    pub fn seed(&self) -> u64 {
        self.0
    }

    /// A sequence of its own for each `name`.
    pub fn named(seed: u64, name: &str) -> Self {
        name.bytes().fold(Self(seed), |random, byte| random.with(byte.into()))
    }

    /// A sequence of its own for each `salt`.
    #[must_use]
    pub fn with(mut self, salt: u64) -> Self {
        Self(Self(self.next_u64() ^ salt).next_u64())
    }

    /// A sequence of its own for each chunk.
    #[must_use]
    pub fn at(self, chunk: ChunkPos) -> Self {
        self.with(chunk.x as u64).with(chunk.z as u64)
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    pub fn range(&mut self, range: RangeInclusive<u32>) -> u32 {
        let choices = u64::from(range.end().saturating_sub(*range.start())) + 1;
        range.start() + (self.next_u64() % choices) as u32
    }

    pub fn point_in(&mut self, area: Rect) -> Vec2 {
        Vec2::new(self.between(area.min.x, area.max.x), self.between(area.min.y, area.max.y))
    }
}
