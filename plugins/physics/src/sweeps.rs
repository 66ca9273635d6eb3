//! Has the physics service sweep the steps that passed near a body.

use marchland_kernel::{
    prelude::*,
    proto::{Shift, Sweep},
    region::Exchange,
    sight::{SpatialIndex, marks},
    space::{Motion, Mover},
};
use marchland_movement::{Movement, OwnRules, Strides, rules_of};

use crate::{config::Bodies, scene::Builder};

/// Physics sweeps a slightly slimmer mover, which so does not catch on the body that it stands beside.
const SKIN_METRES: f32 = 0.04;
/// Smaller corrections are rounding.
const TOLERANCE_METRES: f32 = 0.01;

/// Physics has stopped a mover well short of where it was going.
pub struct Blocked {
    pub entity: Entity,
    pub wanted_shift: Vec2,
}

pub fn ask(
    Strides(strides): &mut Strides,
    builder: &mut Builder,
    (kinds, index): (&Bodies, &SpatialIndex),
    own_rules: &Query<&OwnRules>,
) {
    if !index.has_any(marks::CENTRED) {
        return strides.clear();
    }
    let extents = kinds
        .values()
        .filter_map(|kind| kind.shape.solid())
        .map(|it| it.footprint.extent().hypot(it.height / 2.0));
    let (body_reach, usual) = (extents.fold(0.0, f32::max), builder.region.movement);
    let rules_of = |entity| own_rules.get(entity).map_or(usual, |own| own.0);
    strides.retain(|&(_, entity, stride)| {
        let reach = stride.shift.length() + body_reach + rules_of(entity).radius;
        index.around(stride.from.xz(), reach, marks::CENTRED).next().is_some()
    });
    // Stable, so that one mover's steps stay in order.
    strides.sort_by_key(|(id, ..)| *id);

    for &mut (_, entity, stride) in strides {
        let rules = rules_of(entity);
        let clearance = rules.step_height + SKIN_METRES;
        builder.request.sweeps.push(Sweep {
            base: builder.local(stride.from + Vec3::Y * clearance),
            radius: rules.radius - SKIN_METRES,
            height: rules.height - clearance - SKIN_METRES,
            shift: Some(Shift { x: stride.shift.x, z: stride.shift.y }),
        });
    }
}

/// With no response, the steps stand as they were taken.
pub fn apply_sweeps(world: &mut World) {
    let shifts = world.resource::<Exchange>().response.iter().flat_map(|response| &response.shifts);
    let swept = world.resource::<Strides>().0.iter().zip(shifts.map(|shift| Vec2::new(shift.x, shift.z)));
    let corrections = swept.filter(|((_, _, stride), shift)| {
        let is_plausible = shift.length() <= stride.shift.length() + SKIN_METRES;
        is_plausible && shift.distance(stride.shift) > TOLERANCE_METRES
    });
    let mut corrections =
        Vec::from_iter(corrections.map(|(&(_, entity, stride), shift)| (entity, stride, shift)));
    // A mover's later steps began where it turns out not to have been.
    corrections.dedup_by_key(|&mut (entity, ..)| entity);
    for (entity, stride, shift) in corrections {
        let (rules, mut mover) =
            (rules_of(world, world.entity(entity)), Mover { position: stride.from, ..Mover::default() });
        // Physics has turned it aside with no thought of walls.
        mover.shove(shift, &rules, world.resource::<Terrain>());
        let mut actor = Actor { world, entity };
        actor.expect_mut::<Placement>().position = mover.position;
        let motion = &mut actor.expect_mut::<Movement>().into_inner().motion;
        *motion = Motion {
            remainder: mover.motion.remainder,
            momentum: motion.momentum * (shift.length() / stride.shift.length()).min(1.0),
            ..*motion
        };
        if shift.length() < stride.shift.length() / 2.0 {
            announce(world, Blocked { entity, wanted_shift: stride.shift });
        }
    }
}
