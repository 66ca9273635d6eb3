//! NPCs that stroll about their home, blind to borders.

use std::f32::consts::{PI, TAU};

use bevy_ecs::prelude::*;
use marchland_space::{Intent, Random, Vec2, Vec3Swizzles, facing, wire, yaw_of};

use super::Npc;
use crate::{
    movement::{Body, Stepper},
    setting::Tick,
};

#[derive(Component)]
pub struct Wanderer {
    leash: f32,
    turn_every: f32,
    rest_share: f32,
}

impl From<&marchland_game::Npc> for Wanderer {
    fn from(kind: &marchland_game::Npc) -> Self {
        Self { leash: kind.leash, turn_every: kind.turn_every, rest_share: kind.rest_share }
    }
}

/// NPCs hold still while nobody can see them. Otherwise each that crossed a border would wake a
/// region, whose NPCs would wake the next, and the world would never sleep.
pub fn is_watched(tick: Res<Tick>) -> bool {
    tick.watched
}

pub fn walk_wanderers(tick: Res<Tick>, mut stepper: Stepper, mut npcs: Query<(Body, &Wanderer, &mut Npc)>) {
    for (mut body, habits, npc) in &mut npcs {
        let npc = &mut npc.into_inner().0;
        let mut random = Random::new(body.id.0.seed()).with(tick.number);
        if tick.count_down(&mut npc.decide_in) {
            npc.decide_in = habits.turn_every * random.between(0.5, 1.5);
            npc.resting = random.unit() < habits.rest_share;
            let way_home = (wire::vec3(npc.home) - body.placement.position).xz();
            let strayed = way_home.length() > habits.leash;
            body.placement.yaw = if strayed { yaw_of(way_home) } else { random.between(0.0, TAU) };
        }

        let motion = body.movement.motion;
        if npc.resting && motion.grounded && motion.velocity.xz() == Vec2::ZERO {
            continue;
        }
        let direction = if npc.resting { Vec2::ZERO } else { facing(body.placement.yaw) };
        if stepper.step(&mut body, Intent::walk(direction), &mut 0.0).blocked {
            body.placement.yaw += PI + random.between(-1.0, 1.0);
        }
    }
}
