//! What a strike or a projectile does where it lands.

use marchland_effects::Application;
use marchland_kernel::{
    prelude::*,
    sight::{Figure, SpatialIndex},
};
use marchland_vitals::{Hit, receive_hit};
use serde::{Deserialize, Serialize};

use crate::past::{REWIND_METRES, Target};

/// A hit that is of one of `[abilities]`, or that also puts effects on whom it lands on.
#[derive(Serialize, Deserialize)]
pub struct Blow {
    hit: Hit,
    ability: Option<String>,
    effects: Vec<String>,
}

pub fn deal(world: &mut World, victim: EntityId, hit: Hit, ability: Option<&str>, effects: &[String]) {
    match (ability, effects) {
        (None, []) => mail::send(world, victim, &hit),
        _ => mail::send(
            world,
            victim,
            &Blow { hit, ability: ability.map(Into::into), effects: effects.into() },
        ),
    }
}

pub fn receive(actor: &mut Actor, Blow { hit, ability, effects }: Blow) {
    if receive_hit(actor, hit, ability.as_deref().map(|id| ("ability", id))) {
        for id in &effects {
            marchland_effects::apply(actor.world, actor.entity, Application::of(id, hit.source));
        }
    }
}

pub struct Area {
    pub centre: Vec3,
    /// It reaches only what can be seen from here.
    pub origin: Vec3,
    pub radius: f32,
    pub reaches: u32,
}

impl Area {
    /// By id, as they stood at that moment. 0 is now.
    pub fn victims(&self, world: &World, seen_micros: u64) -> Vec<Figure> {
        let is_reached = |figure: &Figure| {
            let target = Target::as_seen(world, *figure, seen_micros);
            target.seen_at.distance(self.centre) <= self.radius
                && world.resource::<Terrain>().cast(self.origin, target.aim_point(world.resource())).is_none()
        };
        let radius = self.radius + if seen_micros == 0 { 0.0 } else { REWIND_METRES };
        let near = world.resource::<SpatialIndex>().around(self.centre.xz(), radius, self.reaches);
        let mut victims = Vec::from_iter(near.copied().filter(is_reached));
        victims.sort_by_key(|figure| figure.id);
        victims
    }
}
