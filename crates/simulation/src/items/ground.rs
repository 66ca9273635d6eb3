//! Items that lie on the ground.

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{
    EntityRecord, GroundItemClaim, GroundItemRecord, Letter, Reason, Settlement, entity_record::Role,
    letter::Body,
};
use marchland_protocol::{CommandResult, EntityKind, Error, ErrorCode};
use marchland_space::{EntityId, Land, Rect, Vec2, Vec3, Vec3Swizzles, wire};

use super::{
    inventory::Inventory,
    ledger::{self, Parcel},
};
use crate::{
    border::{
        ghosts,
        post::{self, settle},
    },
    entity::{
        self, Departure, Departures, Entities, NetId, Parts,
        traits::{Carried, Traits},
    },
    land::Terrain,
    movement::{Movement, Placement},
    output::audience,
    players::{
        Actor,
        commands::{Outcome, refused},
    },
    points::inside,
    quota,
    setting::{Dice, Setting, Tick},
};

/// With this many ground items in a region, players can drop no more. What must fall still does.
const MAX_LITTER: usize = 4096;

#[derive(Component)]
pub struct GroundItem(pub GroundItemRecord);

/// It has been picked up in this tick, so its stack is only a copy, for the hooks that it leaves.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Taken;

pub fn drop_items(actor: &mut Actor, slot: u32, quantity: u32) -> Result<Outcome, Error> {
    if actor.world.resource::<Entities>().count(EntityKind::GroundItem) >= MAX_LITTER
        || quota::is_full(actor.world)
    {
        return Err(Error::new(ErrorCode::Busy, "too much lies on the ground around here"));
    }
    let parcel = super::take(actor, slot, quantity, Reason::Drop)?;
    let items = parcel.items().clone();
    let ground_item = put_down(actor.world, actor.entity, parcel, Vec2::ZERO).into();
    Ok(Outcome::Done(CommandResult { items: Some(items), ground_item, ..CommandResult::default() }))
}

/// Leaves `items` at the feet of an entity, or on the ground below it or `aside` of it.
pub fn put_down(world: &mut World, owner: Entity, items: Parcel, aside: Vec2) -> EntityId {
    let (owner, terrain) = (world.entity(owner), world.resource::<Terrain>());
    let mut position = owner.part::<Placement>().position;
    if aside != Vec2::ZERO
        || owner.get::<Movement>().is_none_or(|it| !it.motion.grounded)
        || owner.contains::<Carried>()
    {
        let spot = terrain.short_of_walls(position, position + Vec3::new(aside.x, 0.0, aside.y));
        // One that has yet to be handed off may be further away than the region knows the ground.
        let point = inside(terrain.layout().bounds, spot.xz());
        position = Vec3::new(point.x, terrain.ground_at(point).unwrap_or(position.y), point.y);
    }
    put_at(
        world,
        position,
        items,
        (!audience::is_restricted(Traits::of(owner))).then(|| owner.part::<NetId>().0),
    )
}

pub fn put_at(world: &mut World, position: Vec3, items: Parcel, dropped_by: Option<EntityId>) -> EntityId {
    let id = world.resource_mut::<Dice>().0.new_id();
    let role = Some(role(world, (id, position), items, dropped_by));
    let record =
        EntityRecord { id: id.into(), position: wire::vector3(position), role, ..EntityRecord::default() };
    entity::spawn(world, record);
    id
}

/// For an entity that is about to be spawned with this id, at this position.
pub fn role(
    world: &mut World,
    (id, position): (EntityId, Vec3),
    items: Parcel,
    dropped_by: Option<EntityId>,
) -> Role {
    Role::GroundItem(GroundItemRecord {
        stack: Some(items.hand_to(world, ledger::ground_at(id, position))),
        expires_at_millis: world
            .resource::<Tick>()
            .millis_in(world.resource::<Setting>().game.ground_items.lifetime),
        dropped_by: dropped_by.map(Into::into).unwrap_or_default(),
    })
}

/// Leaves several stacks apart from each other, so that each can be seen.
pub fn scatter(world: &mut World, owner: Entity, stacks: Vec<Parcel>) {
    for items in stacks {
        let aside = world.resource_mut::<Dice>().0.roll().point_in(Rect::around(Vec2::ZERO, 0.8));
        put_down(world, owner, items, aside);
    }
}

pub fn pick_up(actor: &mut Actor, command: u64, target: &Bytes) -> Result<Outcome, Error> {
    let (owner, seen) = EntityId::try_from(target)
        .ok()
        .filter(|&id| actor.may_know_of(id))
        .and_then(|id| ghosts::sight_item(actor.world, id))
        .ok_or_else(gone)?;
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
    let found = EntityId::try_from(&claim.ground_item).ok().and_then(|id| {
        let entity = entity::find(world, id)?;
        Some((id, entity, world.get::<GroundItem>(entity)?.0.stack.clone()?))
    });
    let Some((id, entity, items)) = found else {
        return settle(world, claim.reply_to, refused(gone()), Settlement::default());
    };
    world.resource_mut::<Departures>().0.insert(id, Departure::Destroyed);
    world.entity_mut(entity).insert(Taken);
    let claimant = claim.reply_to.clone().unwrap_or_default().character;
    let items =
        Some(Parcel::out_of(ledger::keeper(world, entity), items, Reason::PickUp).enclose(world, claimant));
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
