//! What the game's files say, for scripts to read.

use mlua::{Lua, Result, Value as LuaValue};

use super::{Api, invalid};
use crate::{
    Value,
    budget::work_of,
    runtime::{Shared, convert::to_luau},
};

pub fn install(api: &Api) -> Result<()> {
    api.plain("Game.table", |lua, shared, name: String| {
        let table = shared.game.own_tables.get(&name);
        copy(lua, shared, Some(table.ok_or_else(|| invalid(format!("the game has no [tables.{name}]")))?))
    })?;
    api.plain("Game.item", |lua, shared, id: String| copy(lua, shared, item(shared, &id).as_ref()))?;
    api.plain("Game.items", |lua, shared, ()| {
        copy(
            lua,
            shared,
            Some(&Value::table(shared.game.items.keys().map(|id| (id.as_str(), item(shared, id))))),
        )
    })
}

fn item(shared: &Shared, id: &str) -> Option<Value> {
    let item = shared.game.items.get(id)?;
    Some(Value::table([
        ("id", Some(id.into())),
        ("name", Some(item.name.as_deref().unwrap_or(id).into())),
        ("maxStack", Some(item.max_stack.into())),
        ("slots", Some(Value::List(item.slots.iter().map(|slot| slot.as_str().into()).collect()))),
        ("data", Some(item.data.to_value())),
    ]))
}

/// It is free while the scripts load, so that a table of any size can be read once.
fn copy(lua: &Lua, shared: &Shared, value: Option<&Value>) -> Result<LuaValue> {
    if shared.runner.get().is_some() {
        shared.budget.charge(value.map_or(0, work_of))?;
    }
    to_luau(lua, value, &mut |_| Ok(LuaValue::Nil))
}
