//! Moves entities between regions. At most one region may write an entity: the commit that posts it
//! also deletes it here.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
};

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{EntityRecord, Letter, Pressure, letter::Body};
use marchland_game::{GHOST_MARGIN_METRES, HANDOFF_MARGIN_METRES};
use marchland_space::{EntityId, RegionId, Vec3Swizzles};

use super::{ghosts, post};
use crate::{
    combat::projectiles::Projectile,
    entity::{self, Departure, Departures, Entities, NetId, Parts, family, traits::Carried},
    movement::{Movement, Placement},
    physics::bodies::Rigid,
    players::Character,
    quota,
    setting::{Setting, Tick},
};

const _: () = assert!(HANDOFF_MARGIN_METRES < GHOST_MARGIN_METRES);

/// Of entities that no character travels with. So few get into a region before it is known to be full.
const HANDOFFS_PER_SECOND: usize = 2000;
type Moves = Or<(With<Movement>, With<Rigid>, With<Projectile>)>;

/// Those past the margin that do not move by themselves, so that no system need look at all such.
#[derive(Resource, Default)]
pub struct Displaced(BTreeSet<EntityId>);

pub fn note_displacement(world: &mut World, entity: Entity) {
    let (parts, kept) = (world.entity(entity), world.resource::<Setting>().area.grown(HANDOFF_MARGIN_METRES));
    if !kept.contains(parts.part::<Placement>().position.xz()) {
        let id = parts.part::<NetId>().0;
        world.resource_mut::<Displaced>().0.insert(id);
    }
}

type Movers = QueryState<(Entity, &'static NetId, &'static Placement), (Moves, Without<Carried>)>;

/// One that must wait can still walk the margin.
pub fn hand_off_crossers(world: &mut World, movers: &mut Movers) {
    // A letter that cannot be committed would freeze its entity.
    if world.resource::<Tick>().store_away {
        return;
    }
    let (displaced, setting) = (take(&mut world.resource_mut::<Displaced>().0), world.resource::<Setting>());
    let (kept, layout) = (setting.area.grown(HANDOFF_MARGIN_METRES), setting.layout);
    let mut ration = HANDOFFS_PER_SECOND.div_ceil(setting.game.tick_rate as usize);
    let displaced = displaced.into_iter().filter_map(|id| {
        let entity = world.resource::<Entities>().get(id).filter(|&it| world.get::<Carried>(it).is_none())?;
        Some((entity, world.get(entity)?, world.get(entity)?))
    });
    let crossers =
        movers.iter(world).chain(displaced).filter(|(.., placement)| !kept.contains(placement.position.xz()));
    let crossers =
        crossers.map(|(entity, id, placement)| (id.0, (entity, layout.region_at(placement.position.xz()))));
    for (id, (entity, to)) in BTreeMap::from_iter(crossers) {
        let members = family::members(world, entity);
        if !members.iter().any(|&member| world.entity(member).contains::<Character>()) {
            if ration == 0 || quota::pressure_in(world, to) != Pressure::Unspecified {
                world.resource_mut::<Displaced>().0.insert(id);
                continue;
            }
            ration = ration.saturating_sub(members.len());
        }
        world.resource_mut::<Departures>().0.entry(id).or_insert(Departure::Handoff(to));
    }
}

/// Sends its whole family to a neighbour, which sends it back. With no neighbour, it goes through the region's own mail.
pub fn force(world: &mut World, entity: Entity) {
    let root = std::iter::successors(Some(entity), |&child| family::parent_of(world, child)).take(64).last();
    let (id, Setting { layout, region, .. }) =
        (world.entity(root.unwrap_or(entity)).part::<NetId>().0, world.resource());
    let to = layout.neighbours(*region).next().unwrap_or(*region);
    world.resource_mut::<Departures>().0.entry(id).or_insert(Departure::Handoff(to));
}

pub fn send_away(world: &mut World, members: &[Entity], to: RegionId) {
    members.iter().for_each(|&member| ghosts::remember_passing(world, member, to));
    post_family(world, members, to, |record| record);
}

pub fn post_family(
    world: &mut World,
    members: &[Entity],
    to: RegionId,
    adapt: impl Fn(EntityRecord) -> EntityRecord,
) {
    let record = entity::to_family_record(world, members, |record| EntityRecord {
        handoffs: record.handoffs + 1,
        ..adapt(record)
    });
    post::send_later(world, to, Letter::to_region(Body::Arrival(Box::new(record))));
}
