//! What players do with their bags: arrange, use, give, drop and pick up. The bags themselves are the kernel's.

mod gifts;
mod ground;

use marchland_effects::Application;
use marchland_kernel::{
    items::BAG,
    players::{Outcome, ReplyTo},
    prelude::*,
    properties,
    protocol::{CommandResult, MergeItems, MoveItems, SplitItems, UseItem},
};
use marchland_scripts::{ask, tell};

pub struct InventoryPlugin;

impl Plugin for InventoryPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.protocol_command(|actor, _, it: MoveItems| {
            arrange(actor, |bag, game| bag.swap(it.from, it.to, game))
        });
        region.protocol_command(|actor, _, it: MergeItems| {
            arrange(actor, |bag, game| bag.merge(it.from, it.to, game))
        });
        region.protocol_command(|actor, _, it: SplitItems| {
            arrange(actor, |bag, game| bag.split(it.from, it.to, it.quantity, game))
        });
        region.protocol_command(use_item);
        gifts::install(region);
        ground::install(region);
    }
}

fn arrange(
    actor: &mut Actor,
    change: impl FnOnce(&mut Containers, &Game) -> Result<(), Error>,
) -> Result<(), Error> {
    let game = actor.game();
    change(&mut actor.expect_mut(), &game)
}

fn use_item(actor: &mut Actor, _: ReplyTo, UseItem { slot }: UseItem) -> Result<Outcome, Error> {
    let (game, stack) = (actor.game(), actor.expect::<Containers>().stack(slot)?.clone());
    let (item, kind) = (&stack.item, game.items.get(&stack.item).filter(|kind| kind.is_usable()));
    let kind = kind.ok_or_else(|| Error::new(ErrorCode::NotUsable, "that item has no use"))?;
    let data = || [("item", Some(item.as_str().into())), ("stack", Some(properties::stack(slot, &stack)))];
    ask(actor.world, actor.entity, "use", data)?;
    // A behaviour may have taken it.
    if !actor
        .expect::<Containers>()
        .stack(slot)
        .is_ok_and(|now| now.item == *item && now.instance == stack.instance)
    {
        return Err(Error::new(ErrorCode::InvalidSlot, "the item has gone"));
    }
    let used = ItemStack { quantity: 1, ..actor.expect::<Containers>().stack(slot)?.clone() };
    if !kind.reusable {
        items::take(actor.world, actor.entity, (BAG, slot), 1, Reason::Use)?.destroy(actor.world);
    }
    kind.restores.iter().for_each(|amounts| marchland_vitals::restore(actor, amounts, 1));
    kind.effects
        .iter()
        .for_each(|id| marchland_effects::apply(actor.world, actor.entity, Application::of(id, None)));
    tell(actor.world, actor.entity, "used", data);
    Ok(Outcome::Done(CommandResult { items: Some(used), ..CommandResult::default() }))
}
