//! The use of a skill, by a player or an NPC alike.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Assailant, Hit, TraceContext, effect};
use marchland_game::{SIGHT_METRES, Skill};
use marchland_protocol::{CommandResult, Error, ErrorCode, Event, EventKind, notice};
use marchland_space::{EntityId, Vec2, Vec3, Vec3Swizzles, wire, yaw_of};

use super::{commands, past::Past, projectiles};
use crate::{
    border::effects,
    causes,
    entity::{self, Entities, Parts},
    figure::{Figure, marks},
    land::Terrain,
    movement::{Movement, Placement},
    output::events::{self, event},
    physics::rays::{RayTicket, Rays},
    players::{Actor, commands::refused},
    points::point_message,
    setting::Setting,
    spatial::SpatialIndex,
    vitals::Health,
};

/// A blow lifts a body a little as it knocks it away.
const LIFT: f32 = 0.3;

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Attack,
    Ability,
}

pub struct Strike {
    pub attacker: EntityId,
    pub slot: Slot,
    pub skill: Skill,
    pub target: Option<Target>,
    /// The moment that its player was being shown. 0 is now.
    pub seen_micros: u64,
    /// The marks of those whom an area or a projectile reaches.
    pub reaches: u16,
    /// Multiplies the damage.
    pub scale: f32,
    /// A player's, which awaits its result.
    pub command: Option<u64>,
    pub trace: Option<TraceContext>,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub figure: Figure,
    pub seen_at: Vec3,
}

impl Target {
    pub fn now(figure: Figure) -> Self {
        Self { figure, seen_at: figure.position }
    }

    pub fn as_seen(world: &World, figure: Figure, seen_micros: u64) -> Self {
        let then =
            world.resource::<Past>().position(figure.id, seen_micros, world.resource(), world.resource());
        Self { figure, seen_at: then.unwrap_or(figure.position) }
    }

    pub fn aim_point(&self, setting: &Setting) -> Vec3 {
        self.seen_at + Vec3::Y * if self.figure.has(marks::BODY) { 0.0 } else { setting.eye_height() }
    }
}

/// This tick's, each with the ray that checks its line of sight.
#[derive(Resource, Default)]
pub struct Strikes(Vec<(Strike, Option<RayTicket>)>);

impl Strikes {
    pub fn add(&mut self, strike: Strike) {
        self.0.push((strike, None));
    }
}

pub fn out_of_sight() -> Error {
    Error::new(ErrorCode::NoLineOfSight, "something is in the way")
}

pub fn aim_strikes(
    (setting, entities): (Res<Setting>, Res<Entities>),
    placements: Query<&Placement>,
    mut strikes: ResMut<Strikes>,
    mut rays: ResMut<Rays>,
) {
    // Stable, so that one player's commands stay in order.
    strikes.0.sort_by_key(|(strike, _)| strike.attacker);
    for (strike, ray) in strikes.0.iter_mut().filter(|(strike, _)| strike.skill.projectile.is_none()) {
        let from = entities.get(strike.attacker).and_then(|entity| placements.get(entity).ok());
        *ray = from.zip(strike.target).map(|(from, target)| {
            rays.cast(from.position + Vec3::Y * setting.eye_height(), target.aim_point(&setting))
        });
    }
}

pub fn land_strikes(world: &mut World) {
    for (strike, ray) in std::mem::take(&mut world.resource_mut::<Strikes>().0) {
        let Some(entity) = entity::find(world, strike.attacker) else {
            call_off(world, &strike);
            continue;
        };
        let obstacle = ray.and_then(|ray| world.resource::<Rays>().obstacle(ray));
        let is_clear =
            obstacle.is_none_or(|obstacle| obstacle.body == strike.target.map(|target| target.figure.id));
        let may_land = match strike.command {
            Some(command) => answer(&mut Actor { world, entity }, command, &strike, is_clear),
            None => is_clear && world.entity(entity).part::<Health>().is_alive(),
        };
        if may_land {
            causes::resume(world, strike.trace.clone(), |world| land(world, entity, &strike));
        }
    }
}

/// A script has sent the attacker away in this very tick. Its command still needs a result.
fn call_off(world: &mut World, strike: &Strike) {
    if let Some((entity, command)) = world.resource::<Entities>().get(strike.attacker).zip(strike.command) {
        let refusal = refused(Error::new(ErrorCode::Busy, "the attacker has been taken elsewhere"));
        Actor { world, entity }.notify(notice::Body::Result(CommandResult { command, ..refusal }));
    }
}

/// Returns whether the command has succeeded.
fn answer(actor: &mut Actor, command: u64, strike: &Strike, is_clear: bool) -> bool {
    let paid = if is_clear { commands::pay(actor, strike.slot, &strike.skill) } else { Err(out_of_sight()) };
    let has_succeeded = paid.is_ok();
    actor.notify(notice::Body::Result(CommandResult {
        command,
        ..paid.err().map(refused).unwrap_or_default()
    }));
    has_succeeded
}

fn land(world: &mut World, entity: Entity, strike: &Strike) {
    let (skill, target) = (&strike.skill, strike.target.map(|target| target.figure));
    let position = world.entity(entity).part::<Placement>().position;
    if let Some((mut placement, way)) = world
        .get_mut::<Placement>(entity)
        .zip(target.and_then(|it| (it.point() - position.xz()).try_normalize()))
    {
        placement.yaw = yaw_of(way);
    }
    let kind = if strike.slot == Slot::Attack { EventKind::Attacked } else { EventKind::UsedAbility };
    events::announce(
        world,
        entity,
        Event { name: skill.name.clone(), ..event(kind, target.map(|it| it.id)) },
    );

    let eye = position + Vec3::Y * world.resource::<Setting>().eye_height();
    if let Some(projectile) = &skill.projectile {
        let at_target =
            target.and_then(|it| (Target::now(it).aim_point(world.resource()) - eye).try_normalize());
        let direction = at_target.unwrap_or(world.entity(entity).part::<Movement>().motion.aim());
        let hit = strike.hit(position.xz(), direction.xz(), false);
        return projectiles::launch(world, eye, direction, projectile, strike, hit);
    }
    let victims = match target {
        _ if skill.area => in_area(world, eye, position, strike),
        Some(target) => vec![target],
        None => Vec::from_iter(Figure::of(world.entity(entity))),
    };
    for victim in victims {
        let hit =
            strike.hit(position.xz(), victim.point() - position.xz(), victim.has_its_back_to(position.xz()));
        effects::inflict(world, victim.id, effect::Kind::Hit(hit));
    }
}

fn in_area(world: &World, eye: Vec3, position: Vec3, strike: &Strike) -> Vec<Figure> {
    let is_reached = |figure: &Figure| {
        let target = Target::as_seen(world, *figure, strike.seen_micros);
        (figure.id != strike.attacker || strike.skill.is_friendly())
            && (target.seen_at.distance(position) <= strike.skill.range || figure.id == strike.attacker)
            && world.resource::<Terrain>().cast(eye, target.aim_point(world.resource())).is_none()
    };
    // One that was seen in range may have run some way since.
    let radius = if strike.seen_micros == 0 { strike.skill.range } else { SIGHT_METRES };
    let near = world.resource::<SpatialIndex>().around(position.xz(), radius, strike.reaches);
    let mut victims = Vec::from_iter(near.copied().filter(is_reached));
    victims.sort_by_key(|figure| figure.id);
    victims
}

impl Strike {
    fn hit(&self, from: Vec2, direction: Vec2, from_behind: bool) -> Hit {
        let (skill, away) = (&self.skill, direction.normalize_or_zero());
        Hit {
            source: Some(Assailant {
                id: self.attacker.into(),
                position: point_message(from),
                is_player: self.command.is_some(),
            }),
            damage: skill.damage() * self.scale * if from_behind { skill.from_behind } else { 1.0 },
            heal: skill.heal,
            stun: skill.stun,
            impulse: wire::vector3(Vec3::new(away.x, LIFT, away.y).normalize() * skill.impulse),
        }
    }
}
