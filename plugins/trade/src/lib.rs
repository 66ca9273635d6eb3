//! Trades between two characters, who may be on different nodes.
//!
//! Each keeps its own offer in escrow, and a copy of the other's. Once both have confirmed, the one with the higher
//! id *pledges* its escrow: it sends that to the other, the *leader*, who alone decides. The leader takes the pledge
//! and sends its own escrow back in one commit, or returns the pledge. So either side can end a trade by itself
//! at any time, except one that has pledged, and that is sure to get a decision.

mod commands;
mod letters;
mod state;

use marchland_kernel::{
    prelude::*,
    protocol::{Inventory, TradeOutcome},
};

pub use crate::state::Trading;

pub struct TradePlugin;

impl Plugin for TradePlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.table::<state::TradeRules>("trade");
        region.component::<Trading>("trade");
        region.protocol_command(commands::open);
        region.protocol_command(commands::add);
        region.protocol_command(commands::take_back);
        region.protocol_command(commands::confirm);
        region.protocol_command(commands::cancel).even_if_unable();
        region.letter_with_items("trade", letters::receive).if_undeliverable(letters::bounce);
        region.letter_with_items("trade_decision", letters::receive_decision);
        region.listen(|world, &mut Left { entity }| {
            letters::call_off(&mut Actor { world, entity }, TradeOutcome::Disconnected)
        });
        region.fill(|_, entity, it: &mut Inventory| {
            it.trade = entity.get::<Trading>().map(|trade| Box::new(trade.to_message()))
        });
        region.system(Phase::PostUpdate, end_lapsed_trades).run_if(can_save);
    }
}

/// Those that have timed out, and those whose players have gone.
fn end_lapsed_trades(world: &mut World, traders: &mut QueryState<(&NetId, &Trading, Option<&Session>)>) {
    let now = world.resource::<Tick>().millis;
    let lapse = |(id, trade, session): (&NetId, &Trading, Option<&Session>)| match session {
        Some(Session(session)) if !session.closed => {
            (trade.expires_at_millis <= now).then_some((id.0, TradeOutcome::TimedOut))
        }
        _ => Some((id.0, TradeOutcome::Disconnected)),
    };
    let mut lapsed = Vec::from_iter(traders.iter(world).filter_map(lapse));
    lapsed.sort();
    for (id, outcome) in lapsed {
        Actor::find(world, id).into_iter().for_each(|mut actor| letters::call_off(&mut actor, outcome));
    }
}
