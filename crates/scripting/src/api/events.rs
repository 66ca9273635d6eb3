//! Events between scripts, and from scripts to clients.

use marchland_cluster_proto::Speech;
use marchland_protocol::ScriptEvent;
use marchland_space::wire;
use mlua::{Result, Value as LuaValue};

use super::{Api, Context, kinds, within};
use crate::{
    Effect, Task,
    runtime::{
        convert::{Name, Point},
        handlers::Halt,
    },
};

pub fn install(api: &Api) -> Result<()> {
    api.calling("Events.emit", |caller, (Name(name), data): (Name, LuaValue)| {
        let (data, subject) = caller.with(|context| Ok((context.value(data)?, context.subject)))?;
        for &listener in caller.runner.declarations.listeners.get(&name).into_iter().flatten() {
            if let Err(Halt::Exhausted) =
                caller.call(listener, subject, |context| context.luau(data.as_ref()), |_, _| Ok(()))
            {
                caller.shared.budget.charge(1)?;
            }
        }
        Ok(())
    })?;

    api.function(":message", |context, (player, name, data)| {
        context.require_kind(player, kinds::PLAYER, "`message`")?;
        context.order(player, Task::Message(event(context, name, data)?))
    })?;
    api.function("Events.sendNear", |context, (Point(centre), radius, name, data)| {
        let radius = Some(within("the radius", radius, 0.0..=1e5)? as f32);
        broadcast(
            context,
            name,
            data,
            Speech { position: wire::vector3(centre), radius, ..Speech::default() },
        )
    })?;
    api.function("Events.sendZone", |context, (name, data)| {
        broadcast(context, name, data, Speech::default())
    })?;
    api.function("Events.sendAll", |context, (name, data)| {
        broadcast(context, name, data, Speech { worldwide: true, ..Speech::default() })
    })
}

fn event(context: &Context, Name(name): Name, data: LuaValue) -> Result<ScriptEvent> {
    let data = context.value(data)?;
    context.check_shape(|shapes| shapes.check_to_client(&name, data.as_ref()))?;
    Ok(ScriptEvent { name: name.into(), data: data.map(|data| data.to_message()) })
}

fn broadcast(context: &mut Context, name: Name, data: LuaValue, reach: Speech) -> Result<()> {
    context.queue(Effect::Broadcast(Speech { event: Some(event(context, name, data)?), ..reach }))
}
