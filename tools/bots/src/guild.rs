//! The events of the default game's guild bank.

use marchland_client::protocol::{ItemStack, ScriptEvent, Value, command::Action};

const DEPOSIT: &str = "guild-deposit";

pub fn join(name: &str) -> Action {
    Action::Emit(ScriptEvent::new("guild-join", Value::table([("name", name.into())])))
}

pub fn deposit(item: &str, quantity: u32) -> Action {
    ask(DEPOSIT, item, quantity)
}

pub fn withdraw(item: &str, quantity: u32) -> Action {
    ask("guild-withdraw", item, quantity)
}

/// What a client's event has put in, if it was not refused.
pub fn deposited(event: &ScriptEvent) -> Option<ItemStack> {
    items_of(event, DEPOSIT)
}

/// What a script's event says that the bank has paid.
pub fn payment(event: &ScriptEvent) -> Option<ItemStack> {
    items_of(event, "guild-paid")
}

fn ask(name: &str, item: &str, quantity: u32) -> Action {
    Action::Emit(ScriptEvent::new(
        name,
        Value::table([("item", item.into()), ("quantity", f64::from(quantity).into())]),
    ))
}

fn items_of(event: &ScriptEvent, name: &str) -> Option<ItemStack> {
    let data = event.data.as_ref().filter(|_| event.name == name)?;
    let (item, quantity) = (data.get("item")?.as_text()?, data.get("quantity")?.as_number()?);
    Some(ItemStack { item: item.into(), quantity: quantity as u32, ..ItemStack::default() })
}
