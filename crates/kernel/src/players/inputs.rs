//! What players have sent for this tick.

use std::mem::take;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::PlayerInput;
use marchland_space::EntityId;

use crate::{
    context::Incoming,
    entity::{self, Character, Session},
};

/// From their characters' current logins only. It is empty after the input phase.
#[derive(Resource, Default)]
pub struct Inputs(pub(super) Vec<(Entity, PlayerInput)>);

impl Inputs {
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &PlayerInput)> {
        self.0.iter().map(|(entity, sent)| (*entity, sent))
    }
}

/// Drops what was sent for characters that are elsewhere; their gateways will send it again.
pub(crate) fn accept_inputs(world: &mut World) {
    let sent = take(&mut world.resource_mut::<Incoming>().0.players);
    let mut accepted = Vec::with_capacity(sent.len());
    accepted.extend(sent.into_iter().filter_map(|input| {
        let entity = entity::find(world, EntityId::try_from(&input.character).ok()?)?;
        let behind = world.get::<Character>(entity)?.generation.checked_sub(input.generation)?;
        let Session(session) = world.get_mut::<Session>(entity)?.into_inner();
        session.is_changing_gateway &= behind > 0;
        let is_current = behind <= u64::from(session.is_changing_gateway);
        (is_current && session.kicked.is_none()).then_some((entity, input))
    }));
    world.resource_mut::<Inputs>().0 = accepted;
}
