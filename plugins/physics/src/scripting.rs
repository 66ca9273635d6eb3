//! What scripts can do with bodies.

use marchland_kernel::{
    prelude::*,
    value::{Field, Value, codec::Packet},
};
use marchland_scripts::{
    Blueprint, ScriptApi,
    scripting::{
        Spawnable, Task,
        api::{Point, invalid, within},
    },
};
use serde::{Deserialize, Serialize};

use crate::{bodies, config::Bodies, rigid::Rigid};

const MAX_BODIES: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Impulse(Vec3);

pub fn install(region: &mut RegionBuilder) {
    region.field(Field::Velocity, |it| Some(Value::Vector(it.get::<Rigid>()?.motion.velocity))).volatile();
    region.letter("impulse", |actor, Impulse(impulse)| {
        bodies::apply_impulse(actor.world, actor.entity, impulse)
    });
    region.script_api(|api| {
        api.function(":push", |context, (entity, Point(impulse))| {
            context.require_kind(entity, &["body"], "`push`")?;
            within("the impulse", impulse.length().into(), 0.0..=1e9)?;
            context.order(entity, Task::Letter(Packet::of("impulse", &Impulse(impulse))))
        })
    });
    region.listen(spawn);
    region.limit_spawns(EntityKind::Body, MAX_BODIES, "bodies");
    region.script_spawnable(Spawnable {
        key: "body",
        has_quantity: false,
        fields: |game, class, _| match game.tables.get::<Bodies>().and_then(|kinds| kinds.get(class)) {
            Some(_) => Ok(vec![(Field::Kind, "body".into())]),
            None => Err(invalid(format!("game.toml has no [bodies.{class}]"))),
        },
    });
}

fn spawn(world: &mut World, Blueprint { new, .. }: &mut Blueprint) {
    if new.kind == EntityKind::Body {
        let Placement { position, yaw } = &mut new.placement;
        let clearance = world.resource::<Config<Bodies>>()[new.class.as_str()].clearance();
        position.y = position.y.max(world.resource::<Terrain>().floor_under(*position).y + clearance);
        let rigid = Rigid::upright(&new.class, *yaw);
        new.clone().spawn(world, rigid);
    }
}
