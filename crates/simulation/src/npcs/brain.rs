//! When an NPC decides, what it has to go on, and the order in which it weighs things.

use bevy_ecs::{prelude::*, query::QueryData, system::SystemParam};
use marchland_game as game;
use marchland_scripting::Field;
use marchland_space::{EntityId, Random, Vec2, Vec3Swizzles};

use super::{
    Mind, Npc,
    deeds::{Deed, Deeds},
    legs::Legs,
    words::{Behaviour, Priority, Progress, Stance},
};
use crate::{
    border::ghosts::Ghosts,
    combat::strikes::Strikes,
    entity::{
        Entities, NetId,
        traits::{Passive, Traits},
    },
    items::inventory::Inventory,
    land::Terrain,
    movement::Placement,
    output::frame::Draft,
    setting::{Setting, Tick},
    spatial::SpatialIndex,
    vitals::Health,
};

/// Decisions a second. Each NPC has its own ticks for them, so that the load is even.
const CALM_RATE: u32 = 2;
const FIGHTING_RATE: u32 = 10;

/// What all NPCs go by, and where their decisions go.
#[derive(SystemParam)]
pub struct Outside<'w> {
    pub(super) tick: Res<'w, Tick>,
    pub(super) setting: Res<'w, Setting>,
    pub(super) terrain: Res<'w, Terrain>,
    pub(super) index: Res<'w, SpatialIndex>,
    pub(super) entities: Res<'w, Entities>,
    pub(super) ghosts: Res<'w, Ghosts>,
    pub(super) strikes: ResMut<'w, Strikes>,
    pub(super) draft: ResMut<'w, Draft>,
    deeds: ResMut<'w, Deeds>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Thinker {
    id: &'static NetId,
    npc: &'static Npc,
    mind: &'static mut Mind,
    legs: &'static mut Legs,
    placement: &'static mut Placement,
    health: &'static mut Health,
    bag: Option<&'static Inventory>,
    traits: Option<&'static Traits>,
}

/// One NPC, for the length of one decision.
pub(super) struct Brain<'a, 'w> {
    pub id: EntityId,
    pub npc: &'a Npc,
    pub kind: &'a game::Npc,
    pub mind: &'a mut Mind,
    pub legs: &'a mut Legs,
    pub placement: Placement,
    pub health: Health,
    pub bag: Option<&'a Inventory>,
    pub traits: &'a Traits,
    pub random: Random,
    pub outside: &'a mut Outside<'w>,
}

pub fn make_decisions(mut outside: Outside, mut npcs: Query<Thinker, Without<Passive>>) {
    let number = outside.tick.number;
    let [calm, fighting] =
        [CALM_RATE, FIGHTING_RATE].map(|rate| (outside.setting.game.tick_rate / rate).max(1));
    let turns = [calm, fighting].map(|period| (period, (number % u64::from(period)) as u32));
    for mut it in &mut npcs {
        let (period, turn) = turns[usize::from(it.mind.quarry.is_some())];
        let has_turn = it.mind.startled || (it.id.0.seed() >> 32) as u32 % period == turn;
        if !has_turn || !it.mind.is_active(&outside.tick) {
            continue;
        }
        // An NPC with nothing to do must not look changed, or it would be saved again and again.
        let (words, was_startled) = (it.mind.words(), it.mind.startled);
        let mut brain = Brain {
            id: it.id.0,
            npc: it.npc,
            kind: &it.npc.calling.kind,
            mind: it.mind.bypass_change_detection(),
            legs: &mut it.legs,
            placement: *it.placement,
            health: *it.health,
            bag: it.bag,
            traits: it.traits.unwrap_or(Traits::NONE),
            random: Random::new(it.id.0.seed()).with(outside.tick.salt),
            outside: &mut outside,
        };
        brain.decide();
        let Brain { placement, health, .. } = brain;
        it.placement.set_if_neq(placement);
        it.health.reborrow().map_unchanged(|health| &mut health.current).set_if_neq(health.current);
        if was_startled || it.mind.words() != words {
            it.mind.set_changed();
        }
    }
}

impl Mind {
    fn words(&self) -> [u64; 4] {
        [self.emotional.into(), self.combat.into(), self.behaviour.into(), self.social.into()]
    }
}

impl Brain<'_, '_> {
    fn decide(&mut self) {
        self.mind.startled = false;
        match self.mind.combat.stance() {
            Stance::Dead if self.mind.busy_for == 0 => {
                self.try_to(Deed::Decay);
                return;
            }
            Stance::Dead => return,
            // It was killed by a letter, and falls at the end of this tick.
            _ if !self.health.is_alive() => return,
            Stance::Casting | Stance::Stunned if self.mind.held_for > 0 => return,
            Stance::Casting => self.finish_casting(),
            Stance::Stunned => self.mind.combat.set_stance(Stance::Idle),
            _ => {}
        }
        self.forgive();
        let caller = self.look_around();
        if self.tend_the_wounded() {
            return;
        }
        match (self.mind.quarry, caller) {
            (Some(quarry), _) => self.confront(quarry),
            (None, Some(caller)) => self.answer_call(caller),
            (None, None) if self.mind.behaviour.behaviour() == Behaviour::ReturnHome => self.return_home(),
            (None, None) => self.go_about_routine(),
        }
    }

    pub fn here(&self) -> Vec2 {
        self.placement.position.xz()
    }

    /// Returns whether it could: nothing that would have to be saved begins while the store is away.
    pub fn try_to(&mut self, deed: Deed) -> bool {
        !self.outside.tick.store_away && self.outside.deeds.0.insert(self.id, deed).is_none()
    }

    /// Going on with the same behaviour changes nothing.
    pub fn take_up(&mut self, behaviour: Behaviour, priority: Priority) {
        let word = self.mind.behaviour;
        if (word.behaviour(), word.priority()) != (behaviour, priority) {
            let word = if self.mind.is_at_work() { word.with_waypoint(0) } else { word };
            self.mind.behaviour = word
                .with_behaviour(behaviour)
                .with_priority(priority)
                .with_started(self.outside.tick.short_clock());
            self.mind.busy_for = 0;
            self.legs.halt();
        }
        self.mind.behaviour.set_interruptible(self.kind.interruptible && priority < Priority::Leash);
        self.mind.behaviour.set_urgent(priority >= Priority::Fight);
    }

    /// In seconds.
    pub fn time_spent(&self) -> f32 {
        f32::from(self.outside.tick.short_clock().wrapping_sub(self.mind.behaviour.started())) / 10.0
    }

    pub fn pace(&self) -> f32 {
        let word = self.mind.behaviour;
        self.traits.number(&Field::Speed).unwrap_or(if word.urgent() {
            self.kind.chase_speed
        } else {
            self.kind.speed
        }) * if word.stealthy() { 0.5 } else { 1.0 }
    }

    /// Finds a way there, unless it is on one already, and says how that is going.
    pub fn go_to(&mut self, goal: Vec2) -> Progress {
        let [x, z] = goal.floor().to_array().map(|metres| metres as i64 as u64);
        let destination = Random::new(x).with(z).next_u64() as u16;
        if destination != self.mind.behaviour.destination() || self.legs.progress == Progress::Resting {
            self.mind.behaviour.set_destination(destination);
            (self.legs.goal, self.legs.progress) = (goal, Progress::WantsPath);
        }
        self.go_on()
    }

    pub fn go_on(&mut self) -> Progress {
        self.legs.pace = self.pace();
        if self.legs.progress == Progress::Blocked {
            self.legs.progress = Progress::WantsPath;
        }
        self.legs.progress
    }

    /// Goes straight this way for a while.
    pub fn head(&mut self, way: Vec2) {
        self.mind.behaviour.set_destination(0);
        self.legs.head_for(self.here() + way, self.pace());
    }
}
