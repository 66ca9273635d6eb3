//! The `[zones.*.spawners.*]` sections of `game.toml`.

use serde::Deserialize;

use crate::{Area, Circle, Routine};

/// Keeps up `count` of one of `npc`, `group`, `body` and `prop`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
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
    pub at: Option<[f32; 2]>,
    pub area: Option<Area>,
    /// None starts in it.
    pub keep_out: Option<Circle>,
    /// In degrees.
    pub yaw: f32,
    pub respawn_time: f32,
    /// A waypoint. Without it, each is at home where it starts.
    pub home: Option<String>,
    /// Read it with [`Self::routine`].
    #[serde(alias = "behavior")]
    pub(crate) behaviour: Option<Routine>,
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
    pub fn routine(&self) -> Option<Routine> {
        let implied =
            [(!self.route.is_empty(), Routine::Patrol), (!self.steps.is_empty(), Routine::Scripted)];
        self.behaviour.or(implied.into_iter().find_map(|(holds, routine)| holds.then_some(routine)))
    }
}

/// One thing that a scripted NPC does.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// To a waypoint.
    Go(String),
    Wait(f32),
    Say(String),
}
