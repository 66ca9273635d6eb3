//! Props whose bags players open. Every move is a request that the container decides, by letter, so two players at
//! once and a border are the same case. `keeping` is the container's side, and `viewing` the character's.

mod keeping;
mod viewing;

use std::collections::BTreeMap;

use marchland_kernel::{
    dirty,
    fields::{FieldChanged, StoredFields},
    players::ReplyTo,
    prelude::*,
    protocol::{self, SlotItems},
    value::{Field, Value},
};
use marchland_scripts::{
    ScriptApi,
    scripting::{Holds, Property},
};
use serde::{Deserialize, Serialize};

/// A stored field: how many slots it has.
const CONTAINER: Field = Field::property("container");
/// It stays open this far past the reach, so that a step to and fro does not close it.
const SLACK_METRES: f32 = 1.0;
/// All of it goes to each viewer at every change.
const MAX_SLOTS: f64 = 128.0;

pub struct ContainersPlugin;

impl Plugin for ContainersPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        let is_a_size = |_: &Game, it: &Value| match it.number() {
            Some(slots) if slots.fract() == 0.0 && (1.0..=MAX_SLOTS).contains(&slots) => Ok(()),
            _ => Err(format!("a container has a whole number of slots, from 1 to {MAX_SLOTS}")),
        };
        region.script_property(Property::new("container", CONTAINER, Holds::Checked(is_a_size), &["prop"]));
        region.listen(|world, &mut Spawned { entity }| {
            if capacity(world.entity(entity)).is_some() {
                size_bag(world, entity);
            }
        });
        region.listen(|world, FieldChanged { entity, field, .. }| {
            if *field == CONTAINER {
                size_bag(world, *entity);
                dirty::restate(world, *entity);
            }
        });
        region.fill(|_, entity, shown: &mut protocol::Entity| {
            capacity(entity)
                .inspect(|&slots| shown.condition.get_or_insert_default().container_slots = slots);
        });
        keeping::install(region);
        viewing::install(region);
    }
}

/// One time that a character has opened a container: the number of the command that did.
type Opening = ReplyTo;

#[derive(Serialize, Deserialize)]
struct Request {
    reply_to: ReplyTo,
    action: Action,
    /// Of the character, which may not know that the container has been taken far away.
    zone: ZoneId,
    position: Vec3,
}

#[derive(Serialize, Deserialize)]
enum Action {
    Open,
    /// The items are in the letter. They go back to this slot if they are refused.
    Put(u32),
    Take(SlotItems),
}

#[derive(Serialize, Deserialize)]
struct Leave(Opening);

/// What a container tells a viewer. Letters can overtake each other, so each is whole, and says how new it is.
#[derive(Clone, Serialize, Deserialize)]
struct View {
    container: EntityId,
    position: Vec3,
    opening: u64,
    revision: u64,
    /// `None` closes it.
    contents: Option<Contents>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Contents {
    capacity: u32,
    /// The slots that are not empty.
    slots: Vec<(u32, ItemStack)>,
}

impl Contents {
    fn by_slot(&self) -> BTreeMap<u32, ItemStack> {
        self.slots.iter().cloned().collect()
    }
}

fn capacity(entity: EntityRef) -> Option<u32> {
    StoredFields::of(entity).number(&CONTAINER).map(|slots| slots as u32)
}

fn size_bag(world: &mut World, entity: Entity) {
    let slots = capacity(world.entity(entity));
    world.entity_mut(entity).entry::<Containers>().or_default().get_mut().capacity = slots;
}

fn loose_reach(world: &World) -> f32 {
    world.resource::<RegionInfo>().game.players.reach + SLACK_METRES
}

fn no_such_container() -> Error {
    Error::new(ErrorCode::NoSuchTarget, "no such container is nearby")
}
