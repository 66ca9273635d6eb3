//! What only a character's own player may know of it.

use bevy_ecs::{prelude::*, query::QueryData};
use marchland_cluster_proto::{Durable, Provisional};
use marchland_game::Game;
use marchland_protocol::{self as protocol, OwnState};
use marchland_space::{EntityId, wire};

use crate::{
    entity::{
        Handoffs, Parts,
        traits::{Passive, Traits},
    },
    harvest::Harvesting,
    items::{inventory::Inventory, trades::Trading},
    movement::{Movement, Placement},
    players::{Character, notices::Notices, session::Session, timers::Timers},
    setting::Tick,
    vitals::{Health, Stats},
};

/// The character's bag and notices as the store has them. Its player hears nothing newer.
#[derive(Component, PartialEq)]
pub struct Committed(pub Durable);

/// What [`Committed`] becomes once the character, as it is now, has been saved.
pub fn durable(entity: EntityRef) -> Durable {
    let character = entity.part::<Character>();
    let trade = entity.get::<Trading>().map(|trading| Box::new(trading.to_message()));
    Durable {
        generation: character.generation,
        command_mark: character.command_mark,
        inventory: Some(protocol::Inventory { trade, ..entity.part::<Inventory>().to_message() }),
        notices: entity.part::<Notices>().unacknowledged(),
    }
}

#[derive(QueryData)]
pub struct Own {
    character: &'static Character,
    session: &'static Session,
    placement: &'static Placement,
    movement: &'static Movement,
    stats: &'static Stats,
    health: &'static Health,
    timers: &'static Timers,
    handoffs: &'static Handoffs,
    harvesting: Option<&'static Harvesting>,
    traits: Option<&'static Traits>,
    is_passive: Has<Passive>,
}

impl OwnItem<'_, '_> {
    /// `body_of` finds the entity that it possesses.
    pub fn provisional(
        &self,
        tick: &Tick,
        game: &Game,
        body_of: impl FnOnce(EntityId) -> Option<(Placement, Movement)>,
    ) -> Provisional {
        let (Timers(timers), steed) =
            (self.timers, self.traits.and_then(Traits::possessed).and_then(body_of));
        let (placement, movement) = steed.unwrap_or((*self.placement, *self.movement));
        let own = OwnState {
            input_ack: self.session.0.input_ack,
            position: wire::vector3(placement.position),
            yaw: placement.yaw,
            motion: Some(movement.motion.into()),
            move_speed: movement.speed,
            energy: self.stats.energy,
            mana: self.stats.mana,
            harvest_progress: self.harvesting.map(Harvesting::progress),
            handoffs: self.handoffs.0,
            teleports: self.character.teleports,
            possessing: steed.is_some(),
            carried: self.is_passive && steed.is_none(),
            saving_paused: tick.store_away,
            attack_cooldown: timers.attack_cooldown,
            ability_cooldown: timers.ability_cooldown,
            stunned_for: timers.stunned_for,
            respawn_in: (!self.health.is_alive())
                .then(|| (game.combat.respawn_time - timers.dead_for).max(0.0)),
        };
        Provisional {
            generation: self.character.generation,
            own: Some(own),
            beacons: self.character.beacons.iter().map(|beacon| beacon.region.clone()).collect(),
            kicked: self.session.0.kicked.clone(),
        }
    }
}
