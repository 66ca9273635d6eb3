//! Hits and pushes, which reach their target in the same way whether it is here or is a ghost.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Effect, Letter, effect::Kind, letter::Body};
use marchland_space::{EntityId, wire};

use super::{ghosts, post};
use crate::{
    combat::hits,
    entity,
    output::saving,
    physics::bodies,
    players::{Character, session::Session},
};

/// Enough to follow a target round a corner where four regions meet. It ends the chase after one that
/// two regions each believe the other to have.
const MAX_HOPS: u32 = 6;

pub fn inflict(world: &mut World, target: EntityId, kind: Kind) {
    receive(world, Effect { target: target.into(), hops: 0, kind: Some(kind) });
}

/// Applies the effect, or sends it after its target.
pub fn receive(world: &mut World, effect: Effect) {
    let Ok(target) = EntityId::try_from(&effect.target) else { return };
    if let Some(entity) = entity::find(world, target) {
        if effect.hops > 0 {
            // The letter is used up by the next commit, so what it did must be in that commit too.
            saving::touch(world, entity);
        }
        match effect.kind {
            // It has left while the blow was on its way.
            Some(Kind::Hit(_))
                if world.entity(entity).contains::<Character>()
                    && !world.entity(entity).contains::<Session>() => {}
            Some(Kind::Hit(hit)) => hits::take(world, entity, hit),
            Some(Kind::Push(velocity)) => bodies::push(world, entity, wire::vec3(Some(velocity))),
            None => {}
        }
    } else if let Some((owner, _)) = ghosts::sight(world, target).filter(|_| effect.hops < MAX_HOPS) {
        post::send(world, owner, Letter::to_region(Body::Effect(Effect { hops: effect.hops + 1, ..effect })));
    }
}
