//! Items from the game's operators, or from its shop.

use marchland_cluster_proto::{Grant, Reason};
use marchland_protocol::{ItemStack, ItemsGranted, notice};

use super::{ledger, mint, mint_stacks};
use crate::players::Actor;

pub fn receive(actor: &mut Actor, Grant { key, items, note }: Grant) {
    let (entity, note) = (actor.entity, if note.is_empty() { key } else { format!("{key}: {note}") });
    ledger::noting(actor.world, note, |world| {
        for ItemStack { item, quantity, .. } in &items {
            let mut parcels = mint_stacks(world, item, *quantity, Reason::Grant);
            // Someone has paid for it, so it is made even if this version of the game does not define it.
            if parcels.is_empty() {
                parcels.push(mint(world, item, *quantity, Reason::Grant));
            }
            parcels.into_iter().for_each(|parcel| super::receive(world, entity, parcel, None));
        }
    });
    actor.notify(notice::Body::Granted(ItemsGranted { items }));
}
