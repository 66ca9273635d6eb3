//! All that the game says about an NPC: its archetype, and what its spawner has it do.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use marchland_game::{self as game, Role, Routine, Spawner, Step};
use marchland_space::Vec2;

use crate::{figure::marks, setting::Setting};

/// Shared by the NPCs of one archetype and one spawner.
pub struct Calling {
    pub archetype: String,
    pub kind: game::Npc,
    /// If not, the NPC is kept, standing still, in case the game defines it again.
    pub is_defined: bool,
    pub(super) routine: Routine,
    /// A patrol is a script of nothing but walks.
    pub(super) script: Vec<Cue>,
    pub(super) looping: bool,
    /// Which way a guard faces.
    pub(super) yaw: f32,
    /// The marks of the NPCs that it fights or flees on sight.
    pub(super) enemies: u16,
    /// Indices into the catalogue's objects.
    pub(super) harvests: Vec<usize>,
}

pub(super) enum Cue {
    Go(Vec2),
    Wait(f32),
    Say(String),
}

impl Calling {
    pub fn name(&self) -> &String {
        self.kind.name.as_ref().unwrap_or(&self.archetype)
    }

    fn new(setting: &Setting, archetype: &str, spawner: &Spawner) -> Self {
        let (game, defined) = (&setting.game, setting.game.npcs.get(archetype));
        let mut kind = defined.cloned().unwrap_or_default();
        if defined.is_none() {
            (kind.speed, kind.chase_speed, kind.interruptible) = (0.0, 0.0, false);
        }
        let leads = |kind: &game::Npc| kind.roles.contains(&Role::Leader);
        let has_leader = !leads(&kind) && spawner.group.iter().any(|member| leads(&game.npcs[member]));
        let routine = match spawner.routine().unwrap_or(kind.behaviour) {
            _ if defined.is_none() => Routine::Scripted,
            Routine::Wander | Routine::Patrol if has_leader => Routine::Follow,
            routine => routine,
        };
        let go = |waypoint: &String| Cue::Go(setting.zone().waypoints[waypoint].at.into());
        let cue = |step: &Step| match step {
            Step::Go(waypoint) => go(waypoint),
            Step::Wait(seconds) => Cue::Wait(*seconds),
            Step::Say(text) => Cue::Say(text.clone()),
        };
        Self {
            archetype: archetype.into(),
            is_defined: defined.is_some(),
            routine,
            script: match routine {
                Routine::Patrol => spawner.route.iter().map(go).collect(),
                _ => spawner.steps.iter().filter(|_| defined.is_some()).map(cue).collect(),
            },
            looping: spawner.looping,
            yaw: spawner.yaw.to_radians(),
            enemies: kind.enemies().iter().fold(0, |all, &faction| all | marks::of(faction)),
            harvests: game
                .objects
                .keys()
                .enumerate()
                .filter(|(_, id)| kind.harvests.contains(id))
                .map(|(index, _)| index)
                .collect(),
            kind,
        }
    }
}

/// By archetype and spawner.
#[derive(Resource, Default)]
pub struct Callings(BTreeMap<(String, String), Arc<Calling>>);

pub(super) fn find(world: &mut World, archetype: String, spawner: &str) -> Arc<Calling> {
    let key = (archetype, spawner.to_owned());
    if let Some(known) = world.resource::<Callings>().0.get(&key) {
        return Arc::clone(known);
    }
    let (setting, plain) = (world.resource::<Setting>(), Spawner::default());
    let calling =
        Arc::new(Calling::new(setting, &key.0, setting.zone().spawners.get(spawner).unwrap_or(&plain)));
    world.resource_mut::<Callings>().0.insert(key, Arc::clone(&calling));
    calling
}
