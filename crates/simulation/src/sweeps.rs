//! Has the physics service sweep the steps that passed near a solid. Its answer is the last word.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Shift, StepRequest, StepResponse, Sweep};
use marchland_space::{ChunkPos, EntityId, Land, Rect, Solid, Stride, Vec2, Vec3, Vec3Swizzles, wire};

use crate::{
    land::Terrain,
    movement::Placement,
    setting::{Setting, Tick},
};

/// Physics sweeps a slightly slimmer body, so that it agrees with a step that ends touching a solid,
/// and so with the client's prediction.
const SKIN_METRES: f32 = 0.04;
/// Smaller corrections are rounding.
const TOLERANCE_METRES: f32 = 0.01;

#[derive(Resource, Default)]
pub struct Sweeps {
    strides: Vec<(EntityId, Entity, Stride)>,
    /// The chunks whose solids the scene has.
    in_scene: BTreeSet<ChunkPos>,
    pub request: Option<StepRequest>,
    pub response: Option<StepResponse>,
}

impl Sweeps {
    pub fn consider(&mut self, id: EntityId, entity: Entity, stride: Stride) {
        if stride.near_solid && stride.shift != Vec2::ZERO {
            self.strides.push((id, entity, stride));
        }
    }

    pub fn forget_scene(&mut self) {
        self.in_scene.clear();
    }
}

pub fn request_sweeps(
    mut sweeps: ResMut<Sweeps>,
    setting: Res<Setting>,
    terrain: Res<Terrain>,
    tick: Res<Tick>,
) {
    let Sweeps { strides, in_scene, request, .. } = &mut *sweeps;
    // Stable, so that one mover's steps stay in order.
    strides.sort_by_key(|(id, ..)| *id);

    let (rules, centre) = (&setting.movement, setting.area.centre());
    let origin = Vec3::new(centre.x, 0.0, centre.y);
    let clearance = rules.step_height + SKIN_METRES;
    let mut step = StepRequest { tick: tick.number, ..StepRequest::default() };
    for (_, _, stride) in &*strides {
        let reach = Rect::around(stride.from.xz(), stride.shift.length() + rules.radius);
        let new_chunks = setting.layout.chunks_in(reach).iter().filter(|&chunk| in_scene.insert(chunk));
        for solid in new_chunks.filter_map(|chunk| terrain.chunk(chunk)).flat_map(|chunk| &chunk.solids) {
            step.solids.push(Solid { base: solid.base - origin, ..*solid }.into());
        }
        step.sweeps.push(Sweep {
            base: wire::vector3(stride.from - origin + Vec3::Y * clearance),
            radius: rules.radius - SKIN_METRES,
            height: rules.height - clearance - SKIN_METRES,
            shift: Some(Shift { x: stride.shift.x, z: stride.shift.y }),
        });
    }
    *request = (!step.sweeps.is_empty()).then_some(step);
}

/// With no response, the steps stand as they were taken.
pub fn apply_sweeps(
    mut sweeps: ResMut<Sweeps>,
    terrain: Res<Terrain>,
    mut placements: Query<&mut Placement>,
) {
    let shifts = sweeps.response.take().map(|response| response.shifts).unwrap_or_default();
    let mut corrected = None;
    for ((_, entity, stride), shift) in sweeps.strides.drain(..).zip(shifts) {
        let shift = Vec2::new(shift.x, shift.z);
        let differs = shift.distance(stride.shift) > TOLERANCE_METRES;
        let plausible = shift.length() <= stride.shift.length() + SKIN_METRES;
        // A mover's later steps began where it turns out not to have been.
        if differs
            && plausible
            && corrected.replace(entity) != Some(entity)
            && let Ok(mut placement) = placements.get_mut(entity)
        {
            let point = terrain.bounds().nearest(stride.from.xz() + shift);
            let feet = placement.position.y.min(stride.from.y);
            placement.position =
                Vec3::new(point.x, terrain.ground_at(point).map_or(feet, |y| y.max(feet)), point.y);
        }
    }
}
