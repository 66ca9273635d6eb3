//! Plays a small game on bare regions, and shows what their frames say: no more than a client could see.

mod acts;
mod looks;

use std::collections::BTreeMap;

use marchland_cluster_proto::{Durable, Frame, PlayerInput, TracedCommand, poses};
use marchland_game::Game;
use marchland_protocol::{Command, Entity, Event, OwnState};
use marchland_rehearsal::Regions;
use marchland_space::{EntityId, Intent, RegionId, ZoneId};

pub use self::acts::attack;
use crate::support::{
    games::{ENGINE, plain_with},
    is_full_matrix,
};

#[derive(Clone, Copy, Debug)]
pub struct Staging {
    tick_rate: u32,
    has_borders: bool,
    /// Every region is saved and loaded again every few ticks, with a new physics scene.
    is_restless: bool,
}

pub const STAGINGS: [Staging; 5] = [
    Staging { tick_rate: 10, has_borders: false, is_restless: false },
    Staging { tick_rate: 10, has_borders: true, is_restless: false },
    Staging { tick_rate: 10, has_borders: true, is_restless: true },
    Staging { tick_rate: 30, has_borders: true, is_restless: false },
    Staging { tick_rate: 60, has_borders: false, is_restless: false },
];

/// Longer than a body takes to fall asleep, which it must do within one scene.
const RESTLESS_TICKS: u64 = 23;
/// Only a test that is going to fail waits this many seconds.
const PATIENCE: f32 = 90.0;

/// Runs `test` on the flat plain of [`plain_with`]. Players have 1,000 health, which does not come back.
pub fn play(settings: &str, zone: &str, test: impl Fn(&mut Arena)) {
    let health =
        if settings.contains("players.health") { "" } else { "players.health = { max = 1000, regen = 0 }" };
    play_game(&plain_with(&format!("{health}\n{settings}"), zone), test);
}

pub fn play_game(game: &Game, test: impl Fn(&mut Arena)) {
    for staging in STAGINGS.into_iter().filter(|it| it.tick_rate == 10 || is_full_matrix()) {
        println!("{staging:?}");
        test(&mut Arena::new(game.clone(), staging));
    }
}

pub struct Arena {
    pub staging: Staging,
    pub regions: Regions,
    /// With the time of each, in seconds since the start.
    pub events: Vec<(f32, Event)>,
    first_tick: u64,
    shown: BTreeMap<EntityId, (ZoneId, Entity)>,
    slots: BTreeMap<(RegionId, u32), EntityId>,
    players: BTreeMap<EntityId, Player>,
}

#[derive(Default)]
struct Player {
    generation: u64,
    intent: Intent,
    /// How many steps it sends each tick; 1 unless a test says otherwise.
    steps: u64,
    commands: Vec<Command>,
    own: OwnState,
    durable: Durable,
}

impl Staging {
    pub fn is_restless(self) -> bool {
        self.is_restless
    }
}

impl Arena {
    pub fn new(mut game: Game, staging: Staging) -> Self {
        game.tick_rate = staging.tick_rate;
        if !staging.has_borders {
            game.zones.values_mut().for_each(|zone| zone.region_chunks = 0);
        }
        let (layout, mut regions) = (game.start_zone().1, Regions::new(ENGINE.clone(), game.into()));
        layout.regions_in(layout.bounds).for_each(|region| regions.wake(region));
        regions.is_replayed = staging.tick_rate == 10 && staging.has_borders && !staging.is_restless;
        let (events, shown, slots, players) = Default::default();
        let mut arena = Self { staging, first_tick: regions.tick, regions, events, shown, slots, players };
        arena.step();
        arena
    }

    pub fn now(&self) -> f32 {
        (self.regions.tick - self.first_tick) as f32 * self.regions.game.tick_seconds()
    }

    /// On the cluster's clock.
    pub fn micros(&self) -> u64 {
        self.regions.tick * 1_000_000 / u64::from(self.staging.tick_rate)
    }

    pub fn step(&mut self) {
        let inputs = self.players.iter().map(|(&id, player)| PlayerInput {
            character: id.into(),
            generation: player.generation,
            inputs: (0..player.steps)
                .map(|step| player.intent.into_input(self.regions.tick * 100 + step))
                .collect(),
            commands: player
                .commands
                .iter()
                .map(|it| TracedCommand { command: Some(it.clone()), ..TracedCommand::default() })
                .collect(),
            ..PlayerInput::default()
        });
        let moves = self.staging.is_restless
            && self.regions.tick.is_multiple_of(RESTLESS_TICKS)
            && !self.regions.store_away;
        for (region, frame) in self.regions.step(&Vec::from_iter(inputs), moves) {
            self.show(region, frame);
        }
        if moves {
            self.regions.unload();
        }
    }

    fn show(&mut self, region: RegionId, frame: Frame) {
        for id in &frame.despawns {
            self.shown.remove(&id.try_into().unwrap());
        }
        let handed_off = frame.handoffs.into_iter().map(|handoff| (false, handoff.last_state.unwrap()));
        for (is_here, spawn) in handed_off.chain(frame.spawns.into_iter().map(|spawn| (true, spawn))) {
            let entity = spawn.entity.unwrap();
            let id = (&entity.id).try_into().unwrap();
            self.slots.extend(is_here.then_some(((region, spawn.slot), id)));
            self.shown.insert(id, (region.zone, entity));
            self.show_privately(id, spawn.provisional.and_then(|it| it.own), spawn.durable);
        }
        poses::unpack_all(&frame.poses).for_each(|(slot, pose)| self.in_slot(region, slot).pose = Some(pose));
        frame.healths.into_iter().for_each(|it| self.in_slot(region, it.slot).health = it.health);
        frame.demeanours.into_iter().for_each(|it| self.in_slot(region, it.slot).demeanour = it.demeanour);
        for change in frame.privates {
            self.show_privately(
                self.slots[&(region, change.slot)],
                change.provisional.and_then(|it| it.own),
                change.durable,
            );
        }
        let now = self.now();
        self.events.extend(frame.events.into_iter().map(|placed| (now, placed.event.unwrap())));
    }

    fn in_slot(&mut self, region: RegionId, slot: u32) -> &mut Entity {
        &mut self.shown.get_mut(&self.slots[&(region, slot)]).unwrap().1
    }

    fn show_privately(&mut self, id: EntityId, own: Option<OwnState>, durable: Option<Box<Durable>>) {
        if let Some(player) = self.players.get_mut(&id) {
            player.own = own.unwrap_or(player.own);
            durable.into_iter().for_each(|durable| player.durable = *durable);
        }
    }

    /// Returns just after restless regions have been loaded again, when the next time is furthest off.
    pub fn until_lull(&mut self) {
        self.until(|it| it.regions.tick % RESTLESS_TICKS == 1);
    }

    pub fn run(&mut self, seconds: f32) {
        self.watch(seconds, |_| ());
    }

    /// What `look` finds after each tick.
    pub fn watch<T>(&mut self, seconds: f32, mut look: impl FnMut(&Self) -> T) -> Vec<T> {
        let ticks = 0..(seconds * self.staging.tick_rate as f32).round() as u32;
        ticks
            .map(|_| {
                self.step();
                look(self)
            })
            .collect()
    }

    /// Returns how many seconds it took.
    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&Self) -> bool) -> f32 {
        let start = self.now();
        while !holds(self) {
            assert!(self.now() - start < PATIENCE, "it never came to that:\n{}", self.summary());
            self.step();
        }
        self.now() - start
    }
}
