//! Plays a small game on bare regions, and shows what their frames say: no more than a client could see.

use std::collections::BTreeMap;

use marchland_cluster_proto::{
    Assailant, Durable, Effect, EntityRecord, Frame, Hit, Letter, Login, Logout, PlayerInput, Point,
    SessionRecord, TracedCommand, effect, letter::Body, poses,
};
use marchland_game::Game;
use marchland_protocol::{
    Attack, Behaviour, Command, Emotion, Entity, EntityKind, ErrorCode, Event, EventKind, OwnState, Stance,
    UseAbility, command::Action, notice,
};
use marchland_rehearsal::Regions;
use marchland_space::{EntityId, Intent, Random, RegionId, Vec2, Vec3, Vec3Swizzles, ZoneId, wire};

use crate::support::games::{Character, at, plain_with};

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
    for staging in STAGINGS {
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
        let (layout, mut regions) = (game.start_zone().1, Regions::new(game.into()));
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

/// What is shown.
impl Arena {
    fn summary(&self) -> String {
        let line = |(&id, (zone, it)): (&EntityId, &(ZoneId, Entity))| {
            format!(
                "{} in {zone} at {} {:?} {:?}\n",
                it.description.as_ref().unwrap().asset,
                self.position(id),
                it.health,
                it.demeanour
            )
        };
        self.shown.iter().map(line).collect()
    }

    /// By asset, in the order of their ids.
    pub fn all(&self, asset: &str) -> Vec<EntityId> {
        self.shown
            .keys()
            .copied()
            .filter(|&id| self.entity(id).description.as_ref().unwrap().asset == asset)
            .collect()
    }

    #[track_caller]
    pub fn the(&self, asset: &str) -> EntityId {
        let [only] = self.all(asset)[..] else { panic!("there are {} of {asset}", self.all(asset).len()) };
        only
    }

    pub fn exists(&self, id: EntityId) -> bool {
        self.shown.contains_key(&id)
    }

    #[track_caller]
    pub fn entity(&self, id: EntityId) -> &Entity {
        &self.shown[&id].1
    }

    pub fn kind(&self, id: EntityId) -> EntityKind {
        self.entity(id).description.as_ref().unwrap().kind()
    }

    pub fn zone(&self, id: EntityId) -> ZoneId {
        self.shown[&id].0
    }

    pub fn position(&self, id: EntityId) -> Vec3 {
        wire::position(&self.entity(id).pose.unwrap())
    }

    pub fn point(&self, id: EntityId) -> Vec2 {
        self.position(id).xz()
    }

    pub fn distance_to(&self, id: EntityId, x: f32, z: f32) -> f32 {
        self.point(id).distance(Vec2::new(x, z))
    }

    pub fn gap(&self, one: EntityId, other: EntityId) -> f32 {
        self.point(one).distance(self.point(other))
    }

    pub fn animation(&self, id: EntityId) -> u32 {
        self.entity(id).pose.unwrap().animation
    }

    pub fn health(&self, id: EntityId) -> u32 {
        self.entity(id).health.unwrap().current
    }

    pub fn emotion(&self, id: EntityId) -> Emotion {
        self.entity(id).demeanour.unwrap().emotion()
    }

    pub fn stance(&self, id: EntityId) -> Stance {
        self.entity(id).demeanour.unwrap().stance()
    }

    pub fn behaviour(&self, id: EntityId) -> Behaviour {
        self.entity(id).demeanour.unwrap().behaviour()
    }

    /// In metres per second, over the next `seconds`.
    pub fn speed(&mut self, id: EntityId, seconds: f32) -> f32 {
        let start = self.point(id);
        self.run(seconds);
        self.point(id).distance(start) / seconds
    }

    /// How many of an item lie on the ground.
    pub fn lying(&self, item: &str) -> u32 {
        self.all(item).into_iter().map(|id| self.entity(id).description.as_ref().unwrap().quantity).sum()
    }

    pub fn events_of(&self, kind: EventKind, subject: EntityId) -> Vec<(f32, Event)> {
        self.events
            .iter()
            .filter(|(_, it)| it.kind() == kind && it.subject == subject.0.as_bytes()[..])
            .cloned()
            .collect()
    }

    pub fn wounds(&self, victim: EntityId) -> Vec<f32> {
        self.events_of(EventKind::Damaged, victim).into_iter().map(|(_, event)| event.amount).collect()
    }

    /// Waits for this many more, and returns their damage.
    #[track_caller]
    pub fn next_wounds(&mut self, victim: EntityId, count: usize) -> Vec<f32> {
        let before = self.wounds(victim).len();
        self.until(|it| it.wounds(victim).len() >= before + count);
        self.wounds(victim)[before..before + count].to_vec()
    }

    pub fn own(&self, player: EntityId) -> OwnState {
        self.players[&player].own
    }

    pub fn durable(&self, player: EntityId) -> &Durable {
        &self.players[&player].durable
    }

    pub fn notices(&self, player: EntityId) -> impl Iterator<Item = &notice::Body> {
        self.durable(player).notices.iter().filter_map(|notice| notice.body.as_ref())
    }
}

/// What can be done.
impl Arena {
    pub fn join(&mut self, class: &str, x: f32, z: f32) -> EntityId {
        let mut character = at(x, z).with_health(self.regions.game.players.health.max);
        character.role.class = class.into();
        self.join_as(character)
    }

    pub fn join_as(&mut self, mut character: Character) -> EntityId {
        let id = EntityId::random(&mut Random::new(self.players.len() as u64));
        let session = SessionRecord {
            time_left: 300.0,
            credited_at_millis: self.micros() / 1000,
            ..SessionRecord::default()
        };
        (character.role.generation, character.role.session) = (1, Some(session));
        let record = EntityRecord { id: id.into(), ..character.into_record() };
        let region = self.regions.game.start_zone().1.region_at(wire::vec3(record.position).xz());
        self.regions.post(region, Letter::to_region(Body::Arrival(Box::new(record))));
        self.players.insert(id, Player { generation: 1, steps: 1, ..Player::default() });
        // Until its neighbours have heard of it too.
        (0..2).for_each(|_| self.step());
        id
    }

    pub fn log_out(&mut self, player: EntityId) {
        let logout = Logout { generation: self.players[&player].generation, ..Logout::default() };
        self.regions
            .post(self.regions.region_of(&player.into()), Letter::to_character(player, Body::Logout(logout)));
        self.until(|it| !it.exists(player));
    }

    pub fn log_in(&mut self, player: EntityId) {
        let generation = &mut self.players.get_mut(&player).unwrap().generation;
        *generation += 1;
        let login =
            Letter::to_character(player, Body::Login(Login { generation: *generation, ..Login::default() }));
        self.regions.post(self.regions.region_of(&player.into()), login);
        self.until(|it| it.durable(player).generation == it.players[&player].generation);
    }

    /// Until told otherwise.
    pub fn hold(&mut self, player: EntityId, intent: Intent) {
        self.players.get_mut(&player).unwrap().intent = intent;
    }

    /// Sends nothing for a second, and then that second's steps at once.
    pub fn lurch(&mut self, player: EntityId, intent: Intent) {
        for (steps, intent, seconds) in [
            (0, intent, 1.2),
            (self.staging.tick_rate.into(), intent, self.regions.game.tick_seconds()),
            (1, Intent::default(), 0.5),
        ] {
            let sender = self.players.get_mut(&player).unwrap();
            (sender.steps, sender.intent) = (steps, intent);
            self.run(seconds);
        }
    }

    /// Stops there, or on being teleported.
    #[track_caller]
    pub fn walk_to(&mut self, player: EntityId, x: f32, z: f32) {
        let (start, leaps) = (self.now(), self.events_of(EventKind::Teleported, player).len());
        while self.distance_to(player, x, z) > 0.3
            && self.events_of(EventKind::Teleported, player).len() == leaps
        {
            assert!(self.now() - start < PATIENCE, "stuck at {}", self.point(player));
            self.hold(player, Intent::walk((Vec2::new(x, z) - self.point(player)).normalize()));
            self.step();
            self.hold(player, Intent::default());
        }
    }

    pub fn issue(&mut self, player: EntityId, action: Action) -> u64 {
        let commands = &mut self.players.get_mut(&player).unwrap().commands;
        commands.push(Command { number: commands.len() as u64 + 1, action: Some(action) });
        commands.len() as u64
    }

    #[track_caller]
    pub fn result_of(&mut self, player: EntityId, command: u64) -> Result<(), ErrorCode> {
        let result = |it: &Self| {
            it.notices(player).find_map(|notice| match notice {
                notice::Body::Result(result) if result.command == command => {
                    Some(result.refusal.as_ref().map(|it| it.code()))
                }
                _ => None,
            })
        };
        self.until(|it| result(it).is_some());
        result(self).unwrap().map_or(Ok(()), Err)
    }

    #[track_caller]
    pub fn command(&mut self, player: EntityId, action: Action) -> Result<(), ErrorCode> {
        let number = self.issue(player, action);
        self.result_of(player, number)
    }

    pub fn attack(&mut self, player: EntityId, target: EntityId) -> Result<(), ErrorCode> {
        self.command(player, attack(target))
    }

    pub fn use_ability(&mut self, player: EntityId, target: Option<EntityId>) -> Result<(), ErrorCode> {
        self.command(
            player,
            Action::UseAbility(UseAbility {
                target: target.map(Into::into).unwrap_or_default(),
                seen_micros: 0,
            }),
        )
    }

    /// Sends a hit as a neighbouring region would, whatever the distance.
    pub fn inflict(&mut self, target: EntityId, source: Option<EntityId>, hit: Hit) {
        let source = source.map(|id| Assailant {
            id: id.into(),
            position: Some(Point { x: self.point(id).x, z: self.point(id).y }),
            is_player: self.players.contains_key(&id),
        });
        let effect =
            Effect { target: target.into(), hops: 1, kind: Some(effect::Kind::Hit(Hit { source, ..hit })) };
        let owner = self
            .regions
            .records()
            .find(|(_, it)| it.entities.iter().any(|it| it.id == effect.target))
            .map(|(region, _)| region);
        let layout = self.regions.game.zone(self.zone(target)).unwrap().1;
        self.regions.post(
            owner.unwrap_or(layout.region_at(self.point(target))),
            Letter::to_region(Body::Effect(effect)),
        );
    }

    /// Returns once that shows.
    pub fn hurt(&mut self, target: EntityId, source: Option<EntityId>, damage: f32) {
        self.inflict(target, source, Hit { damage, ..Hit::default() });
        self.next_wounds(target, 1);
    }
}

pub fn attack(target: EntityId) -> Action {
    Action::Attack(Attack { target: target.into(), seen_micros: 0 })
}
