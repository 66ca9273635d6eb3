//! Has the physics service sweep the steps that passed near a solid or a body.

use marchland_kernel::{
    prelude::*,
    proto::{Shift, Sweep},
    region::Exchange,
    sight::{SpatialIndex, marks},
    space::{Land, Rect},
};
use marchland_movement::Strides;

use crate::{config::Bodies, scene::Builder};

/// Physics sweeps a slightly slimmer body, so that it agrees with a step that ends touching a solid,
/// and so with the client's prediction.
const SKIN_METRES: f32 = 0.04;
/// Smaller corrections are rounding.
const TOLERANCE_METRES: f32 = 0.01;

/// Physics has stopped a mover well short of where it was going.
pub struct Blocked {
    pub entity: Entity,
    pub wanted_shift: Vec2,
}

pub fn ask(Strides(strides): &mut Strides, builder: &mut Builder, kinds: &Bodies, index: &SpatialIndex) {
    let (rules, kinds) = (builder.region.movement, kinds.values());
    let extents =
        kinds.filter_map(|kind| kind.shape.solid()).map(|it| it.footprint.extent().hypot(it.height / 2.0));
    let (body_reach, any_body) = (extents.fold(0.0, f32::max) + rules.radius, index.has_any(marks::CENTRED));
    strides.retain(|(_, _, stride)| {
        let near_body =
            || index.around(stride.from.xz(), stride.shift.length() + body_reach, marks::CENTRED).next();
        stride.near_solid || (any_body && near_body().is_some())
    });
    // Stable, so that one mover's steps stay in order.
    strides.sort_by_key(|(id, ..)| *id);

    let clearance = rules.step_height + SKIN_METRES;
    for (_, _, stride) in strides {
        builder.show_solids(Rect::around(stride.from.xz(), stride.shift.length() + rules.radius));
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
        let terrain = world.resource::<Terrain>();
        let (point, feet) = (
            terrain.bounds().nearest(stride.from.xz() + shift),
            world.entity(entity).position().y.min(stride.from.y),
        );
        let position = Vec3::new(point.x, terrain.ground_at(point).map_or(feet, |y| y.max(feet)), point.y);
        Actor { world, entity }.expect_mut::<Placement>().position = position;
        if shift.length() < stride.shift.length() / 2.0 {
            announce(world, Blocked { entity, wanted_shift: stride.shift });
        }
    }
}
