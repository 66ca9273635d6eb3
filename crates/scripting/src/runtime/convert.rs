//! Between Luau's values and ours.
//!
//! An entity or a player is light userdata that holds its handle. That costs no allocation, compares by
//! value, and as a table's key has the same order in every run.

use std::{collections::BTreeMap, ptr, sync::Arc};

use marchland_game::MAX_NAME_CHARS;
use marchland_protocol::{MAX_NAME_BYTES, MAX_VALUE_BYTES, MAX_VALUE_DEPTH};
use marchland_space::{EntityId, Vec3};
use mlua::{Error, FromLua, IntoLua, LightUserData, Lua, Result, Table, Value as LuaValue, Vector};
use smol_str::SmolStr;

use crate::{Value, scope::Handle};

/// An entity, or the player of one.
#[derive(Clone, Copy)]
pub struct Subject {
    pub handle: Handle,
    pub is_player: bool,
}

impl Subject {
    pub fn entity(handle: Handle) -> Self {
        Self { handle, is_player: false }
    }

    pub fn player(handle: Handle) -> Self {
        Self { handle, is_player: true }
    }

    pub fn of(value: &LuaValue) -> Option<Self> {
        Self::from_bits(value.as_light_userdata()?.0.addr())
    }

    pub(super) fn from_bits(bits: usize) -> Option<Self> {
        Some(Self { handle: Handle((bits >> 1).checked_sub(1)?), is_player: bits & 1 == 1 })
    }
}

impl From<Subject> for LuaValue {
    fn from(Subject { handle, is_player }: Subject) -> Self {
        Self::LightUserData(LightUserData(ptr::without_provenance_mut(
            (handle.0 + 1) << 1 | usize::from(is_player),
        )))
    }
}

impl IntoLua for Subject {
    fn into_lua(self, _: &Lua) -> Result<LuaValue> {
        Ok(self.into())
    }
}

impl FromLua for Subject {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        Self::of(&value).ok_or_else(|| expected("an entity", &value))
    }
}

impl IntoLua for Handle {
    fn into_lua(self, _: &Lua) -> Result<LuaValue> {
        Ok(Subject::entity(self).into())
    }
}

/// A player stands for its character.
impl FromLua for Handle {
    fn from_lua(value: LuaValue, lua: &Lua) -> Result<Self> {
        Subject::from_lua(value, lua).map(|subject| subject.handle)
    }
}

/// Of a value, a tag, an action or an event.
pub struct Name(pub SmolStr);

impl Name {
    pub fn new(text: &str) -> Result<Self> {
        match (1..=MAX_NAME_BYTES).contains(&text.len()) && !text.bytes().any(|byte| byte == b'.') {
            true => Ok(Self(SmolStr::new(text))),
            false => Err(Error::runtime(format!("a name has from 1 to {MAX_NAME_BYTES} bytes, and no dot"))),
        }
    }
}

impl FromLua for Name {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        Self::new(&value.as_string().ok_or_else(|| expected("a name", &value))?.to_str()?)
    }
}

/// Any that `game.toml` can give a prop, which includes every id.
pub struct Class(pub SmolStr);

impl Class {
    pub fn new(text: &str) -> Result<Self> {
        match (1..=MAX_NAME_CHARS).contains(&text.chars().count()) && !text.contains(char::is_control) {
            true => Ok(Self(SmolStr::new(text))),
            false => Err(Error::runtime(format!(
                "a class has from 1 to {MAX_NAME_CHARS} characters, and no control characters"
            ))),
        }
    }
}

impl FromLua for Class {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        Self::new(&value.as_string().ok_or_else(|| expected("a class", &value))?.to_str()?)
    }
}

/// A vector that is finite.
#[derive(Clone, Copy)]
pub struct Point(pub Vec3);

impl FromLua for Point {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        let LuaValue::Vector(vector) = value else { return Err(expected("a vector", &value)) };
        let point = Vec3::new(vector.x(), vector.y(), vector.z());
        point.is_finite().then_some(Self(point)).ok_or_else(not_finite)
    }
}

impl IntoLua for Point {
    fn into_lua(self, _: &Lua) -> Result<LuaValue> {
        Ok(LuaValue::Vector(Vector::new(self.0.x, self.0.y, self.0.z)))
    }
}

pub fn expected(wanted: &str, found: &LuaValue) -> Error {
    let found = match found.type_name() {
        "lightuserdata" => "an entity",
        "integer" => "number",
        other => other,
    };
    Error::runtime(format!("expected {wanted}, got {found}"))
}

fn not_finite() -> Error {
    Error::runtime("a number is not finite")
}

pub fn to_luau(
    lua: &Lua,
    value: Option<&Value>,
    entity: &mut dyn FnMut(EntityId) -> Result<LuaValue>,
) -> Result<LuaValue> {
    Ok(match value {
        None => LuaValue::Nil,
        Some(&Value::Boolean(boolean)) => LuaValue::Boolean(boolean),
        Some(&Value::Number(number)) => LuaValue::Number(number),
        Some(Value::Text(text)) => LuaValue::String(lua.create_string(text.as_str())?),
        Some(&Value::Vector(vector)) => Point(vector).into_lua(lua)?,
        Some(&Value::Entity(id)) => entity(id)?,
        Some(Value::List(items)) => {
            let list = lua.create_table_with_capacity(items.len(), 0)?;
            items.iter().try_for_each(|item| list.raw_push(to_luau(lua, Some(item), entity)?))?;
            LuaValue::Table(list)
        }
        Some(Value::Table(fields)) => {
            let table = lua.create_table_with_capacity(0, fields.len())?;
            fields
                .iter()
                .try_for_each(|(key, it)| table.raw_set(key.as_str(), to_luau(lua, Some(it), entity)?))?;
            LuaValue::Table(table)
        }
    })
}

/// `entity` says which entity a Luau value is, if any.
pub fn from_luau(
    lua: &Lua,
    value: LuaValue,
    entity: &dyn Fn(&LuaValue) -> Option<EntityId>,
) -> Result<Option<Value>> {
    let mut reader = Reader { lua, entity, bytes_left: MAX_VALUE_BYTES };
    (!value.is_nil()).then(|| reader.read(value, MAX_VALUE_DEPTH)).transpose()
}

struct Reader<'a> {
    lua: &'a Lua,
    entity: &'a dyn Fn(&LuaValue) -> Option<EntityId>,
    bytes_left: usize,
}

impl Reader<'_> {
    fn read(&mut self, value: LuaValue, depth_left: usize) -> Result<Value> {
        let read = match value {
            LuaValue::Boolean(boolean) => Value::Boolean(boolean),
            LuaValue::Integer(number) => Value::Number(number as f64),
            LuaValue::Number(number) => {
                number.is_finite().then_some(Value::Number(number)).ok_or_else(not_finite)?
            }
            LuaValue::String(text) => Value::Text(SmolStr::new(&*text.to_str()?)),
            LuaValue::Vector(_) => Value::Vector(Point::from_lua(value, self.lua)?.0),
            other => match ((self.entity)(&other), other) {
                (Some(id), _) => Value::Entity(id),
                (None, LuaValue::Table(table)) if depth_left > 0 => {
                    return self.read_table(&table, depth_left - 1);
                }
                (None, LuaValue::Table(_)) => {
                    return Err(Error::runtime(format!(
                        "a value has over {MAX_VALUE_DEPTH} tables within each other"
                    )));
                }
                (None, other) => {
                    return Err(expected("a boolean, number, text, vector, entity, list or table", &other));
                }
            },
        };
        self.spend(read.weight()).map(|()| read)
    }

    fn read_table(&mut self, table: &Table, depth_left: usize) -> Result<Value> {
        let (length, mut items, mut fields) = (table.raw_len(), BTreeMap::new(), BTreeMap::new());
        let mixed = || Error::runtime("a table in a value has only text as keys, or is a list with no gaps");
        self.spend(4)?;
        table.for_each(|key: LuaValue, value| {
            match key {
                LuaValue::Integer(index @ 1..) if index as usize <= length => {
                    drop(items.insert(index, self.read(value, depth_left)?))
                }
                LuaValue::String(key) if length == 0 => {
                    self.spend(4 + key.as_bytes().len())?;
                    fields.insert(SmolStr::new(&*key.to_str()?), self.read(value, depth_left)?);
                }
                _ => return Err(mixed()),
            }
            Ok(())
        })?;
        match fields.is_empty() {
            true => {
                (items.len() == length).then(|| Value::List(items.into_values().collect())).ok_or_else(mixed)
            }
            false => Ok(Value::Table(Arc::new(fields))),
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        let too_large = || Error::runtime(format!("a value has over {MAX_VALUE_BYTES} bytes"));
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }
}
