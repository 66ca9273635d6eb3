//! What actors do with helms and gems: equip, store, engrave and auction them. `market.luau` has the rules.

use marchland_client::Session;
use marchland_protocol::{
    Cast, Equip, ItemStack, OpenContainer, PutInContainer, ScriptEvent, SlotItems, TakeFromContainer,
    Unequip, command::Action,
};
use marchland_space::Random;

use crate::support::games::stack;

pub const SCRIPT: (&str, &str) = ("scripts/market.luau", include_str!("market.luau"));

pub fn is_a_ware(items: &ItemStack) -> bool {
    ["helm", "gem"].contains(&items.item.as_str())
}

pub fn starting_wares(actor: u8) -> [ItemStack; 2] {
    [ItemStack { instance: vec![100 + actor; 16].into(), ..stack("helm", 1) }, stack("gem", 10)]
}

pub fn deed(session: &Session, random: &mut Random) -> Option<Action> {
    let (emit, roll) = (|name| Action::Emit(ScriptEvent::new(name, true)), random.range(0..=15));
    let mut one_of = |slots: Vec<(&u32, &ItemStack)>| {
        let wares = slots.into_iter().filter(|(_, it)| is_a_ware(it));
        let (&slot, stack) = wares.min_by_key(|_| random.next_u64())?;
        Some(SlotItems { quantity: 1, ..SlotItems::of(slot, stack) })
    };
    Some(match (roll, session.container()) {
        (0, _) => Action::Equip(Equip {
            items: Some(one_of(session.inventory().iter().collect())?),
            slot: String::new(),
        }),
        (1, _) => Action::Unequip(Unequip { slot: "head".into() }),
        (2 | 3, _) => emit("engrave"),
        (4, _) => emit("sell"),
        (5 | 6, _) => emit("bid"),
        (7, _) => Action::Cast(Cast { ability: "dash".into(), ..Cast::default() }),
        (8..=10, Some(_)) => Action::PutInContainer(PutInContainer {
            items: Some(one_of(session.inventory().iter().collect())?),
        }),
        (_, Some(chest)) => Action::TakeFromContainer(TakeFromContainer {
            items: Some(one_of(chest.slots.iter().collect())?),
        }),
        (_, None) => match session
            .replica()
            .entities()
            .filter(|it| it.description.asset == "chest")
            .map(|it| it.id)
            .min()
        {
            Some(chest) => Action::OpenContainer(OpenContainer { target: chest.into() }),
            None => emit("furnish"),
        },
    })
}
