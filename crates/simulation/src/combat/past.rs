//! Where everything was a moment ago, so that an attack is judged against what its player saw.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use marchland_clock::TickRate;
use marchland_cluster_proto::Moment;
use marchland_protocol::EntityKind;
use marchland_space::{EntityId, Vec3, wire};

use crate::{
    border::ghosts::Ghosts,
    entity::{Entities, NetId},
    figure::{IsFigure, marks},
    movement::Placement,
    setting::{Setting, Tick},
};

/// Oldest first. Ghosts are in it too, so a target's past is whole even if it has just changed region.
#[derive(Resource, Default)]
pub struct Past(VecDeque<(u64, Vec<(EntityId, Vec3)>)>);

impl Past {
    /// `None` if the past has nothing to say, and the present must do.
    pub fn position(&self, id: EntityId, seen_micros: u64, tick: &Tick, setting: &Setting) -> Option<Vec3> {
        if seen_micros == 0 {
            return None;
        }
        let time_of = |tick: u64| TickRate(setting.game.tick_rate).start_of(tick).micros();
        let seen = seen_micros.max(time_of(tick.number).saturating_sub(max_rewind_micros(setting)));
        let at = |index: usize| {
            let (tick, positions) = self.0.get(index)?;
            Some((time_of(*tick), positions.iter().find(|(other, _)| *other == id)?.1))
        };
        let next = self.0.partition_point(|&(tick, _)| time_of(tick) < seen);
        let (later, to) = at(next)?;
        let Some((earlier, from)) = next.checked_sub(1).and_then(at) else { return Some(to) };
        Some(from.lerp(to, (seen - earlier) as f32 / (later - earlier) as f32))
    }

    pub fn to_messages(&self) -> Vec<Moment> {
        let moment = |(tick, positions): &(u64, Vec<(EntityId, Vec3)>)| {
            let mut positions = positions.clone();
            positions.sort_by_key(|&(id, _)| id);
            let (ids, positions) = positions
                .into_iter()
                .map(|(id, at)| (id.into(), wire::vector3(at).unwrap_or_default()))
                .unzip();
            Moment { tick: *tick, ids, positions }
        };
        self.0.iter().map(moment).collect()
    }

    pub fn from_messages(moments: Vec<Moment>) -> Self {
        let moment = |Moment { tick, ids, positions }| {
            let positions = positions.into_iter().map(|position| wire::vec3(Some(position)));
            (tick, ids.iter().flat_map(EntityId::try_from).zip(positions).collect())
        };
        Self(moments.into_iter().map(moment).collect())
    }
}

/// A client that claims to have seen something older is judged by this.
fn max_rewind_micros(setting: &Setting) -> u64 {
    (setting.game.combat.max_rewind * 1e6).round() as u64
}

/// Runs before anything moves, so what it sees is the end of the last tick.
pub fn remember_positions(
    (tick, setting, entities, ghosts): (Res<Tick>, Res<Setting>, Res<Entities>, Res<Ghosts>),
    own: Query<(&NetId, &Placement), IsFigure>,
    mut past: ResMut<Past>,
) {
    let kept = (max_rewind_micros(&setting) * u64::from(setting.game.tick_rate)).div_ceil(1_000_000);
    let mut positions = Vec::new();
    while let Some((_, oldest)) = past.0.pop_front_if(|(then, _)| *then + kept < tick.number) {
        positions = oldest;
    }
    // A player who is a ghost may be here by the next tick, with an attack.
    if entities.count(EntityKind::Player) > 0 || ghosts.figures().any(|figure| figure.has(marks::CHARACTER)) {
        positions.clear();
        own.iter().for_each(|(id, placement)| positions.push((id.0, placement.position)));
        positions.extend(ghosts.figures().map(|figure| (figure.id, figure.position)));
        past.0.push_back((tick.number.saturating_sub(1), positions));
    }
}
