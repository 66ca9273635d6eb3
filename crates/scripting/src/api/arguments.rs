//! Reads a call's arguments, and refuses any that would be ignored.

use mlua::{FromLua, FromLuaMulti, Function, Lua, Result, Table, Value as LuaValue, Variadic};

use super::{invalid, search::Given};
use crate::{
    runtime::convert::{Class, Name, Point, Subject, expected},
    scope::Handle,
};

pub trait Arguments: Sized {
    /// With whatever follows them.
    type All: FromLuaMulti;

    /// `name` is the function's.
    fn from_all(all: Self::All, name: &str) -> Result<Self>;
}

macro_rules! tuples {
    ($($count:literal: ($($part:ident),*),)*) => {$(
        impl<$($part: FromLua),*> Arguments for ($($part,)*) {
            type All = ($($part,)* Variadic<LuaValue>,);

            #[allow(non_snake_case, reason = "each is named after its type")]
            fn from_all(($($part,)* surplus,): Self::All, name: &str) -> Result<Self> {
                check_surplus(&surplus, name, $count).map(|()| ($($part,)*))
            }
        }
    )*};
}

macro_rules! singles {
    ($($single:ty),*) => {$(
        impl Arguments for $single {
            type All = (Self, Variadic<LuaValue>);

            fn from_all((only, surplus): Self::All, name: &str) -> Result<Self> {
                check_surplus(&surplus, name, 1).map(|()| only)
            }
        }
    )*};
}

tuples!(0: (), 2: (A, B), 3: (A, B, C), 4: (A, B, C, D),);
singles!(Class, Function, Given, Handle, LuaValue, Name, Option<String>, Point, String, Subject, Table);

impl Arguments for Variadic<LuaValue> {
    type All = Self;

    fn from_all(all: Self, _: &str) -> Result<Self> {
        Ok(all)
    }
}

fn check_surplus(surplus: &[LuaValue], name: &str, wanted: usize) -> Result<()> {
    let Some(last) = surplus.iter().rposition(|it| !it.is_nil()) else { return Ok(()) };
    // A method's entity is not among them, as the author counts.
    let wanted = wanted - usize::from(name.starts_with(':'));
    Err(invalid(format!(
        "`{name}` has been given {} arguments, and takes at most {wanted}",
        wanted + last + 1
    )))
}

/// A table that has nothing but the keys from 1 up.
pub struct List<T>(pub Vec<T>);

impl<T: FromLua> FromLua for List<T> {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        let table = value.as_table().ok_or_else(|| expected("a list", &value))?;
        let items = table.sequence_values().collect::<Result<Vec<T>>>()?;
        match table.pairs::<LuaValue, LuaValue>().nth(items.len()) {
            None => Ok(Self(items)),
            Some(_) => Err(invalid("expected a list, got a table with other keys or with gaps")),
        }
    }
}
