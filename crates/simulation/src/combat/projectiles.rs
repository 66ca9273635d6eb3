//! Things that fly straight until they meet something, or have gone as far as their skill reaches.

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{EntityRecord, Hit, ProjectileRecord, effect, entity_record::Role};
use marchland_space::{EntityId, Footprint, Land, Solid, Vec3, Vec3Swizzles, wire, yaw_of};

use super::strikes::Strike;
use crate::{
    border::effects,
    entity::{self, Departure, Departures, NetId},
    figure::marks,
    land::Terrain,
    movement::Placement,
    physics::rays::{RayTicket, Rays},
    setting::{Dice, Setting, Tick},
    spatial::SpatialIndex,
};

/// How near it must pass to hit a player or an NPC.
const RADIUS_METRES: f32 = 0.35;

#[derive(Component)]
pub struct Projectile(pub ProjectileRecord);

impl Projectile {
    pub fn source(&self) -> Bytes {
        self.0
            .hit
            .as_ref()
            .and_then(|hit| hit.source.as_ref())
            .map(|source| source.id.clone())
            .unwrap_or_default()
    }
}

/// This tick's stretch of each.
#[derive(Resource, Default)]
pub struct Flights(Vec<Flight>);

struct Flight {
    id: EntityId,
    from: Vec3,
    to: Vec3,
    ray: RayTicket,
}

pub(super) fn launch(
    world: &mut World,
    from: Vec3,
    direction: Vec3,
    kind: &marchland_game::Projectile,
    strike: &Strike,
    hit: Hit,
) {
    let role = Some(Role::Projectile(ProjectileRecord {
        asset: kind.asset.clone(),
        velocity: wire::vector3(direction * kind.speed),
        metres_left: strike.skill.range,
        hit: Some(hit),
        foes: strike.reaches.into(),
    }));
    let (id, yaw) = (world.resource_mut::<Dice>().0.new_id().into(), yaw_of(direction.xz()));
    entity::spawn(
        world,
        EntityRecord { id, position: wire::vector3(from), yaw, role, ..EntityRecord::default() },
    );
}

pub fn aim_projectiles(
    tick: Res<Tick>,
    projectiles: Query<(&NetId, &Placement, &Projectile)>,
    mut flights: ResMut<Flights>,
    mut rays: ResMut<Rays>,
) {
    let mut flying = Vec::from_iter(&projectiles);
    flying.sort_by_key(|(id, ..)| id.0);
    for (id, &Placement { position: from, .. }, Projectile(projectile)) in flying {
        let to = from
            + (wire::vec3(projectile.velocity) * tick.seconds)
                .clamp_length_max(projectile.metres_left.max(0.0));
        flights.0.push(Flight { id: id.0, from, to, ray: rays.cast(from, to) });
    }
}

pub fn fly_projectiles(world: &mut World) {
    for flight in std::mem::take(&mut world.resource_mut::<Flights>().0) {
        let Some(entity) = entity::find(world, flight.id) else { continue };
        let Some(projectile) = world.get::<Projectile>(entity) else { continue };
        let (met, hit) = (first_met(world, &flight, projectile), projectile.0.hit.clone());
        let metres_left = projectile.0.metres_left - flight.from.distance(flight.to);
        let is_in_bounds = world.resource::<Terrain>().bounds().contains(flight.to.xz());
        if met.is_some() || metres_left < 0.01 || !is_in_bounds {
            world.resource_mut::<Departures>().0.insert(flight.id, Departure::Destroyed);
            if let Some((victim, hit)) = met.flatten().zip(hit) {
                effects::inflict(world, victim, effect::Kind::Hit(hit));
            }
        } else if let Ok((mut placement, mut projectile)) =
            world.entity_mut(entity).into_components_mut::<(&mut Placement, &mut Projectile)>()
        {
            (placement.position, projectile.0.metres_left) = (flight.to, metres_left);
        }
    }
}

/// `Some(None)` if that is the ground or a solid.
fn first_met(
    world: &World,
    &Flight { from, to, ray, .. }: &Flight,
    projectile: &Projectile,
) -> Option<Option<EntityId>> {
    let (rules, source) =
        (world.resource::<Setting>().movement, EntityId::try_from(&projectile.source()).ok());
    let (radius, foes) = (rules.radius + RADIUS_METRES, projectile.0.foes as u16 & !marks::BODY);
    let near = world.resource::<SpatialIndex>().around(
        from.midpoint(to).xz(),
        from.distance(to) / 2.0 + radius,
        foes,
    );
    let figures = near.filter(|figure| Some(figure.id) != source).filter_map(|figure| {
        let shape = Solid {
            base: figure.position,
            height: rules.height + RADIUS_METRES,
            footprint: Footprint::Circle { radius },
        };
        // That shape is wider than the figure, and may stick out of a thin wall.
        let is_exposed = |&share: &f32| {
            let point = from.lerp(to, share);
            world
                .resource::<Terrain>()
                .cast(point, figure.position.with_y(point.y.max(figure.position.y + rules.step_height)))
                .is_none()
        };
        Some((shape.cast(from, to).filter(is_exposed)?, Some(figure.id)))
    });
    let land = world.resource::<Terrain>().cast(from, to).map(|fraction| (fraction, None));
    let scene = world.resource::<Rays>().obstacle(ray).map(|obstacle| (obstacle.fraction, obstacle.body));
    figures
        .chain(land)
        .chain(scene)
        .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
        .map(|(_, met)| met)
}
