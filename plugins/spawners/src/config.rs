//! The `[zones.*.spawners.*]` sections of `game.toml`.

use std::collections::BTreeMap;

use marchland_kernel::{
    game::{Area, Circle, MAX_CHAT_CHARS, Named, YEAR, Zone},
    prelude::*,
};
use marchland_npcs::{Cue, Duties, NpcKinds, Routine};
use marchland_physics_plugin::Bodies;
use serde::Deserialize;

/// An NPC counts its way through a route in one byte.
const MAX_STOPS: usize = 255;

pub type Spawners = BTreeMap<String, Spawner>;

/// Keeps up `count` of one of `npc`, `group`, `body` and `prop`.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spawner {
    pub npc: Option<String>,
    /// NPCs that start together, and share targets.
    pub group: Vec<String>,
    pub body: Option<String>,
    /// Any name: the class by which scripts know it.
    pub prop: Option<String>,
    pub count: u32,
    /// Without either of these, they start anywhere in the zone.
    pub at: Option<Named<[f32; 2]>>,
    pub area: Option<Area>,
    /// Above the ground, or the waypoint.
    pub elevation: f32,
    /// None starts in it.
    pub keep_out: Option<Circle>,
    /// In degrees.
    pub yaw: f32,
    pub respawn_time: f32,
    /// A waypoint. Without it, each is at home where it starts.
    pub home: Option<String>,
    /// Read it with [`Self::routine`].
    #[serde(alias = "behavior")]
    behaviour: Option<Routine>,
    /// Waypoints to patrol.
    pub route: Vec<String>,
    pub steps: Vec<Step>,
    /// The route or the steps begin again at their end.
    pub looping: bool,
}

impl Default for Spawner {
    fn default() -> Self {
        Self {
            npc: None,
            group: Vec::new(),
            body: None,
            prop: None,
            count: 1,
            at: None,
            area: None,
            elevation: 0.0,
            keep_out: None,
            yaw: 0.0,
            respawn_time: 30.0,
            home: None,
            behaviour: None,
            route: Vec::new(),
            steps: Vec::new(),
            looping: true,
        }
    }
}

impl Spawner {
    /// The archetypes, or the kind of body or prop, of each of the `count`.
    pub fn kinds(&self) -> &[String] {
        self.npc
            .as_ref()
            .or(self.body.as_ref())
            .or(self.prop.as_ref())
            .map_or(&self.group, std::slice::from_ref)
    }

    pub fn members(&self) -> u32 {
        self.count.saturating_mul(self.kinds().len() as u32)
    }

    /// What its NPCs do in place of their archetypes' routine.
    fn routine(&self) -> Option<Routine> {
        let implied =
            [(!self.route.is_empty(), Routine::Patrol), (!self.steps.is_empty(), Routine::Scripted)];
        self.behaviour.or(implied.into_iter().find_map(|(holds, routine)| holds.then_some(routine)))
    }

    pub fn duties(&self, terrain: &Terrain) -> Duties {
        let at = |waypoint: &String| terrain.waypoint(waypoint);
        let cue = |step: &Step| match step {
            Step::Go(waypoint) => Cue::Go(at(waypoint)),
            Step::Wait(seconds) => Cue::Wait(*seconds),
            Step::Say(text) => Cue::Say(text.clone()),
        };
        let (route, steps) = (self.route.iter().map(at).collect(), self.steps.iter().map(cue).collect());
        Duties {
            group: self.group.clone(),
            routine: self.routine(),
            route,
            steps,
            looping: self.looping,
            yaw: self.yaw.to_radians(),
        }
    }

    fn check_duties(&self, check: &mut Checker, zone: &Zone, npcs: &NpcKinds) {
        let waypoints = &format!("zones.{}.waypoints", check.zone_name);
        self.home.iter().for_each(|home| check.names("home", home, waypoints, &zone.waypoints));
        self.route.iter().for_each(|stop| check.names("route", stop, waypoints, &zone.waypoints));
        check.require("route", self.route.len() <= MAX_STOPS, format_args!("has over {MAX_STOPS} waypoints"));
        check.require("steps", self.steps.len() <= MAX_STOPS, format_args!("are over {MAX_STOPS}"));
        for step in &self.steps {
            match step {
                Step::Go(waypoint) => check.names("steps.go", waypoint, waypoints, &zone.waypoints),
                Step::Wait(seconds) => check.within("steps.wait", *seconds, 0.0..=YEAR),
                Step::Say(text) => {
                    let is_fit = (1..=MAX_CHAT_CHARS).contains(&text.chars().count())
                        && !text.contains(char::is_control);
                    check.require(
                        "steps.say",
                        is_fit,
                        format_args!(
                            "must have from 1 to {MAX_CHAT_CHARS} characters, and no control characters"
                        ),
                    );
                }
            }
        }
        for id in self.npc.iter().chain(&self.group) {
            let Some(npc) = npcs.get(id) else { continue };
            match self.routine().unwrap_or(npc.behaviour) {
                Routine::Patrol => {
                    check.require("route", !self.route.is_empty(), format_args!("is empty, but {id} patrols"))
                }
                Routine::Harvest => {
                    check.require("npc", !npc.harvests.is_empty(), format_args!("{id} harvests nothing"))
                }
                _ => {}
            }
        }
    }
}

impl Table for Spawner {
    fn check(&self, check: &mut Checker) {
        let (zone, npcs, bodies) =
            (check.zone(), check.game.tables.get::<NpcKinds>(), check.game.tables.get::<Bodies>());
        let (npcs, bodies) =
            (npcs.unwrap_or(const { &NpcKinds::new() }), bodies.unwrap_or(const { &Bodies::new() }));
        let given = [self.npc.is_some(), !self.group.is_empty(), self.body.is_some(), self.prop.is_some()];
        check.require(
            "npc",
            given.iter().filter(|&&it| it).count() == 1,
            "or group, body or prop: give exactly one of them",
        );
        self.npc.iter().for_each(|npc| check.names("npc", npc, "npcs", npcs));
        self.group.iter().for_each(|npc| check.names("group", npc, "npcs", npcs));
        self.body.iter().for_each(|body| check.names("body", body, "bodies", bodies));
        check.text("prop", self.prop.as_ref());
        let most = if self.body.is_some() { 10_000 } else { 1_000_000 };
        check.within("count", self.count, 0..=most / self.group.len().max(1) as u32);
        check.require("at", self.at.is_none() || self.area.is_none(), "does not go with an area");
        self.at.iter().for_each(|at| check.named_point("at", at, check.zone_name));
        check.elevation(self.elevation);
        self.area.inspect(|&area| check.area("area", area, zone.bounds.rect()));
        self.keep_out.inspect(|&circle| check.circle("keep_out", circle));
        check.within("yaw", self.yaw, -360.0..=360.0);
        check.within("respawn_time", self.respawn_time, 0.0..=f32::INFINITY);
        self.check_duties(check, zone, npcs);
    }
}

/// One thing that a scripted NPC does.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// To a waypoint.
    Go(String),
    Wait(f32),
    Say(String),
}
