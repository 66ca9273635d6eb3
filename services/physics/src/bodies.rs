//! A scene's rigid bodies, by the ids that their region knows them by.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use marchland_cluster_proto::{BodyMotion, BodyState, Quaternion, SceneBody};
use marchland_space::{Quat, Vec3, wire};
use rapier3d::prelude::*;

use crate::checked::{self, InvalidRequest};

/// Stacks need steps at least this short, whatever the tick rate.
const MAX_STEP_SECONDS: f32 = 1.0 / 60.0;
/// Without it a barrel on a slope would never come to rest.
const ROLLING_DRAG: f32 = 2.0;

#[derive(Default)]
pub struct Bodies {
    handles: BTreeMap<u128, RigidBodyHandle>,
    /// Those that the next response must speak of, even if they are asleep by then.
    stirred: BTreeSet<u128>,
}

fn key(id: &Bytes) -> Result<u128, InvalidRequest> {
    id[..].try_into().map(u128::from_be_bytes).map_err(|_| InvalidRequest("a body's id is not 16 bytes"))
}

pub fn id_of(body: &RigidBody) -> Bytes {
    Bytes::copy_from_slice(&body.user_data.to_be_bytes())
}

impl Bodies {
    pub fn is_empty(&self) -> bool {
        self.handles.is_empty()
    }

    pub fn remove(&mut self, world: &mut PhysicsWorld, id: &Bytes) -> Result<(), InvalidRequest> {
        self.handles.remove(&key(id)?).map(|handle| world.remove_body(handle));
        Ok(())
    }

    /// A body that is there already keeps its shape, and its contacts.
    pub fn set(
        &mut self,
        world: &mut PhysicsWorld,
        sent: &SceneBody,
    ) -> Result<ColliderHandle, InvalidRequest> {
        let state = sent.state.as_ref().ok_or(InvalidRequest("a body has no state"))?;
        let (key, motion) = (key(&state.id)?, state.motion.unwrap_or_default());
        let rotation = motion.rotation.map(|Quaternion { x, y, z, w }| Quat::from_xyzw(x, y, z, w));
        let rotation = rotation
            .filter(|it| it.is_normalized())
            .ok_or(InvalidRequest("a rotation is not of unit length"))?;
        let pose = Pose::from_parts(checked::point(wire::vec3(state.position))?, rotation);
        let (velocity, spin) =
            (checked::point(wire::vec3(motion.velocity))?, checked::point(wire::vec3(motion.spin))?);

        if let Some(&handle) = self.handles.get(&key) {
            let body = &mut world.bodies[handle];
            body.set_position(pose, !motion.asleep);
            body.set_linvel(velocity, !motion.asleep);
            body.set_angvel(spin, !motion.asleep);
        } else {
            let collider = checked::shape(sent.shape.unwrap_or_default().into())?
                .mass(checked::within(sent.mass, 1e-3..=1e6)?)
                .friction(checked::within(sent.friction, 0.0..=10.0)?)
                .restitution(checked::within(sent.bounce, 0.0..=1.0)?);
            let body =
                RigidBodyBuilder::dynamic().pose(pose).linvel(velocity).angvel(spin).sleeping(motion.asleep);
            let body = body.angular_damping(ROLLING_DRAG).ccd_enabled(true).user_data(key);
            self.handles.insert(key, world.insert(body, collider).0);
        }
        self.stirred.extend((!motion.asleep).then_some(key));
        Ok(world.bodies[self.handles[&key]].colliders()[0])
    }

    /// Makes it move at least as fast as `velocity`, in that direction.
    pub fn push(&mut self, body: &mut RigidBody, velocity: Vec3) {
        let direction = velocity.normalize_or_zero();
        body.set_linvel(body.linvel() + direction * (velocity - body.linvel()).dot(direction).max(0.0), true);
        self.stirred.insert(body.user_data);
    }

    /// Returns those that have moved, or `all`. Costs nothing while all are asleep.
    pub fn advance(&mut self, world: &mut PhysicsWorld, seconds: f32, all: bool) -> Vec<BodyState> {
        if !self.stirred.is_empty() || world.active_bodies().next().is_some() {
            let steps = (seconds / MAX_STEP_SECONDS - 0.01).ceil().max(1.0);
            world.integration_parameters.dt = seconds / steps;
            self.note_awake(world);
            for _ in 0..steps as u32 {
                world.step();
                self.note_awake(world);
            }
        }
        self.stirred.extend(self.handles.keys().take(if all { usize::MAX } else { 0 }));
        let moved = std::mem::take(&mut self.stirred).into_iter().filter_map(|key| self.handles.get(&key));
        moved.map(|&handle| state_of(&world.bodies[handle])).collect()
    }

    fn note_awake(&mut self, world: &PhysicsWorld) {
        self.stirred.extend(world.active_bodies().map(|(_, body)| body.user_data));
    }
}

fn state_of(body: &RigidBody) -> BodyState {
    let [x, y, z, w] = body.rotation().normalize().to_array();
    let motion = BodyMotion {
        rotation: Some(Quaternion { x, y, z, w }),
        velocity: wire::vector3(body.linvel()),
        spin: wire::vector3(body.angvel()),
        asleep: body.is_sleeping(),
    };
    BodyState { id: id_of(body), position: wire::vector3(body.translation()), motion: Some(motion) }
}
