//! Props that are solid. A prop stores its shape as a field; the kernel has it as a fixture, where it is in the zone.

mod overlap;
mod shape;

use bevy_ecs::query::Allow;
use marchland_kernel::{
    entity::{Dormant, Fixture},
    family,
    fields::{self, FieldChanged, StoredFields},
    fixtures,
    prelude::*,
    properties::{Placed, Placing},
    travel::Arrived,
    value::{Field, to_value},
};
use marchland_scripts::{
    ScriptApi,
    scripting::{Holds, Property},
};

pub use crate::{overlap::is_free, shape::Shape};

const SOLID: Field = Field::property("solid");
/// More than a family can have.
const MAX_ANCESTORS: usize = 16;

pub struct SolidsPlugin;

impl Plugin for SolidsPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        let check = |game: &Game, value: &_| Shape::solid_of(game, value).map(drop);
        region.script_property(Property::new("solid", SOLID, Holds::Checked(check), &["prop"]));
        region.script_api(overlap::install);

        region.listen(follow_field);
        region.listen(follow_placement);
        region.listen(|world, it: &mut Arrived| refresh(world, it.entity));
        // A model may have another shape in this version of the game.
        region.listen(|world, _: &mut Loaded| {
            let all =
                Vec::from_iter(world.query_filtered::<Entity, (With<Fixture>, Allow<Dormant>)>().iter(world));
            all.into_iter().for_each(|entity| refresh(world, entity));
        });
        region.system(Phase::PostUpdate, follow_moves).last();
    }
}

/// Makes a prop solid, with its position as the middle of the base, or takes its solid away.
pub fn set_solid(world: &mut World, prop: Entity, shape: Option<&Shape>) -> Result<(), String> {
    shape.iter().try_for_each(|shape| shape.solid(&world.resource::<RegionInfo>().game).map(drop))?;
    if world.entity(prop).kind() != EntityKind::Prop {
        return Err("only a prop can be solid".into());
    }
    fields::set(world, prop, SOLID, to_value(&shape));
    Ok(())
}

fn follow_field(world: &mut World, FieldChanged { entity, field, .. }: &mut FieldChanged) {
    if [SOLID, Field::ServerOnly, Field::OnlyFor].contains(field) {
        refresh(world, *entity);
    }
}

fn follow_placement(world: &mut World, &mut Placed { entity, how }: &mut Placed) {
    match how {
        Placing::Retied => {
            family::members(world, entity).into_iter().for_each(|member| refresh(world, member))
        }
        _ => refresh(world, entity),
    }
}

/// For the moves that another plugin makes by itself.
fn follow_moves(world: &mut World, moved: &mut QueryState<Entity, (With<Fixture>, Changed<Placement>)>) {
    Vec::from_iter(moved.iter(world)).into_iter().for_each(|entity| refresh(world, entity));
}

fn refresh(world: &mut World, entity: Entity) {
    let parts = world.entity(entity);
    let shape = StoredFields::of(parts).get(&SOLID);
    if shape.is_none() && !parts.contains::<Fixture>() {
        return;
    }
    // A mover or a body would be caught in what it carries.
    let mut lineage =
        std::iter::successors(Some(entity), |&child| family::parent_of(world, child)).take(MAX_ANCESTORS);
    let shape = shape.filter(|_| lineage.all(|it| world.entity(it).kind() == EntityKind::Prop));
    let solid = shape.and_then(|shape| Shape::solid_of(&world.resource::<RegionInfo>().game, shape).ok());
    let &Placement { position, yaw } = parts.expect();
    fixtures::set_solid(world, entity, solid.map(|solid| solid.placed(position, yaw)));
}
