//! Has the physics service sweep the steps that passed near a solid or a body.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Shift, Sweep};
use marchland_space::{EntityId, Land, Rect, Stride, Vec2, Vec3, Vec3Swizzles};

use super::{Exchange, scene::Builder};
use crate::{figure::marks, land::Terrain, movement::Placement, npcs::legs::Legs, spatial::SpatialIndex};

/// Physics sweeps a slightly slimmer body, so that it agrees with a step that ends touching a solid,
/// and so with the client's prediction.
const SKIN_METRES: f32 = 0.04;
/// Smaller corrections are rounding.
const TOLERANCE_METRES: f32 = 0.01;

#[derive(Resource, Default)]
pub struct Sweeps {
    strides: Vec<(EntityId, Entity, Stride)>,
}

impl Sweeps {
    pub fn consider(&mut self, id: EntityId, entity: Entity, stride: Stride) {
        if stride.shift != Vec2::ZERO {
            self.strides.push((id, entity, stride));
        }
    }

    pub(super) fn ask(&mut self, builder: &mut Builder, index: &SpatialIndex) {
        let (rules, kinds) = (builder.setting.movement, builder.setting.game.bodies.values());
        let extents = kinds
            .filter_map(|kind| kind.shape.solid())
            .map(|it| it.footprint.extent().hypot(it.height / 2.0));
        let (body_reach, any_body) = (extents.fold(0.0, f32::max) + rules.radius, index.has_any(marks::BODY));
        self.strides.retain(|(_, _, stride)| {
            let near_body =
                || index.around(stride.from.xz(), stride.shift.length() + body_reach, marks::BODY).next();
            stride.near_solid || (any_body && near_body().is_some())
        });
        // Stable, so that one mover's steps stay in order.
        self.strides.sort_by_key(|(id, ..)| *id);

        let clearance = rules.step_height + SKIN_METRES;
        for (_, _, stride) in &self.strides {
            builder.show_solids(Rect::around(stride.from.xz(), stride.shift.length() + rules.radius));
            builder.request.sweeps.push(Sweep {
                base: builder.local(stride.from + Vec3::Y * clearance),
                radius: rules.radius - SKIN_METRES,
                height: rules.height - clearance - SKIN_METRES,
                shift: Some(Shift { x: stride.shift.x, z: stride.shift.y }),
            });
        }
    }
}

/// With no response, the steps stand as they were taken.
pub fn apply_sweeps(
    mut sweeps: ResMut<Sweeps>,
    exchange: Res<Exchange>,
    terrain: Res<Terrain>,
    mut movers: Query<(&mut Placement, Option<&mut Legs>)>,
) {
    let shifts = exchange.response.iter().flat_map(|response| &response.shifts);
    let mut corrected = None;
    for ((_, entity, stride), shift) in sweeps.strides.drain(..).zip(shifts) {
        let shift = Vec2::new(shift.x, shift.z);
        let differs = shift.distance(stride.shift) > TOLERANCE_METRES;
        let plausible = shift.length() <= stride.shift.length() + SKIN_METRES;
        // A mover's later steps began where it turns out not to have been.
        if differs
            && plausible
            && corrected.replace(entity) != Some(entity)
            && let Ok((mut placement, legs)) = movers.get_mut(entity)
        {
            let point = terrain.bounds().nearest(stride.from.xz() + shift);
            let feet = placement.position.y.min(stride.from.y);
            placement.position =
                Vec3::new(point.x, terrain.ground_at(point).map_or(feet, |y| y.max(feet)), point.y);
            if let Some(mut legs) = legs.filter(|_| shift.length() < stride.shift.length() / 2.0) {
                legs.sidestep(point, stride.shift);
            }
        }
    }
}
