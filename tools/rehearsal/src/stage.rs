//! Regions with fake players, who are told what a gateway would tell their clients.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use marchland_cluster_proto::{
    Durable, EntityRecord, Letter, Login, Logout, Newcomer, PlayerInput, TracedCommand, letter::Body, names,
};
use marchland_game::{Game, shared};
use marchland_kernel::{Engine, properties::stack, region::Region};
use marchland_protocol::{
    ChatLine, Command, CommandResult, HarvestEnded, ScriptEvent, command::Action, notice,
};
use marchland_scripting::Task;
use marchland_space::{EntityId, Intent, Random, Rect, RegionId, Vec2, Vec3, Vec3Swizzles, wire};
use marchland_value::{Field, Value};

use crate::{regions::Regions, replica::Replica};

/// A walk ends this near to its goal.
pub const ARRIVAL_METRES: f32 = 0.75;
/// The regions within this distance of a player run, and go on for about as long as a zone node's would.
const WAKING_METRES: f32 = 64.0;
const WAKEFUL_SECONDS: f64 = 6.0;
/// In seconds of virtual time: for anything that a test waits for, and for a whole test.
const PATIENCE: f64 = 120.0;
const MAX_SECONDS: f64 = 24.0 * 3600.0;
/// NPCs may keep letters in flight for ever, so the mail is not waited for longer than this many ticks.
const MAX_SETTLING_TICKS: usize = 16;

pub type Outcome<T> = Result<T, String>;

pub struct Stage {
    pub regions: Regions,
    first_tick: u64,
    /// Every region crashes after this tick.
    pub(crate) crash_tick: Option<u64>,
    seen_at: BTreeMap<RegionId, f64>,
    /// Regions that the test has looked into, which are watched from then on.
    pub(crate) visited: BTreeSet<RegionId>,
    players: BTreeMap<EntityId, Player>,
    pub(crate) replica: Replica,
}

#[derive(Default)]
pub(crate) struct Player {
    generation: u64,
    pub intent: Intent,
    /// Until its result has come.
    command: Option<Command>,
    result: Option<CommandResult>,
    last_notice: u64,
    pub durable: Durable,
    pub harvest: Option<HarvestEnded>,
    pub events: Vec<ScriptEvent>,
    pub lines: Vec<ChatLine>,
}

impl Stage {
    /// The game's scripts must load.
    pub fn new(engine: Engine, game: Arc<Game>) -> Self {
        let regions = Regions::new(engine, game);
        Self {
            first_tick: regions.tick,
            crash_tick: None,
            regions,
            seen_at: BTreeMap::new(),
            visited: BTreeSet::new(),
            players: BTreeMap::new(),
            replica: Replica::default(),
        }
    }

    /// In seconds since the test began.
    pub(crate) fn now(&self) -> f64 {
        (self.regions.tick - self.first_tick) as f64 / f64::from(self.regions.game.tick_rate)
    }

    /// For a wait that begins now.
    pub(crate) fn deadline(&self) -> f64 {
        self.now() + PATIENCE
    }

    pub(crate) fn step(&mut self, save_everything: bool) -> Outcome<()> {
        if self.now() > MAX_SECONDS {
            return Err("a test may take no more than a day of the world's time".into());
        }
        if self.crash_tick.take_if(|tick| *tick <= self.regions.tick).is_some() {
            self.regions.unload();
            self.regions.strips.clear();
        }
        let input = |(&id, player): (&EntityId, &Player)| PlayerInput {
            character: id.into(),
            generation: player.generation,
            inputs: vec![player.intent.into_input(self.regions.tick)],
            commands: Vec::from_iter(
                player
                    .command
                    .clone()
                    .map(|it| TracedCommand { command: Some(it), ..TracedCommand::default() }),
            ),
            notice_ack: player.last_notice,
            harvest_heartbeat: true,
            ready: true,
            ..PlayerInput::default()
        };
        let inputs = Vec::from_iter(self.players.iter().map(input));
        for (region, frame) in self.regions.step(&inputs, save_everything) {
            self.replica.apply(region, frame).into_iter().for_each(|(id, durable)| self.tell(id, durable));
        }
        self.look_around();
        Ok(())
    }

    /// Moves the clock on while no region runs. That does not count towards the test's time.
    pub(crate) fn skip(&mut self, ticks: u64) -> Outcome<()> {
        (self.regions.tick, self.first_tick) = (self.regions.tick + ticks, self.first_tick + ticks);
        self.settle()
    }

    pub(crate) fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) -> Outcome<()> {
        let deadline = self.deadline();
        while !holds(self) {
            (self.now() < deadline).then_some(()).ok_or_else(|| format!("gave up waiting for {what}"))?;
            self.step(false)?;
        }
        Ok(())
    }

    /// Runs until what has been set off has reached everyone.
    pub(crate) fn settle(&mut self) -> Outcome<()> {
        for _ in 0..MAX_SETTLING_TICKS {
            self.step(false)?;
            if !self.regions.has_mail() {
                break;
            }
        }
        (0..2).try_for_each(|_| self.step(false))
    }

    /// One that is between two regions is waited for.
    pub(crate) fn read(&mut self, id: EntityId, field: &Field) -> Outcome<Option<Value>> {
        let is_kept = matches!(field, Field::Item(_) | Field::Stacks | Field::Value(_) | Field::Tag(_));
        let at_rest = self.regions.offline.get(id.0.as_bytes().as_slice());
        if shared::home_of(id).is_some() || (is_kept && at_rest.is_some()) {
            return Ok(at_rest.and_then(|it| read_at_rest(it, field)));
        }
        Ok(self.find_region(id)?.and_then(|_| self.region_of(id)?.read(id, field)))
    }

    pub(crate) fn position(&self, id: EntityId) -> Option<Vec3> {
        self.region_of(id)?.read(id, &Field::Position)?.vector()
    }

    pub(crate) fn region_of(&self, id: EntityId) -> Option<&Region> {
        self.regions.running().find(|region| region.read(id, &Field::Kind).is_some())
    }

    /// As a script of another region would.
    pub(crate) fn order(&mut self, id: EntityId, task: Task) -> Outcome<()> {
        let region = match shared::home_of(id) {
            Some(home) => home,
            None => self.find_region(id)?.ok_or("that entity is not in the world")?,
        };
        self.regions.post(region, marchland_scripts::order_letter(id, vec![task]));
        self.settle()
    }

    pub(crate) fn join(&mut self, name: &str, class: &str, point: Option<Vec2>) -> Outcome<EntityId> {
        let ((zone, layout), mut random) =
            (self.regions.game.start_zone(), Random::new(self.players.len() as u64));
        let point =
            layout.bounds.grown(-1.0).nearest(point.unwrap_or_else(|| random.point_in(zone.spawn_area())));
        let id = EntityId::random(&mut random);
        let newcomer = Newcomer {
            character: id.into(),
            name: name.into(),
            class: class.into(),
            x: point.x,
            z: point.y,
            generation: 1,
            account: format!("guest:{name}"),
            ..Newcomer::default()
        };
        self.regions.post(layout.region_at(point), Letter::to_region(Body::Newcomer(newcomer)));
        self.players.insert(id, Player { generation: 1, ..Player::default() });
        self.settle().map(|()| id)
    }

    pub(crate) fn walk(&mut self, player: EntityId, goal: Vec2, near_enough: f32) -> Outcome<()> {
        self.player(player)?;
        self.until("the end of a walk; is something in the way?", |stage| {
            let way = stage.position(player).map(|position| goal - position.xz());
            let has_arrived = way.is_some_and(|way| way.length() <= near_enough);
            let intent = Intent::walk(way.filter(|_| !has_arrived).unwrap_or_default());
            stage.player(player).into_iter().for_each(|player| player.intent = intent);
            has_arrived
        })?;
        self.settle()
    }

    pub(crate) fn leave(&mut self, id: EntityId) -> Outcome<()> {
        let logout = Logout { generation: self.player(id)?.generation, linger: false, delete: false };
        self.write_to_character(id, Body::Logout(logout))
    }

    pub(crate) fn rejoin(&mut self, id: EntityId) -> Outcome<()> {
        let player = self.player(id)?;
        player.generation += 1;
        let login = Login { generation: player.generation, ..Login::default() };
        self.write_to_character(id, Body::Login(login))
    }

    pub(crate) fn command(&mut self, id: EntityId, action: Action) -> Outcome<CommandResult> {
        let player = self.player(id)?;
        player.command = Some(Command { number: player.durable.command_mark + 1, action: Some(action) });
        self.until("a command's result; is the player in the world?", |stage| {
            stage.players[&id].command.is_none()
        })?;
        self.settle()?;
        Ok(self.player(id)?.result.take().unwrap_or_default())
    }

    pub(crate) fn player(&mut self, id: EntityId) -> Outcome<&mut Player> {
        self.players.get_mut(&id).ok_or_else(|| "only a player can do that".into())
    }

    fn find_region(&mut self, id: EntityId) -> Outcome<Option<RegionId>> {
        for _ in 0..MAX_SETTLING_TICKS {
            if self.region_of(id).is_none() && self.regions.has_mail() {
                self.step(false)?;
            }
        }
        Ok(self.region_of(id).map(Region::id))
    }

    pub(crate) fn write_to_character(&mut self, id: EntityId, body: Body) -> Outcome<()> {
        self.regions.post(self.regions.region_of(&id.into()), Letter::to_character(id, body));
        self.settle()
    }

    fn tell(&mut self, id: EntityId, durable: Durable) {
        let Some(player) = self.players.get_mut(&id) else { return };
        for notice in durable.notices.iter().filter(|notice| notice.number > player.last_notice) {
            match notice.body.clone() {
                Some(notice::Body::Result(result)) => (player.command, player.result) = (None, Some(result)),
                Some(notice::Body::HarvestEnded(ended)) => player.harvest = Some(ended),
                Some(notice::Body::ScriptEvent(event)) => player.events.push(event),
                _ => {}
            }
        }
        player.last_notice =
            durable.notices.iter().fold(player.last_notice, |last, notice| last.max(notice.number));
        player.durable = durable;
    }

    /// Wakes the regions around each player, and gives it the events that have been sent to many.
    fn look_around(&mut self) {
        let (speeches, mut in_sight) = (std::mem::take(&mut self.regions.speeches), self.visited.clone());
        for id in Vec::from_iter(self.players.keys().copied()) {
            let zone = self.region_of(id).and_then(|region| self.regions.game.zone(region.id().zone));
            let Some(((_, layout), position)) = zone.zip(self.position(id)) else { continue };
            in_sight.extend(
                layout.regions_in(Rect::around(position.xz(), WAKING_METRES.max(self.regions.game.sight()))),
            );
            let heard = speeches.iter().filter(|(zone, it)| {
                let is_near = it
                    .radius
                    .is_none_or(|radius| wire::vec3(it.position).xz().distance(position.xz()) <= radius);
                it.worldwide || (*zone == layout.zone && is_near)
            });
            let player = self.players.entry(id).or_default();
            for (_, speech) in heard {
                let group = speech
                    .line
                    .as_ref()
                    .and_then(|line| player.durable.sheet.as_ref()?.groups.get(&line.group));
                if speech.group_key.is_empty() || group == Some(&speech.group_key) {
                    player.events.extend(speech.event.clone());
                    player.lines.extend(speech.line.clone());
                }
            }
        }
        in_sight.iter().for_each(|&region| self.regions.wake(region));
        let now = self.now();
        self.seen_at.extend(in_sight.into_iter().map(|region| (region, now)));
        self.seen_at.retain(|_, seen_at| now - *seen_at < WAKEFUL_SECONDS);
        self.regions.in_sight = Some(self.seen_at.keys().copied().collect());
    }
}

/// Of a shared record or an offline character, which is in no region between its letters.
fn read_at_rest(record: &EntityRecord, field: &Field) -> Option<Value> {
    match field {
        Field::Kind => Some("record".into()),
        Field::Item(item) => {
            let stacks = record.slots(names::BAG).map(|(_, stack)| stack);
            Some(Value::Number(stacks.filter(|it| it.item == *item).map(|it| f64::from(it.quantity)).sum()))
        }
        Field::Stacks => {
            let bag = record.slots(names::BAG).map(|(&slot, it)| stack(slot, it));
            Some(Value::List(bag.chain(record.equipment().map(|(slot, it)| stack(slot, it))).collect()))
        }
        field => Value::from_message(record.fields.get(&field.to_string())?),
    }
}
