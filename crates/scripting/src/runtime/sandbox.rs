//! A VM with no files, network, clock or bytecode, and the `require` that loads a game's own files into it.

use std::{collections::BTreeMap, sync::Arc};

use marchland_game::{Files, nearest, normal_path};
use mlua::{
    Error, Lua, LuaOptions, Result, StdLib, Table, Value as LuaValue,
    chunk::{ChunkMode, Compiler},
};
use parking_lot::Mutex;

use super::{
    fault::{Fault, Guard},
    metering,
};
use crate::budget::Budget;

/// They load code, reach other environments, or differ from run to run.
const REMOVED: [&str; 8] =
    ["_G", "collectgarbage", "gcinfo", "getfenv", "loadstring", "newproxy", "require", "setfenv"];

/// `install` adds globals, which are then frozen with the others.
pub fn create(
    (files, lua_files): (&Files, &[String]),
    budget: &Arc<Budget>,
    install: impl FnOnce(&Lua) -> Result<()>,
) -> Result<(Lua, Modules)> {
    // Coroutines and buffers are left out because they hold state that cannot be frozen.
    let libraries =
        StdLib::BIT | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8 | StdLib::VECTOR;
    let lua = Lua::new_with(libraries, LuaOptions::new().catch_rust_panics(false))?;
    // With the names of locals, for errors.
    lua.set_compiler(Compiler::new().set_debug_level(2).set_disabled_builtins(metering::NOT_INLINED));
    let globals = lua.globals();
    REMOVED.into_iter().try_for_each(|name| globals.raw_remove(name))?;
    metering::install(&lua, budget)?;
    install(&lua)?;
    lua.sandbox(true)?;

    let inherit = lua.create_table_from([("__index", globals)])?;
    lua.set_memory_limit(2 * budget.memory_bytes())?;
    metering::count_steps(&lua, Arc::clone(budget))?;
    let library =
        Library { files: files.clone(), lua_files: lua_files.into(), inherit, loaded: Mutex::default() };
    Ok((lua, Modules(Arc::new(library))))
}

#[derive(Clone)]
pub struct Modules(Arc<Library>);

struct Library {
    files: Files,
    /// Not loaded, but named if one is asked for.
    lua_files: Vec<String>,
    /// The metatable through which each file's own globals lead to the shared ones.
    inherit: Table,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    /// What each file has returned, or `None` while it runs.
    results: BTreeMap<String, Option<LuaValue>>,
    environments: Vec<LuaValue>,
    is_closed: bool,
}

impl Modules {
    pub fn run(&self, lua: &Lua, guard: &Guard, path: &str) -> std::result::Result<(), Fault> {
        if !self.0.loaded.lock().results.contains_key(path) {
            let result = guard.call(&self.compile(lua, path)?, ())?.0;
            self.0.loaded.lock().results.insert(path.into(), Some(result));
        }
        Ok(())
    }

    /// No more files load. Returns all that those which have can reach.
    pub fn close(&self) -> impl Iterator<Item = LuaValue> + use<> {
        let mut loaded = self.0.loaded.lock();
        loaded.is_closed = true;
        std::mem::take(&mut loaded.environments)
            .into_iter()
            .chain(loaded.results.clone().into_values().flatten())
    }

    fn require(&self, lua: &Lua, from: &str, request: &str) -> Result<LuaValue> {
        let path = self
            .resolve(from, &normal_path(request))
            .map_err(|cause| Error::runtime(format!("require({request:?}): {cause}")))?;
        let loaded = self.0.loaded.lock();
        match loaded.results.get(&path) {
            Some(Some(result)) => return Ok(result.clone()),
            Some(None) => return Err(Error::runtime(format!("{path} requires itself, by way of {from}"))),
            None if loaded.is_closed => {
                return Err(Error::runtime("call require at the top of a file, not in a handler"));
            }
            None => drop(loaded),
        }
        let result: LuaValue = self.compile(lua, &path)?.call(())?;
        self.0.loaded.lock().results.insert(path, Some(result.clone()));
        Ok(result)
    }

    /// By Luau's rules, `a/init.luau` is the module `a`: `@self/` leads into its folder, and `./` to what is beside
    /// that. From such a file, `./` also leads into its folder, if what it names is there.
    fn resolve(&self, from: &str, request: &str) -> std::result::Result<String, String> {
        let module = from.strip_suffix("/init.luau").or(from.strip_suffix(".luau")).unwrap_or(from);
        let stems =
            match request.strip_prefix("@self").filter(|rest| rest.is_empty() || rest.starts_with('/')) {
                Some(rest) => vec![follow(module, rest)],
                None if request.starts_with("./") || request.starts_with("../") => {
                    [from, module].map(|file| follow(file, &format!("../{request}"))).into()
                }
                None => return Err("a path begins with ./ or ../ or @self/".into()),
            };
        let stems = Vec::from_iter(stems.into_iter().flatten());
        let paths = |ending| {
            stems.iter().flat_map(move |it| [format!("{it}.{ending}"), format!("{it}/init.{ending}")])
        };
        if let Some(path) = paths("luau").find(|path| self.0.files.contains_key(path)) {
            return Ok(path);
        }
        let wanted = format!("{}.luau", stems.last().ok_or("that is outside the game's folder")?);
        Err(
            match (
                paths("lua").find(|path| self.0.lua_files.contains(path)),
                nearest(&wanted, self.0.files.keys()),
            ) {
                (Some(misnamed), _) => {
                    format!("only .luau files are loaded: rename {misnamed} to {misnamed}u")
                }
                (None, Some(nearest)) => format!("the game has no {wanted}; did you mean {nearest}?"),
                (None, None) => format!("the game has no {wanted}"),
            },
        )
    }

    fn compile(&self, lua: &Lua, path: &str) -> Result<mlua::Function> {
        // Luau would take a control character at the start for the version of bytecode.
        let source =
            str::from_utf8(&self.0.files[path]).ok().filter(|text| !text.starts_with(|first| first < '\t'));
        let source = source.ok_or_else(|| Error::runtime(format!("{path} is not UTF-8 text")))?;
        let (modules, from, environment) = (self.clone(), path.to_owned(), lua.create_table()?);
        let require =
            lua.create_function(move |lua, request: String| modules.require(lua, &from, &request))?;
        environment.raw_set("require", require)?;
        environment.set_metatable(Some(self.0.inherit.clone()))?;
        environment.set_safeenv(true);
        {
            let mut loaded = self.0.loaded.lock();
            loaded.results.insert(path.into(), None);
            loaded.environments.push(LuaValue::Table(environment.clone()));
        }
        let chunk = lua.load(source.trim_start_matches('\u{feff}')).set_name(format!("@{path}"));
        chunk.set_mode(ChunkMode::Text).set_environment(environment).into_function()
    }
}

/// `None` if it leads out of the game's folder.
fn follow(start: &str, way: &str) -> Option<String> {
    let mut parts = Vec::from_iter(start.split('/'));
    for part in way.split('/').filter(|part| !["", "."].contains(part)) {
        match part {
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
