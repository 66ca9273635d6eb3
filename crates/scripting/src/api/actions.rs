//! Actions and scopes.

use mlua::{Error, Function, IntoLuaMulti, Result, Value as LuaValue};

use super::{Api, arguments::List};
use crate::{
    runtime::{
        convert::Name,
        dispatch::{Dispatch, Route},
        fault::{Failure, Fault, Refusal},
        handlers::Caller,
    },
    scope::Handle,
};

pub fn install(api: &Api) -> Result<()> {
    api.calling(":send", |caller, (target, name, data)| send(caller, &[target], name, data, Route::Down))?;
    api.calling(":bubble", |caller, (target, name, data)| send(caller, &[target], name, data, Route::Up))?;
    api.calling(
        "Behaviour.sendAll",
        |caller, (List(targets), name, data): (List<Handle>, Name, LuaValue)| {
            send(caller, &targets, name, data, Route::Down)
        },
    )?;

    api.calling("Scope.run", |caller, function: Function| {
        let mark = caller.shared.state.lock().scope.begin();
        let outcome = caller.runner.guard.call(&function, ());
        let scope = &mut caller.shared.state.lock().scope;
        if outcome.is_ok() {
            scope.commit(mark)
        } else {
            scope.roll_back(mark)
        }
        match outcome {
            Ok((result, _)) => (true, result).into_lua_multi(caller.lua),
            Err(Failure::Refused(message) | Failure::Fault(Fault { message, .. })) => {
                (false, message).into_lua_multi(caller.lua)
            }
        }
    })?;
    api.plain("Scope.refuse", |_, _, reason: Option<String>| {
        Err::<(), _>(Error::external(Refusal(reason.unwrap_or_default())))
    })
}

/// Each target gets a copy of the data, as it would across a border. So nothing comes back.
fn send(caller: Caller, targets: &[Handle], Name(name): Name, data: LuaValue, route: Route) -> Result<()> {
    let data = caller.with(|context| context.value(data))?;
    for &target in targets {
        caller.dispatch(target, &mut Dispatch::new(&name, data.clone(), route))?;
    }
    Ok(())
}
