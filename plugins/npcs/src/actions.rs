//! What an NPC has decided to do to more than itself. Actions are carried out in the order of ids, because
//! the order of decisions is not fixed.

use std::collections::BTreeMap;

use marchland_kernel::{
    entity::{self, Departure, Departures},
    fields::{self, StoredFields},
    items::BAG,
    prelude::*,
    quota,
    space::ObjectId,
    value::Value,
};
use marchland_vitals::Health;

use crate::mind::GOAL;

pub enum Action {
    Say(String),
    /// Only an object's own region can give its yield, so a gatherer goes there first.
    CrossInto(RegionId),
    Harvest(ObjectId),
    Unload,
    LeapTo(Vec3),
    /// It is at the goal that a script gave it.
    Arrive(Vec3),
    /// Its corpse has lain long enough.
    Decay,
}

#[derive(Resource, Default)]
pub struct Actions(pub BTreeMap<EntityId, Action>);

pub fn carry_out_actions(world: &mut World) {
    for (id, action) in std::mem::take(&mut world.resource_mut::<Actions>().0) {
        let Some(entity) = entity::find(world, id) else { continue };
        match action {
            Action::Decay | Action::Unload
                if quota::is_full(world)
                    && world.get::<Containers>(entity).is_some_and(|held| held.item_count() > 0) => {}
            Action::Decay => destroy(world, entity),
            // It was killed after it had decided.
            _ if !world.entity(entity).expect::<Health>().is_alive() => {}
            Action::Say(text) => marchland_chat::speak_as(world, entity, text),
            Action::CrossInto(region) => {
                _ = world.resource_mut::<Departures>().0.insert(id, Departure::Handoff(region))
            }
            // It has been given another since it decided.
            Action::Arrive(goal) if StoredFields::of(world.entity(entity)).vector(&GOAL) != Some(goal) => {}
            Action::Arrive(goal) => {
                fields::set(world, entity, GOAL, None);
                marchland_scripts::tell(world, entity, "arrived", || [("goal", Some(Value::Vector(goal)))]);
            }
            Action::Harvest(object) => {
                if let Some(parcel) = marchland_harvest::deplete(world, object) {
                    items::receive(world, entity, parcel);
                }
            }
            Action::Unload => {
                let stacks = items::take_all(world, entity, BAG, Reason::Drop);
                items::spill(world, entity, stacks);
            }
            Action::LeapTo(point) => {
                teleport(world, entity, world.resource::<RegionInfo>().id.zone, Some(point))
            }
        }
    }
}
