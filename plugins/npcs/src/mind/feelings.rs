//! Emotions: how they rise and fade, and what they do to speed and damage.

use marchland_kernel::prelude::*;

use super::Mind;
use crate::words::{Emotion, short_hash};

impl Emotion {
    /// The intensity that one cause adds, and the tenths of a second over which it fades.
    fn surge(self) -> (u8, u16) {
        match self {
            Self::Neutral => (0, 0),
            Self::Curious => (40, 80),
            Self::Angry => (64, 60),
            Self::Alert => (130, 80),
            Self::Confused => (130, 20),
            Self::Happy => (130, 40),
            Self::Sad => (200, 80),
            Self::Afraid => (200, 30),
            Self::Berserk => (255, 50),
        }
    }

    pub fn lasts(self) -> u32 {
        self.surge().1.into()
    }
}

impl Mind {
    /// The same cause again adds to an emotion. Another emotion takes its place only if it is at least
    /// half as strong, and none ends a rage.
    pub fn feel(&mut self, emotion: Emotion, source: Option<EntityId>) {
        let (word, source, (surge, lasts)) = (self.emotional, source.map_or(0, short_hash), emotion.surge());
        let intensity = match word.emotion() {
            same if same == emotion && word.source() == source => word.intensity().saturating_add(surge),
            same if same == emotion => word.intensity().max(surge),
            Emotion::Berserk => return,
            _ if surge >= word.intensity() / 2 => surge,
            _ => return,
        };
        self.emotional =
            word.with_emotion(emotion).with_intensity(intensity).with_remaining(lasts).with_source(source);
    }

    pub fn feels(&self, emotion: Emotion) -> bool {
        self.emotional.emotion() == emotion
    }

    /// The source stays, so that an NPC can tell whom it has had enough of.
    pub fn fade(&mut self, tenths: u8) {
        let (word, remaining) = (self.emotional, self.emotional.remaining().saturating_sub(tenths.into()));
        let intensity =
            u32::from(word.intensity()) * u32::from(remaining) / u32::from(word.remaining().max(1));
        self.emotional = word.with_remaining(remaining).with_intensity(intensity as u8);
        if remaining == 0 {
            self.emotional.set_emotion(Emotion::Neutral);
        }
    }

    pub fn speed_factor(&self) -> f32 {
        match self.emotional.emotion() {
            Emotion::Happy => 1.2,
            Emotion::Sad => 0.7,
            _ => 1.0,
        }
    }

    /// In percent.
    pub fn damage_bonus(&self) -> i8 {
        match self.emotional.emotion() {
            Emotion::Angry => (self.emotional.intensity() / 8) as i8,
            Emotion::Berserk => 50,
            Emotion::Sad => -25,
            _ => 0,
        }
    }
}
