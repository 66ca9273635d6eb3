//! Takes the commonest calls past mlua, whose way into Rust costs more than reading or writing a field does.

#![expect(unsafe_code, reason = "only Luau's C API reads arguments without making references to them")]

use std::{
    ffi::c_int,
    panic::{AssertUnwindSafe, catch_unwind},
    ptr, slice,
    sync::Arc,
};

use marchland_space::Vec3;
use mlua::{Function, Lua, Result, ffi, ffi::lua_State};

use super::{Shared, context::Context, convert::Subject};
use crate::Value;

const MAX_ARGUMENTS: usize = 3;

/// An argument that needs nothing of Luau's heap.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Plain(Plain),
    Entity(Subject),
    Text(&'a str),
}

/// A value that Luau keeps on its stack. Its numbers are finite.
#[derive(Clone, Copy)]
pub enum Plain {
    Nil,
    Boolean(bool),
    Number(f64),
    Vector(Vec3),
}

impl Plain {
    pub fn of(value: Option<Value>) -> Option<Self> {
        match value {
            None => Some(Self::Nil),
            Some(Value::Boolean(boolean)) => Some(Self::Boolean(boolean)),
            Some(Value::Number(number)) => Some(Self::Number(number)),
            Some(Value::Vector(vector)) => Some(Self::Vector(vector)),
            Some(_) => None,
        }
    }

    pub fn value(self) -> Option<Value> {
        match self {
            Self::Nil => None,
            Self::Boolean(boolean) => Some(Value::Boolean(boolean)),
            Self::Number(number) => Some(Value::Number(number)),
            Self::Vector(vector) => Some(Value::Vector(vector)),
        }
    }
}

pub enum Returned {
    Nothing,
    One(Plain),
}

/// If it returns `None`, it must have changed nothing. The whole function is then called, and explains any error.
pub trait Shortcut: Fn(&mut Context, &[Argument]) -> Option<Returned> + Send + Sync + 'static {}

impl<F: Fn(&mut Context, &[Argument]) -> Option<Returned> + Send + Sync + 'static> Shortcut for F {}

struct Entry(Arc<Shared>, Box<dyn Shortcut>);

/// Returns a function that tries `shortcut`, and else calls `whole`.
pub fn wrap(lua: &Lua, shared: &Arc<Shared>, whole: Function, shortcut: impl Shortcut) -> Result<Function> {
    let entry = Arc::new(Entry(Arc::clone(shared), Box::new(shortcut)));
    let (address, owner) = (Arc::as_ptr(&entry), lua.create_any_userdata(entry)?);
    // SAFETY: the two on the stack become the first of three upvalues, so the entry lives as long as the function.
    unsafe {
        lua.exec_raw((whole, owner), |state| {
            ffi::lua_pushlightuserdata(state, address.cast_mut().cast());
            ffi::lua_pushcclosure(state, call, 3);
        })
    }
}

unsafe extern "C-unwind" fn call(state: *mut lua_State) -> c_int {
    // SAFETY: `wrap` has made the upvalues. A C function has room for a few more values, and nothing here needs dropping
    // if the whole function throws.
    unsafe {
        match try_shortcut(state) {
            Some(Returned::Nothing) => return 0,
            Some(Returned::One(Plain::Nil)) => ffi::lua_pushnil(state),
            Some(Returned::One(Plain::Boolean(boolean))) => ffi::lua_pushboolean(state, boolean.into()),
            Some(Returned::One(Plain::Number(number))) => ffi::lua_pushnumber(state, number),
            Some(Returned::One(Plain::Vector(Vec3 { x, y, z }))) => ffi::lua_pushvector(state, x, y, z),
            None => {
                ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
                ffi::lua_insert(state, 1);
                ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
                return ffi::lua_gettop(state);
            }
        }
        1
    }
}

/// A panic comes again in the whole function, where mlua carries it past Luau's frames.
///
/// # Safety
///
/// [`call`] is running.
unsafe fn try_shortcut(state: *mut lua_State) -> Option<Returned> {
    unsafe {
        let Entry(shared, shortcut) = &*ffi::lua_tolightuserdata(state, ffi::lua_upvalueindex(3)).cast();
        let mut room = [Argument::Plain(Plain::Nil); MAX_ARGUMENTS];
        let arguments = room.get_mut(..ffi::lua_gettop(state) as usize)?;
        for (place, index) in arguments.iter_mut().zip(1..) {
            *place = argument(state, index)?;
        }
        let lua = Lua::get_or_init_from_ptr(state);
        let attempt = || Context::enter(lua, shared, |context| Ok(shortcut(context, arguments)));
        catch_unwind(AssertUnwindSafe(attempt)).ok()?.ok()?
    }
}

/// # Safety
///
/// The value stays on the stack for `'a`.
unsafe fn argument<'a>(state: *mut lua_State, index: c_int) -> Option<Argument<'a>> {
    unsafe {
        match ffi::lua_type(state, index) {
            ffi::LUA_TNIL => Some(Argument::Plain(Plain::Nil)),
            ffi::LUA_TBOOLEAN => Some(Argument::Plain(Plain::Boolean(ffi::lua_toboolean(state, index) != 0))),
            ffi::LUA_TNUMBER => {
                let number = ffi::lua_tonumberx(state, index, ptr::null_mut());
                number.is_finite().then_some(Argument::Plain(Plain::Number(number)))
            }
            ffi::LUA_TVECTOR => {
                let vector = Vec3::from_array(*ffi::lua_tovector(state, index).cast());
                vector.is_finite().then_some(Argument::Plain(Plain::Vector(vector)))
            }
            ffi::LUA_TLIGHTUSERDATA => {
                Subject::from_bits(ffi::lua_tolightuserdata(state, index).addr()).map(Argument::Entity)
            }
            ffi::LUA_TSTRING => {
                let mut length = 0;
                let start = ffi::lua_tolstring(state, index, &mut length);
                str::from_utf8(slice::from_raw_parts(start.cast(), length)).ok().map(Argument::Text)
            }
            _ => None,
        }
    }
}
