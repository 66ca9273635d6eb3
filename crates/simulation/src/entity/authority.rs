//! Entities that a player's client moves. It says where they are, and they get there no faster than their
//! speed, within the zone, above the ground and through no wall. The player may be in another region, so its gateway renews the
//! licence, which lapses when it stops.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::AuthorityReport;
use marchland_scripting::Field;
use marchland_space::{EntityId, Land, Vec3, Vec3Swizzles, wire};

use super::{
    NetId, Parts,
    traits::{self, Carried, Traits},
};
use crate::{
    entity,
    land::Terrain,
    movement::{self, Movement, Placement},
    points::inside,
    setting::{Setting, Tick},
};

/// It lapses this long after the game's `linger`, in which a client may be resuming.
const GRACE_SECONDS: f32 = 1.0;
/// As for a character's steps, this much time can be saved up.
const MAX_CREDIT_MILLIS: u64 = 1000;
/// One that has not moved for this long is shown standing.
const STANDING_MILLIS: u64 = 300;

#[derive(Component)]
pub struct Licence(pub marchland_cluster_proto::Licence);

#[derive(Resource, Default)]
pub struct Reports(pub Vec<AuthorityReport>);

pub(super) fn review(world: &mut World, entity: Entity, has_authority: bool) {
    let now = world.resource::<Tick>().millis;
    let licence = Licence(marchland_cluster_proto::Licence { heard_at_millis: now, moved_until_millis: now });
    match (has_authority, world.entity(entity).contains::<Licence>()) {
        (true, false) => _ = world.entity_mut(entity).insert(licence),
        (false, true) => _ = world.entity_mut(entity).remove::<Licence>(),
        _ => {}
    }
}

pub fn apply_reports(world: &mut World) {
    for AuthorityReport { character, report } in std::mem::take(&mut world.resource_mut::<Reports>().0) {
        let (report, now) = (report.unwrap_or_default(), world.resource::<Tick>().millis);
        let Some(entity) = EntityId::try_from(&report.entity).ok().and_then(|id| entity::find(world, id))
        else {
            continue;
        };
        let holds_it = Traits::of(world.entity(entity))
            .entity(&Field::Authority)
            .is_some_and(|it| character == it.0.as_bytes()[..]);
        let Some(mut licence) = world.get_mut::<Licence>(entity).filter(|_| holds_it) else { continue };
        licence.0.heard_at_millis = now;
        let wanted = report
            .position
            .map(|it| wire::vec3(Some(it)))
            .filter(|it| it.is_finite() && report.yaw.is_finite());
        if let Some(wanted) = wanted.filter(|_| !world.entity(entity).contains::<Carried>()) {
            move_towards(world, entity, wanted, report.yaw % std::f32::consts::TAU);
        }
    }
}

fn move_towards(world: &mut World, entity: Entity, wanted: Vec3, yaw: f32) {
    let (parts, terrain, tick) =
        (world.entity(entity), world.resource::<Terrain>(), world.resource::<Tick>());
    let (rules, from) = (&world.resource::<Setting>().game.movement, parts.part::<Placement>().position);
    let speed = Traits::of(parts).number(&Field::Speed).unwrap_or(rules.speed * rules.sprint_multiplier);
    let since =
        parts.part::<Licence>().0.moved_until_millis.max(tick.millis.saturating_sub(MAX_CREDIT_MILLIS));
    let reach = speed * tick.millis.saturating_sub(since) as f32 / 1000.0;

    // Limited first, so that the length of a huge way cannot overflow.
    let way = (wanted - from).clamp(Vec3::splat(-1e6), Vec3::splat(1e6)).clamp_length_max(reach);
    let way = terrain.short_of_walls(from, from + way) - from;
    let point = inside(terrain.bounds(), (from + way).xz());
    let height = (from.y + way.y).max(terrain.ground_at(point).unwrap_or(from.y));
    let (spent, seconds) = ((way.length() / speed.max(f32::EPSILON) * 1000.0).ceil() as u64, tick.seconds);

    movement::put_at(world, entity, Vec3::new(point.x, height, point.y));
    let parts = world
        .entity_mut(entity)
        .into_components_mut::<(&mut Placement, &mut Licence, Option<&mut Movement>)>();
    if let Ok((mut placement, mut licence, movement)) = parts {
        (placement.yaw, licence.0.moved_until_millis) = (yaw, since + spent);
        movement.into_iter().for_each(|mut it| it.motion.velocity = (way / seconds).clamp_length_max(speed));
    }
}

pub fn revoke_lapsed_licences(
    world: &mut World,
    licensed: &mut QueryState<(&NetId, &Licence, Option<&mut Movement>)>,
) {
    let now = world.resource::<Tick>().millis;
    let patience = ((world.resource::<Setting>().game.players.linger + GRACE_SECONDS) * 1000.0) as u64;
    let mut lapsed = Vec::new();
    for (id, Licence(licence), movement) in licensed.iter_mut(world) {
        lapsed.extend((now.saturating_sub(licence.heard_at_millis) > patience).then_some(id.0));
        if let Some(mut movement) = movement
            .filter(|_| now.saturating_sub(licence.moved_until_millis) > MAX_CREDIT_MILLIS + STANDING_MILLIS)
        {
            movement.motion.velocity = Vec3::ZERO;
        }
    }
    for id in lapsed {
        entity::find(world, id)
            .into_iter()
            .for_each(|entity| traits::set(world, entity, Field::Authority, None));
    }
}
