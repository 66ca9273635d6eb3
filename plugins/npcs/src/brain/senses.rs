//! What an NPC notices: enemies, its allies' calls and targets, its dead, and players to wonder at.

use marchland_kernel::{
    context::eye_height,
    game::{MAX_REACH, MIN_SIGHT_METRES},
    prelude::*,
    sight::{Figure, nearest},
};

use super::Brain;
use crate::{
    config::Routine,
    marks,
    mind::{FRESH_SIGHTING, Seen},
    words::{Behaviour, Emotion, Priority, Tenths, short_hash},
};

/// At this disposition or below, players are enemies.
const ENMITY: i8 = -30;
/// Multiplies the detection radius of scouts and of the alert.
const KEEN: f32 = 1.4;
/// And this, for the stealthy and the concealed.
const HIDDEN: f32 = 0.2;
/// And this, for a target that it already has, so that one at the edge is not lost and found in turn.
const TRACKING: f32 = 1.25;
/// Of the enemies in range, only the nearest few are checked for a line of sight.
const LOOKS: usize = 4;

impl Brain<'_, '_> {
    /// The marks of those that it fights or flees on sight.
    pub fn enemies(&self) -> u32 {
        self.npc.archetype.enemies
            | if self.mind.social.disposition() <= ENMITY { marks::CHARACTER } else { 0 }
    }

    /// Lets a grudge wear off, as fast in a fight as out of one.
    pub fn forgive(&mut self) {
        if self.mind.opponent.is_none() || self.around.tick.short_clock().is_multiple_of(5) {
            let disposition = self.mind.social.disposition();
            self.mind.social.set_disposition(disposition + self.kind.disposition().cmp(&disposition) as i8);
        }
    }

    /// However keen it is, it knows of nothing further off. Its region is sure to know that far.
    fn horizon(&self) -> f32 {
        self.kind.range().max(MAX_REACH) + (MIN_SIGHT_METRES - MAX_REACH)
    }

    fn sight(&self) -> f32 {
        let keen = |is_keen| if is_keen { KEEN } else { 1.0 };
        self.kind.detection_radius * keen(self.mind.social.scout() || self.mind.feels(Emotion::Alert))
    }

    fn sees(&self, figure: &Figure, radius: f32) -> bool {
        let radius = (radius * if figure.has(marks::HIDDEN | marks::CONCEALED) { HIDDEN } else { 1.0 })
            .min(self.horizon());
        self.placement.position.distance(figure.position) <= radius && self.has_line_to(figure)
    }

    pub fn has_line_to(&self, figure: &Figure) -> bool {
        let rules = &self.around.region.movement;
        let eye = Vec3::Y * eye_height(self.rules.map_or(rules.height, |own| own.0.height));
        self.around.terrain.cast(self.placement.position + eye, figure.position + figure.eye(rules)).is_none()
    }

    fn others(&self, radius: f32, marks: u32) -> impl Iterator<Item = &Figure> {
        self.around
            .index
            .around(self.here(), radius.min(self.horizon()), marks)
            .filter(|figure| figure.id != self.id)
    }

    /// Those of its faction, whether or not it can see them.
    pub fn allies(&self, radius: f32, marks: u32) -> impl Iterator<Item = &Figure> {
        self.others(radius, marks).filter(|figure| figure.faction() == self.kind.faction)
    }

    pub fn groupmate(&self, marks: u32) -> Option<Figure> {
        let group =
            Some(self.mind.social.group()).filter(|&group| group != 0 && self.around.index.has_any(marks))?;
        let is_mate = |it: &&Figure| it.group() == group && it.faction().side() == self.kind.faction.side();
        nearest(self.here(), self.others(MIN_SIGHT_METRES, marks).filter(is_mate)).copied()
    }

    pub fn nearest_in_sight(&self, marks: u32) -> Option<Figure> {
        if !self.around.index.has_any(marks) {
            return None;
        }
        let (here, radius) = (self.here(), self.sight());
        let mut passed_over = Vec::new();
        while passed_over.len() < LOOKS {
            let figure =
                nearest(here, self.others(radius, marks).filter(|figure| !passed_over.contains(&figure.id)))?;
            if self.sees(figure, radius) {
                return Some(*figure);
            }
            passed_over.push(figure.id);
        }
        None
    }

    /// The target, if it is in sight. It is most likely where it was last seen.
    pub fn spot(&self, id: EntityId, last_seen: Vec3) -> Option<Figure> {
        let find = |point, radius| {
            self.around.index.around(point, radius, marks::ANY).find(|figure| figure.id == id)
        };
        let radius = (self.sight() * TRACKING).max(self.kind.attack.range);
        find(last_seen.xz(), 1.5)
            .or_else(|| find(self.here(), self.horizon()))
            .filter(|figure| self.sees(figure, radius))
            .copied()
    }

    /// May give it a target. Returns where an ally is that needs help against someone whom it cannot make out.
    pub fn look_around(&mut self) -> Option<Vec3> {
        if !self.around.tick.watched || !self.mind.behaviour.interruptible() {
            return None;
        }
        if let Some(fallen) =
            self.groupmate(marks::FALLEN).filter(|it| short_hash(it.id) != self.mind.emotional.source())
        {
            self.mind.feel(Emotion::Sad, Some(fallen.id));
        }
        let ally = self.ally_with_a_target();
        if let Some(target) = ally.and_then(|ally| self.target_of(&ally)) {
            self.adopt(&target);
            return None;
        }
        let is_watchful = self.mind.opponent.is_none() && self.npc.archetype.routine != Routine::Idle;
        if let Some(enemy) = is_watchful.then(|| self.nearest_in_sight(self.enemies())).flatten() {
            self.engage(&enemy);
        }
        ally.map(|ally| ally.position)
    }

    /// A leader's target comes before the NPC's own; any other ally's, only if it has none.
    fn ally_with_a_target(&self) -> Option<Figure> {
        if self.kind.timid
            || self.mind.behaviour.priority() > Priority::Fight
            || !self.around.index.has_any(marks::SHARING | marks::CALLING)
        {
            return None;
        }
        let leader = self
            .groupmate(marks::LEADER)
            .filter(|leader| leader.has(marks::SHARING) && !self.mind.social.leader());
        let caller = || nearest(self.here(), self.allies(MIN_SIGHT_METRES, marks::CALLING)).copied();
        leader.or_else(|| {
            self.mind.opponent.is_none().then(|| self.groupmate(marks::SHARING).or_else(caller))?
        })
    }

    fn target_of(&self, ally: &Figure) -> Option<Figure> {
        let living = self.others(self.horizon(), marks::NPC | marks::CHARACTER);
        nearest(
            ally.point(),
            living.filter(|it| short_hash(it.id) == ally.target() && it.faction() != self.kind.faction),
        )
        .copied()
    }

    fn engage(&mut self, target: &Figure) {
        let (here, now) = (self.placement.position, self.around.tick.short_clock());
        self.mind.take_on(target.id, target.position, self.npc, here, self.agent, now);
    }

    /// It is told where the target is, which is not the same as having seen it.
    fn adopt(&mut self, target: &Figure) {
        if self.mind.opponent.is_none_or(|opponent| opponent.id != target.id) {
            self.engage(target);
            self.mind.opponent.iter_mut().for_each(|opponent| opponent.unseen_for = FRESH_SIGHTING);
        }
        if let Some(opponent) = &mut self.mind.opponent {
            (opponent.last_seen, opponent.unseen_for) =
                (target.position, opponent.unseen_for.min(FRESH_SIGHTING));
        }
    }

    /// The player that it is curious about. It loses interest after a while, until another comes along.
    pub fn object_of_curiosity(&mut self) -> Option<Figure> {
        let is_free = self.kind.curious
            && self.mind.behaviour.interruptible()
            && self.mind.behaviour.behaviour() != Behaviour::ReturnHome;
        let player = is_free.then(|| self.nearest_in_sight(marks::CHARACTER))??;
        if self.mind.feels(Emotion::Neutral) && self.mind.emotional.source() != short_hash(player.id) {
            self.mind.feel(Emotion::Curious, Some(player.id));
        }
        self.mind.feels(Emotion::Curious).then_some(player)
    }
}
