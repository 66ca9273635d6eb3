//! Fixtures: entities that have a solid, or have had one.
//!
//! They are many and seldom change, and a wall must stand while its region sleeps or fails over. So they are in no strip.
//! A region sends each change by letter to the neighbours that are near enough, and those save a copy.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
};

use bevy_ecs::prelude::*;
use foldhash::HashMap;
use marchland_game::GHOST_MARGIN_METRES;
use marchland_space::{Built, EntityId, Land, Rect, RegionId, Solid, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::{
    audience,
    context::RegionInfo,
    departures::Despawning,
    dirty::{self, RecordKey, Unsaved, Unwatched},
    entity::{self, Departure, Entities, Expect, Spawned},
    hooks::announce,
    mail,
    region::Loaded,
    sight::{self, Copy, Ghosts},
    terrain::Terrain,
    travel::Arrived,
};

/// So that a letter stays well within what the bus takes.
const COPIES_PER_LETTER: usize = 32;

#[derive(Component, Default, Serialize, Deserialize)]
pub struct Fixture {
    pub(crate) built: Option<Built>,
    /// The regions that have a copy.
    copied_to: Vec<RegionId>,
}

/// Solids have come, gone or moved since the last tick, here or near by. Each is as it was and as it is.
pub struct SolidsChanged(pub Vec<[Option<Solid>; 2]>);

#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct Unannounced(Vec<[Option<Solid>; 2]>);

#[derive(Resource, Default)]
pub(crate) struct Fixtures {
    /// What the terrain has.
    standing: HashMap<EntityId, Built>,
    /// These two are empty between ticks.
    changed: BTreeSet<EntityId>,
    outgoing: BTreeMap<RegionId, Vec<(EntityId, Option<Copy>)>>,
    has_loaded: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CopiesLetter {
    from: RegionId,
    copies: Vec<(EntityId, Option<Copy>)>,
}

/// The solid is where it is in the zone. Call it again when the entity moves, or when who may see it changes.
pub fn set_solid(world: &mut World, entity: Entity, solid: Option<Solid>) {
    let parts = world.entity(entity);
    let (id, is_secret) = (parts.net_id(), audience::is_restricted(parts));
    let built = solid.map(|solid| Built { id, solid, is_secret });
    if parts.get::<Fixture>().and_then(|it| it.built) == built {
        return;
    }
    world.entity_mut(entity).entry::<Fixture>().or_default().get_mut().built = built;
    // It has left the strip, if it was among the dormant there.
    world.resource_mut::<Unwatched>().dormant_ghosts = None;
    note_change(world, entity);
    dirty::save(world, entity);
    dirty::restate(world, entity);
    review(world, id);
}

/// Call when anything has changed that a neighbour can read.
pub(crate) fn note_change(world: &mut World, entity: Entity) {
    if world.entity(entity).contains::<Fixture>() {
        let id = world.entity(entity).net_id();
        world.resource_mut::<Fixtures>().changed.insert(id);
    }
}

/// Gives the terrain the solid of the entity if that is here, and else that of a copy.
fn review(world: &mut World, id: EntityId) {
    let built = match world.resource::<Entities>().get(id) {
        Some(entity) => world.get::<Fixture>(entity).and_then(|it| it.built),
        None => world.resource::<Ghosts>().copies.get(id).and_then(|copy| copy.built),
    };
    // A new version of the game may lack the model, until the entity's region has loaded and said what it is now.
    let built = built
        .filter(|it| it.solid.model().is_none_or(|model| world.resource::<Terrain>().mesh(model).is_some()));
    let mut fixtures = world.resource_mut::<Fixtures>();
    let before = match built {
        Some(built) => fixtures.standing.insert(id, built),
        None => fixtures.standing.remove(&id),
    };
    if before == built {
        return;
    }
    if fixtures.has_loaded {
        world.resource_mut::<Unannounced>().0.push([before, built].map(|it| Some(it?.solid)));
    }
    let mut terrain = world.resource_mut::<Terrain>();
    before.inspect(|it| terrain.built.remove(id, &it.solid));
    built.inspect(|&it| terrain.built.insert(it));
    terrain.revision = terrain.revision.wrapping_add(1);
}

pub(crate) fn stand(world: &mut World, &mut Spawned { entity }: &mut Spawned) {
    if world.entity(entity).contains::<Fixture>() {
        review(world, world.entity(entity).net_id());
    }
}

pub(crate) fn arrive(world: &mut World, arrived: &mut Arrived) {
    note_change(world, arrived.entity);
}

pub(crate) fn load(world: &mut World, _: &mut Loaded) {
    Vec::from_iter(world.resource::<Ghosts>().copies.ids()).into_iter().for_each(|id| review(world, id));
    let mut fixtures = world.resource_mut::<Fixtures>();
    (fixtures.has_loaded, fixtures.changed) = (true, BTreeSet::new());
}

/// Withdraws its copies. Of one that is handed off this region keeps a copy itself, so that it has no gap.
pub(crate) fn leave(world: &mut World, &mut Despawning { entity, departure }: &mut Despawning) {
    let Some(copied_to) = world.get_mut::<Fixture>(entity).map(|mut it| take(&mut it.copied_to)) else {
        return;
    };
    let (id, here) = (world.entity(entity).net_id(), world.resource::<RegionInfo>().id);
    let mut fixtures = world.resource_mut::<Fixtures>();
    fixtures.changed.insert(id);
    copied_to.into_iter().for_each(|region| fixtures.outgoing.entry(region).or_default().push((id, None)));
    if let Departure::Handoff(to) = departure
        && to != here
    {
        keep(world, to, id, Some(copy_of(world, entity)));
        world.get_mut::<Fixture>(entity).into_iter().for_each(|mut it| it.copied_to.push(here));
    }
}

pub(crate) fn announce_solids(world: &mut World) {
    let changes = take(&mut world.resource_mut::<Unannounced>().0);
    if !changes.is_empty() {
        announce(world, SolidsChanged(changes));
    }
}

pub(crate) fn send_copies(world: &mut World) {
    let &RegionInfo { id: here, layout, .. } = world.resource();
    for id in take(&mut world.resource_mut::<Fixtures>().changed) {
        let Some(entity) = entity::find(world, id).filter(|&it| world.entity(it).contains::<Fixture>())
        else {
            review(world, id);
            continue;
        };
        let (parts, fixture) = (world.entity(entity), world.entity(entity).expect::<Fixture>());
        let reach = GHOST_MARGIN_METRES + fixture.built.map_or(0.0, |it| it.solid.footprint.extent());
        let near = Vec::from_iter(
            layout.regions_in(Rect::around(parts.position().xz(), reach)).filter(|&it| it != here),
        );
        let regions = BTreeSet::from_iter(near.iter().chain(&fixture.copied_to).copied());
        if regions.is_empty() {
            continue;
        }
        let (copy, outgoing) =
            (copy_of(world, entity), &mut world.resource_mut::<Fixtures>().into_inner().outgoing);
        for region in regions {
            outgoing.entry(region).or_default().push((id, near.contains(&region).then(|| copy.clone())));
        }
        world.get_mut::<Fixture>(entity).into_iter().for_each(|mut it| it.copied_to.clone_from(&near));
        // In the same commit as the letters.
        dirty::save(world, entity);
    }
    for (region, copies) in take(&mut world.resource_mut::<Fixtures>().outgoing) {
        for copies in copies.chunks(COPIES_PER_LETTER) {
            mail::send(world, region, &CopiesLetter { from: here, copies: copies.into() });
        }
    }
}

fn copy_of(world: &World, entity: Entity) -> Copy {
    let parts = world.entity(entity);
    Copy::new(parts.position(), parts.expect::<Fixture>().built, sight::fields_for_copy(world, parts))
}

pub(crate) fn receive_copies(world: &mut World, CopiesLetter { from, copies }: CopiesLetter) {
    for (id, copy) in copies {
        keep(world, from, id, copy);
        review(world, id);
    }
}

fn keep(world: &mut World, owner: RegionId, id: EntityId, copy: Option<Copy>) {
    let page = world.resource_mut::<Ghosts>().copies.set(id, owner, copy);
    world.resource_mut::<Unsaved>().records.insert(RecordKey::Copies(page));
}
