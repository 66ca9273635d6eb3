mod accounts;
mod admin;
mod areas;
mod backend;
mod backups;
mod borders;
mod budgets;
#[path = "../../plugins/chat/tests/cluster.rs"]
mod chat;
mod default_game;
mod erasure;
mod failover;
#[path = "../../plugins/combat/tests/cluster.rs"]
mod fights;
mod grants;
#[path = "../../plugins/harvest/tests/cluster.rs"]
mod harvest;
#[path = "../../plugins/inventory/tests/cluster.rs"]
mod items;
mod ledger;
mod limits;
mod moderation;
#[path = "../../plugins/movement/tests/cluster.rs"]
mod movement;
mod moves;
mod notices;
#[path = "../../plugins/npcs/tests/cluster.rs"]
mod npcs;
#[path = "../../plugins/physics/tests/cluster.rs"]
mod physics;
mod quotas;
mod records;
mod recovery;
mod relief;
mod renames;
mod replication_property;
mod reshaping;
mod roles;
#[path = "../../plugins/scripts/tests/cluster/mod.rs"]
mod scripts;
mod sessions;
#[path = "../../plugins/trade/tests/cluster.rs"]
mod trades;
mod views;
#[path = "../../plugins/portals/tests/cluster.rs"]
mod zones;

use bytes::Bytes;
use marchland_protocol::{
    DropItems, GiveItems, MoveItems, PickUp, ScriptEvent, StartHarvest, Value, command::Action,
};
use marchland_space::{EntityId, ObjectId, Vec3};

/// Makes a zone of just two regions, with the border along x = 0.
const TWO_REGIONS: &str = "bounds = { centre = [0, 200], size = [800, 400] }";

#[track_caller]
fn assert_near(actual: Vec3, x: f32, z: f32) {
    assert!(actual.distance(Vec3::new(x, 0.0, z)) < 0.01, "{actual} is not at ({x}, {z})");
}

fn drop_items(slot: u32, quantity: u32) -> Action {
    Action::DropItems(DropItems { slot, quantity })
}

fn pick_up(target: &Bytes) -> Action {
    Action::PickUp(PickUp { target: target.clone() })
}

fn give(slot: u32, quantity: u32, to: EntityId) -> Action {
    Action::GiveItems(GiveItems { slot, quantity, target: to.into() })
}

fn move_items(from: u32, to: u32) -> Action {
    Action::MoveItems(MoveItems { from, to })
}

fn emit(name: &str, data: impl Into<Value>) -> Action {
    Action::Emit(ScriptEvent::new(name, data))
}

fn start_harvest(object: ObjectId) -> Action {
    Action::StartHarvest(StartHarvest { object: Some(object.into()) })
}
