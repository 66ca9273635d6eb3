//! Characters, and what their players send and are told.

pub(crate) mod commands;
pub(crate) mod inputs;
pub(crate) mod notices;
pub(crate) mod session;

use bytes::Bytes;
use marchland_cluster_proto::{Grant, Reason, Sanction};
use marchland_protocol::{Error, ErrorCode, ItemStack, ItemsGranted, notice};
use marchland_space::{EntityId, Vec3};

pub use self::{
    commands::{CanAct, CommandOptions, Outcome, ReplyTo, command_names, refused, settle},
    inputs::Inputs,
    notices::Notices,
    session::{Deleted, Joined, Left, Ready, kick},
};
use crate::{
    entity::{Actor, Character},
    items,
    sight::{marks, sight},
    terrain::Terrain,
};

impl Actor<'_> {
    /// Whether it is within the game's `players.reach`, with no wall between.
    pub fn check_reach(&self, target: Vec3) -> Result<(), Error> {
        self.check_distance(target, self.game().players.reach)?;
        self.world
            .resource::<Terrain>()
            .reaches(self.position(), target)
            .then_some(())
            .ok_or_else(out_of_sight)
    }

    /// Another player's character that its player has named.
    pub fn player_in_reach(&self, target: &Bytes) -> Result<EntityId, Error> {
        let seen = self.known_id(target).and_then(|id| sight(self.world, id));
        let seen = seen
            .filter(|seen| seen.has(marks::CHARACTER) && seen.id != self.id())
            .ok_or_else(no_such_player)?;
        self.check_reach(seen.position).map(|()| seen.id)
    }

    pub fn check_distance(&self, target: Vec3, limit: f32) -> Result<(), Error> {
        let distance = self.position().distance(target);
        let too_far = || {
            Error::new(ErrorCode::TooFar, format!("it is {distance:.1} m away, and the most is {limit} m"))
        };
        (distance <= limit).then_some(()).ok_or_else(too_far)
    }
}

pub fn no_such_player() -> Error {
    Error::new(ErrorCode::NoSuchTarget, "no such player is nearby")
}

pub fn out_of_sight() -> Error {
    Error::new(ErrorCode::NoLineOfSight, "something is in the way")
}

/// Items from the game's operators, or from its shop.
pub(crate) fn receive_grant(actor: &mut Actor, Grant { key, items, note }: Grant) {
    let (entity, note) = (actor.entity, if note.is_empty() { key } else { format!("{key}: {note}") });
    items::noting(actor.world, note, |world| {
        for ItemStack { item, quantity, .. } in &items {
            let mut parcels = items::mint_stacks(world, item, *quantity, Reason::Grant);
            // Someone has paid for it, so it is made even if this version of the game does not define it.
            if parcels.is_empty() {
                parcels.push(items::mint(world, item, *quantity, Reason::Grant));
            }
            parcels.into_iter().for_each(|parcel| items::receive(world, entity, parcel));
        }
    });
    actor.notify(notice::Body::Granted(ItemsGranted { items }));
}

pub(crate) fn receive_mute(actor: &mut Actor, mute: Sanction) {
    if actor
        .expect::<Character>()
        .mute
        .as_ref()
        .is_none_or(|known| known.issued_at_micros < mute.issued_at_micros)
    {
        actor.expect_mut::<Character>().mute = Some(mute);
    }
}
