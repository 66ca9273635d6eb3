//! All that the game says about an NPC: its kind, and its duties.

use std::{collections::BTreeMap, sync::Arc};

use marchland_kernel::{hooks::fill, prelude::*, protocol::Description};
use smol_str::SmolStr;

use crate::{
    config::{NpcKind, NpcKinds, Role, Routine},
    marks,
    words::public_number,
};

/// What another plugin has some NPCs do, in place of their kinds' routines.
#[derive(Default)]
pub struct Duties {
    /// The kinds of those that it starts with.
    pub group: Vec<String>,
    pub routine: Option<Routine>,
    pub route: Vec<Vec3>,
    pub steps: Vec<Cue>,
    /// The route or the steps begin again at their end.
    pub looping: bool,
    pub yaw: f32,
}

#[derive(Clone)]
pub enum Cue {
    Go(Vec3),
    Wait(f32),
    Say(String),
}

#[derive(Resource, Default)]
pub struct DutyRoster(pub BTreeMap<SmolStr, Duties>);

/// That plugin fills in which of the roster's duties are an NPC's.
pub struct OnDuty(pub SmolStr);

/// Shared by the NPCs of one kind that have the same duties.
pub struct Archetype {
    pub id: SmolStr,
    pub kind: NpcKind,
    /// If not, the NPC is kept, standing still, in case the game defines it again.
    pub is_defined: bool,
    pub routine: Routine,
    /// A patrol is a script of nothing but walks.
    pub script: Vec<Cue>,
    pub looping: bool,
    /// Which way a guard faces.
    pub yaw: f32,
    /// The marks of the NPCs that it fights or flees on sight.
    pub enemies: u32,
    /// Indices into the catalogue's objects.
    pub harvests: Vec<usize>,
}

impl Archetype {
    pub fn describe(&self, description: &mut Description) {
        description.name = self.kind.name.as_deref().unwrap_or(&self.id).into();
        description.asset = self.kind.asset.as_deref().unwrap_or(&self.id).into();
        description.faction = public_number(self.kind.faction);
    }

    fn new(world: &World, id: &SmolStr, duties: &Duties) -> Self {
        let (kinds, objects) =
            (world.resource::<Config<NpcKinds>>(), world.resource::<RegionInfo>().game.objects.keys());
        let (is_defined, mut kind) =
            (kinds.contains_key(id.as_str()), kinds.get(id.as_str()).cloned().unwrap_or_default());
        if !is_defined {
            (kind.speed, kind.chase_speed, kind.interruptible) = (0.0, 0.0, false);
        }
        let leads = |kind: &NpcKind| kind.roles.contains(&Role::Leader);
        let has_leader = !leads(&kind) && duties.group.iter().any(|member| leads(&kinds[member]));
        let routine = match duties.routine.unwrap_or(kind.behaviour) {
            _ if !is_defined => Routine::Scripted,
            Routine::Wander | Routine::Patrol if has_leader => Routine::Follow,
            routine => routine,
        };
        Self {
            id: id.clone(),
            is_defined,
            routine,
            script: match routine {
                Routine::Patrol => duties.route.iter().copied().map(Cue::Go).collect(),
                _ => duties.steps.iter().filter(|_| is_defined).cloned().collect(),
            },
            looping: duties.looping,
            yaw: duties.yaw,
            enemies: kind.enemies().iter().fold(0, |all, &faction| all | marks::of(faction)),
            harvests: objects
                .enumerate()
                .filter(|(_, id)| kind.harvests.contains(id))
                .map(|(index, _)| index)
                .collect(),
            kind,
        }
    }
}

/// By kind and duties.
#[derive(Resource, Default)]
pub struct Archetypes(BTreeMap<(SmolStr, SmolStr), Arc<Archetype>>);

pub fn of(world: &mut World, entity: Entity) -> Arc<Archetype> {
    let parts = world.entity(entity);
    let key = (parts.expect::<Class>().0.clone(), fill(world, parts, OnDuty(SmolStr::default())).0);
    if let Some(known) = world.resource::<Archetypes>().0.get(&key) {
        return Arc::clone(known);
    }
    let none = Duties { looping: true, ..Duties::default() };
    let archetype = Arc::new(Archetype::new(
        world,
        &key.0,
        world.resource::<DutyRoster>().0.get(&key.1).unwrap_or(&none),
    ));
    world.resource_mut::<Archetypes>().0.insert(key, Arc::clone(&archetype));
    archetype
}
