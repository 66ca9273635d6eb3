//! One region's colliders, and sweeps against them. The terrain is left out: the movement step
//! follows it exactly, and a height field makes a blocked sweep over ten times as dear.

use marchland_cluster_proto::{Shift, StepRequest, StepResponse, Sweep};
use marchland_space::{Footprint, Solid, Vec3, wire};
use rapier3d::{
    control::{CharacterLength, KinematicCharacterController},
    prelude::*,
};

/// Bounds a scene's memory; a region of the default size has about 2,000 solids.
const MAX_SOLIDS: usize = 1 << 20;
/// Beyond any zone. Rapier's arithmetic is safe well past it.
const MAX_METRES: f32 = 1e5;

#[derive(Debug, PartialEq, Eq)]
pub struct InvalidRequest(pub &'static str);

#[derive(Default)]
pub struct Scene {
    world: PhysicsWorld,
}

impl Scene {
    pub fn step(&mut self, request: StepRequest) -> Result<StepResponse, InvalidRequest> {
        if self.world.colliders.len() + request.solids.len() > MAX_SOLIDS {
            return Err(InvalidRequest("the scene has too many solids"));
        }
        for &solid in &request.solids {
            self.world.insert_collider(collider(solid.into())?, None);
        }
        if !request.solids.is_empty() {
            // Queries see new colliders only after a step.
            self.world.step();
        }
        let shifts = request.sweeps.iter().map(|sweep| self.sweep(sweep)).collect::<Result<_, _>>()?;
        Ok(StepResponse { trace: request.trace, tick: request.tick, shifts })
    }

    fn sweep(&self, sweep: &Sweep) -> Result<Shift, InvalidRequest> {
        let shift = sweep.shift.unwrap_or_default();
        let (base, wanted) = (point(wire::vec3(sweep.base))?, point(Vec3::new(shift.x, 0.0, shift.z))?);
        let body = Cylinder::new(length(sweep.height)? / 2.0, length(sweep.radius)?);
        let pose = Pose::from_translation(base + Vec3::Y * body.half_height);
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(0.01),
            snap_to_ground: None,
            ..KinematicCharacterController::default()
        };
        // The time step matters only for colliders that move.
        let moved = controller.move_shape(0.0, &self.world.query_pipeline(), &body, &pose, wanted, |_| {});
        Ok(Shift { x: moved.translation.x, z: moved.translation.z })
    }
}

fn collider(solid: Solid) -> Result<ColliderBuilder, InvalidRequest> {
    let half_height = length(solid.height)? / 2.0;
    let shape = match solid.footprint {
        Footprint::Circle { radius } => ColliderBuilder::cylinder(half_height, length(radius)?),
        Footprint::Box { half, yaw } => {
            ColliderBuilder::cuboid(length(half.x)?, half_height, length(half.y)?)
                .rotation(point(Vec3::Y * yaw)?)
        }
    };
    Ok(shape.translation(point(solid.base)? + Vec3::Y * half_height))
}

fn length(metres: f32) -> Result<f32, InvalidRequest> {
    (metres > 0.0 && metres < MAX_METRES)
        .then_some(metres)
        .ok_or(InvalidRequest("a size is not positive, or is huge"))
}

fn point(point: Vec3) -> Result<Vec3, InvalidRequest> {
    point
        .abs()
        .cmplt(Vec3::splat(MAX_METRES))
        .all()
        .then_some(point)
        .ok_or(InvalidRequest("a number is huge, or NaN"))
}

#[cfg(test)]
mod tests {
    use marchland_space::{Vec2, yaw_of};

    use super::*;

    /// Walks 4 m east from the origin, towards a solid 2 m away.
    fn walk_east(height: f32, footprint: Footprint) -> Result<Vec2, InvalidRequest> {
        let solid = Solid { base: Vec3::X * 2.0, height, footprint };
        let sweep = Sweep {
            base: wire::vector3(Vec3::Y * 0.5),
            radius: 0.4,
            height: 1.3,
            shift: Some(Shift { x: 4.0, z: 0.0 }),
        };
        let request =
            StepRequest { solids: vec![solid.into()], sweeps: vec![sweep], ..StepRequest::default() };
        Scene::default().step(request).map(|response| Vec2::new(response.shifts[0].x, response.shifts[0].z))
    }

    #[test]
    fn a_trunk_stops_a_sweep_and_a_pebble_does_not() {
        let footprint = Footprint::Circle { radius: 0.5 };
        assert!(walk_east(5.0, footprint).unwrap().abs_diff_eq(Vec2::X * 1.1, 0.05));
        assert_eq!(walk_east(0.3, footprint), Ok(Vec2::X * 4.0));
    }

    #[test]
    fn a_turned_wall_deflects_a_sweep_the_same_way_as_the_movement_step() {
        let shift =
            walk_east(5.0, Footprint::Box { half: Vec2::new(10.0, 0.2), yaw: yaw_of(Vec2::ONE) }).unwrap();
        assert!(shift.abs_diff_eq(Vec2::new(2.57, -1.43), 0.05), "{shift}");
    }

    #[test]
    fn nonsense_is_refused() {
        assert!(walk_east(f32::NAN, Footprint::Circle { radius: 1.0 }).is_err());
        assert!(walk_east(1.0, Footprint::Box { half: Vec2::ZERO, yaw: 0.0 }).is_err());
        assert!(walk_east(1.0, Footprint::Box { half: Vec2::ONE, yaw: f32::INFINITY }).is_err());
    }
}
