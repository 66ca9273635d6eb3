//! What scripts can read and set of a mover.

use marchland_kernel::{
    family::Carried,
    fields,
    game::Locomotion,
    prelude::*,
    protocol,
    space::{Land, Motion},
    value::{Field, Value, from_value},
};
use marchland_scripts::{
    ScriptApi,
    scripting::{Holds, Property, kinds},
};

use crate::{
    mover::Movement,
    rules::{LOCOMOTION, SETTINGS, SPEED},
};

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

    let is_a_locomotion =
        |_: &Game, it: &Value| from_value::<Locomotion>(Some(it)).map(drop).map_err(|it| it.to_string());
    region.script_property(Property::new(
        "locomotion",
        LOCOMOTION,
        Holds::Checked(is_a_locomotion),
        kinds::LIVING,
    ));
    for setting in SETTINGS {
        // Widened, since a limit such as 0.1 is a little more as a 32-bit float.
        let [least, most] =
            <[f32; 2]>::from(setting.range.into_inner()).map(|it| (f64::from(it) * 1e3).round() / 1e3);
        let holds = Holds::NumberOrNil(least, most);
        region.script_property(Property::new(
            setting.property,
            Field::property(setting.key),
            holds,
            kinds::LIVING,
        ));
    }

    region.script_function("Zone.floor", |world, position: Vec3| {
        Ok(world.resource::<Terrain>().floor_under(position))
    });
    region.script_function("Zone.water", |world, position: Vec3| {
        let terrain = world.resource::<Terrain>();
        Ok(terrain.water_at(position).filter(|&surface| surface > terrain.floor_under(position).y))
    });
}

fn mode_of(entity: EntityRef) -> Option<Value> {
    let movement = entity.get::<Movement>()?;
    Some(Value::from(match (movement.motion, movement.locomotion) {
        _ if entity.contains::<Carried>() => "carried",
        (_, protocol::Locomotion::Fly) => "flying",
        (Motion { afloat: true, .. }, protocol::Locomotion::Boat | protocol::Locomotion::Vehicle) => {
            "sailing"
        }
        (Motion { afloat: true, .. }, _) => "swimming",
        (Motion { grounded: true, .. }, protocol::Locomotion::Vehicle) => "driving",
        (Motion { grounded: true, .. }, _) => "walking",
        (Motion { velocity, .. }, _) if velocity.y > 0.0 => "jumping",
        _ => "falling",
    }))
}
