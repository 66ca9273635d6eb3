//! Moves entities between regions. At most one region may write an entity: the commit that posts it
//! also deletes it here.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{EntityRecord, Letter, letter::Body};
use marchland_game::{GHOST_MARGIN_METRES, HANDOFF_MARGIN_METRES};
use marchland_space::{RegionId, Vec3Swizzles};

use super::{ghosts, post};
use crate::{
    combat::projectiles::Projectile,
    entity::{Departure, Departures, NetId, to_record},
    movement::{Movement, Placement},
    physics::bodies::Rigid,
    setting::{Setting, Tick},
};

const _: () = assert!(HANDOFF_MARGIN_METRES < GHOST_MARGIN_METRES);

type Moves = Or<(With<Movement>, With<Rigid>, With<Projectile>)>;

pub fn hand_off_crossers(
    setting: Res<Setting>,
    tick: Res<Tick>,
    movers: Query<(&NetId, &Placement), Moves>,
    mut departures: ResMut<Departures>,
) {
    // A letter that cannot be committed would freeze its entity; here it can at least walk the margin.
    if tick.store_away {
        return;
    }
    let kept = setting.area.grown(HANDOFF_MARGIN_METRES);
    for (id, placement) in movers.iter().filter(|(_, placement)| !kept.contains(placement.position.xz())) {
        let to = setting.layout.region_at(placement.position.xz());
        departures.0.entry(id.0).or_insert(Departure::Handoff(to));
    }
}

pub fn send_away(world: &mut World, entity: Entity, to: RegionId) {
    ghosts::remember_passing(world, entity, to);
    post_entity(world, to_record(world.entity(entity)), to);
}

pub fn post_entity(world: &mut World, record: EntityRecord, to: RegionId) {
    let record = EntityRecord { handoffs: record.handoffs + 1, ..record };
    post::send(world, to, Letter::to_region(Body::Arrival(Box::new(record))));
}
