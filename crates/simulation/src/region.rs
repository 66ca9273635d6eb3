//! The region as its node sees it: records in; then, each tick, inputs in and outputs out.

use std::mem::take;

use bevy_ecs::prelude::*;
use marchland_clock::{Stopwatch, TickRate};
use marchland_cluster_proto::{
    BorderStrip, Commit, EntityRecord, Frame, Mail, Record, Sighting, StepRequest, StepResponse, TickInput,
};
use marchland_game::{GHOST_MARGIN_METRES, Game};
use marchland_protocol::EntityKind;
use marchland_scripting::{Field, KillSwitch, Value};
use marchland_space::{EntityId, ObjectId, RegionId, Vec2, Vec3, Vec3Swizzles};

use crate::{
    border::{ghosts::Ghosts, handoff::Displaced, post::Post, strip},
    causes::{Cause, Causes},
    combat::{deaths::Deaths, past::Past, projectiles::Flights, strikes::Strikes},
    entity::{self, Departures, Entities, NetId, authority::Reports, family::Families, traits::Dormant},
    harvest::{Endings, objects},
    items::ledger::Ledger,
    land::Ground,
    movement::Placement,
    npcs::{self, calling::Callings, deeds::Deeds, paths::Roads},
    output::{
        frame::Draft,
        saving::{self, Saving},
    },
    phase::Phase,
    physics::{Exchange, bodies, rays::Rays, scene::Scene, sweeps::Sweeps},
    players::{Character, Inputs, notices::Missed, walking::Footprints},
    points::point_message,
    quota::{self, Quota},
    schedule,
    scripts::{self, ScriptLog, Scripts, dossiers::DormantDossiers, index::Index, orders::Forwardings},
    setting::{Dice, Setting, Tick},
    spatial::SpatialIndex,
    spawners::{self, Spawning},
    zones::{instances::Instance, portals::Gates, triggers::Triggers},
};

#[derive(Debug)]
pub struct TickOutput {
    pub frame: Frame,
    pub strip: Option<BorderStrip>,
    pub commit: Option<Commit>,
    pub scripts: ScriptLog,
    /// The letters that the tick has had no time for, to be given to it again.
    pub unread: Vec<Mail>,
    pub missed_notices: u64,
}

/// How many entities there are of each kind. Ghosts are not counted.
pub type Census = [(&'static str, usize); ENTITY_KINDS.len()];

/// With their names in traces and metrics.
pub const ENTITY_KINDS: [(&str, EntityKind); 9] = [
    ("player", EntityKind::Player),
    ("npc", EntityKind::Npc),
    ("enemy", EntityKind::Enemy),
    ("boss", EntityKind::Boss),
    ("body", EntityKind::Body),
    ("projectile", EntityKind::Projectile),
    ("ground_item", EntityKind::GroundItem),
    ("object", EntityKind::Object),
    ("prop", EntityKind::Prop),
];

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the game has no such region")]
    NoSuchRegion,
    #[error("record {0} holds an entity that has no id, has no role, or is there twice")]
    BadEntity(String),
    #[error(transparent)]
    Script(#[from] marchland_scripting::Fault),
}

pub struct Region {
    pub(crate) world: World,
    before_physics: [Schedule; 3],
    after_physics: [Schedule; 2],
    stopwatch: Stopwatch,
}

impl Region {
    /// `seed` must be secret, and differ from load to load: rolls and the ids of new entities come from it.
    pub fn load(
        ground: Ground,
        records: Vec<(String, Record)>,
        mail_cursor: u64,
        seed: u64,
    ) -> Result<Self, LoadError> {
        let stopwatch = Stopwatch::default();
        let mut world = empty_world(ground, seed, stopwatch.clone());
        let (mut before_physics, mut after_physics) =
            (schedule::before_physics(&stopwatch), schedule::after_physics(&stopwatch));
        // This makes every component known to the World. Until then, asking an entity for one that it may
        // lack fails, so the first tick would not be like the others.
        for phase in before_physics.iter_mut().chain(&mut after_physics) {
            phase.initialize(&mut world).expect("each phase is one row of systems");
        }
        world.resource_mut::<Post>().cursor = mail_cursor;
        world.resource_mut::<Saving>().mail_cursor = mail_cursor;
        for (key, mut record) in records {
            for entity in take(&mut record.entities) {
                if let Some(entity) = objects::follow_edits(&world, entity) {
                    entity::spawn(&mut world, entity).ok_or_else(|| LoadError::BadEntity(key.clone()))?;
                }
            }
            saving::restore_region(&mut world, record);
            world.resource_mut::<Saving>().loaded_keys.insert(key);
        }
        spawners::seed_new_spawners(&mut world);
        spawners::send_vacancies_home(&mut world);
        world.resource_mut::<Saving>().touch_region();
        Ok(Self { world, before_physics, after_physics, stopwatch })
    }

    /// Runs a tick up to the point where it needs physics, and returns what to ask, if anything.
    pub fn begin(&mut self, input: TickInput) -> Option<StepRequest> {
        self.take_in(input);
        self.before_physics.iter_mut().for_each(|phase| phase.run(&mut self.world));
        self.world.resource_mut::<Exchange>().request.take()
    }

    /// Runs the rest of the tick, with or without an answer from physics.
    pub fn finish(&mut self, response: Option<StepResponse>) -> TickOutput {
        let world = &mut self.world;
        world.resource_mut::<Exchange>().response = response;
        self.after_physics.iter_mut().for_each(|phase| phase.run(world));
        let committed_tick = world.resource::<Saving>().committed_tick;
        let frame = Frame { committed_tick, ..take(&mut world.resource_mut::<Draft>().frame) };
        let strip = world.resource_mut::<strip::Outgoing>().0.take();
        let scripts = take(&mut world.resource_mut::<Scripts>().log);
        let (unread, missed_notices) =
            (take(&mut world.resource_mut::<Post>().arrived), take(&mut world.resource_mut::<Missed>().0));
        let output =
            TickOutput { frame, strip, scripts, unread, missed_notices, commit: saving::cut_commit(world) };
        world.clear_trackers();
        self.stopwatch.lap(Phase::Sync.name(), "cut_commit");
        output
    }

    /// Makes an answer that has missed its tick fit for the next tick's input. It goes by what physics has been sent,
    /// which no tick may.
    pub fn sift_late_answer(&self, late: StepResponse) -> StepResponse {
        bodies::sift_late_answer(&self.world, late)
    }

    pub fn id(&self) -> RegionId {
        self.world.resource::<Setting>().region
    }

    pub fn game(&self) -> &Game {
        &self.world.resource::<Setting>().game
    }

    pub fn kill_switch(&self) -> KillSwitch {
        self.world.resource::<Scripts>().vm().kill_switch()
    }

    /// How many times as long as usual its ticks may honestly take, by its size and its scripts' budget.
    pub fn allowance(&self) -> u32 {
        quota::excess(&self.world)
            .max(self.game().scripts.work / (4 * marchland_game::Scripts::default().work))
            .max(1)
    }

    pub fn is_full(&self) -> bool {
        quota::is_full(&self.world)
    }

    /// Something is going on that must not stop just because nobody is looking.
    pub fn is_busy(&mut self) -> bool {
        let entities = self.world.resource::<Entities>();
        entities.count(EntityKind::Player) + entities.count(EntityKind::Projectile) > 0
            || self.world.resource::<Instance>().0.is_some()
            || npcs::any_is_engrossed(&mut self.world)
    }

    /// The latest from each neighbour.
    pub fn strips(&self) -> impl Iterator<Item = &BorderStrip> {
        self.world.resource::<Ghosts>().strips.values()
    }

    /// Its own, in the order of their ids.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.world.resource::<Entities>().in_order().map(|(id, _)| id)
    }

    /// As scripts would read it. `None` also if the entity is not here.
    pub fn read(&self, id: EntityId, field: &Field) -> Option<Value> {
        scripts::read(&self.world, self.world.entity(self.world.resource::<Entities>().get(id)?), field)
    }

    /// As it would be saved now.
    pub fn record_of(&self, id: EntityId) -> Option<EntityRecord> {
        Some(entity::to_record(self.world.entity(self.world.resource::<Entities>().get(id)?)))
    }

    /// In no order.
    pub fn players(&mut self) -> Vec<Sighting> {
        let sight = |(id, character, Placement { position, .. }): (&NetId, &Character, &Placement)| {
            Sighting { id: id.0.into(), name: character.name.clone(), position: point_message(position.xz()) }
        };
        self.world.query::<(&NetId, &Character, &Placement)>().iter(&self.world).map(sight).collect()
    }

    /// Of those of this type that it knows of and that can be harvested now.
    pub fn nearest_object(&self, point: Vec2, kind: &str) -> Option<(ObjectId, Vec3)> {
        objects::nearest(&self.world, point, kind)
    }

    pub fn census(&self) -> Census {
        ENTITY_KINDS.map(|(name, kind)| (name, self.world.resource::<Entities>().count(kind)))
    }

    pub fn player_count(&self) -> usize {
        self.world.resource::<Entities>().count(EntityKind::Player)
    }

    /// While it runs, it gets a lap for each system.
    pub fn stopwatch(&self) -> &Stopwatch {
        &self.stopwatch
    }

    /// The traced commands and letters that this tick has applied so far.
    pub fn causes(&self) -> &[Cause] {
        &self.world.resource::<Causes>().applied
    }

    fn take_in(&mut self, input: TickInput) {
        let TickInput { tick, keyframe, watched, store_away, bus_away, .. } = input;
        let (millis, seconds) =
            (TickRate(self.game().tick_rate).start_of(tick).millis(), self.game().tick_seconds());
        let tenths_before =
            |tick: u64| tick % u64::from(self.game().tick_rate) * 10 / u64::from(self.game().tick_rate);
        let tenths = ((tenths_before(tick + 1) + 10 - tenths_before(tick)) % 10) as u8;
        let world = &mut self.world;
        let salt = world.resource_mut::<Dice>().0.next_u64();
        *world.resource_mut() =
            Tick { number: tick, millis, seconds, tenths, watched, store_away, bus_away, salt };
        world.resource_mut::<Scripts>().vm_mut().add_breakers(&input.hung);
        let quota = world.resource_mut::<Quota>().into_inner();
        (quota.pressures, quota.no_room_for_instances) = (input.pressures, input.no_room_for_instances);
        world.resource_mut::<Exchange>().late = input.late_physics;
        world.resource_mut::<Draft>().frame = Frame { tick, keyframe, ..Frame::default() };
        world.resource_mut::<Causes>().applied.clear();
        world.resource_mut::<Inputs>().arrived = input.players;
        world.resource_mut::<Reports>().0 = input.reports;

        let mut saving = world.resource_mut::<Saving>();
        (saving.landed, saving.committing, saving.everything) =
            (input.landed, input.committing, input.save_everything);
        let mut post = world.resource_mut::<Post>();
        (post.arrived, post.found) = (input.mail, input.found);
        let mut ghosts = world.resource_mut::<Ghosts>();
        input.strips.into_iter().for_each(|strip| ghosts.receive(strip));
        if input.empty_scene {
            world.insert_resource(Scene::default());
        }
    }
}

fn empty_world(Ground { setting, terrain, vm }: Ground, seed: u64, stopwatch: Stopwatch) -> World {
    let mut world = World::new();
    world.register_disabling_component::<Dormant>();
    world.insert_resource(Index::for_queries(vm.declarations().queries.len()));
    world.insert_resource(Scripts::new(vm, stopwatch));
    world.insert_resource(SpatialIndex::new(setting.area.grown(GHOST_MARGIN_METRES)));
    world.insert_resource(Roads::of(&setting));
    world.insert_resource(Triggers::of(&setting, &terrain));
    world.insert_resource(setting);
    world.insert_resource(terrain);
    world.insert_resource(Dice(marchland_game::Dice::new(seed)));
    world.init_resource::<Callings>();
    world.init_resource::<Causes>();
    world.init_resource::<Deaths>();
    world.init_resource::<Deeds>();
    world.init_resource::<Departures>();
    world.init_resource::<Displaced>();
    world.init_resource::<DormantDossiers>();
    world.init_resource::<Draft>();
    world.init_resource::<Endings>();
    world.init_resource::<Entities>();
    world.init_resource::<Exchange>();
    world.init_resource::<Families>();
    world.init_resource::<Flights>();
    world.init_resource::<Footprints>();
    world.init_resource::<Forwardings>();
    world.init_resource::<Gates>();
    world.init_resource::<Ghosts>();
    world.init_resource::<Inputs>();
    world.init_resource::<Instance>();
    world.init_resource::<Ledger>();
    world.init_resource::<Missed>();
    world.init_resource::<Past>();
    world.init_resource::<Post>();
    world.init_resource::<Quota>();
    world.init_resource::<Rays>();
    world.init_resource::<Reports>();
    world.init_resource::<Saving>();
    world.init_resource::<Scene>();
    world.init_resource::<Spawning>();
    world.init_resource::<Strikes>();
    world.init_resource::<Sweeps>();
    world.init_resource::<Tick>();
    world.init_resource::<strip::Outgoing>();
    world
}
