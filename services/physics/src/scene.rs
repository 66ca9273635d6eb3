//! One region's colliders, and what is asked of them. Sweeps meet only bodies, and rays leave out the terrain:
//! the region follows the rest exactly by itself.

use std::collections::BTreeMap;

use marchland_cluster_proto::{Push, Ray as RayRequest, RayEnd, Shift, StepRequest, StepResponse, Sweep};
use marchland_space::{Vec3, wire};
use rapier3d::{
    control::{CharacterLength, KinematicCharacterController},
    prelude::*,
};

use crate::{
    bodies::{self, Bodies},
    checked::{self, InvalidRequest},
};

/// Bounds a scene's memory; a region of the default size has about 2,000.
const MAX_COLLIDERS: usize = 1 << 20;
/// A body of up to this many kilograms is pushed at this share of a mover's speed; a heavier one, slower.
const EASY_PUSH: (f32, f32) = (40.0, 0.7);
const GROUND: Group = Group::GROUP_1;

#[derive(Default)]
pub struct Scene {
    world: PhysicsWorld,
    bodies: Bodies,
    /// By their places.
    tiles: BTreeMap<[i32; 2], Vec<ColliderHandle>>,
}

impl Scene {
    pub fn step(&mut self, request: StepRequest) -> Result<StepResponse, InvalidRequest> {
        let seconds = checked::within(request.seconds, 1e-3..=1.0)?;
        self.world.gravity = Vec3::NEG_Y * checked::within(request.gravity, 0.0..=1e3)?;
        self.change(&request)?;
        let mut pushes = Vec::new();
        let shifts = request
            .sweeps
            .iter()
            .map(|sweep| self.sweep(sweep, seconds, &mut pushes))
            .collect::<Result<_, _>>()?;
        let rays = request.rays.iter().map(|ray| self.cast(ray)).collect::<Result<_, _>>()?;
        let moved = self.bodies.advance(&mut self.world, seconds, request.wants_all_bodies);
        Ok(StepResponse { tick: request.tick, shifts, rays, moved, pushes })
    }

    fn change(&mut self, request: &StepRequest) -> Result<(), InvalidRequest> {
        let added = request.tiles.iter().map(|tile| tile.solids.len() + 1).sum::<usize>()
            + request.ground.len()
            + request.bodies.len();
        if self.world.colliders.len() + added > MAX_COLLIDERS {
            return Err(InvalidRequest("the scene has too many colliders"));
        }
        request.removed.iter().try_for_each(|id| self.bodies.remove(&mut self.world, id))?;
        let mut changed = Vec::with_capacity(added);
        for tile in &request.tiles {
            let handles = self.tiles.entry([tile.x, tile.z]).or_default();
            handles.drain(..).for_each(|handle| _ = self.world.remove_collider(handle));
            for &solid in &tile.solids {
                handles.push(self.world.insert_collider(checked::solid(solid.into())?, None));
            }
            handles.extend(
                checked::triangles(&tile.triangles)?.map(|mesh| self.world.insert_collider(mesh, None)),
            );
            changed.extend_from_slice(handles);
        }
        for patch in &request.ground {
            let groups = InteractionGroups::all().with_memberships(GROUND);
            self.world.insert_collider(checked::ground(patch)?.collision_groups(groups), None);
        }
        for body in &request.bodies {
            changed.push(self.bodies.set(&mut self.world, body)?);
        }
        // Queries would see these only after a step, and that comes last, if at all.
        let PhysicsWorld { bodies, colliders, broad_phase, integration_parameters, .. } = &mut self.world;
        bodies.propagate_modified_body_positions_to_colliders(colliders);
        for (handle, collider) in
            changed.into_iter().filter_map(|handle| Some((handle, colliders.get(handle)?)))
        {
            broad_phase.set_aabb(integration_parameters, handle, collider.compute_aabb());
        }
        Ok(())
    }

    fn sweep(
        &mut self,
        sweep: &Sweep,
        seconds: f32,
        pushes: &mut Vec<Push>,
    ) -> Result<Shift, InvalidRequest> {
        let shift = sweep.shift.unwrap_or_default();
        let (base, wanted) =
            (checked::point(wire::vec3(sweep.base))?, checked::point(Vec3::new(shift.x, 0.0, shift.z))?);
        let mover = Cylinder::new(checked::length(sweep.height)? / 2.0, checked::length(sweep.radius)?);
        let pose = Pose::from_translation(base + Vec3::Y * mover.half_height);

        // A mover that has jumped into a body, or been hit by one, may walk out of it.
        let overlapped: Vec<_> = match self.bodies.is_empty() {
            true => Vec::new(),
            false => self
                .world
                .intersect_shape(pose, &mover, QueryFilter::only_dynamic())
                .map(|(handle, _)| handle)
                .collect(),
        };
        let is_in_the_way = |handle, _: &Collider| !overlapped.contains(&handle);
        let obstacles =
            self.world.query_pipeline_with_filter(QueryFilter::only_dynamic().predicate(&is_in_the_way));
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(0.01),
            snap_to_ground: None,
            ..KinematicCharacterController::default()
        };
        let mut met = Vec::new();
        // With no time step, the controller takes bodies to be standing still.
        let moved = controller
            .move_shape(0.0, &obstacles, &mover, &pose, wanted, |it| met.push((it.handle, it.hit.normal1)));

        for (collider, normal) in met {
            let Some(body) = self.world.colliders[collider].parent().map(|body| &mut self.world.bodies[body])
            else {
                continue;
            };
            let inwards = -normal.with_y(0.0).normalize_or_zero();
            let speed = wanted.dot(inwards) / seconds * EASY_PUSH.1 * (EASY_PUSH.0 / body.mass()).min(1.0);
            if speed > 0.05 {
                self.bodies.push(body, inwards * speed);
                pushes.push(Push { body: bodies::id_of(body), velocity: wire::vector3(inwards * speed) });
            }
        }
        Ok(Shift { x: moved.translation.x, z: moved.translation.z })
    }

    fn cast(&self, ray: &RayRequest) -> Result<RayEnd, InvalidRequest> {
        let (from, to) = (checked::point(wire::vec3(ray.from))?, checked::point(wire::vec3(ray.to))?);
        let met = (from != to)
            .then(|| self.world.cast_ray(&Ray::new(from, to - from), 1.0, true, above_ground()))
            .flatten();
        let body = met.and_then(|(collider, _)| self.world.colliders[collider].parent());
        let body = body.map(|body| bodies::id_of(&self.world.bodies[body])).unwrap_or_default();
        Ok(RayEnd { fraction: met.map(|(_, fraction)| fraction), body })
    }
}

fn above_ground<'a>() -> QueryFilter<'a> {
    QueryFilter::new().groups(InteractionGroups::all().with_filter(!GROUND))
}

#[cfg(test)]
mod tests {
    use marchland_cluster_proto::SolidTile;
    use marchland_space::{Footprint, Solid, Vec2, yaw_of};

    use super::*;

    /// Gives the scene's one tile, and returns how far a ray gets of 10 m eastwards, 1 m up.
    fn reach(scene: &mut Scene, solids: &[Solid], triangles: &[f32]) -> Result<Option<f32>, InvalidRequest> {
        let tile = SolidTile {
            x: 0,
            z: 0,
            solids: solids.iter().map(|&it| it.into()).collect(),
            triangles: triangles.into(),
        };
        let ray = RayRequest { from: wire::vector3(Vec3::Y), to: wire::vector3(Vec3::new(10.0, 1.0, 0.0)) };
        let request =
            StepRequest { tiles: vec![tile], rays: vec![ray], seconds: 0.1, ..StepRequest::default() };
        scene
            .step(request)
            .map(|response| response.rays[0].fraction.map(|share| (share * 100.0).round() / 10.0))
    }

    fn block(half: Vec2, yaw: f32) -> Solid {
        Solid { base: Vec3::X * 5.0, height: 2.0, rise: 0.0, footprint: Footprint::Box { half, yaw } }
    }

    #[test]
    fn a_ray_meets_what_a_tile_holds_and_not_what_it_held() {
        let (scene, block) = (&mut Scene::default(), block(Vec2::new(1.0, 2.0), yaw_of(Vec2::X)));
        assert_eq!(reach(scene, &[block], &[]), Ok(Some(3.0)));
        assert_eq!(reach(scene, &[Solid { rise: 2.0, ..block }], &[]), Ok(Some(5.0)));
        assert_eq!(reach(scene, &[], &[7.0, 0.0, -1.0, 7.0, 0.0, 1.0, 7.0, 3.0, 0.0]), Ok(Some(7.0)));
        assert_eq!(reach(scene, &[], &[]), Ok(None));
    }

    #[test]
    fn nonsense_is_refused() {
        for solid in [
            Solid::cylinder(Vec3::ZERO, 1.0, f32::NAN),
            block(Vec2::ZERO, 0.0),
            block(Vec2::ONE, f32::INFINITY),
        ] {
            assert!(reach(&mut Scene::default(), &[solid], &[]).is_err());
        }
        assert!(reach(&mut Scene::default(), &[], &[f32::NAN; 9]).is_err());
    }
}
