//! Items that lie on the ground.

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{
    EntityRecord, GroundItemClaim, GroundItemRecord, Letter, Settlement, entity_record::Role, letter::Body,
};
use marchland_protocol::{CommandResult, Error, ErrorCode, ItemStack};
use marchland_space::{EntityId, Land, Vec3Swizzles, wire};

use super::{inventory::Inventory, settle};
use crate::{
    border::{ghosts, post},
    entity::{self, Departure, Departures, NetId},
    land::Terrain,
    movement::Movement,
    players::{
        Actor,
        commands::{Outcome, refused},
    },
    setting::{Dice, Tick},
};

#[derive(Component)]
pub struct GroundItem(pub GroundItemRecord);

pub fn drop_items(actor: &mut Actor, slot: u32, quantity: u32) -> Result<Outcome, Error> {
    let items = actor.part_mut::<Inventory>().take(slot, quantity)?;
    let ground_item = put_down(actor, items.clone()).into();
    Ok(Outcome::Done(CommandResult { items: Some(items), ground_item, ..CommandResult::default() }))
}

/// Leaves `items` at the actor's feet, or on the ground below them.
pub(super) fn put_down(actor: &mut Actor, items: ItemStack) -> EntityId {
    let mut position = actor.position();
    if !actor.part::<Movement>().motion.grounded {
        position.y = actor.world.resource::<Terrain>().ground_at(position.xz()).unwrap_or(position.y);
    }
    let expires_at_millis = actor.world.resource::<Tick>().millis_in(actor.game().ground_items.lifetime);
    let id = EntityId::random(&mut actor.world.resource_mut::<Dice>().0);
    let role = Some(Role::GroundItem(GroundItemRecord { stack: Some(items), expires_at_millis }));
    let record =
        EntityRecord { id: id.into(), position: wire::vector3(position), role, ..EntityRecord::default() };
    entity::spawn(actor.world, record);
    id
}

pub fn pick_up(actor: &mut Actor, command: u64, target: &Bytes) -> Result<Outcome, Error> {
    let (owner, seen) = ghosts::sight(actor.world, target).ok_or_else(gone)?;
    let items = seen.stack.ok_or_else(gone)?;
    actor.check_reach(wire::vec3(seen.position))?;
    if !actor.part::<Inventory>().has_room_for(&items, &actor.game()) {
        return Err(Error::new(ErrorCode::BagFull, "it does not fit in the bag"));
    }
    let claim = GroundItemClaim { reply_to: actor.reply_to(command), ground_item: seen.id };
    post::send(actor.world, owner, Letter::to_region(Body::GroundItemClaim(claim)));
    Ok(Outcome::Awaiting)
}

/// The first claim to reach the owner wins.
pub fn receive_claim(world: &mut World, claim: GroundItemClaim) {
    let found = EntityId::try_from(&claim.ground_item)
        .ok()
        .and_then(|id| Some((id, world.get::<GroundItem>(entity::find(world, id)?)?.0.stack.clone())));
    let Some((id, items)) = found else {
        return settle(world, claim.reply_to, refused(gone()), Settlement::default());
    };
    world.resource_mut::<Departures>().0.insert(id, Departure::Destroyed);
    let result =
        CommandResult { items: items.clone(), ground_item: claim.ground_item, ..CommandResult::default() };
    settle(world, claim.reply_to, result, Settlement { enclosed: items, ..Settlement::default() });
}

fn gone() -> Error {
    Error::new(ErrorCode::NoSuchTarget, "no such item lies nearby")
}

pub fn expire_ground_items(
    tick: Res<Tick>,
    items: Query<(&NetId, &GroundItem)>,
    mut departures: ResMut<Departures>,
) {
    let expired = items.iter().filter(|(_, item)| item.0.expires_at_millis <= tick.millis);
    departures.0.extend(expired.map(|(id, _)| (id.0, Departure::Destroyed)));
}
