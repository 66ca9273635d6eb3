//! What an NPC has decided to do to more than itself. Deeds are carried out in the order of ids, because
//! the order of decisions is not fixed.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Reason;
use marchland_scripting::{Field, Value};
use marchland_space::{EntityId, ObjectId, RegionId, Vec2, Vec3};

use crate::{
    entity::{
        self, Departure, Departures, Parts,
        traits::{self, Traits},
    },
    harvest::objects,
    items::{self, ground, inventory::Inventory},
    players::chat,
    quota,
    scripts::rules,
    setting::Setting,
    spawners,
    vitals::Health,
    zones::travel,
};

pub enum Deed {
    Say(String),
    /// Only an object's own region can give its yield, so a gatherer goes there first.
    CrossInto(RegionId),
    Harvest(ObjectId),
    Unload,
    LeapTo(Vec2),
    /// It is at the goal that a script gave it.
    Arrive(Vec3),
    /// Its corpse has lain long enough.
    Decay,
}

#[derive(Resource, Default)]
pub struct Deeds(pub(super) BTreeMap<EntityId, Deed>);

pub fn carry_out_deeds(world: &mut World) {
    for (id, deed) in std::mem::take(&mut world.resource_mut::<Deeds>().0) {
        let Some(entity) = entity::find(world, id) else { continue };
        match deed {
            Deed::Decay | Deed::Unload
                if quota::is_full(world)
                    && world.get(entity).is_some_and(|bag| !Inventory::is_empty(bag)) => {}
            Deed::Decay => spawners::destroy(world, entity),
            // It was killed after it had decided.
            _ if !world.entity(entity).part::<Health>().is_alive() => {}
            Deed::Say(text) => chat::speak_as(world, entity, text),
            Deed::CrossInto(region) => {
                _ = world.resource_mut::<Departures>().0.insert(id, Departure::Handoff(region))
            }
            // It has been given another since it decided.
            Deed::Arrive(goal) if Traits::of(world.entity(entity)).vector(&Field::Goal) != Some(goal) => {}
            Deed::Arrive(goal) => {
                traits::set(world, entity, Field::Goal, None);
                rules::tell(world, entity, "arrived", || [("goal", Some(Value::Vector(goal)))]);
            }
            Deed::Harvest(object) => {
                if let Some(parcel) = objects::deplete(world, object) {
                    items::receive(world, entity, parcel, None);
                }
            }
            Deed::Unload => {
                let stacks = items::empty_bag(world, entity, Reason::Drop);
                ground::scatter(world, entity, stacks);
            }
            Deed::LeapTo(point) => {
                travel::teleport(world, entity, world.resource::<Setting>().region.zone, Some(point))
            }
        }
    }
}
