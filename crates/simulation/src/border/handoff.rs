//! Moves entities between regions. At most one region may write an entity: the commit that posts it
//! also deletes it here.

use std::{collections::BTreeSet, mem::take};

use bevy_ecs::{prelude::*, query::Allow};
use marchland_cluster_proto::{EntityRecord, Letter, letter::Body};
use marchland_game::{GHOST_MARGIN_METRES, HANDOFF_MARGIN_METRES};
use marchland_space::{EntityId, RegionId, Vec3Swizzles};

use super::{ghosts, post};
use crate::{
    combat::projectiles::Projectile,
    entity::{
        self, Departure, Departures, Entities, NetId, Parts, family,
        traits::{Carried, Dormant},
    },
    movement::{Movement, Placement},
    physics::bodies::Rigid,
    setting::{Setting, Tick},
};

const _: () = assert!(HANDOFF_MARGIN_METRES < GHOST_MARGIN_METRES);

type Uncarried = (Without<Carried>, Allow<Dormant>);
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

pub fn hand_off_crossers(
    (setting, tick, entities): (Res<Setting>, Res<Tick>, Res<Entities>),
    movers: Query<(&NetId, &Placement), (Moves, Without<Carried>)>,
    any: Query<(&NetId, &Placement), Uncarried>,
    (mut displaced, mut departures): (ResMut<Displaced>, ResMut<Departures>),
) {
    // A letter that cannot be committed would freeze its entity; here it can at least walk the margin.
    if tick.store_away {
        return;
    }
    let kept = setting.area.grown(HANDOFF_MARGIN_METRES);
    let displaced = take(&mut displaced.0).into_iter().filter_map(|id| any.get(entities.get(id)?).ok());
    for (id, placement) in
        movers.iter().chain(displaced).filter(|(_, placement)| !kept.contains(placement.position.xz()))
    {
        let to = setting.layout.region_at(placement.position.xz());
        departures.0.entry(id.0).or_insert(Departure::Handoff(to));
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
