//! Catches what goes wrong in a script, with where it did.

use std::{fmt, sync::Arc};

use mlua::{Error, Function, IntoLuaMulti, Lua, Value as LuaValue};
use parking_lot::Mutex;

/// The innermost frames of a stack that are reported.
const MAX_FRAMES: usize = 12;
const MAX_MESSAGE_CHARS: usize = 1000;

pub const WHERE_STATE_GOES: &str = "Keep state in an entity's values, with entity:set(name, value): a global or a \
    file's local would be lost when the region moves, restarts or reloads, and no other region would see it";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fault {
    /// Such as "the system `regenerate`". Empty while the scripts load.
    pub handler: String,
    pub message: String,
    /// Innermost first, each as `file:line`, perhaps with the function's name.
    pub stack: Vec<String>,
    /// For how many seconds this failure has switched the handler off.
    pub switched_off_for: Option<u64>,
}

impl Fault {
    /// As `file:line`.
    pub fn location(&self) -> Option<&str> {
        self.stack.first().map(|frame| frame.split(" in ").next().unwrap_or(frame))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location().map_or(Ok(()), |location| write!(f, "{location}: "))?;
        f.write_str(&self.message)?;
        self.stack.iter().try_for_each(|frame| write!(f, "\n    at {frame}"))?;
        if !self.handler.is_empty() {
            write!(f, "\n    in {}", self.handler)?;
        }
        self.switched_off_for
            .map_or(Ok(()), |seconds| write!(f, ", which is now switched off for {seconds} s"))
    }
}

impl std::error::Error for Fault {}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { message: message_of(&error), ..Self::default() }
    }
}

/// What `Scope.refuse` raises.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

/// What is wrong with something that was given as a value. The API adds which argument that was.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadValue(pub String);

pub enum Failure {
    Refused(String),
    Fault(Fault),
}

/// Calls functions so that an error is seen while its stack still stands.
pub struct Guard {
    xpcall: Function,
    on_error: Function,
    caught: Arc<Mutex<Option<Failure>>>,
}

impl Guard {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let caught = Arc::<Mutex<Option<Failure>>>::default();
        let note = Arc::clone(&caught);
        let on_error = lua.create_function(move |lua, error| {
            *note.lock() = Some(describe(lua, &error));
            Ok(())
        })?;
        Ok(Self { xpcall: lua.globals().get("xpcall")?, on_error, caught })
    }

    /// Returns the first two results.
    pub fn call(
        &self,
        function: &Function,
        arguments: impl IntoLuaMulti,
    ) -> Result<(LuaValue, LuaValue), Failure> {
        match self.xpcall.call((function, &self.on_error, arguments)) {
            Ok((true, first, second)) => Ok((first, second)),
            // With no memory or stack left, the error's handler cannot run either.
            Ok((false, error, _)) => Err(self.caught.lock().take().unwrap_or_else(|| {
                Failure::Fault(Fault {
                    message: text_of(&error),
                    stack: vec![origin_of(function)],
                    ..Fault::default()
                })
            })),
            Err(error) => Err(Failure::Fault(Fault { stack: vec![origin_of(function)], ..error.into() })),
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(message) => Self { message, ..Self::default() },
            Failure::Fault(fault) => fault,
        }
    }
}

/// Where the function begins, as `file:line`.
pub fn origin_of(function: &Function) -> String {
    let info = function.info();
    format!("{}:{}", info.short_src.unwrap_or_default(), info.line_defined.unwrap_or(0))
}

/// As a [`Fault`] has it.
pub fn stack_of(lua: &Lua) -> Vec<String> {
    let frames = (0..).map_while(|level| {
        lua.inspect_stack(level, |frame| {
            // Only the game's own files have names that begin so.
            let file = frame.source().source?.strip_prefix('@')?.to_owned();
            let function = frame.names().name.map(|name| format!(" in {name}")).unwrap_or_default();
            Some(format!("{file}:{}{function}", frame.current_line()?))
        })
    });
    frames.flatten().take(MAX_FRAMES).collect()
}

fn describe(lua: &Lua, error: &LuaValue) -> Failure {
    if let Some(Refusal(reason)) = error.as_error().and_then(|error| root_of(error).downcast_ref()) {
        return Failure::Refused(reason.clone());
    }
    let mut fault = Fault { stack: stack_of(lua), ..Fault::default() };
    let text = text_of(error);
    let own_place = fault.location().and_then(|location| text.strip_prefix(location)?.strip_prefix(": "));
    fault.message = match own_place.unwrap_or(&text) {
        frozen if frozen.contains("attempt to modify a readonly table") => {
            format!("globals, and tables made while loading, cannot change. {WHERE_STATE_GOES}")
        }
        "not enough memory" => "it asks for more memory than there is (scripts.memory)".into(),
        message => message.chars().take(MAX_MESSAGE_CHARS).collect(),
    };
    Failure::Fault(fault)
}

fn text_of(error: &LuaValue) -> String {
    match error {
        LuaValue::Error(error) => message_of(error),
        LuaValue::String(text) => text.to_string_lossy(),
        other => format!("an error was raised with a {} in place of a message", other.type_name()),
    }
}

pub fn message_of(error: &Error) -> String {
    match root_of(error) {
        Error::RuntimeError(message) | Error::SyntaxError { message, .. } | Error::MemoryError(message) => {
            message.split("\nstack traceback:").next().unwrap_or(message).to_owned()
        }
        Error::BadArgument { pos, cause, .. } => format!("argument {pos}: {}", message_of(cause)),
        Error::FromLuaConversionError { from, to, .. } => format!("expected {}, got {from}", luau_name(to)),
        other => other.to_string(),
    }
}

fn luau_name(rust_type: &str) -> &str {
    match rust_type {
        "f32" | "f64" => "a number",
        "i32" | "u32" => "a whole number in range",
        "String" | "string" => "text",
        other => other,
    }
}

fn root_of(error: &Error) -> &Error {
    match error {
        Error::CallbackError { cause, .. } => root_of(cause),
        other => other,
    }
}
