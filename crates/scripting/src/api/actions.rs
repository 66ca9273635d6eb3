//! Actions, scopes, and what is asked of the built-in rules.

use marchland_cluster_proto::{Assailant, Hit, Point as GroundPoint, task};
use marchland_game::check_line;
use marchland_space::wire;
use mlua::{Error, Function, IntoLuaMulti, Result, Value as LuaValue};

use super::{Api, Context, arguments::List, invalid, kinds, within};
use crate::{
    runtime::{
        convert::{Name, Point},
        dispatch::{Action, Route},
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
    })?;

    api.function(":damage", |context, (entity, amount, source)| {
        hit(context, entity, source, Hit { damage: checked("the damage", amount)?, ..Hit::default() })
    })?;
    api.function(":heal", |context, (entity, amount, source)| {
        hit(context, entity, source, Hit { heal: checked("the healing", amount)?, ..Hit::default() })
    })?;
    api.function(":stun", |context, (entity, seconds, source)| {
        hit(
            context,
            entity,
            source,
            Hit { stun: within("the time", seconds, 0.0..=3600.0)? as f32, ..Hit::default() },
        )
    })?;
    api.function(":push", |context, (entity, Point(impulse))| {
        context.require_kind(entity, &["body"], "`push`")?;
        within("the impulse", impulse.length().into(), 0.0..=1e9)?;
        context.order(entity, task::Kind::Hit(Hit { impulse: wire::vector3(impulse), ..Hit::default() }))
    })?;
    api.function(":attack", |context, (entity, target)| {
        context.require_kind(entity, kinds::NPC, "`attack`")?;
        context.order(entity, task::Kind::Attack(context.scope.id(target).into()))
    })?;
    api.function(":say", |context, (entity, text): (Handle, String)| {
        check_line(&text).map_err(invalid)?;
        context.order(entity, task::Kind::Say(text.trim().into()))
    })
}

/// Each target gets a copy of the data, as it would across a border. So nothing comes back.
fn send(caller: Caller, targets: &[Handle], Name(name): Name, data: LuaValue, route: Route) -> Result<()> {
    let data = caller.with(|context| context.value(data))?;
    for &target in targets {
        caller.dispatch(target, &mut Action { name: &name, data: data.clone(), route })?;
    }
    Ok(())
}

fn hit(context: &mut Context, entity: Handle, source: Option<Handle>, hit: Hit) -> Result<()> {
    context.require_kind(entity, kinds::LIVING, "health")?;
    let source = source.map(|source| {
        let position = context.position(source).or_else(|_| context.position(entity)).unwrap_or_default();
        Assailant {
            id: context.scope.id(source).into(),
            position: Some(GroundPoint { x: position.x, z: position.z }),
            is_player: context.is_kind(source, kinds::PLAYER),
        }
    });
    context.order(entity, task::Kind::Hit(Hit { source, ..hit }))
}

fn checked(what: &str, amount: f64) -> Result<f32> {
    within(what, amount, 0.0..=1e9).map(|amount| amount as f32)
}
