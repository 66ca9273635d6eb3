//! The zone that a handler runs in, and the ways to others.

use marchland_game::Zone;
use marchland_space::{Rect, Vec2, Vec3, Vec3Swizzles, ZoneId};
use mlua::{Result, Table};

use super::{Api, Context, invalid, records};
use crate::{RayHit, Task, runtime::convert::Point, scope::Handle};

/// In steps. Far from the region, ground has to be generated.
const GROUND_WORK: usize = 20;
const FAR_GROUND_WORK: usize = 100;

pub fn install(api: &Api) -> Result<()> {
    api.function("Zone.name", |context, ()| Ok(context.zone.name.to_string()))?;
    api.function("Zone.id", |context, ()| Ok(context.zone.to_string()))?;
    api.function("Zone.isActive", |context, ()| Ok(context.setting.is_watched))?;
    api.function("Zone.bounds", |context, ()| {
        let bounds = here(context).bounds.rect();
        Ok(<(_, _)>::from([bounds.min, bounds.max].map(|corner| Point(Vec3::new(corner.x, 0.0, corner.y)))))
    })?;
    api.function("Zone.ground", |context, Point(point)| on_ground(context, point.xz()))?;
    api.function("Zone.waypoint", |context, name: String| {
        match here(context).waypoints.contains_key(&name) {
            true => context.budget.charge(GROUND_WORK).map(|()| Point(context.host.waypoint(&name))),
            false => Err(invalid(format!("this zone has no waypoint `{name}`"))),
        }
    })?;
    api.function("Zone.cast", cast)?;

    api.function(":teleport", |context, (entity, position, zone): (Handle, Option<Point>, Option<String>)| {
        let zone = zone.map_or(Ok(context.zone), |zone| zone_id(context, &zone))?;
        records::require_place(zone, "`teleport`")?;
        context.order(entity, Task::Teleport(zone, position.map(|Point(position)| position)))
    })
}

fn here<'a>(context: &Context<'a>) -> &'a Zone {
    context.game.known_zone(context.zone)
}

pub fn zone_id(context: &Context, text: &str) -> Result<ZoneId> {
    let id = text.parse().ok().filter(|&id| context.game.zone(id).is_some());
    id.ok_or_else(|| {
        invalid(format!("there is no zone `{text}`; one with instances is named by Zone.createInstance"))
    })
}

fn on_ground(context: &Context, point: Vec2) -> Result<Point> {
    let point = here(context).bounds.rect().grown(-0.01).nearest(point);
    let work = if context.host.knows_ground(point) { GROUND_WORK } else { FAR_GROUND_WORK };
    context.budget.charge(work).map(|()| Point(Vec3::new(point.x, context.host.ground(point), point.y)))
}

fn cast(context: &mut Context, (Point(from), Point(to)): (Point, Point)) -> Result<Option<Table>> {
    let (length, sight) = (from.distance(to), context.game.sight());
    if length > sight {
        return Err(invalid(format!(
            "the ray's length is {length}, and this game's scripts see {sight} m (scripts.range)"
        )));
    }
    context.warn_unless_known(Rect { min: from.min(to).xz(), max: from.max(to).xz() });
    context.budget.charge(GROUND_WORK + length as usize)?;
    let Some(RayHit { position, entity }) = context.host.cast(from, to) else { return Ok(None) };
    let hit = context.lua.create_table()?;
    hit.raw_set("position", Point(position))?;
    hit.raw_set("distance", from.distance(position))?;
    hit.raw_set("entity", entity.map(|id| context.handle(id)))?;
    Ok(Some(hit))
}
