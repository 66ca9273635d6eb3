//! Neighbours' entities near the border, read-only. Each tick's strip is absolute, so a lost one
//! needs no repair.

use std::{cmp::Reverse, collections::BTreeMap};

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{BorderStrip, Ghost, PassingGhost};
use marchland_game::GHOST_MARGIN_METRES;
use marchland_space::{EntityId, ObjectId, Rect, RegionId, Vec3Swizzles, wire};

use crate::{
    entity::{self, Handoffs, NetId, Parts},
    harvest::objects::Depleted,
    items::ground::GroundItem,
    movement::Placement,
    output::public::kind_of,
    setting::{Setting, Tick},
    spatial::SpatialIndex,
};

/// How long a ghost is believed without news.
const LIFETIME_SECONDS: u64 = 1;

#[derive(Resource, Default)]
pub struct Ghosts {
    pub strips: BTreeMap<RegionId, BorderStrip>,
    /// Entities handed off a moment ago, which may be in nobody's strip while their letter travels.
    pub passing: Vec<PassingGhost>,
    published_any: bool,
}

impl Ghosts {
    pub fn receive(&mut self, strip: BorderStrip) {
        let Ok(from) = strip.region.parse() else { return };
        if self.strips.get(&from).is_none_or(|held| (held.epoch, held.tick) < (strip.epoch, strip.tick)) {
            self.strips.insert(from, strip);
        }
    }

    pub fn is_depleted(&self, object: ObjectId) -> bool {
        self.strips.values().any(|strip| strip.depleted.contains(&object.into()))
    }
}

/// An entity of this region or a ghost, and the region to write to about it.
pub fn sight(world: &World, id: &Bytes) -> Option<(RegionId, Ghost)> {
    if let Some(entity) = entity::find(world, EntityId::try_from(id).ok()?) {
        return Some((world.resource::<Setting>().region, ghost_of(world.entity(entity))));
    }
    let Ghosts { strips, passing, .. } = world.resource();
    let passing = passing.iter().filter_map(|passing| passing.to.parse().ok().zip(passing.ghost.as_ref()));
    let mirrored =
        strips.iter().flat_map(|(&region, strip)| strip.ghosts.iter().map(move |ghost| (region, ghost)));
    let sightings = passing.chain(mirrored).filter(|(_, ghost)| ghost.id == id);
    sightings.min_by_key(|(_, ghost)| Reverse(ghost.handoffs)).map(|(region, ghost)| (region, ghost.clone()))
}

pub(super) fn remember_passing(world: &mut World, entity: Entity, to: RegionId) {
    let passing = PassingGhost {
        tick: world.resource::<Tick>().number,
        to: to.to_string(),
        ghost: Some(ghost_of(world.entity(entity))),
    };
    world.resource_mut::<Ghosts>().passing.push(passing);
}

fn ghost_of(entity: EntityRef) -> Ghost {
    Ghost {
        id: entity.part::<NetId>().0.into(),
        handoffs: entity.part::<Handoffs>().0,
        kind: kind_of(entity).into(),
        position: wire::vector3(entity.part::<Placement>().position),
        stack: entity.get::<GroundItem>().and_then(|item| item.0.stack.clone()),
    }
}

pub fn fade_old_ghosts(tick: Res<Tick>, setting: Res<Setting>, mut ghosts: ResMut<Ghosts>) {
    let is_fresh =
        |since: u64| tick.number.abs_diff(since) <= LIFETIME_SECONDS * u64::from(setting.game.tick_rate);
    ghosts.passing.retain(|passing| is_fresh(passing.tick));
    // The epoch stays, so that a fenced owner's strips remain ignored.
    for strip in ghosts.strips.values_mut().filter(|strip| !is_fresh(strip.tick)) {
        (strip.tick, strip.ghosts, strip.depleted) = (0, Vec::new(), Vec::new());
    }
}

/// This region's strip, with no epoch yet. `None` if it is as empty as the last one.
pub fn border_strip(world: &mut World) -> Option<BorderStrip> {
    let region = world.resource::<Setting>().region.to_string();
    let mut strip = BorderStrip { region, tick: world.resource::<Tick>().number, ..BorderStrip::default() };
    for side in sides(world.resource::<Setting>().area) {
        for entity in world.resource::<SpatialIndex>().around(side).map(|entity| world.entity(entity)) {
            if side.contains(entity.part::<Placement>().position.xz()) {
                match entity.get::<Depleted>() {
                    Some(depleted) => strip.depleted.extend(depleted.0.object),
                    None => strip.ghosts.push(ghost_of(entity)),
                }
            }
        }
    }
    let mut ghosts = world.resource_mut::<Ghosts>();
    strip.ghosts.extend(ghosts.passing.iter().filter_map(|passing| passing.ghost.clone()));
    let any = !strip.ghosts.is_empty() || !strip.depleted.is_empty();
    (std::mem::replace(&mut ghosts.published_any, any) || any).then_some(strip)
}

/// Four areas that do not overlap, and cover the margin on both sides of the border.
fn sides(area: Rect) -> [Rect; 4] {
    let (outer, inner) = (area.grown(GHOST_MARGIN_METRES), area.grown(-GHOST_MARGIN_METRES));
    [
        Rect { max: outer.max.with_y(inner.min.y), ..outer },
        Rect { min: outer.min.with_y(inner.max.y), ..outer },
        Rect { min: inner.min.with_x(outer.min.x), max: inner.max.with_x(inner.min.x) },
        Rect { min: inner.min.with_x(inner.max.x), max: inner.max.with_x(outer.max.x) },
    ]
}
