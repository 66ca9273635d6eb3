//! What scripts can do with effects.

use marchland_kernel::{
    game::YEAR,
    prelude::*,
    value::{Field, Value, codec::Packet},
};
use marchland_scripts::{
    ScriptApi,
    scripting::{
        Task,
        api::{self, Api, Context, Handle, LuaValue, invalid, within},
        kinds,
    },
};
use marchland_vitals::assailant;
use serde::{Deserialize, Serialize};

use crate::{
    Application, Effects, apply,
    config::{EffectKinds, MAX_STACKS, is_defined},
    remove,
};

const EFFECTS: Field = Field::property("effects");

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    stacks: Option<u32>,
    duration: Option<f64>,
    source: Option<EntityId>,
}

#[derive(Serialize, Deserialize)]
enum Removal {
    Effect(String),
    Tagged(String),
}

impl From<Removal> for Task {
    fn from(removal: Removal) -> Self {
        Self::Letter(Packet::of("remove_effect", &removal))
    }
}

impl From<Application> for Task {
    fn from(application: Application) -> Self {
        Self::Letter(Packet::of("add_effect", &application))
    }
}

pub fn install(region: &mut RegionBuilder) {
    region.field(EFFECTS, |entity| {
        Some(Value::table(entity.get::<Effects>()?.active.iter().map(|(id, it)| {
            let fields = [
                ("stacks", Some(it.stacks.into())),
                ("ends", it.ends_millis.map(|end| Value::Number(end as f64 / 1000.0))),
                ("source", it.source.map(|source| Value::Entity(source.id))),
            ];
            (id.as_str(), Some(Value::table(fields)))
        })))
    });
    region.letter("add_effect", |actor, application| apply(actor.world, actor.entity, application));
    region.letter("remove_effect", |actor, removal| match removal {
        Removal::Effect(effect) => remove(actor.world, actor.entity, "removed", |(id, _), _| id == effect),
        Removal::Tagged(tag) => {
            remove(actor.world, actor.entity, "dispelled", |_, kind| {
                kind.is_some_and(|it| it.tags.contains(&tag))
            });
        }
    });
    region.script_api(install_functions);
}

fn install_functions(api: &Api) -> api::Result<()> {
    api.function(":addEffect", |context, (entity, effect, options): (Handle, String, LuaValue)| {
        let Options { stacks, duration, source } = context.typed::<Option<_>>(options)?.unwrap_or_default();
        let source = source.map(|id| context.handle(id));
        let application = Application {
            stacks: within("`stacks`", stacks.unwrap_or(1).into(), 1.0..=MAX_STACKS.into())? as u32,
            duration: duration
                .map(|it| within("`duration`", it, 0.01..=YEAR.into()).map(|it| it as f32))
                .transpose()?,
            source: source.map(|source| assailant(context, source, entity)),
            effect: known(context, effect)?,
        };
        order(context, entity, application)
    })?;
    api.function(":removeEffect", |context, (entity, effect): (Handle, String)| {
        order(context, entity, Removal::Effect(known(context, effect)?))
    })?;
    api.function(":dispel", |context, (entity, tag): (Handle, String)| {
        let mut all = context.game.tables.get::<EffectKinds>().into_iter().flat_map(|kinds| kinds.0.values());
        if all.all(|kind| !kind.tags.contains(&tag)) {
            return Err(invalid(format!("no effect has the tag `{tag}`")));
        }
        order(context, entity, Removal::Tagged(tag))
    })?;
    api.function(":effect", |context, (entity, effect): (Handle, String)| {
        let (effect, all) = (known(context, effect)?, context.read(entity, &EFFECTS));
        context.luau(all.as_ref().and_then(|all| all.get(&effect)))
    })?;
    api.function(":effects", |context, entity: Handle| {
        context.luau(Some(&context.read(entity, &EFFECTS).unwrap_or_else(|| Value::table([]))))
    })
}

fn order(context: &mut Context, entity: Handle, task: impl Into<Task>) -> api::Result<()> {
    context.require_kind(entity, kinds::LIVING, "an effect")?;
    context.order(entity, task.into())
}

fn known(context: &Context, effect: String) -> api::Result<String> {
    match is_defined(context.game, &effect) {
        true => Ok(effect),
        false => Err(invalid(format!("game.toml has no [effects.{effect}]"))),
    }
}
