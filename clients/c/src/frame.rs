//! All that changes from frame to frame, as plain structs.

use std::time::Instant;

use marchland_client_core::{Entity, Scene};
use marchland_protocol::OwnState;
use marchland_space::{Vec3, Vec3Swizzles, wire, yaw_of};

use crate::{MlEntity, MlFrame, MlOwnPose, MlOwnState, changes::Handles};

/// Kept, so that a frame allocates nothing.
#[derive(Default)]
pub struct Arrays {
    entities: Vec<MlEntity>,
    resources: Vec<f32>,
}

impl Arrays {
    pub fn frame(&mut self, now: Instant, scene: &Scene, handles: &Handles, correction: f32) -> MlFrame {
        let drawn = |entity: &Entity| Some(drawn(now, scene, entity, handles.of(entity.id)?));
        self.entities.clear();
        self.entities.extend(scene.replica().entities().filter_map(drawn));
        self.resources.clear();
        self.resources
            .extend(scene.catalogue().resources.iter().map(|it| scene.resource(&it.id).unwrap_or(0.0)));
        MlFrame {
            tick: scene.tick(),
            server_time: scene.server_time(now).as_secs_f64(),
            round_trip: scene.round_trip().unwrap_or_default().as_secs_f32(),
            correction,
            slowdown: scene.slowdown(),
            own_pose: own_pose(now, scene),
            own: scene.own().into(),
            entities: self.entities.as_ptr(),
            entity_count: self.entities.len(),
            resources: self.resources.as_ptr(),
            resource_count: self.resources.len(),
        }
    }
}

fn drawn(now: Instant, scene: &Scene, entity: &Entity, handle: u32) -> MlEntity {
    let (pose, health, demeanour) =
        (scene.pose_of(now, entity), entity.health.unwrap_or_default(), entity.demeanour.unwrap_or_default());
    MlEntity {
        handle,
        position: pose.position.into(),
        rotation: pose.rotation.into(),
        health: health.current,
        max_health: health.max,
        animation: entity.pose.animation.try_into().unwrap_or(0),
        blend: entity.pose.blend.try_into().unwrap_or(u8::MAX),
        emotion: demeanour.emotion() as u8,
        stance: demeanour.stance() as u8,
        behaviour: demeanour.behaviour() as u8,
    }
}

fn own_pose(now: Instant, scene: &Scene) -> MlOwnPose {
    let mover = scene.own_pose(now);
    let carried = scene.replica().entity(scene.possessed()).filter(|_| scene.own().carried);
    let (position, yaw) = carried
        .map(|entity| scene.pose_of(now, entity))
        .map_or((mover.position, mover.yaw), |it| (it.position, yaw_of((it.rotation * Vec3::Z).xz())));
    let motion = mover.motion;
    MlOwnPose {
        position: position.into(),
        velocity: motion.velocity.into(),
        yaw,
        grounded: motion.grounded,
        afloat: motion.afloat,
    }
}

impl From<&OwnState> for MlOwnState {
    fn from(own: &OwnState) -> Self {
        let motion = own.motion.unwrap_or_default();
        Self {
            position: wire::vec3(own.position).into(),
            velocity: wire::vec3(motion.velocity).into(),
            yaw: own.yaw,
            move_speed: own.move_speed,
            energy: own.energy,
            mana: own.mana,
            attack_cooldown: own.attack_cooldown,
            ability_cooldown: own.ability_cooldown,
            stunned_for: own.stunned_for,
            harvest_progress: own.harvest_progress.unwrap_or(-1.0),
            respawn_in: own.respawn_in.unwrap_or(-1.0),
            handoffs: own.handoffs,
            teleports: own.teleports,
            grounded: motion.grounded,
            afloat: motion.afloat,
            saving_paused: own.saving_paused,
            possessing: own.possessing,
            carried: own.carried,
        }
    }
}
