//! A character's side of a harvest.

use marchland_kernel::{
    dirty, entity,
    items::WAITING,
    players::{Inputs, ReplyTo},
    prelude::*,
    protocol::{CancelHarvest, HarvestEnded, HarvestOutcome, StartHarvest, notice},
    space::ObjectId,
    value::Value,
};
use marchland_movement::{AnimationState, Posture};
use marchland_scripts::{ask, tell};
use serde::{Deserialize, Serialize};

use crate::{HarvestRules, objects};

/// With this many waiting beside a full bag, no harvest begins, or a bag would have no end.
const MAX_WAITING_STACKS: usize = 32;

#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct Harvesting {
    object: ObjectId,
    started_at: Vec3,
    seconds: f32,
    seconds_left: f32,
    heartbeat_left: f32,
}

impl Harvesting {
    pub fn progress(&self) -> f32 {
        1.0 - self.seconds_left / self.seconds.max(f32::EPSILON)
    }
}

/// The harvests that ended this tick.
#[derive(Resource, Default)]
pub struct Endings(Vec<(EntityId, HarvestOutcome)>);

/// To the object's region. The first to get there has the yield.
#[derive(Serialize, Deserialize)]
pub struct Claim {
    character: EntityId,
    object: ObjectId,
}

/// Its letter holds the yield.
#[derive(Serialize, Deserialize)]
pub struct Ending {
    object: ObjectId,
    outcome: HarvestOutcome,
}

/// Replaces any harvest under way.
pub fn start(actor: &mut Actor, _: ReplyTo, start: StartHarvest) -> Result<(), Error> {
    let object = start.object.unwrap_or_default().into();
    let (position, kind) = objects::describe(actor.world, object)
        .ok_or_else(|| Error::new(ErrorCode::NoSuchTarget, "no such object is nearby"))?;
    actor.check_reach(position)?;
    if objects::looks_depleted(actor.world.resource(), actor.world.resource(), actor.world.resource(), object)
    {
        return Err(Error::new(ErrorCode::Depleted, "it has not grown back yet"));
    }
    if actor.expect::<Containers>().slots(WAITING).len() >= MAX_WAITING_STACKS {
        return Err(Error::new(ErrorCode::BagFull, "much waits for room in the bag: make some first"));
    }
    let names = objects::names(actor.world, object);
    let data = [("item", Some(kind.resource.as_str().into())), ("position", Some(Value::Vector(position)))];
    ask(actor.world, actor.entity, "harvest", || data.into_iter().chain(names))?;
    end(actor.world, actor.entity, HarvestOutcome::Cancelled);
    let (seconds, heartbeat_left) =
        (kind.harvest_time, actor.world.resource::<Config<HarvestRules>>().heartbeat_timeout);
    actor.insert(Harvesting {
        object,
        started_at: actor.position(),
        seconds,
        seconds_left: seconds,
        heartbeat_left,
    });
    show_posture(actor.world, &mut Spawned { entity: actor.entity });
    Ok(())
}

pub fn show_posture(world: &mut World, &mut Spawned { entity }: &mut Spawned) {
    if world.entity(entity).contains::<Harvesting>() {
        world.entity_mut(entity).insert(Posture(Some(AnimationState::Harvest)));
    }
}

pub fn cancel(actor: &mut Actor, _: ReplyTo, _: CancelHarvest) -> Result<(), Error> {
    actor
        .get::<Harvesting>()
        .ok_or_else(|| Error::new(ErrorCode::NotHarvesting, "there is no harvest to cancel"))?;
    end(actor.world, actor.entity, HarvestOutcome::Cancelled);
    Ok(())
}

pub fn hear_heartbeats(
    inputs: Res<Inputs>,
    rules: Res<Config<HarvestRules>>,
    mut harvesters: Query<&mut Harvesting>,
) {
    for (entity, _) in inputs.iter().filter(|(_, sent)| sent.harvest_heartbeat) {
        harvesters.get_mut(entity).into_iter().for_each(|mut it| it.heartbeat_left = rules.heartbeat_timeout);
    }
}

pub fn advance_harvests(
    (tick, rules): (Res<Tick>, Res<Config<HarvestRules>>),
    mut endings: ResMut<Endings>,
    mut harvesters: Query<(&NetId, &Placement, &mut Harvesting)>,
) {
    for (id, placement, mut harvest) in &mut harvesters {
        let outcome = if placement.position.distance(harvest.started_at) >= rules.max_drift {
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
        entity::find(world, id).into_iter().for_each(|entity| end(world, entity, outcome));
    }
}

/// Does nothing unless the entity is harvesting.
pub fn end(world: &mut World, entity: Entity, outcome: HarvestOutcome) {
    let Some(Harvesting { object, .. }) = world.entity_mut(entity).take() else { return };
    world.entity_mut(entity).insert(Posture(None));
    if outcome != HarvestOutcome::Completed {
        return receive_ending(&mut Actor { world, entity }, Ending { object, outcome }, Vec::new());
    }
    // The claim and the end of the harvest go in one commit, or a crash could claim twice.
    dirty::save(world, entity);
    let (owner, character) =
        (world.resource::<RegionInfo>().layout.region_of(object.chunk), world.entity(entity).net_id());
    mail::send(world, owner, &Claim { character, object });
}

pub fn receive_claim(world: &mut World, Claim { character, object }: Claim) {
    let parcel = objects::deplete(world, object);
    let outcome = if parcel.is_some() { HarvestOutcome::Completed } else { HarvestOutcome::Depleted };
    mail::send_items(world, character, &Ending { object, outcome }, Vec::from_iter(parcel));
}

pub fn receive_ending(actor: &mut Actor, Ending { object, outcome }: Ending, parcels: Vec<Parcel>) {
    let items = parcels.first().map(|parcel| parcel.items().clone());
    actor.notify(notice::Body::HarvestEnded(HarvestEnded {
        object: Some(object.into()),
        outcome: outcome.into(),
        items,
    }));
    for parcel in parcels {
        let data = [
            ("item", Some(parcel.items().item.as_str().into())),
            ("quantity", Some(parcel.items().quantity.into())),
        ];
        items::receive(actor.world, actor.entity, parcel);
        let names = objects::names(actor.world, object);
        tell(actor.world, actor.entity, "harvested", || data.into_iter().chain(names));
    }
}
