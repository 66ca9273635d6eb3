//! Where everything was a moment ago, so that an attack is judged against what its player saw.

use std::collections::VecDeque;

use marchland_kernel::{
    clock::TickRate,
    prelude::*,
    sight::{Figure, Ghosts, Marks, marks},
};
use marchland_vitals::CombatRules;
use serde::{Deserialize, Serialize, Serializer};

/// How far one that a player saw may have got since.
pub const REWIND_METRES: f32 = 24.0;

/// Oldest first. Ghosts are in it too, so a target's past is whole even if it has just changed region.
#[derive(Resource, Default, Deserialize)]
pub struct Past(VecDeque<(u64, Vec<(EntityId, Vec3)>)>);

impl Past {
    /// `None` if the past has nothing to say, and the present must do.
    pub fn position(&self, id: EntityId, seen_micros: u64, tick: &Tick, rules: &CombatRules) -> Option<Vec3> {
        if seen_micros == 0 {
            return None;
        }
        let time_of = |number: u64| TickRate(tick.rate).start_of(number).micros();
        let seen = seen_micros.max(time_of(tick.number).saturating_sub(max_rewind_micros(rules)));
        let at = |index: usize| {
            let (tick, positions) = self.0.get(index)?;
            Some((time_of(*tick), positions.iter().find(|(other, _)| *other == id)?.1))
        };
        let next = self.0.partition_point(|&(tick, _)| time_of(tick) < seen);
        let (later, to) = at(next)?;
        let Some((earlier, from)) = next.checked_sub(1).and_then(at) else { return Some(to) };
        Some(from.lerp(to, (seen - earlier) as f32 / (later - earlier) as f32))
    }
}

/// In the order of ids, since a query has none.
impl Serialize for Past {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().cloned().map(|(tick, mut positions)| {
            positions.sort_by_key(|&(id, _)| id);
            (tick, positions)
        }))
    }
}

/// A client that claims to have seen something older is judged by this.
fn max_rewind_micros(rules: &CombatRules) -> u64 {
    (rules.max_rewind * 1e6).round() as u64
}

/// Runs before anything moves, so what it sees is the end of the last tick.
pub fn remember_positions(
    (tick, rules, entities, ghosts): (Res<Tick>, Res<Config<CombatRules>>, Res<Entities>, Res<Ghosts>),
    own: Query<(&NetId, &Placement), With<Marks>>,
    mut past: ResMut<Past>,
) {
    let kept = (max_rewind_micros(&rules) * u64::from(tick.rate)).div_ceil(1_000_000);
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
        let then = world.resource::<Past>().position(
            figure.id,
            seen_micros,
            world.resource(),
            world.resource::<Config<CombatRules>>(),
        );
        Self { figure, seen_at: then.unwrap_or(figure.position) }
    }

    pub fn aim_point(&self, region: &RegionInfo) -> Vec3 {
        self.seen_at + self.figure.eye(&region.movement)
    }
}
