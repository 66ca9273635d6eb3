//! Bare regions in lock step, with nothing between them but what a tick takes in and gives out.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
    sync::Arc,
};

use bytes::Bytes;
use marchland_cluster_proto::{
    AuthorityReport, BorderStrip, Commit, EntityRecord, Frame, Keeper, LedgerLine, Letter, Mail, PlayerInput,
    Record, Speech, TickInput, Whereabouts, letter::Body, names, record_change::Content, stock::Stock,
};
use marchland_durability::name_key;
use marchland_game::Game;
use marchland_kernel::{Engine, background::Job, region::Region};
use marchland_physics::Scene;
use marchland_protocol::ItemStack;
use marchland_scripting::Fault;
use marchland_space::{RegionId, ZoneId};
use prost::Message;

pub struct Regions {
    pub engine: Engine,
    pub game: Arc<Game>,
    pub tick: u64,
    pub watched: bool,
    /// If there is such a list, no others are watched, and those rest unless they have something to do.
    pub in_sight: Option<BTreeSet<RegionId>>,
    pub store_away: bool,
    pub has_physics: bool,
    /// Physics does its work, but no answer comes in time.
    pub physics_is_late: bool,
    /// Each region has a twin, restored from a checkpoint every few ticks, which must stay just like it.
    /// And after each tick, what is stored must be what the ledger says.
    pub is_replayed: bool,
    pub physics_requests: usize,
    pub commits: usize,
    pub speeches: Vec<(ZoneId, Speech)>,
    /// For the next tick.
    pub reports: Vec<AuthorityReport>,
    /// Of scripts.
    pub faults: Vec<Fault>,
    pub printed: Vec<String>,
    pub offline: BTreeMap<Bytes, EntityRecord>,
    pub ledger: Vec<LedgerLine>,
    /// What has been made less what has been destroyed, by item.
    balances: BTreeMap<String, i64>,
    directory: BTreeMap<Bytes, RegionId>,
    /// Characters, by the keys of their names.
    names: BTreeMap<String, Bytes>,
    saved: BTreeMap<RegionId, Saved>,
    running: BTreeMap<RegionId, Running>,
    reloads: bool,
    /// Of the last tick, on their way to the neighbours.
    pub(crate) strips: Vec<BorderStrip>,
}

#[derive(Default)]
struct Saved {
    records: BTreeMap<String, Record>,
    mail: Vec<Letter>,
    cursor: u64,
}

struct Running {
    region: Region,
    twin: Option<Region>,
    scene: Option<Scene>,
    next: TickInput,
}

impl Regions {
    /// None runs until it is woken, or gets mail. The game's scripts must load.
    pub fn new(engine: Engine, game: Arc<Game>) -> Self {
        Self {
            tick: 1_000_000 * u64::from(game.tick_rate),
            engine,
            game,
            watched: true,
            in_sight: None,
            store_away: false,
            has_physics: true,
            physics_is_late: false,
            is_replayed: false,
            physics_requests: 0,
            commits: 0,
            speeches: Vec::new(),
            offline: BTreeMap::new(),
            ledger: Vec::new(),
            balances: BTreeMap::new(),
            directory: BTreeMap::new(),
            names: BTreeMap::new(),
            saved: BTreeMap::new(),
            reports: Vec::new(),
            faults: Vec::new(),
            printed: Vec::new(),
            running: BTreeMap::new(),
            reloads: false,
            strips: Vec::new(),
        }
    }

    pub fn wake(&mut self, region: RegionId) {
        self.saved.entry(region).or_default();
    }

    pub fn running(&self) -> impl Iterator<Item = &Region> {
        self.running.values().map(|running| &running.region)
    }

    /// Whether any letter has yet to be applied.
    pub fn has_mail(&self) -> bool {
        self.saved.values().any(|saved| saved.cursor < saved.mail.len() as u64)
            || self.running.values().any(|running| !running.next.found.is_empty())
    }

    /// From outside, so any items in it are new.
    pub fn post(&mut self, region: RegionId, letter: Letter) {
        letter.for_each_stack(&mut |_, items| self.book(items, 1));
        if let Some(Body::Newcomer(it)) = &letter.body {
            self.names.insert(name_key(&it.name), it.character.clone());
        }
        self.forward(region, letter);
    }

    fn forward(&mut self, region: RegionId, letter: Letter) {
        self.directory.extend(letter.carried_characters().map(|character| (character.clone(), region)));
        self.saved.entry(region).or_default().mail.push(letter);
    }

    pub fn region_of(&self, character: &Bytes) -> RegionId {
        self.directory[character]
    }

    pub fn records(&self) -> impl Iterator<Item = (RegionId, &Record)> {
        self.saved
            .iter()
            .flat_map(|(&region, saved)| saved.records.values().map(move |record| (region, record)))
    }

    pub fn any_is_busy(&mut self) -> bool {
        self.running.values_mut().any(|running| running.region.is_busy())
    }

    /// The next tick loads every region from what it has committed.
    pub fn unload(&mut self) {
        self.reloads = true;
    }

    pub fn step(&mut self, players: &[PlayerInput], save_everything: bool) -> Vec<(RegionId, Frame)> {
        self.tick += 1;
        if take(&mut self.reloads) {
            self.running.clear();
        }
        let (strips, reports) = (take(&mut self.strips), take(&mut self.reports));
        let (mut frames, mut commits) = (Vec::new(), Vec::new());
        for (&id, saved) in &self.saved {
            let prepare = || {
                self.engine.prepare(&self.game, id).expect("the game has this region, and its scripts load")
            };
            let running = self.running.entry(id).or_insert_with(|| {
                let (records, seed) =
                    (saved.records.clone().into_iter().collect(), self.tick * 100 + frames.len() as u64);
                let region = prepare().load(records, saved.cursor, seed).expect("it has saved them itself");
                Running {
                    region,
                    twin: None,
                    scene: None,
                    next: TickInput { keyframe: true, ..TickInput::default() },
                }
            });
            let is_in_sight = self.in_sight.as_ref().is_none_or(|in_sight| in_sight.contains(&id));
            let has_news = saved.cursor < saved.mail.len() as u64 || running.next != TickInput::default();
            if !is_in_sight && !has_news && !save_everything && !running.region.is_busy() {
                continue;
            }
            let is_a_neighbours = |strip: &&BorderStrip| {
                strip.region.parse().is_ok_and(|other: RegionId| other != id && other.zone == id.zone)
            };
            let unread = saved.mail.iter().zip(1..).skip(saved.cursor as usize);
            let input = TickInput {
                tick: self.tick,
                mail: unread
                    .map(|(letter, number)| Mail { number, letter: Some(Box::new(letter.clone())) })
                    .collect(),
                players: players.to_vec(),
                reports: reports.clone(),
                strips: strips.iter().filter(is_a_neighbours).cloned().collect(),
                watched: self.watched && is_in_sight,
                committing: self.store_away,
                store_away: self.store_away,
                empty_scene: running.scene.is_none(),
                save_everything,
                ..take(&mut running.next)
            };
            if self.is_replayed && self.tick.is_multiple_of(13) {
                running.twin =
                    Some(prepare().restore(running.region.checkpoint()).expect("it has saved that itself"));
            }
            running.twin.iter_mut().for_each(|twin| drop(twin.begin(input.clone())));
            let request = running.region.begin(input);
            self.physics_requests += usize::from(request.is_some());
            running.scene = self.has_physics.then(|| running.scene.take().unwrap_or_default());
            let response = request
                .zip(running.scene.as_mut())
                .map(|(request, scene)| scene.step(request).expect("a region asks only what is sound"));
            let response = response.filter(|_| !self.physics_is_late);
            let output = running.region.finish(response.clone());
            if let Some(twin) = &mut running.twin {
                twin.finish(response);
                assert_eq!(twin.checkpoint(), running.region.checkpoint(), "the replay differs");
            }
            running.next.finished = output.jobs.into_iter().map(Job::run).collect();
            let log = marchland_scripts::take_log(&mut running.region);
            self.faults.extend(log.faults);
            self.printed.extend(log.printed);
            let warnings = log.warnings.iter().map(|it| format!("warning: {it}"));
            self.printed.extend(Vec::from_iter(warnings.filter(|it| !self.printed.contains(it))));
            self.strips.extend(output.strip);
            commits.extend(output.commit.map(|commit| (id, commit)));
            frames.push((id, output.frame));
        }
        commits.into_iter().for_each(|(id, commit)| self.land(id, commit));
        if self.is_replayed {
            self.check_the_books();
        }
        frames
    }

    fn book(&mut self, items: &ItemStack, sign: i64) {
        *self.balances.entry(items.item.clone()).or_default() += sign * i64::from(items.quantity);
    }

    fn check_the_books(&self) {
        let mut unaccounted = self.balances.clone();
        let mut count = |_: &Keeper, items: &ItemStack| {
            *unaccounted.entry(items.item.clone()).or_default() -= i64::from(items.quantity);
        };
        self.offline.values().for_each(|entity| entity.for_each_stack(&mut count));
        for saved in self.saved.values() {
            saved.records.values().for_each(|record| record.for_each_stack(&mut count));
            saved.mail[saved.cursor as usize..].iter().for_each(|letter| letter.for_each_stack(&mut count));
        }
        assert!(unaccounted.values().all(|&it| it == 0), "the ledger is off by {unaccounted:?}");
    }

    fn land(&mut self, id: RegionId, commit: Commit) {
        self.commits += 1;
        let saved = self.saved.entry(id).or_default();
        saved.cursor = commit.mail_cursor;
        for change in commit.records {
            saved.records.remove(&change.key);
            let record = change.content.map(|content| match content {
                Content::Record(bytes) => Record::decode(bytes).expect("a region has just encoded it"),
                Content::Entity(entity) => Record::of(vec![*entity]),
            });
            saved.records.extend(record.map(|record| (change.key, record)));
        }
        for change in commit.offline {
            self.offline.remove(&change.character);
            self.offline
                .extend(change.record.map(|mut record| (change.character, record.entities.remove(0))));
        }
        for posting in commit.postings {
            self.forward(
                posting.region.parse().expect("regions address letters with a `RegionId`"),
                posting.letter.unwrap_or_default(),
            );
        }
        for line in commit.ledger {
            line.items.iter().for_each(|items| {
                self.book(items, i64::from(line.to.is_some()) - i64::from(line.from.is_some()))
            });
            self.ledger.push(line);
        }
        self.speeches.extend(commit.speeches.into_iter().map(|speech| (id.zone, speech)));
        let found = commit.lookups.into_iter().map(|character| Whereabouts {
            region: self.directory.get(&character).map(RegionId::to_string).unwrap_or_default(),
            offline: self.offline.get(&character).cloned(),
            bearer: names::name_in(&character)
                .and_then(|it| self.names.get(&name_key(it)))
                .cloned()
                .unwrap_or_default(),
            character,
            deferred: false,
        });
        let found = found.collect();
        self.running
            .entry(id)
            .and_modify(|running| (running.next.landed, running.next.found) = (true, found));
    }
}
