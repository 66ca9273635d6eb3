//! Things that fly straight until they meet something, or have gone as far as their skill reaches.

use marchland_kernel::{
    entity,
    prelude::*,
    sight::{Figure, SpatialIndex},
    space::{Land, Solid, yaw_of},
    value::Value,
};
use marchland_physics_plugin::{RayTicket, Rays};
use marchland_scripts::tell;
use marchland_vitals::Hit;
use serde::{Deserialize, Serialize};

use crate::{
    blows::{self, Area},
    marks,
};

/// How near it must pass to hit a player or an NPC.
const RADIUS_METRES: f32 = 0.35;

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Projectile {
    pub velocity: Vec3,
    pub metres_left: f32,
    /// What it does to whatever it meets.
    pub hit: Hit,
    /// It meets figures with any of these marks, and passes through the others.
    pub foes: u32,
    #[serde(default)]
    pub payload: Payload,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Payload {
    /// It bursts where its flight ends, and hits all that are this near.
    pub radius: f32,
    pub effects: Vec<String>,
    /// Scripts are told of its impact, with the next two.
    pub is_scripted: bool,
    pub ability: Option<String>,
    pub data: Option<Value>,
}

impl Projectile {
    pub fn source(&self) -> Option<EntityId> {
        self.hit.source.map(|source| source.id)
    }

    pub fn launch(self, world: &mut World, asset: &str, from: Vec3) {
        NewEntity::new(EntityKind::Projectile, asset, from)
            .facing(yaw_of(self.velocity.xz()))
            .spawn(world, self);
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

pub fn aim_projectiles(
    tick: Res<Tick>,
    projectiles: Query<(&NetId, &Placement, &Projectile)>,
    mut flights: ResMut<Flights>,
    mut rays: ResMut<Rays>,
) {
    let mut flying = Vec::from_iter(&projectiles);
    flying.sort_by_key(|(id, ..)| id.0);
    for (id, &Placement { position: from, .. }, projectile) in flying {
        let to =
            from + (projectile.velocity * tick.seconds).clamp_length_max(projectile.metres_left.max(0.0));
        flights.0.push(Flight { id: id.0, from, to, ray: rays.cast(from, to) });
    }
}

pub fn fly_projectiles(world: &mut World) {
    for flight in std::mem::take(&mut world.resource_mut::<Flights>().0) {
        let Some(entity) = entity::find(world, flight.id) else { continue };
        let Some(projectile) = world.get::<Projectile>(entity) else { continue };
        let met = first_met(world, &flight, projectile);
        let metres_left = projectile.metres_left - flight.from.distance(flight.to);
        let is_in_bounds = world.resource::<Terrain>().bounds().contains(flight.to.xz());
        if met.is_some() || metres_left < 0.01 || !is_in_bounds {
            let (share, target) = met.unwrap_or((1.0, None));
            // A little short of what it has met, so that it bursts on this side of a wall.
            burst(world, entity, flight.from.lerp(flight.to, share).move_towards(flight.from, 0.05), target);
        } else if let Ok((mut placement, mut projectile)) =
            world.entity_mut(entity).into_components_mut::<(&mut Placement, &mut Projectile)>()
        {
            (placement.position, projectile.metres_left) = (flight.to, metres_left);
        }
    }
}

fn burst(world: &mut World, entity: Entity, point: Vec3, target: Option<EntityId>) {
    let projectile = world.entity(entity).expect::<Projectile>().clone();
    let (source, Payload { radius, effects, is_scripted, ability, data }) =
        (projectile.source(), projectile.payload);
    let area =
        (radius > 0.0).then_some(Area { centre: point, origin: point, radius, reaches: projectile.foes });
    let near = area.into_iter().flat_map(|area| area.victims(world, 0)).map(|it| it.id);
    let victims =
        Vec::from_iter(target.into_iter().chain(near.filter(|&id| Some(id) != target && Some(id) != source)));
    if is_scripted {
        tell(world, entity, "impact", || {
            [
                ("position", Some(Value::Vector(point))),
                ("source", source.map(Value::Entity)),
                ("target", target.map(Value::Entity)),
                ("targets", Some(Value::List(victims.iter().copied().map(Value::Entity).collect()))),
                ("ability", ability.as_deref().map(Into::into)),
                ("data", data),
            ]
        });
    }
    destroy(world, entity);
    victims
        .into_iter()
        .for_each(|victim| blows::deal(world, victim, projectile.hit, ability.as_deref(), &effects));
}

/// At what share of its flight, and whom, unless that is the ground or a solid.
fn first_met(
    world: &World,
    &Flight { from, to, ray, .. }: &Flight,
    projectile: &Projectile,
) -> Option<(f32, Option<EntityId>)> {
    let (rules, source) = (world.resource::<RegionInfo>().movement, projectile.source());
    let (radius, foes) = (Figure::MAX_RADIUS_METRES + RADIUS_METRES, projectile.foes & !marks::BODY);
    let near = world.resource::<SpatialIndex>().around(
        from.midpoint(to).xz(),
        from.distance(to) / 2.0 + radius,
        foes,
    );
    let figures = near.filter(|figure| Some(figure.id) != source).filter_map(|figure| {
        let body = figure.body(&rules);
        let shape =
            Solid::cylinder(body.base, body.footprint.extent() + RADIUS_METRES, body.height + RADIUS_METRES);
        // That shape is wider than the figure, and may stick out of a thin wall.
        let is_exposed = |&share: &f32| {
            let point = from.lerp(to, share);
            world
                .resource::<Terrain>()
                .cast(
                    point,
                    figure
                        .position
                        .with_y(point.y.max(body.base.y + rules.step_height).min(body.top() - 0.01)),
                )
                .is_none()
        };
        Some((shape.cast(from, to).filter(is_exposed)?, Some(figure.id)))
    });
    let land = world.resource::<Terrain>().cast(from, to).map(|fraction| (fraction, None));
    let scene = world.resource::<Rays>().obstacle(ray).map(|obstacle| (obstacle.fraction, obstacle.body));
    figures.chain(land).chain(scene).min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
}
