//! What scripts can read and set of a mover.

use marchland_kernel::{
    family::Carried,
    fields,
    prelude::*,
    space::Motion,
    value::{Field, Value},
};
use marchland_scripts::{
    ScriptApi,
    scripting::{Holds, Property, kinds},
};

use crate::mover::{Movement, SPEED};

const AIM: Field = Field::property("aim");
const MODE: Field = Field::property("mode");

pub fn install(region: &mut RegionBuilder) {
    region.field(Field::Velocity, |it| Some(Value::Vector(it.get::<Movement>()?.motion.velocity))).volatile();
    region
        .field(AIM, |it| {
            it.contains::<Character>().then(|| Value::Vector(it.expect::<Movement>().motion.aim()))
        })
        .volatile();
    region.field(MODE, mode_of).volatile();
    let speed = region.field(SPEED, |it| Some(it.get::<Movement>()?.speed.into()));
    speed.writable(|world, entity, value| fields::set(world, entity, SPEED, value));
    region.script_property(Property::read_only("aim", AIM));
    region.script_property(Property::read_only("mode", MODE));
    region.script_property(Property::new("speed", SPEED, Holds::NumberOrNil(0.0, 50.0), kinds::CARRIABLE));
}

fn mode_of(entity: EntityRef) -> Option<Value> {
    Some(Value::from(match entity.get::<Movement>()?.motion {
        _ if entity.contains::<Carried>() => "carried",
        Motion { grounded: true, .. } => "walking",
        Motion { velocity, .. } if velocity.y > 0.0 => "jumping",
        _ => "falling",
    }))
}
