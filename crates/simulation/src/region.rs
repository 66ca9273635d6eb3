//! The region as its node sees it: records in; then, each tick, inputs in and outputs out.

use std::{mem::take, sync::Arc};

use bevy_ecs::prelude::*;
use marchland_clock::TickRate;
use marchland_cluster_proto::{
    BorderStrip, Commit, Frame, Mail, PlayerInput, Record, StepRequest, StepResponse, Whereabouts,
};
use marchland_game::{GHOST_MARGIN_METRES, Game};
use marchland_space::{Random, RegionId};
use marchland_worldgen::Generator;

use crate::{
    border::{
        ghosts::{self, Ghosts},
        post::Post,
    },
    entity::{self, Departures, Entities},
    harvest::{Endings, objects::Depleted},
    items::ground::GroundItem,
    land::Terrain,
    npcs::{
        Npc,
        spawners::{self, Seeded},
    },
    output::{
        frame::Draft,
        saving::{self, Saving},
    },
    players::{Character, Inputs},
    schedule,
    setting::{Dice, Setting, Tick},
    spatial::SpatialIndex,
    sweeps::Sweeps,
};

/// All that reaches a region from outside in one tick, apart from the answer of physics.
#[derive(Debug, Default)]
pub struct TickInput {
    pub tick: u64,
    /// Letters that do not follow the last one applied are ignored.
    pub mail: Vec<Mail>,
    pub players: Vec<PlayerInput>,
    pub strips: Vec<(RegionId, BorderStrip)>,
    /// The commit in flight has landed, with these answers to its lookups.
    pub committed: Option<Vec<Whereabouts>>,
    /// Some gateway is looking at the region.
    pub watched: bool,
    pub keyframe: bool,
    /// Saves poses too, without waiting for the next soft save.
    pub save_everything: bool,
    /// Physics has none of the solids that it was sent before.
    pub empty_scene: bool,
}

#[derive(Debug)]
pub struct TickOutput {
    pub frame: Frame,
    pub strip: Option<BorderStrip>,
    /// No other is cut until [`TickInput::committed`] reports this one.
    pub commit: Option<Commit>,
}

/// How many entities there are of each kind. Ghosts are not counted.
pub type Census = [(&'static str, usize); 4];

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the game has no such region")]
    NoSuchRegion,
    #[error("record {0} holds an entity that has no id, has no role, or is there twice")]
    BadEntity(String),
}

pub struct Region {
    pub(crate) world: World,
    before_physics: [Schedule; 3],
    after_physics: [Schedule; 2],
}

impl Region {
    /// `seed` must differ from load to load, because the ids of new entities come from it.
    pub fn load(
        game: &Arc<Game>,
        region: RegionId,
        records: Vec<(String, Record)>,
        mail_cursor: u64,
        seed: u64,
    ) -> Result<Self, LoadError> {
        let mut world = empty_world(game, region, seed).ok_or(LoadError::NoSuchRegion)?;
        world.resource_mut::<Post>().cursor = mail_cursor;
        world.resource_mut::<Saving>().mail_cursor = mail_cursor;
        for (key, record) in records {
            for entity in record.entities {
                entity::spawn(&mut world, entity).ok_or_else(|| LoadError::BadEntity(key.clone()))?;
            }
            record.held.into_iter().for_each(|letter| world.resource_mut::<Post>().hold(letter));
            world.resource_mut::<Seeded>().0.extend(record.seeded);
            world.resource_mut::<Saving>().loaded_keys.insert(key);
        }
        spawners::seed_new_spawners(&mut world);
        world.resource_mut::<Saving>().touch_region();
        Ok(Self {
            world,
            before_physics: schedule::before_physics(),
            after_physics: schedule::after_physics(),
        })
    }

    /// Runs a tick up to the point where it needs physics, and returns what to ask, if anything.
    pub fn begin(&mut self, input: TickInput) -> Option<StepRequest> {
        self.take_in(input);
        self.before_physics.iter_mut().for_each(|phase| phase.run(&mut self.world));
        self.world.resource_mut::<Sweeps>().request.take()
    }

    /// Runs the rest of the tick, with or without an answer from physics.
    pub fn finish(&mut self, response: Option<StepResponse>) -> TickOutput {
        let world = &mut self.world;
        world.resource_mut::<Sweeps>().response = response;
        self.after_physics.iter_mut().for_each(|phase| phase.run(world));
        let committed_tick = world.resource::<Saving>().committed_tick;
        let frame = Frame { committed_tick, ..take(&mut world.resource_mut::<Draft>().frame) };
        let output =
            TickOutput { frame, strip: ghosts::border_strip(world), commit: saving::cut_commit(world) };
        world.clear_trackers();
        output
    }

    /// No character is in the World, and all that matters is saved.
    pub fn may_sleep(&self) -> bool {
        self.count::<Character>() == 0 && !self.world.resource::<Saving>().is_in_flight()
    }

    pub fn census(&self) -> Census {
        [
            ("player", self.count::<Character>()),
            ("npc", self.count::<Npc>()),
            ("ground_item", self.count::<GroundItem>()),
            ("object", self.count::<Depleted>()),
        ]
    }

    fn count<T: Component>(&self) -> usize {
        let Some(component) = self.world.component_id::<T>() else { return 0 };
        let archetypes = self.world.archetypes().iter().filter(|archetype| archetype.contains(component));
        archetypes.map(|archetype| archetype.len() as usize).sum()
    }

    fn take_in(&mut self, input: TickInput) {
        let TickInput {
            tick,
            mail,
            players,
            strips,
            committed,
            watched,
            keyframe,
            save_everything,
            empty_scene,
        } = input;
        let world = &mut self.world;
        let game = &world.resource::<Setting>().game;
        let (millis, seconds) = (TickRate(game.tick_rate).start_of(tick).millis(), game.tick_seconds());
        *world.resource_mut() = Tick { number: tick, millis, seconds, watched };
        world.resource_mut::<Draft>().frame = Frame { tick, keyframe, ..Frame::default() };
        world.resource_mut::<Inputs>().arrived = players;

        let mut saving = world.resource_mut::<Saving>();
        (saving.landed, saving.everything) = (committed.is_some(), save_everything);
        let mut post = world.resource_mut::<Post>();
        (post.arrived, post.found) = (mail, committed.unwrap_or_default());
        let mut ghosts = world.resource_mut::<Ghosts>();
        strips.into_iter().for_each(|(from, strip)| ghosts.receive(from, strip));
        if empty_scene {
            world.resource_mut::<Sweeps>().forget_scene();
        }
    }
}

fn empty_world(game: &Arc<Game>, region: RegionId, seed: u64) -> Option<World> {
    let generator = Generator::new(game, region.zone)?;
    let layout = *generator.layout();
    let area = layout.region_area(region);
    if area.intersection(layout.bounds).is_empty() {
        return None;
    }
    let mut world = World::new();
    world.insert_resource(Setting {
        game: Arc::clone(game),
        region,
        layout,
        area,
        movement: game.movement_rules(),
    });
    world.insert_resource(Terrain::new(generator, area));
    world.insert_resource(SpatialIndex::new(area.grown(GHOST_MARGIN_METRES)));
    world.insert_resource(Dice(Random::new(seed)));
    world.init_resource::<Departures>();
    world.init_resource::<Draft>();
    world.init_resource::<Endings>();
    world.init_resource::<Entities>();
    world.init_resource::<Ghosts>();
    world.init_resource::<Inputs>();
    world.init_resource::<Post>();
    world.init_resource::<Saving>();
    world.init_resource::<Seeded>();
    world.init_resource::<Sweeps>();
    world.init_resource::<Tick>();
    Some(world)
}
