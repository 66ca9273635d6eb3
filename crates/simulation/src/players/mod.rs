//! Characters, and what their players send.

pub mod chat;
pub mod commands;
pub mod notices;
pub mod session;
pub mod timers;
pub mod walking;

use std::sync::Arc;

use bevy_ecs::{component::Mutable, prelude::*};
use marchland_cluster_proto::{Beacon, Entrance, PlayerInput, ReplyTo, Sanction};
use marchland_game::Game;
use marchland_protocol::{Error, ErrorCode};
use marchland_space::{EntityId, Vec3};

use crate::{
    combat::strikes,
    entity::{self, NetId},
    items::inventory::Inventory,
    land::Terrain,
    movement::Placement,
    setting::Setting,
};

#[derive(Component)]
#[require(Inventory)]
pub struct Character {
    pub name: String,
    pub class: String,
    pub account: String,
    pub mute: Option<Sanction>,
    /// The highest login seen.
    pub generation: u64,
    /// The last command applied.
    pub command_mark: u64,
    /// It stands in a portal, and must leave that before it can use one.
    pub in_portal: bool,
    /// How it came into the instance that it is in.
    pub entrance: Option<Entrance>,
    pub teleports: u32,
    /// Oldest first.
    pub beacons: Vec<Beacon>,
    /// By its account. It leaves no record behind.
    pub deleted: bool,
    /// Why its player was last sent away, until it logs in afresh.
    pub kicked: Option<Error>,
}

/// What players sent for this tick, from their characters' current logins only.
#[derive(Resource, Default)]
pub struct Inputs {
    pub arrived: Vec<PlayerInput>,
    accepted: Vec<(Entity, PlayerInput)>,
}

/// Drops what was sent for characters that are elsewhere; their gateways will send it again.
pub fn accept_inputs(world: &mut World) {
    let arrived = std::mem::take(&mut world.resource_mut::<Inputs>().arrived);
    let accepted = arrived.into_iter().filter_map(|input| {
        let entity = entity::find(world, EntityId::try_from(&input.character).ok()?)?;
        let current = world.get::<Character>(entity)?.generation == input.generation;
        (current && world.get::<session::Session>(entity)?.0.kicked.is_none()).then_some((entity, input))
    });
    world.resource_mut::<Inputs>().accepted = accepted.collect();
}

/// A character at the centre of a rule that may touch anything else in the World.
pub struct Actor<'w> {
    pub world: &'w mut World,
    pub entity: Entity,
}

impl<'w> Actor<'w> {
    pub fn find(world: &'w mut World, id: EntityId) -> Option<Self> {
        let entity = entity::find(world, id).filter(|&entity| world.get::<Character>(entity).is_some())?;
        Some(Self { world, entity })
    }

    pub fn part<T: Component>(&self) -> &T {
        self.world.get(self.entity).expect("every character has this component")
    }

    pub fn part_mut<T: Component<Mutability = Mutable>>(&mut self) -> Mut<'_, T> {
        self.world.get_mut(self.entity).expect("every character has this component")
    }

    pub fn id(&self) -> EntityId {
        self.part::<NetId>().0
    }

    pub fn position(&self) -> Vec3 {
        self.part::<Placement>().position
    }

    pub fn game(&self) -> Arc<Game> {
        Arc::clone(&self.world.resource::<Setting>().game)
    }

    pub fn reply_to(&self, command: u64) -> Option<ReplyTo> {
        let region = self.world.resource::<Setting>().region.to_string();
        Some(ReplyTo { character: self.id().into(), region, command })
    }

    pub fn check_reach(&self, target: Vec3) -> Result<(), Error> {
        self.check_distance(target, self.game().players.reach)?;
        self.world
            .resource::<Terrain>()
            .reaches(self.position(), target)
            .then_some(())
            .ok_or_else(strikes::out_of_sight)
    }

    pub fn check_distance(&self, target: Vec3, limit: f32) -> Result<(), Error> {
        let distance = self.position().distance(target);
        if distance > limit {
            return Err(Error::new(
                ErrorCode::TooFar,
                format!("it is {distance:.1} m away, and the most is {limit} m"),
            ));
        }
        Ok(())
    }
}
