//! A point belongs to one region, which also counts the players that stand on it beyond the border.

use std::collections::BTreeSet;

use marchland::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    referee::{self, Report},
    rules::{Rules, Team},
};

#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CapturePoint {
    /// Its key in `[arena.points]`.
    pub name: String,
    pub holder: Option<Team>,
    /// The team that is taking it, and for how many seconds it has been.
    pub challenge: Option<(Team, f32)>,
}

/// Makes the region's points those that the game has, also after an edit.
pub fn place_points(world: &mut World, _: &mut Loaded) {
    let (rules, area) = (Config::<Rules>::of(world), world.resource::<RegionInfo>().area);
    let mut missing = Vec::from_iter(rules.points.iter().filter(|(_, site)| area.contains(site.at.into())));
    let mut points = world.query::<(Entity, &Placement, &CapturePoint)>();
    let stale = points.iter(world).filter(|(_, placement, point)| {
        let mut same = missing
            .extract_if(.., |(name, site)| **name == point.name && placement.position.xz() == site.at.into());
        same.next().is_none()
    });
    Vec::from_iter(stale.map(|(entity, ..)| entity)).into_iter().for_each(|entity| destroy(world, entity));
    for (name, site) in missing {
        let position = world.resource::<Terrain>().on_distant_ground(site.at.into());
        NewEntity::prop("flag", position)
            .spawn(world, CapturePoint { name: name.clone(), ..CapturePoint::default() });
    }
}

pub fn contest_points(
    (tick, rules): (Res<Tick>, Res<Config<Rules>>),
    players: Nearby<Team>,
    mut points: Query<(&Placement, &mut CapturePoint)>,
) {
    for (placement, mut point) in &mut points {
        let Some(site) = rules.points.get(&point.name) else { continue };
        let present =
            players.iter().filter(|(_, at, _)| at.xz().distance(placement.position.xz()) <= site.radius);
        let teams = BTreeSet::from_iter(present.map(|(.., &team)| team));
        let challenger =
            teams.first().copied().filter(|&team| teams.len() == 1 && point.holder != Some(team));
        let so_far =
            point.challenge.filter(|&(team, _)| Some(team) == challenger).map_or(0.0, |(_, seconds)| seconds);
        let (holder, challenge) = match challenger {
            Some(team) if so_far >= rules.capture_time => (Some(team), None),
            _ => (point.holder, challenger.map(|team| (team, so_far + tick.seconds))),
        };
        // Only a change is sent and saved.
        if (holder, challenge) != (point.holder, point.challenge) {
            (point.holder, point.challenge) = (holder, challenge);
        }
    }
}

pub fn score_points(world: &mut World, points: &mut QueryState<&CapturePoint>) {
    let tick = world.resource::<Tick>();
    if tick.number.is_multiple_of(tick.rate.into()) {
        let mut holders = Vec::from_iter(points.iter(world).filter_map(|point| point.holder));
        // A query has no fixed order, and a replay must send the same letters.
        holders.sort();
        holders.into_iter().for_each(|team| referee::report(world, Report::Scored(team)));
    }
}
