//! The public face of a [`Stage`], for plugins' tests.

use std::{path::Path, sync::Arc};

use bytes::Bytes;
use marchland_cluster_proto::{Teleport, letter::Body};
use marchland_game::{Files, Game, GameError};
use marchland_kernel::{
    Engine,
    geometry::point_message,
    prelude::{Component, PluginGroup},
};
use marchland_protocol::{Error, ScriptEvent, command::Action};
use marchland_space::{EntityId, RegionId, Vec2};
use marchland_value::{Value, from_value, to_value};
use serde::{Serialize, de::DeserializeOwned};

use crate::stage::{ARRIVAL_METRES, Outcome, Stage};

/// A world of real regions on virtual time, with fake players.
///
/// Every tick is also replayed from a checkpoint, and checked against the ledger. The test panics if a replay differs,
/// if an item is lost, if a script fails, or if something takes over two minutes of the world's time.
pub struct Rig(Stage);

impl Rig {
    /// `files` are the game's, each with its path: `game.toml`, and any scripts.
    #[track_caller]
    pub fn new(plugins: impl PluginGroup, files: &[(&str, &str)]) -> Self {
        let files =
            Files::from_iter(files.iter().map(|&(path, text)| (path.into(), Bytes::from(text.to_owned()))));
        Self::start(plugins, |engine| engine.game_from(&files))
    }

    /// With the game in a folder.
    #[track_caller]
    pub fn load(plugins: impl PluginGroup, folder: impl AsRef<Path>) -> Self {
        Self::start(plugins, |engine| engine.load_game(folder.as_ref()))
    }

    /// Makes a character at a point of the start zone, and logs it in.
    #[track_caller]
    pub fn join(&mut self, name: &str, at: Vec2) -> EntityId {
        self.run(|stage| stage.join(name, &stage.regions.game.players.classes[0].clone(), Some(at)))
    }

    #[track_caller]
    pub fn leave(&mut self, player: EntityId) {
        self.run(|stage| stage.leave(player));
    }

    #[track_caller]
    pub fn rejoin(&mut self, player: EntityId) {
        self.run(|stage| stage.rejoin(player));
    }

    /// In a straight line, to within a metre.
    #[track_caller]
    pub fn walk_to(&mut self, player: EntityId, goal: Vec2) {
        self.run(|stage| stage.walk(player, goal, ARRIVAL_METRES));
    }

    #[track_caller]
    pub fn teleport(&mut self, player: EntityId, zone: &str, to: Vec2) {
        self.run(|stage| {
            stage.write_to_character(
                player,
                Body::Teleport(Teleport { zone: zone.into(), point: point_message(to) }),
            )
        });
    }

    /// Sends a command, or an event for scripts, and waits for its reply.
    #[track_caller]
    pub fn emit<R: DeserializeOwned>(
        &mut self,
        player: EntityId,
        name: &str,
        data: impl Serialize,
    ) -> Result<R, Error> {
        let event = ScriptEvent { name: name.into(), data: to_value(&data).map(|it| it.to_message()) };
        let result = self.run(|stage| stage.command(player, Action::Emit(event)));
        result.refusal.map_or_else(|| Ok(typed(result.reply.as_ref())), Err)
    }

    /// Takes the events of this name that the player's client has been sent.
    #[track_caller]
    pub fn events<T: DeserializeOwned>(&mut self, player: EntityId, name: &str) -> Vec<T> {
        let events = or_panic(self.0.player(player)).events.extract_if(.., |event| event.name == name);
        events.map(|event| typed(event.data.as_ref())).collect()
    }

    #[track_caller]
    pub fn wait(&mut self, seconds: f32) {
        let ticks = (seconds * self.0.regions.game.tick_rate as f32).round() as u64;
        self.run(|stage| (0..ticks).try_for_each(|_| stage.step(false)));
    }

    #[track_caller]
    pub fn wait_until(&mut self, mut holds: impl FnMut(&Self) -> bool) {
        let deadline = self.0.deadline();
        while !holds(self) {
            assert!(self.0.now() < deadline, "gave up waiting");
            self.run(|stage| stage.step(false));
        }
    }

    /// Every region loses what it has not committed, and loads again.
    #[track_caller]
    pub fn crash(&mut self) {
        self.0.regions.unload();
        self.run(Stage::settle);
    }

    /// Saves the world, and starts it again with these plugins.
    #[track_caller]
    pub fn restart(&mut self, plugins: impl PluginGroup) {
        self.run(|stage| stage.step(true));
        let files = self.0.regions.game.files.clone();
        (self.0.regions.engine, self.0.regions.game) = prepare(plugins, |engine| engine.game_from(&files));
        self.crash();
    }

    /// `None` also while the entity is offline, or between two regions.
    pub fn get<T: Component>(&self, entity: EntityId) -> Option<&T> {
        self.0.region_of(entity)?.entity(entity)?.get()
    }

    /// In all regions that have been woken.
    pub fn all<T: Component>(&self) -> Vec<(EntityId, &T)> {
        let entities =
            self.0.regions.running().flat_map(|region| region.entities().zip(std::iter::repeat(region)));
        entities.filter_map(|(id, region)| Some((id, region.entity(id)?.get()?))).collect()
    }

    /// One of an entity's values, as a gateway would show it to the player's client.
    #[track_caller]
    pub fn seen_by<T: DeserializeOwned>(&self, player: EntityId, entity: EntityId, name: &str) -> Option<T> {
        self.0.replica.value(player, entity, name).map(|value| typed(Some(value)))
    }

    pub fn region_of(&self, entity: EntityId) -> Option<RegionId> {
        self.0.region_of(entity).map(|region| region.id())
    }

    #[track_caller]
    fn start(plugins: impl PluginGroup, read: impl FnOnce(&Engine) -> Result<Game, GameError>) -> Self {
        let (engine, game) = prepare(plugins, read);
        let mut stage = Stage::new(engine, game);
        stage.regions.is_replayed = true;
        Self(stage)
    }

    #[track_caller]
    fn run<T>(&mut self, act: impl FnOnce(&mut Stage) -> Outcome<T>) -> T {
        let outcome = act(&mut self.0);
        or_panic(self.0.regions.faults.pop().map_or(outcome, |fault| Err(fault.to_string())))
    }
}

#[track_caller]
fn prepare(
    plugins: impl PluginGroup,
    read: impl FnOnce(&Engine) -> Result<Game, GameError>,
) -> (Engine, Arc<Game>) {
    let engine = or_panic(Engine::new(plugins));
    let game = Arc::new(or_panic(read(&engine)));
    or_panic(engine.check(&game));
    (engine, game)
}

#[track_caller]
fn typed<T: DeserializeOwned>(value: Option<&marchland_protocol::Value>) -> T {
    or_panic(from_value(value.and_then(Value::from_message).as_ref()))
}

/// With the message for people, which `unwrap` does not show.
#[track_caller]
fn or_panic<T>(outcome: Result<T, impl std::fmt::Display>) -> T {
    match outcome {
        Ok(value) => value,
        Err(cause) => panic!("{cause}"),
    }
}
