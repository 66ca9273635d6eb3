//! Players and their characters.

use marchland_protocol::{Error, ErrorCode};
use mlua::{FromLua, Lua, Result, Value as LuaValue};

use super::{
    Api, Context, bad_value, invalid, kinds, properties,
    search::{self, Given},
};
use crate::{
    Field, Query, Task, Value,
    runtime::{
        convert::{Point, Subject, expected},
        fault::message_of,
    },
    scope::Handle,
};

const MAX_REASON_CHARS: usize = 200;

pub fn install(api: &Api) -> Result<()> {
    api.function("Character.all", |context, ()| Ok(search::all(context, &characters())))?;
    api.function("Character.near", |context, (centre, radius)| {
        search::near(context, centre, radius, &characters())
    })?;
    api.function("Player.all", |context, ()| {
        Ok(Vec::from_iter(search::all(context, &characters()).into_iter().map(Subject::player)))
    })?;
    api.function("Player.of", |context, who: LuaValue| {
        if !matches!(who, LuaValue::Nil | LuaValue::String(_) | LuaValue::LightUserData(_)) {
            return Err(bad_value(message_of(&expected("an entity or its id", &who))));
        }
        let named = who.as_string().and_then(|id| id.to_string_lossy().parse().ok());
        let character = Subject::of(&who).map(|it| it.handle).or_else(|| Some(context.handle(named?)));
        let may_be_one = |&it: &Handle| !context.scope.exists(it) || context.is_kind(it, kinds::PLAYER);
        Ok(character.filter(may_be_one).map(Subject::player))
    })?;

    api.function(".character", |_, player: Handle| Ok(player))?;
    api.function(".online", |context, player| {
        Ok(context.read(player, &Field::Online).map(|it| it == Value::TRUE))
    })?;
    api.function(".player", |context, entity| {
        let character = context.is_kind(entity, kinds::PLAYER).then_some(entity);
        Ok(character.or_else(|| possessor(context, entity)).map(Subject::player))
    })?;
    api.function(".possessed", |context, player| {
        let is_possessing = context.read(player, &Field::Possessing).is_some();
        Ok(context.scope.parent(context.host, player).filter(|_| is_possessing).unwrap_or(player))
    })?;
    api.function(":possess", possess)?;
    api.function(":kick", |context, (player, reason): (Handle, Option<String>)| {
        context.require_kind(player, kinds::PLAYER, "`kick`")?;
        let reason = reason.as_deref().unwrap_or("the game has sent the player away");
        let reason = String::from_iter(reason.chars().take(MAX_REASON_CHARS));
        context.order(player, Task::Kick(Error::new(ErrorCode::Kicked, reason)))
    })
}

/// A character, or its name.
pub enum Who {
    Named(String),
    Entity(Handle),
}

impl FromLua for Who {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        match (Subject::of(&value), value.as_string()) {
            (Some(subject), _) => Ok(Self::Entity(subject.handle)),
            (_, Some(name)) => Ok(Self::Named(name.to_string_lossy())),
            _ => Err(expected("a name or a character", &value)),
        }
    }
}

fn characters() -> Given {
    Query { kind: Some("player".into()), awake: true, ..Query::default() }.into()
}

fn possessor(context: &mut Context, entity: Handle) -> Option<Handle> {
    let children = context.scope.children(context.host, entity);
    children.into_iter().find(|&child| context.read(child, &Field::Possessing).is_some())
}

/// The character becomes the NPC's child, so the two cross borders together and the session stays where it is.
fn possess(
    context: &mut Context,
    (player, target, offset): (Handle, Option<Handle>, Option<Point>),
) -> Result<()> {
    context.require_kind(player, kinds::PLAYER, "`possess`")?;
    let Some(target) = target.filter(|&target| target != player) else {
        return match offset {
            None => properties::detach(context, player),
            Some(_) => Err(invalid("an offset needs an NPC to possess")),
        };
    };
    context.require_kind(target, kinds::NPC, "being possessed")?;
    if possessor(context, target).is_some_and(|other| other != player) {
        return Err(invalid("another player possesses it; its `player` tells"));
    }
    properties::attach(context, player, target, offset)?;
    context.set(target, Field::Dormant, None)?;
    context.set(player, Field::Possessing, Some(Value::TRUE))
}
