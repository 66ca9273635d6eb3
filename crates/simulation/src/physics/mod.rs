//! One exchange a tick with the physics service. Its answer is the last word; without one, steps stand
//! as they were taken, rays meet only what the region knows by itself, and bodies hold still until a late one comes.

pub mod bodies;
pub mod rays;
pub mod scene;
pub mod sweeps;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{StepRequest, StepResponse};

use self::{
    bodies::Known,
    rays::Rays,
    scene::{Builder, Scene},
    sweeps::Sweeps,
};
use crate::{
    land::Terrain,
    setting::{Setting, Tick},
    spatial::SpatialIndex,
};

#[derive(Resource, Default)]
pub struct Exchange {
    pub request: Option<StepRequest>,
    has_asked: bool,
    pub response: Option<StepResponse>,
    /// To earlier ticks' requests.
    pub late: Vec<StepResponse>,
}

pub fn prepare_request(
    (tick, setting, terrain, index): (Res<Tick>, Res<Setting>, Res<Terrain>, Res<SpatialIndex>),
    (mut exchange, mut scene): (ResMut<Exchange>, ResMut<Scene>),
    (mut sweeps, rays, bodies): (ResMut<Sweeps>, Res<Rays>, Known),
) {
    let request = StepRequest {
        tick: tick.number,
        seconds: tick.seconds,
        gravity: setting.movement.gravity,
        wants_all_bodies: scene.has_missed_an_answer,
        ..StepRequest::default()
    };
    let mut builder = Builder { request, scene: &mut scene, setting: &setting, terrain: &terrain };
    sweeps.ask(&mut builder, &index);
    rays.ask(&mut builder);
    exchange.has_asked =
        !builder.request.sweeps.is_empty() || !builder.request.rays.is_empty() || bodies.are_astir();
    if exchange.has_asked {
        builder.show_bodies(bodies.states());
        exchange.request = Some(builder.request);
    }
}

pub fn take_answer(mut exchange: ResMut<Exchange>, mut scene: ResMut<Scene>, mut rays: ResMut<Rays>) {
    if exchange.has_asked {
        scene.has_missed_an_answer = exchange.response.is_none();
    }
    rays.answer(
        exchange.response.as_mut().map(|response| std::mem::take(&mut response.rays)).unwrap_or_default(),
    );
}
