//! A character's side of a harvest. The object's region decides who gets the yield.

pub mod objects;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{HarvestRecord, Letter, ObjectClaim, Reason, letter::Body};
use marchland_protocol::{Error, ErrorCode, HarvestEnded, HarvestOutcome, notice};
use marchland_scripting::Value;
use marchland_space::{EntityId, ObjectId, wire};

use crate::{
    border::post,
    entity::NetId,
    items::{self, inventory::Inventory, ledger::Parcel},
    movement::Placement,
    players::{Actor, Character},
    scripts::rules,
    setting::{Setting, Tick},
};

/// With this many waiting beside a full bag, no harvest begins, or a bag would have no end.
const MAX_WAITING_STACKS: usize = 32;

#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Harvesting(pub HarvestRecord);

impl Harvesting {
    pub fn progress(&self) -> f32 {
        1.0 - self.0.seconds_left / self.0.seconds.max(f32::EPSILON)
    }
}

/// The harvests that ended this tick.
#[derive(Resource, Default)]
pub struct Endings(Vec<(EntityId, HarvestOutcome)>);

/// Replaces any harvest under way.
pub fn start(actor: &mut Actor, object: ObjectId) -> Result<(), Error> {
    let (position, kind) = objects::describe(actor.world, object)
        .ok_or_else(|| Error::new(ErrorCode::NoSuchTarget, "no such object is nearby"))?;
    actor.check_reach(position)?;
    if objects::looks_depleted(actor.world, object) {
        return Err(Error::new(ErrorCode::Depleted, "it has not grown back yet"));
    }
    if actor.part::<Inventory>().waiting.len() >= MAX_WAITING_STACKS {
        return Err(Error::new(ErrorCode::BagFull, "much waits for room in the bag: make some first"));
    }
    let names = objects::names(actor.world, object);
    let data =
        || [("item", Some(kind.resource.as_str().into())), ("position", Some(Value::Vector(position)))];
    rules::ask(actor.world, actor.entity, "harvest", || data().into_iter().chain(names))?;
    end(actor, HarvestOutcome::Cancelled);
    let harvest = HarvestRecord {
        object: Some(object.into()),
        started_at: wire::vector3(actor.position()),
        seconds: kind.harvest_time,
        seconds_left: kind.harvest_time,
        heartbeat_left: actor.game().harvest.heartbeat_timeout,
    };
    actor.world.entity_mut(actor.entity).insert(Harvesting(harvest));
    Ok(())
}

pub fn cancel(actor: &mut Actor) -> Result<(), Error> {
    if actor.world.get::<Harvesting>(actor.entity).is_none() {
        return Err(Error::new(ErrorCode::NotHarvesting, "there is no harvest to cancel"));
    }
    end(actor, HarvestOutcome::Cancelled);
    Ok(())
}

pub fn heartbeat(actor: &mut Actor) {
    let timeout = actor.game().harvest.heartbeat_timeout;
    if let Some(mut harvesting) = actor.world.get_mut::<Harvesting>(actor.entity) {
        harvesting.0.heartbeat_left = timeout;
    }
}

pub fn advance_harvests(
    tick: Res<Tick>,
    setting: Res<Setting>,
    mut endings: ResMut<Endings>,
    mut harvesters: Query<(&NetId, &Placement, &mut Harvesting)>,
) {
    for (id, placement, mut harvesting) in &mut harvesters {
        let harvest = &mut harvesting.0;
        let outcome = if placement.position.distance(wire::vec3(harvest.started_at))
            >= setting.game.harvest.max_drift
        {
            HarvestOutcome::Moved
        } else if !tick.store_away && tick.count_down(&mut harvest.seconds_left) {
            HarvestOutcome::Completed
        } else if tick.count_down(&mut harvest.heartbeat_left) {
            HarvestOutcome::NoHeartbeat
        } else {
            continue;
        };
        endings.0.push((id.0, outcome));
    }
}

pub fn conclude_harvests(world: &mut World) {
    let mut endings = std::mem::take(&mut world.resource_mut::<Endings>().0);
    // Decides between two who finish one object in the same tick.
    endings.sort();
    for (id, outcome) in endings {
        if let Some(mut actor) = Actor::find(world, id) {
            end(&mut actor, outcome);
        }
    }
}

/// Does nothing unless the actor is harvesting.
pub fn end(actor: &mut Actor, outcome: HarvestOutcome) {
    let Some(Harvesting(HarvestRecord { object, .. })) = actor.world.entity_mut(actor.entity).take() else {
        return;
    };
    if outcome != HarvestOutcome::Completed {
        return receive_ending(actor, HarvestEnded { object, outcome: outcome.into(), items: None });
    }
    // The claim and the end of the harvest go in one commit, or a crash could claim twice.
    actor.part_mut::<Character>().set_changed();
    let owner =
        actor.world.resource::<Setting>().layout.region_of(ObjectId::from(object.unwrap_or_default()).chunk);
    let claim = ObjectClaim { reply_to: actor.reply_to(0), object };
    post::send(actor.world, owner, Letter::to_region(Body::ObjectClaim(claim)));
}

pub fn receive_ending(actor: &mut Actor, ending: HarvestEnded) {
    let (items, object) = (ending.items.clone(), ending.object.unwrap_or_default());
    actor.notify(notice::Body::HarvestEnded(ending));
    if let Some(items) = items {
        let parcel = Parcel::from_letter(actor.id(), items.clone(), Reason::Harvest);
        items::receive(actor.world, actor.entity, parcel, None);
        let data = || [("item", Some(items.item.as_str().into())), ("quantity", Some(items.quantity.into()))];
        let names = objects::names(actor.world, object.into());
        rules::tell(actor.world, actor.entity, "harvested", || data().into_iter().chain(names));
    }
}
