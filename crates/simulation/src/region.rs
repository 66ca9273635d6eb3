//! The region as its node sees it: records in; then, each tick, inputs in and outputs out.

use std::mem::take;

use bevy_ecs::prelude::*;
use marchland_clock::TickRate;
use marchland_cluster_proto::{BorderStrip, Commit, Frame, Record, StepRequest, StepResponse, TickInput};
use marchland_game::{GHOST_MARGIN_METRES, Game};
use marchland_space::{Random, RegionId};

use crate::{
    border::{
        ghosts::{self, Ghosts},
        post::Post,
    },
    entity::{self, Departures, Entities},
    harvest::{Endings, objects::Depleted},
    items::ground::GroundItem,
    land::Ground,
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

#[derive(Debug)]
pub struct TickOutput {
    pub frame: Frame,
    pub strip: Option<BorderStrip>,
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
        ground: Ground,
        records: Vec<(String, Record)>,
        mail_cursor: u64,
        seed: u64,
    ) -> Result<Self, LoadError> {
        let mut world = empty_world(ground, seed);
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

    pub fn id(&self) -> RegionId {
        self.world.resource::<Setting>().region
    }

    pub fn game(&self) -> &Game {
        &self.world.resource::<Setting>().game
    }

    pub fn has_characters(&self) -> bool {
        self.count::<Character>() > 0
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
        let TickInput { tick, keyframe, watched, store_away, .. } = input;
        let (millis, seconds) =
            (TickRate(self.game().tick_rate).start_of(tick).millis(), self.game().tick_seconds());
        let world = &mut self.world;
        *world.resource_mut() = Tick { number: tick, millis, seconds, watched, store_away };
        world.resource_mut::<Draft>().frame = Frame { tick, keyframe, ..Frame::default() };
        world.resource_mut::<Inputs>().arrived = input.players;

        let mut saving = world.resource_mut::<Saving>();
        (saving.landed, saving.committing, saving.everything) =
            (input.landed, input.committing, input.save_everything);
        let mut post = world.resource_mut::<Post>();
        (post.arrived, post.found) = (input.mail, input.found);
        let mut ghosts = world.resource_mut::<Ghosts>();
        input.strips.into_iter().for_each(|strip| ghosts.receive(strip));
        if input.empty_scene {
            world.resource_mut::<Sweeps>().forget_scene();
        }
    }
}

fn empty_world(Ground { setting, terrain }: Ground, seed: u64) -> World {
    let mut world = World::new();
    world.insert_resource(SpatialIndex::new(setting.area.grown(GHOST_MARGIN_METRES)));
    world.insert_resource(setting);
    world.insert_resource(terrain);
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
    world
}
