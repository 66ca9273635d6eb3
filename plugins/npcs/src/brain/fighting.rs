//! What an NPC with a target does: fight it, look for it, flee from it, or give it up.

use std::f32::consts::FRAC_PI_2;

use marchland_combat::{Skill, Slot, Strike, Target};
use marchland_kernel::{
    dirty::event,
    prelude::*,
    protocol::EventKind,
    sight::{Figure, nearest},
    space::{facing, yaw_of},
};

use super::Brain;
use crate::{
    marks,
    mind::{Opponent, Seen},
    words::{Behaviour, Emotion, Priority, Progress, Stance, Tenths, tenths},
};

/// A fight that nobody watches ends after this long, so that a stalemate cannot keep a region awake.
const UNWATCHED_SECONDS: f32 = 60.0;
/// One that is hurt gives up after this long under attack in which it could neither strike nor get this far.
const THWARTED_SECONDS: f32 = 3.0;
const HEADWAY_METRES: f32 = 1.0;
/// It closes in to this share of its range, so that a target on the move stays within it.
const CLOSE_IN: f32 = 0.7;
/// One that runs away picks its next direction after half of this.
const RUN_METRES: f32 = 8.0;
/// An ally this near is at its side.
const BESIDE_METRES: f32 = 8.0;
/// Every third blow in a row is harder by this much, and one from hiding by this.
const COMBO: (u8, f32) = (3, 1.5);
const AMBUSH: f32 = 2.0;
/// What a leader at its side adds to its damage, in percent.
const INSPIRED: i8 = 20;

impl Brain<'_, '_> {
    pub fn confront(&mut self, mut opponent: Opponent) {
        let seen = self.spot(opponent.id, opponent.last_seen);
        if let Some(target) = seen {
            if target.has(marks::FALLEN) {
                self.mind.feel(Emotion::Happy, Some(opponent.id));
                // The grudge ends here, or one player could turn a guard on a whole town.
                self.mind.social.set_disposition(self.kind.disposition());
                return self.stand_down(opponent, Priority::Routine);
            }
            (opponent.last_seen, opponent.unseen_for) = (target.position, 0);
        }
        let can_strike = seen.is_some_and(|target| {
            self.placement.position.distance(target.position) <= self.kind.attack.range
        });
        // One that the game has rooted, or that runs away, is not trying.
        let is_trying = self.pace() > 0.0 && self.mind.behaviour.behaviour() != Behaviour::Flee;
        // To follow one who paces along a ledge gets it nowhere.
        let has_made_headway = self.here().distance(opponent.foothold) > HEADWAY_METRES
            && (seen.is_none() || self.agent.has_path_to_within(self.kind.attack.range));
        if can_strike || !is_trying || has_made_headway {
            (opponent.foothold, opponent.thwarted_for) = (self.here(), 0);
        }
        self.mind.opponent = Some(opponent);
        if !self.around.tick.watched && self.time_spent() > UNWATCHED_SECONDS {
            return self.stand_down(opponent, Priority::Leash);
        }
        if self.health.share() < self.kind.berserk_below {
            self.mind.feel(Emotion::Berserk, Some(opponent.id));
        }
        self.rally(opponent);

        let is_cowed = self.health.share() < self.kind.flee_below && !self.mind.social.received_help();
        if (self.kind.timid || is_cowed) && !self.mind.feels(Emotion::Berserk) {
            return self.flee(opponent);
        }
        self.take_up(self.npc.archetype.routine.into(), Priority::Fight);
        self.mind.social.set_sharing_target(self.mind.social.group() != 0);
        match seen {
            _ if self.here().distance(opponent.anchor.xz()) > self.kind.leash => {
                self.stand_down(opponent, Priority::Leash)
            }
            _ if opponent.thwarted_for > tenths(THWARTED_SECONDS) && self.is_hurt() => {
                self.stand_down(opponent, Priority::Leash)
            }
            Some(target) => self.fight(opponent, target),
            None => self.search(opponent),
        }
    }

    fn is_hurt(&self) -> bool {
        self.health.current < self.health.gauge.max
    }

    /// Calls for help once in a fight, and notices when it has come.
    fn rally(&mut self, opponent: Opponent) {
        if !self.mind.social.called_help()
            && (self.mind.social.scout() || self.health.share() < self.kind.call_below)
        {
            self.mind.social.set_called_help(true);
            self.around.draft.show_event(
                self.id,
                self.placement.position,
                event(EventKind::CalledForHelp, Some(opponent.id)),
            );
        }
        if self.mind.social.called_help() && !self.mind.social.received_help() {
            self.mind.social.set_received_help(self.has_ally_in_the_fight());
        }
    }

    fn has_ally_in_the_fight(&self) -> bool {
        self.allies(BESIDE_METRES, marks::FIGHTING).any(|ally| ally.target() == self.mind.combat.target())
    }

    pub fn answer_call(&mut self, caller: Vec3) {
        self.mind.feel(Emotion::Alert, None);
        self.take_up(self.npc.archetype.routine.into(), Priority::Fight);
        self.go_to(caller);
    }

    fn fight(&mut self, opponent: Opponent, target: Figure) {
        let is_inspired = self
            .groupmate(marks::LEADER)
            .is_some_and(|leader| leader.point().distance(self.here()) < BESIDE_METRES);
        self.mind
            .combat
            .set_damage_modifier(self.mind.damage_bonus() + if is_inspired { INSPIRED } else { 0 });
        let distance = self.placement.position.distance(target.position);
        if let Some(ability) =
            self.kind.ability.as_ref().filter(|it| !it.is_friendly() && distance <= it.range)
            && self.begin_casting(ability)
        {
            return;
        }
        if distance <= self.kind.attack.range && self.mind.combat.attack_cooldown() == 0 {
            self.attack(target);
        }
        match self.manoeuvre(&target, distance) {
            Some(stance) => self.mind.combat.set_stance(stance),
            None => self.stand_down(opponent, Priority::Leash),
        }
    }

    /// `None` if there is no way to the target.
    fn manoeuvre(&mut self, target: &Figure, distance: f32) -> Option<Stance> {
        let (range, offset) = (self.kind.attack.range, self.here() - target.point());
        let outwards = offset.normalize_or(facing(target.yaw));
        let nearness = (range * CLOSE_IN).max(self.kind.keep_away);
        if distance < self.kind.keep_away {
            self.run_from(outwards);
            return Some(Stance::Retreating);
        }
        let is_behind = outwards.dot(facing(target.yaw)) < -0.7;
        if self.mind.social.damage_dealer()
            && !is_behind
            && distance < range + 1.0
            && self.has_ally_in_the_fight()
        {
            let turn = outwards.angle_to(-facing(target.yaw)).clamp(-1.0, 1.0);
            self.head(Vec2::from_angle(turn).rotate(outwards) * nearness - offset);
            return Some(Stance::Flanking);
        }
        if distance <= nearness || (distance <= range && !self.agent.is_under_way()) {
            self.agent.halt();
            self.placement.yaw = yaw_of(-outwards);
            let is_careful =
                self.mind.social.tank() && self.health.is_wounded() && !self.mind.feels(Emotion::Berserk);
            return Some(if is_careful { Stance::Defending } else { Stance::Engaged });
        }
        match self.go_to(target.position) {
            Progress::Lost if distance > range => None,
            // It is as near as it can get: the target stands on something.
            Progress::Arrived if distance > range.max(2.0) => None,
            Progress::Lost | Progress::Arrived => {
                self.head(-offset);
                Some(Stance::Pursuing)
            }
            _ => Some(if distance <= range { Stance::Engaged } else { Stance::Pursuing }),
        }
    }

    fn attack(&mut self, target: Figure) {
        let (combo, is_ambush) = (self.mind.combat.combo() % COMBO.0 + 1, self.mind.behaviour.stealthy());
        let scale = if is_ambush {
            AMBUSH
        } else if combo == COMBO.0 {
            COMBO.1
        } else {
            1.0
        };
        let cooldown =
            tenths(self.kind.attack.cooldown) / if self.mind.feels(Emotion::Berserk) { 2 } else { 1 };
        if self.strike(Slot::Attack, &self.kind.attack, target, scale) {
            self.mind.combat = self.mind.combat.with_combo(combo).with_attack_cooldown(cooldown.max(1) as u8);
        }
    }

    /// Returns whether it could. Players cannot strike while the store is away, so NPCs do not either.
    fn strike(&mut self, slot: Slot, skill: &Skill, target: Figure, scale: f32) -> bool {
        if self.around.tick.store_away {
            return false;
        }
        let sides = target.marks & (marks::NPC | marks::CHARACTER);
        let strike = Strike {
            attacker: self.id,
            slot,
            skill: skill.clone(),
            target: Some(Target::now(target)).filter(|_| !skill.area),
            point: None,
            seen_micros: 0,
            reaches: if skill.is_friendly() { sides } else { sides | self.enemies() | marks::BODY },
            scale: scale * (1.0 + f32::from(self.mind.combat.damage_modifier()) / 100.0),
            command: None,
            trace: None,
        };
        self.around.strikes.add(strike);
        self.mind.behaviour.set_stealthy(false);
        true
    }

    /// The cooldown starts now, so a cast that is interrupted is lost.
    fn begin_casting(&mut self, ability: &Skill) -> bool {
        let is_ready = self.mind.combat.ability_cooldown() == 0;
        if is_ready {
            self.mind.combat = self
                .mind
                .combat
                .with_stance(Stance::Casting)
                .with_ability_cooldown(tenths(ability.cooldown) as u8);
            self.mind.held_for = tenths(ability.cast_time).max(1);
        }
        is_ready
    }

    pub fn finish_casting(&mut self) {
        self.mind.combat.set_stance(Stance::Idle);
        let Some(ability) = &self.kind.ability else { return };
        let target = match ability.is_friendly() {
            true => self.patient(ability),
            false => self.mind.opponent.and_then(|opponent| self.spot(opponent.id, opponent.last_seen)),
        };
        let is_in_range = |target: &Figure| {
            ability.area || self.placement.position.distance(target.position) <= ability.range
        };
        if let Some(target) = target.filter(is_in_range) {
            self.strike(Slot::Ability, ability, target, 1.0);
        }
    }

    /// Returns whether it has begun to heal someone.
    pub fn tend_the_wounded(&mut self) -> bool {
        let may = self.mind.social.healer()
            && self.around.tick.watched
            && self.mind.behaviour.priority() <= Priority::Fight;
        let cure = self.kind.ability.as_ref().filter(|_| may && self.mind.combat.ability_cooldown() == 0);
        cure.is_some_and(|cure| self.patient(cure).is_some() && self.begin_casting(cure))
    }

    fn patient(&self, cure: &Skill) -> Option<Figure> {
        nearest(self.here(), self.allies(cure.range, marks::WOUNDED).filter(|ally| self.has_line_to(ally)))
            .copied()
    }

    /// Goes to where it last saw its target, and looks about there until it has forgotten.
    fn search(&mut self, opponent: Opponent) {
        if opponent.unseen_for > tenths(self.kind.memory) {
            // A hurt NPC goes home to heal, or a player could wear it down by striking and hiding.
            self.stand_down(opponent, if self.is_hurt() { Priority::Leash } else { Priority::Routine });
            return self.mind.feel(Emotion::Alert, Some(opponent.id));
        }
        self.mind.combat.set_stance(Stance::Pursuing);
        match self.go_to(opponent.last_seen) {
            Progress::Arrived => {
                self.mind.feel(Emotion::Confused, Some(opponent.id));
                self.placement.yaw += 0.3;
            }
            // It would be shot at leisure if it stayed.
            Progress::Lost => self.stand_down(opponent, Priority::Leash),
            _ => {}
        }
    }

    fn flee(&mut self, opponent: Opponent) {
        if opponent.unseen_for <= self.around.tick.tenths().into()
            || self.mind.behaviour.behaviour() != Behaviour::Flee
        {
            self.mind.feel(Emotion::Afraid, Some(opponent.id));
        } else if opponent.unseen_for > Emotion::Afraid.lasts() {
            return self.stand_down(opponent, Priority::Routine);
        }
        self.take_up(Behaviour::Flee, Priority::Flight);
        self.mind.combat.set_stance(Stance::Idle);
        self.mind.social.set_sharing_target(false);
        self.run_from((self.here() - opponent.last_seen.xz()).normalize_or(facing(self.placement.yaw)));
    }

    /// Keeps going for a few metres at a time, and aside if it is blocked.
    fn run_from(&mut self, outwards: Vec2) {
        let way = self.agent.goal.xz() - self.here();
        let is_on_its_way = self.agent.progress == Progress::Walking
            && way.dot(outwards) > -0.5
            && way.length() > RUN_METRES / 2.0;
        if !is_on_its_way || self.mind.behaviour.destination() != 0 {
            let aside = if self.agent.progress == Progress::Blocked {
                FRAC_PI_2.copysign(self.random.between(-1.0, 1.0))
            } else {
                0.0
            };
            self.head(Vec2::from_angle(aside).rotate(outwards) * (RUN_METRES + self.kind.arrival_radius));
        }
    }

    /// At the priority of the leash, nothing can turn it back or hurt it.
    fn stand_down(&mut self, opponent: Opponent, priority: Priority) {
        self.mind.drop_opponent();
        if self.kind.timid {
            // Home may be just where the danger is.
            return self.take_up(self.npc.archetype.routine.into(), Priority::Routine);
        }
        self.take_up(Behaviour::ReturnHome, priority);
        self.go_to(opponent.anchor);
    }
}
