//! Values and tags. A player's values are its character's, under names of their own.

use mlua::{Result, Value as LuaValue};
use smol_str::format_smolstr;

use super::{Api, Context, invalid, within};
use crate::{
    Field, Operation, PLAYER_PREFIX, Value,
    runtime::{
        convert::{Name, Subject},
        shortcuts::{
            Argument::{self, Entity, Text},
            Plain, Returned,
        },
    },
    scope::Handle,
};

pub fn install(api: &Api) -> Result<()> {
    api.function(":get", |context, (subject, name): (Subject, String)| {
        let value = get(context, subject, &name)?;
        context.luau(value.as_ref())
    })?;
    api.shortcut(":get", |context: &mut Context, arguments: &[Argument]| {
        let [Entity(subject), Text(name)] = *arguments else { return None };
        Plain::of(get(context, subject, name).ok()?).map(Returned::One)
    })?;
    api.function(":set", |context, (subject, name, value): (Subject, String, LuaValue)| {
        context.set(subject.handle, field(subject, &name)?, context.value(value)?)
    })?;
    api.shortcut(":set", |context: &mut Context, arguments: &[Argument]| {
        let [Entity(subject), Text(name), Argument::Plain(plain)] = *arguments else { return None };
        context
            .set(subject.handle, field(subject, name).ok()?, plain.value())
            .ok()
            .map(|()| Returned::Nothing)
    })?;
    api.function(":add", |context, (subject, name, amount): (Subject, String, f64)| {
        add(context, subject, &name, amount)
    })?;
    api.shortcut(":add", |context: &mut Context, arguments: &[Argument]| {
        let [Entity(subject), Text(name), Argument::Plain(Plain::Number(amount))] = *arguments else {
            return None;
        };
        add(context, subject, name, amount).ok().map(|()| Returned::Nothing)
    })?;
    api.function(":append", |context, (subject, name, value): (Subject, String, LuaValue)| {
        context.write(subject.handle, field(subject, &name)?, Operation::Append(item(context, value)?))
    })?;
    api.function(":remove", |context, (subject, name, value): (Subject, String, LuaValue)| {
        context.write(subject.handle, field(subject, &name)?, Operation::Remove(item(context, value)?))
    })?;
    api.function(":values", |context, subject: Subject| {
        context.require_readable(subject.handle)?;
        let values = context.lua.create_table()?;
        for (field, value) in context.scope.fields(context.host, subject.handle) {
            if let Field::Value(name) = field
                && name.starts_with(PLAYER_PREFIX) == subject.is_player
            {
                values.raw_set(name.trim_start_matches(PLAYER_PREFIX), context.luau(Some(&value))?)?;
            }
        }
        Ok(values)
    })?;

    api.function(":hasTag", |context, (entity, Name(tag))| {
        context.require_readable(entity)?;
        Ok(context.read(entity, &Field::Tag(tag)).is_some())
    })?;
    api.function(":addTag", |context, (entity, Name(tag))| {
        context.set(entity, Field::Tag(tag), Some(Value::TRUE))
    })?;
    api.function(":removeTag", |context, (entity, Name(tag))| context.set(entity, Field::Tag(tag), None))?;
    api.function(":tags", |context, entity: Handle| {
        context.require_readable(entity)?;
        let tag = |(field, _)| if let Field::Tag(tag) = field { Some(tag.to_string()) } else { None };
        Ok(Vec::from_iter(context.scope.fields(context.host, entity).into_iter().filter_map(tag)))
    })
}

fn get(context: &Context, subject: Subject, name: &str) -> Result<Option<Value>> {
    context.require_readable(subject.handle)?;
    Ok(context.read(subject.handle, &field(subject, name)?))
}

fn add(context: &mut Context, subject: Subject, name: &str, amount: f64) -> Result<()> {
    let amount = within("the amount", amount, -1e300..=1e300)?;
    context.write(subject.handle, field(subject, name)?, Operation::Add(amount))
}

fn field(subject: Subject, name: &str) -> Result<Field> {
    let Name(name) = Name::new(name)?;
    Ok(Field::Value(if subject.is_player { format_smolstr!("{PLAYER_PREFIX}{name}") } else { name }))
}

fn item(context: &Context, value: LuaValue) -> Result<Value> {
    context.value(value)?.ok_or_else(|| invalid("a list cannot hold nil"))
}
