//! When an NPC decides, what it has to go on, and the order in which it weighs things.

mod fighting;
mod gathering;
mod routines;
mod senses;

use bevy_ecs::{query::QueryData, system::SystemParam};
use marchland_combat::Strikes;
use marchland_kernel::{
    dirty::Draft,
    family::Passive,
    fields::StoredFields,
    prelude::*,
    sight::{Ghosts, Marks, SpatialIndex},
    space::Random,
};
use marchland_movement::{BASE_SPEED, OwnRules};
use marchland_vitals::Health;

use crate::{
    actions::{Action, Actions},
    agent::NavAgent,
    config::NpcKind,
    mind::{Mind, Npc},
    words::{Behaviour, Priority, Progress, Stance, Tenths},
};

/// Decisions a second. Each NPC has its own ticks for them, so that the load is even.
const CALM_RATE: u32 = 2;
const FIGHTING_RATE: u32 = 10;

/// What all NPCs go by, and where their decisions go.
#[derive(SystemParam)]
pub struct Surroundings<'w> {
    tick: Res<'w, Tick>,
    region: Res<'w, RegionInfo>,
    terrain: Res<'w, Terrain>,
    index: Res<'w, SpatialIndex>,
    entities: Res<'w, Entities>,
    ghosts: Res<'w, Ghosts>,
    strikes: ResMut<'w, Strikes>,
    draft: ResMut<'w, Draft>,
    actions: ResMut<'w, Actions>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Thinker {
    id: &'static NetId,
    npc: &'static Npc,
    mind: &'static mut Mind,
    agent: &'static mut NavAgent,
    placement: &'static mut Placement,
    health: &'static mut Health,
    bag: Option<&'static Containers>,
    stored: Option<&'static StoredFields>,
    rules: Option<&'static OwnRules>,
}

/// One NPC, for the length of one decision.
struct Brain<'a, 'w> {
    id: EntityId,
    npc: &'a Npc,
    kind: &'a NpcKind,
    mind: &'a mut Mind,
    agent: &'a mut NavAgent,
    placement: Placement,
    health: Health,
    bag: Option<&'a Containers>,
    stored: &'a StoredFields,
    rules: Option<&'a OwnRules>,
    random: Random,
    around: &'a mut Surroundings<'w>,
}

pub fn make_decisions(mut around: Surroundings, mut npcs: Query<Thinker, Without<Passive>>) {
    let number = around.tick.number;
    let [calm, fighting] =
        [CALM_RATE, FIGHTING_RATE].map(|rate| (around.region.game.tick_rate / rate).max(1));
    let turns = [calm, fighting].map(|period| (period, (number % u64::from(period)) as u32));
    for mut it in &mut npcs {
        let (period, turn) = turns[usize::from(it.mind.opponent.is_some())];
        let has_turn = it.mind.startled || (it.id.0.seed() >> 32) as u32 % period == turn;
        if !has_turn || !it.mind.is_active(&around.tick) {
            continue;
        }
        // An NPC with nothing to do must not look changed, or it would be saved again and again.
        let (outline, was_startled) = (it.mind.outline(), it.mind.startled);
        let mut brain = Brain {
            id: it.id.0,
            npc: it.npc,
            kind: &it.npc.archetype.kind,
            mind: it.mind.bypass_change_detection(),
            agent: &mut it.agent,
            placement: *it.placement,
            health: *it.health,
            bag: it.bag,
            rules: it.rules,
            stored: it.stored.unwrap_or(StoredFields::NONE),
            random: Random::new(it.id.0.seed()).with(around.tick.salt),
            around: &mut around,
        };
        brain.decide();
        let Brain { placement, health, .. } = brain;
        it.placement.set_if_neq(placement);
        it.health.reborrow().map_unchanged(|health| &mut health.current).set_if_neq(health.current);
        if was_startled || it.mind.outline() != outline {
            it.mind.set_changed();
        }
    }
}

impl Mind {
    /// What is saved or seen of it at once.
    fn outline(&self) -> ([u64; 4], Marks) {
        ([self.emotional.into(), self.combat.into(), self.behaviour.into(), self.social.into()], self.marks())
    }
}

impl Brain<'_, '_> {
    fn decide(&mut self) {
        self.mind.startled = false;
        match self.mind.combat.stance() {
            Stance::Dead if self.mind.busy_for == 0 => {
                self.try_to(Action::Decay);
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
        match (self.mind.opponent, caller) {
            (Some(opponent), _) => self.confront(opponent),
            (None, Some(caller)) => self.answer_call(caller),
            (None, None) if self.mind.behaviour.behaviour() == Behaviour::ReturnHome => self.return_home(),
            (None, None) => self.go_about_routine(),
        }
    }

    fn here(&self) -> Vec2 {
        self.placement.position.xz()
    }

    /// Returns whether it could: nothing that would have to be saved begins while the store is away.
    fn try_to(&mut self, action: Action) -> bool {
        !self.around.tick.store_away && self.around.actions.0.insert(self.id, action).is_none()
    }

    /// Going on with the same behaviour changes nothing.
    fn take_up(&mut self, behaviour: Behaviour, priority: Priority) {
        let word = self.mind.behaviour;
        if (word.behaviour(), word.priority()) != (behaviour, priority) {
            let word = if self.mind.is_at_work() { word.with_waypoint(0) } else { word };
            self.mind.behaviour = word
                .with_behaviour(behaviour)
                .with_priority(priority)
                .with_started(self.around.tick.short_clock());
            self.mind.busy_for = 0;
            self.agent.halt();
        }
        self.mind.behaviour.set_interruptible(self.kind.interruptible && priority < Priority::Leash);
        self.mind.behaviour.set_urgent(priority >= Priority::Fight);
    }

    /// In seconds.
    fn time_spent(&self) -> f32 {
        f32::from(self.around.tick.short_clock().wrapping_sub(self.mind.behaviour.started())) / 10.0
    }

    fn pace(&self) -> f32 {
        let word = self.mind.behaviour;
        self.stored.number(&BASE_SPEED).unwrap_or(if word.urgent() {
            self.kind.chase_speed
        } else {
            self.kind.speed
        }) * if word.stealthy() { 0.5 } else { 1.0 }
    }

    /// Finds a way there, unless it is on one already, and says how that is going.
    fn go_to(&mut self, goal: Vec3) -> Progress {
        let [x, y, z] = goal.floor().to_array().map(|metres| metres as i64 as u64);
        let destination = Random::new(x).with(y).with(z).next_u64() as u16;
        if destination != self.mind.behaviour.destination() || self.agent.progress == Progress::Resting {
            self.mind.behaviour.set_destination(destination);
            self.agent.want_path_to(goal);
        }
        self.go_on()
    }

    fn go_on(&mut self) -> Progress {
        self.agent.pace = self.pace();
        if self.agent.progress == Progress::Blocked {
            self.agent.want_path_to(self.agent.goal);
        }
        self.agent.progress
    }

    /// Goes straight this way for a while.
    fn head(&mut self, way: Vec2) {
        self.mind.behaviour.set_destination(0);
        self.agent.head_for(self.placement.position + Vec3::new(way.x, 0.0, way.y), self.pace());
    }
}
