//! Turns what a player has pointed at into a strike, judged against what that player saw.

use bytes::Bytes;
use marchland_kernel::{
    causes,
    players::out_of_sight,
    prelude::*,
    sight::{Figure, SpatialIndex, sight},
    space::Solid,
};
use marchland_movement::Movement;
use marchland_vitals::CombatRules;
use serde::{Deserialize, Serialize};

use crate::{
    config::{Aim, Skill},
    marks,
    past::{REWIND_METRES, Target},
    strikes::{ABOVE_GROUND, Slot, Strike, check_ready, eye_of},
};

/// What a player has pointed at. A skill reads the part that it needs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Aiming {
    pub target: Bytes,
    pub point: Option<Vec3>,
    pub direction: Option<Vec3>,
    pub seen_micros: u64,
}

/// The strike, unless the character cannot make it just now.
pub fn prepare(
    actor: &Actor,
    command: u64,
    slot: Slot,
    skill: Skill,
    aiming: &Aiming,
) -> Result<Strike, Error> {
    check_ready(actor, &slot, &skill)?;
    let reaches = if skill.is_friendly() { marks::CHARACTER } else { foes(actor.world, true) };
    let (target, point) = match skill.aim() {
        Some(Aim::Oneself) => (None, None),
        None if aiming.target.is_empty() => (None, None),
        None | Some(Aim::Target) => (Some(aim_at_target(actor, &skill, reaches, aiming)?), None),
        Some(Aim::Point) => (None, Some(aim_at_point(actor, &skill, aiming)?)),
        Some(Aim::Direction) => aim_along(actor, &skill, reaches, aiming)?,
    };
    let (attacker, seen_micros, trace) = (actor.id(), aiming.seen_micros, causes::current(actor.world));
    Ok(Strike {
        attacker,
        slot,
        skill,
        target,
        point,
        seen_micros,
        reaches,
        scale: 1.0,
        command: Some(command),
        trace,
    })
}

/// The marks of all that a player, or anything else, can hurt.
pub fn foes(world: &World, is_player: bool) -> u32 {
    let spares_players = is_player && !world.resource::<Config<CombatRules>>().pvp;
    marks::NPC | marks::BODY | if spares_players { 0 } else { marks::CHARACTER }
}

fn aim_at_target(actor: &Actor, skill: &Skill, reaches: u32, aiming: &Aiming) -> Result<Target, Error> {
    let seen = actor.known_id(&aiming.target).and_then(|id| sight(actor.world, id));
    let figure =
        seen.ok_or_else(|| Error::new(ErrorCode::NoSuchTarget, "no such player, NPC or body is nearby"))?;
    if !figure.has(reaches) || (figure.id == actor.id() && !skill.is_friendly()) {
        let cause = if figure.has(marks::FALLEN) { "it is dead" } else { "that cannot be done to it" };
        return Err(Error::new(ErrorCode::InvalidTarget, cause));
    }
    let target = Target::as_seen(actor.world, figure, aiming.seen_micros);
    actor.check_distance(target.seen_at, skill.range)?;
    check_line(actor, target.aim_point(actor.world.resource())).map(|()| target)
}

fn aim_at_point(actor: &Actor, skill: &Skill, aiming: &Aiming) -> Result<Vec3, Error> {
    let point = aiming.point.filter(|it| it.is_finite());
    let point = point.ok_or_else(|| Error::new(ErrorCode::InvalidTarget, "it needs a point"))?;
    actor.check_distance(point, skill.range)?;
    let point = actor.world.resource::<Terrain>().out_of_the_ground(point);
    check_line(actor, point + ABOVE_GROUND).map(|()| point)
}

fn check_line(actor: &Actor, to: Vec3) -> Result<(), Error> {
    actor
        .world
        .resource::<Terrain>()
        .cast(eye_of(actor.world, actor.entity), to)
        .map_or(Ok(()), |_| Err(out_of_sight()))
}

/// The first that a line from the character's eyes meets, as its player saw them, and where the line ends.
fn aim_along(
    actor: &Actor,
    skill: &Skill,
    reaches: u32,
    aiming: &Aiming,
) -> Result<(Option<Target>, Option<Vec3>), Error> {
    let direction =
        aiming.direction.unwrap_or_else(|| actor.expect::<Movement>().motion.aim()).try_normalize();
    let direction = direction.ok_or_else(|| Error::new(ErrorCode::InvalidTarget, "that is no direction"))?;
    let (world, from) = (&*actor.world, eye_of(actor.world, actor.entity));
    let (to, rules) = (from + direction * skill.range, &world.resource::<RegionInfo>().movement);
    if skill.projectile.is_some() {
        return Ok((None, Some(to)));
    }
    let (wall, margin) =
        (world.resource::<Terrain>().cast(from, to), REWIND_METRES + Figure::MAX_RADIUS_METRES);
    let near = world.resource::<SpatialIndex>().around(
        from.midpoint(to).xz(),
        skill.range / 2.0 + margin,
        reaches & !marks::BODY,
    );
    let may_have_been_on_the_line =
        |it: &&Figure| it.id != actor.id() && (it.position - from).cross(direction).length() < margin;
    let met = near.filter(may_have_been_on_the_line).filter_map(|&figure| {
        let target = Target::as_seen(world, figure, aiming.seen_micros);
        let share = Solid { base: target.seen_at, ..figure.body(rules) }.cast(from, to)?;
        wall.is_none_or(|wall| share < wall).then_some((share, target))
    });
    let first = met.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.figure.id.cmp(&b.1.figure.id)));
    let share = first.map(|(share, _)| share).or(wall).unwrap_or(1.0);
    // A little short of what it meets, so that an area around it is on this side of a wall.
    Ok((first.map(|(_, target)| target), Some(from.lerp(to, share).move_towards(from, 0.05))))
}
