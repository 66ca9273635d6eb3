//! A character's cooldowns and passing conditions.

use bevy_ecs::prelude::*;

use crate::{movement::AnimationState, setting::Tick};

#[derive(Component, PartialEq)]
pub struct Timers(pub marchland_cluster_proto::Timers);

impl Timers {
    pub fn is_stunned(&self) -> bool {
        self.0.stunned_for > 0.0
    }

    pub fn posture(&self) -> Option<AnimationState> {
        let concealed = (self.0.concealed_for > 0.0).then_some(AnimationState::Sneak);
        self.is_stunned().then_some(AnimationState::Stunned).or(concealed)
    }
}

pub fn count_down_timers(tick: Res<Tick>, mut characters: Query<&mut Timers>) {
    for mut timers in &mut characters {
        let mut next = timers.0;
        for seconds in [
            &mut next.attack_cooldown,
            &mut next.ability_cooldown,
            &mut next.stunned_for,
            &mut next.concealed_for,
            &mut next.chatter,
            &mut next.trigger_cooldown,
            &mut next.trade_cooldown,
        ] {
            if tick.count_down(seconds) {
                *seconds = 0.0;
            }
        }
        timers.set_if_neq(Timers(next));
    }
}
