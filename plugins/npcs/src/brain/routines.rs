//! What an NPC does when nothing disturbs it, and how it gets back to that.

use std::f32::consts::{PI, TAU};

use marchland_kernel::{prelude::*, space::facing};

use super::Brain;
use crate::{
    actions::Action,
    archetype::Cue,
    config::{Faction, Routine},
    marks,
    mind::GOAL,
    words::{Behaviour, Emotion, Priority, Progress, tenths},
};

/// One that has not walked home in this long, or has no way there, leaps there.
const HOMING_SECONDS: f32 = 60.0;
/// A follower stays this near, and hurries beyond twice that.
const HEEL_METRES: f32 = 3.0;

impl From<Routine> for Behaviour {
    fn from(routine: Routine) -> Self {
        match routine {
            Routine::Idle => Self::Idle,
            Routine::Patrol => Self::Patrol,
            Routine::Guard => Self::Guard,
            Routine::Harvest => Self::Harvest,
            Routine::Follow => Self::Follow,
            Routine::Wander => Self::Wander,
            Routine::Scripted => Self::Scripted,
        }
    }
}

impl Brain<'_, '_> {
    pub fn go_about_routine(&mut self) {
        if self.mind.feels(Emotion::Confused) {
            self.placement.yaw += 1.0;
            return self.agent.halt();
        }
        if let Some(goal) = self.stored.vector(&GOAL) {
            self.take_up(Behaviour::Scripted, Priority::Routine);
            if self.make_for(goal) {
                self.try_to(Action::Arrive(goal));
            }
            return;
        }
        if let Some(player) = self.object_of_curiosity() {
            self.take_up(Behaviour::Follow, Priority::Curiosity);
            return self.follow(player.position);
        }
        let guide = (self.npc.archetype.routine == Routine::Follow).then(|| self.guide()).flatten();
        let routine = match self.npc.archetype.routine {
            Routine::Follow if guide.is_none() => Routine::Wander,
            routine => routine,
        };
        self.take_up(routine.into(), Priority::Routine);
        self.mind.behaviour.set_stealthy(self.kind.stealthy);
        match routine {
            Routine::Idle | Routine::Guard => self.hold_post(),
            Routine::Patrol | Routine::Scripted => self.follow_script(),
            Routine::Harvest => self.gather(),
            Routine::Follow => self.follow(guide.unwrap_or_default()),
            Routine::Wander => self.wander(),
        }
    }

    /// Returns whether it is there. With no way there, it stands confused for a while and then tries again.
    pub fn make_for(&mut self, goal: Vec3) -> bool {
        let progress = self.go_to(goal);
        if progress == Progress::Lost {
            self.mind.feel(Emotion::Confused, None);
            self.agent.halt();
        }
        progress == Progress::Arrived
    }

    pub fn return_home(&mut self) {
        let progress = self.go_on();
        let is_stuck = progress == Progress::Lost || self.time_spent() > HOMING_SECONDS;
        if matches!(progress, Progress::Arrived | Progress::Resting)
            || (is_stuck && self.try_to(Action::LeapTo(self.agent.goal)))
        {
            // Otherwise it could be worn down from beyond its leash.
            if self.mind.behaviour.priority() == Priority::Leash {
                self.health.current = self.health.gauge.max;
            }
            self.take_up(self.npc.archetype.routine.into(), Priority::Routine);
        }
    }

    fn hold_post(&mut self) {
        if self.make_for(self.mind.home + self.npc.drift) {
            self.placement.yaw = self.npc.archetype.yaw;
        }
    }

    fn follow_script(&mut self) {
        let (script, index) = (&self.npc.archetype.script, usize::from(self.mind.behaviour.waypoint()));
        let index = if index >= script.len() && self.mind.behaviour.looping() { 0 } else { index };
        let is_done = match script.get(index) {
            _ if self.mind.busy_for > 0 => false,
            None => false,
            Some(Cue::Go(waypoint)) => self.make_for(waypoint + self.npc.drift),
            Some(Cue::Say(text)) => self.try_to(Action::Say(text.clone())),
            Some(Cue::Wait(seconds)) => {
                self.mind.busy_for = tenths(*seconds);
                true
            }
        };
        self.mind.behaviour.set_waypoint((index + usize::from(is_done)) as u8);
        // The next step follows at once, except after a line, so that no script can flood the chat.
        self.mind.startled |= is_done && !matches!(script[index], Cue::Say(_));
    }

    /// Its group's leader. One of the players' faction follows players instead, as far as its leash.
    fn guide(&self) -> Option<Vec3> {
        let player =
            || (self.kind.faction == Faction::Player).then(|| self.nearest_in_sight(marks::CHARACTER))?;
        let player =
            || player().filter(|player| player.point().distance(self.mind.home.xz()) < self.kind.leash);
        self.groupmate(marks::LEADER).or_else(player).map(|guide| guide.position)
    }

    fn follow(&mut self, guide: Vec3) {
        let (place, here) = (guide + self.npc.drift, self.placement.position);
        let distance = here.distance(place);
        if distance <= HEEL_METRES {
            return self.agent.halt();
        }
        self.mind
            .behaviour
            .set_urgent(distance > 2.0 * HEEL_METRES && self.mind.behaviour.priority() == Priority::Routine);
        self.make_for(place.move_towards(here.with_y(place.y), HEEL_METRES / 2.0));
    }

    fn wander(&mut self) {
        let (way_home, is_blocked) =
            (self.mind.home.xz() - self.here(), self.agent.progress == Progress::Blocked);
        if self.mind.busy_for > 0 && !is_blocked {
            return;
        }
        let seconds = self.kind.turn_every * self.random.between(0.5, 1.5);
        self.mind.busy_for = tenths(seconds).max(1);
        let has_strayed = way_home.length() > self.kind.roam();
        if !is_blocked && self.random.unit() < self.kind.rest_share {
            self.agent.halt();
        } else if has_strayed && !is_blocked && self.agent.progress != Progress::Lost {
            self.go_to(self.mind.home);
        } else {
            let yaw = if is_blocked {
                self.placement.yaw + PI + self.random.between(-1.0, 1.0)
            } else {
                self.random.between(0.0, TAU)
            };
            // Further than it can get before its next decision.
            self.head(facing(yaw) * (3.0 * self.kind.speed * seconds + 2.0 * self.kind.arrival_radius));
        }
    }
}
