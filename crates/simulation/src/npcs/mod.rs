//! NPCs. A few times a second each one's `brain` reads its `senses` and decides, in `fighting` or in its
//! `routines`, where its `legs` should take it and what `deeds` to do. Between decisions it only walks.

pub mod brain;
pub mod calling;
pub mod deeds;
mod feelings;
mod fighting;
mod gathering;
pub mod legs;
pub mod paths;
pub mod reactions;
pub mod record;
mod routines;
mod senses;
pub mod words;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use marchland_game::Faction;
use marchland_protocol::Demeanour;
use marchland_space::{EntityId, ObjectId, Vec2};

use self::{
    calling::Calling,
    words::{Behaviour, BehaviourWord, CombatWord, EmotionalWord, Packed, SocialWord, Stance, public_number},
};
use crate::{entity::traits::Passive, figure::marks, movement::AnimationState, setting::Tick};

/// An NPC tells its allies of a target that it has seen within this many tenths of a second.
const FRESH_SIGHTING: u32 = 10;
/// It is under attack from a target that it has seen, or been hit by, within this many.
const RECENT_CONTACT: u32 = 20;

/// What stays the same for all of an NPC's life.
#[derive(Component)]
pub struct Npc {
    pub calling: Arc<Calling>,
    home: Vec2,
    speed_multiplier: f32,
    /// Its own offset from every waypoint, and from whomever it follows.
    drift: Vec2,
}

/// The fields are as `NpcRecord` describes them.
#[derive(Component)]
pub struct Mind {
    pub emotional: EmotionalWord,
    pub combat: CombatWord,
    pub behaviour: BehaviourWord,
    pub social: SocialWord,
    busy_for: u32,
    held_for: u32,
    startled: bool,
    quarry: Option<Quarry>,
    object: Option<ObjectId>,
}

/// Whom an NPC fights or flees.
#[derive(Clone, Copy)]
struct Quarry {
    id: EntityId,
    last_seen: Vec2,
    unseen_for: u32,
    anchor: Vec2,
    foothold: Vec2,
    thwarted_for: u32,
}

impl Mind {
    pub fn faction(&self) -> Faction {
        Faction::from_bits(self.social.faction())
    }

    pub fn has_fallen(&self) -> bool {
        self.combat.stance() == Stance::Dead
    }

    /// Has it decide in the next tick, whether or not that is its turn.
    pub fn startle(&mut self) {
        self.startled = true;
    }

    pub fn demeanour(&self) -> Demeanour {
        Demeanour {
            emotion: public_number(self.emotional.emotion()),
            stance: public_number(self.combat.stance()),
            behaviour: public_number(self.behaviour.behaviour()),
        }
    }

    /// Those of a living NPC.
    #[inline]
    pub fn marks(&self) -> u16 {
        let has_sighting = self.quarry.is_some_and(|quarry| quarry.unseen_for < FRESH_SIGHTING);
        let marks = [
            (self.behaviour.stealthy(), marks::HIDDEN),
            (self.social.leader(), marks::LEADER),
            (self.quarry.is_some() && self.behaviour.behaviour() != Behaviour::Flee, marks::FIGHTING),
            (has_sighting && self.social.called_help(), marks::CALLING),
            (has_sighting && self.social.sharing_target(), marks::SHARING),
        ];
        marks
            .into_iter()
            .fold(marks::of(self.faction()), |all, (holds, mark)| all | (u16::from(holds) * mark))
    }

    pub fn posture(&self) -> Option<AnimationState> {
        match self.combat.stance() {
            Stance::Stunned => Some(AnimationState::Stunned),
            Stance::Casting => Some(AnimationState::Cast),
            Stance::Defending => Some(AnimationState::Defend),
            _ if self.is_at_work() => Some(AnimationState::Harvest),
            _ => self.behaviour.stealthy().then_some(AnimationState::Sneak),
        }
    }

    fn is_at_work(&self) -> bool {
        self.behaviour.behaviour() == Behaviour::Harvest && self.behaviour.waypoint() == 1
    }

    /// It can neither move nor decide.
    fn is_held(&self) -> bool {
        matches!(self.combat.stance(), Stance::Casting | Stance::Stunned | Stance::Dead)
    }

    /// It is in the middle of something that will come to an end.
    fn is_engrossed(&self) -> bool {
        self.quarry.is_some() || self.is_held() || self.behaviour.behaviour() == Behaviour::ReturnHome
    }

    /// Others hold still while nobody can see them. Otherwise each that crossed a border would wake a
    /// region, whose NPCs would wake the next, and the world would never sleep.
    fn is_active(&self, tick: &Tick) -> bool {
        tick.watched || self.is_engrossed()
    }

    fn count_down(&mut self, tenths: u8) {
        let combat = self.combat;
        self.combat.set_attack_cooldown(combat.attack_cooldown().saturating_sub(tenths));
        self.combat.set_ability_cooldown(combat.ability_cooldown().saturating_sub(tenths));
        for timer in [&mut self.busy_for, &mut self.held_for] {
            self.startled |= (1..=tenths.into()).contains(timer);
            *timer = timer.saturating_sub(tenths.into());
        }
        let is_held = self.is_held();
        if let Some(quarry) = &mut self.quarry {
            quarry.thwarted_for +=
                if quarry.unseen_for < RECENT_CONTACT && !is_held { tenths.into() } else { 0 };
            quarry.unseen_for = quarry.unseen_for.saturating_add(tenths.into());
        }
        self.fade(tenths);
    }

    fn has_timers(&self) -> bool {
        let cooldowns = self.combat.attack_cooldown() | self.combat.ability_cooldown();
        self.busy_for > 0
            || self.held_for > 0
            || self.emotional.remaining() > 0
            || cooldowns > 0
            || self.quarry.is_some()
    }
}

pub fn count_down_minds(tick: Res<Tick>, mut minds: Query<(&mut Mind, Has<Passive>)>) {
    if tick.tenths == 0 {
        return;
    }
    for (mut mind, is_passive) in minds.iter_mut().filter(|(it, _)| it.has_timers() && it.is_active(&tick)) {
        mind.count_down(tick.tenths);
        // It makes no decisions, which is where any other gets over being held.
        if is_passive && mind.held_for == 0 && mind.is_held() && !mind.has_fallen() {
            mind.combat.set_stance(Stance::Idle);
        }
    }
}

/// One that is carried makes no decisions, and so would never lose interest.
pub fn any_is_engrossed(world: &mut World) -> bool {
    world.query_filtered::<&Mind, Without<Passive>>().iter(world).any(Mind::is_engrossed)
}
