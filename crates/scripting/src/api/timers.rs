//! A timer is a field of an entity: a handler's name, its data and a due time.

use mlua::{Result, Value as LuaValue};

use super::{Api, invalid, within};
use crate::{Field, Timer, runtime::convert::Name, scope::Handle};

const TEN_YEARS: f64 = 10.0 * 365.0 * 24.0 * 3600.0;

pub fn install(api: &Api) -> Result<()> {
    for (path, repeats) in [("Timer.delay", false), ("Timer.interval", true)] {
        api.function(
            path,
            move |context, (entity, Name(name), seconds, data): (Handle, Name, f64, LuaValue)| {
                if !context.shared.runner.get().is_some_and(|runner| runner.declarations.has_timer(&name)) {
                    return Err(invalid(format!(
                        "the timer `{name}` has no handler; give it one with Timer.on"
                    )));
                }
                let seconds = within("the time", seconds, if repeats { 0.001 } else { 0.0 }..=TEN_YEARS)?;
                let timer = Timer {
                    due: context.now() + seconds,
                    interval: repeats.then_some(seconds),
                    data: context.value(data)?,
                };
                context.set(entity, Field::Timer(name), Some(timer.into_value()))
            },
        )?;
    }
    api.function("Timer.clear", |context, (entity, Name(name))| {
        context.set(entity, Field::Timer(name), None)
    })?;
    api.function("Timer.remaining", |context, (entity, Name(name))| {
        let timer = context.read(entity, &Field::Timer(name)).as_ref().and_then(Timer::from_value);
        Ok(timer.map(|timer| (timer.due - context.now()).max(0.0)))
    })?;
    api.function("Timer.now", |context, ()| Ok(context.now()))?;
    api.plain("Timer.tickLength", |_, shared, ()| Ok(1.0 / f64::from(shared.game.tick_rate)))
}
