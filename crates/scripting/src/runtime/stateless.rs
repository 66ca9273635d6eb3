//! Keeps state out of the VM, where it would be neither saved, handed over nor replayed.
//!
//! After loading, every table that a handler can reach is frozen. A file's locals cannot be, so the few that
//! any code assigns to are compared after each handler, and put back.

use std::collections::BTreeSet;

use mlua::{Function, Lua, Result, Value as LuaValue};

/// The locals that a handler could assign to.
pub struct Locals(Vec<Local>);

struct Local {
    name: String,
    /// It is this function's upvalue of this number.
    function: Function,
    number: i32,
    value: LuaValue,
}

pub fn freeze(lua: &Lua, roots: impl Iterator<Item = LuaValue>) -> Result<Locals> {
    let (mut pending, mut seen, mut locals) = (Vec::from_iter(roots), BTreeSet::new(), Vec::new());
    while let Some(value) = pending.pop() {
        match &value {
            LuaValue::Table(table) if seen.insert(value.to_pointer()) => {
                table.set_readonly(true);
                pending.extend(table.metatable().map(LuaValue::Table));
                table.for_each(|key: LuaValue, value: LuaValue| {
                    pending.extend([key, value].into_iter().filter(|it| it.is_table() || it.is_function()));
                    Ok(())
                })?;
            }
            LuaValue::Function(function)
                if seen.insert(value.to_pointer()) && function.info().what != "C" =>
            {
                for number in 1.. {
                    let Some((name, value)) = upvalues::get(lua, function, number)? else { break };
                    pending.push(value.clone());
                    let local = Local { name, function: function.clone(), number, value };
                    locals.extend(local.is_assignable(lua)?.then_some(local));
                }
            }
            _ => {}
        }
    }
    Ok(Locals(locals))
}

impl Locals {
    /// Returns the name of one that had changed.
    pub fn restore(&self, lua: &Lua) -> Result<Option<&str>> {
        let mut changed = None;
        for local in &self.0 {
            if local.restore(lua)? {
                changed = Some(local.name.as_str());
            }
        }
        Ok(changed)
    }
}

impl Local {
    /// Luau copies a local that is never assigned to into each closure, and shares any other. So a write
    /// through a copy of the function tells which this is.
    fn is_assignable(&self, lua: &Lua) -> Result<bool> {
        upvalues::set(lua, &self.function.deep_clone()?, self.number, &LuaValue::NULL)?;
        self.restore(lua)
    }

    /// Returns whether it had changed.
    fn restore(&self, lua: &Lua) -> Result<bool> {
        let is_nan = |value: &LuaValue| value.as_number().is_some_and(f64::is_nan);
        let is_same = |now: LuaValue| now == self.value || (is_nan(&now) && is_nan(&self.value));
        if upvalues::get(lua, &self.function, self.number)?.is_some_and(|(_, now)| is_same(now)) {
            return Ok(false);
        }
        upvalues::set(lua, &self.function, self.number, &self.value).map(|()| true)
    }
}

#[expect(unsafe_code, reason = "only Luau's C API reaches upvalues")]
mod upvalues {
    use std::ffi::CStr;

    use mlua::{Function, Lua, Result, Value, ffi};

    /// Its name and value. They are numbered from 1.
    pub fn get(lua: &Lua, function: &Function, number: i32) -> Result<Option<(String, Value)>> {
        let mut name = None;
        // SAFETY: the function is at index 1, and `exec_raw` leaves room for the value that is pushed. The name
        // is null, or a C string that the function keeps alive.
        let (_, value): (Value, Value) = unsafe {
            lua.exec_raw(function, |state| {
                let found = ffi::lua_getupvalue(state, 1, number);
                name = (!found.is_null()).then(|| CStr::from_ptr(found).to_string_lossy().into_owned());
            })
        }?;
        Ok(name.map(|name| (name, value)))
    }

    /// Luau does not tell its collector of a write to a shared upvalue, so the value must be one that it does not
    /// collect, or that something else has kept alive all along.
    pub fn set(lua: &Lua, function: &Function, number: i32, value: &Value) -> Result<()> {
        // SAFETY: the function is at index 1 and the value on top, which is popped if there is such an upvalue.
        unsafe { lua.exec_raw((function, value), |state| _ = ffi::lua_setupvalue(state, 1, number)) }
    }
}
