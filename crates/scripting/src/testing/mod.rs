//! Runs a game's own tests. They have a VM of their own, which may keep state, and reach a world only through a
//! [`Rig`]. What they can call is written in `prelude.luau`.

use std::sync::Arc;

use marchland_game::{Files, Scripts, TESTS_FOLDER};
use marchland_space::EntityId;
use mlua::{Error, Function, Lua, Table, Value as LuaValue};
use parking_lot::Mutex;

use crate::{
    Fault, Value,
    api::{Extensions, property_fields},
    budget::Budget,
    runtime::{
        convert,
        fault::{Guard, origin_of},
        sandbox,
    },
};

pub const PRELUDE: &str = include_str!("prelude.luau");
/// For one test, whose waiting is in loops of its own.
const WORK: u32 = 50_000_000;

/// A world for one test.
pub trait Rig: Send {
    /// An error ends the test.
    fn call(&mut self, operation: &str, arguments: &Value) -> Result<Option<Value>, String>;

    /// What the game's scripts have printed, and their failures, unless the test has taken those.
    fn into_report(self: Box<Self>) -> Report;
}

#[derive(Default)]
pub struct Report {
    pub faults: Vec<Fault>,
    pub printed: Vec<String>,
}

#[derive(Clone)]
pub struct Test {
    /// Its file and its name.
    pub title: String,
    function: Function,
}

pub struct Suite {
    _lua: Lua,
    guard: Guard,
    budget: Arc<Budget>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    tests: Mutex<Vec<Test>>,
    rig: Mutex<Option<Box<dyn Rig>>>,
}

impl Suite {
    /// `files` are the game's, which tests may require, and those in its `tests`.
    pub fn load(files: &Files, extensions: &Extensions) -> Result<Self, Fault> {
        let (budget, shared) =
            (Arc::new(Budget::new(Scripts { work: WORK, ..Scripts::default() })), Arc::<Shared>::default());
        let (lua, modules) = sandbox::create((files, &[]), &budget, |lua| install(lua, &shared, extensions))?;
        let guard = Guard::new(&lua)?;
        files
            .keys()
            .filter(|path| path.starts_with(TESTS_FOLDER))
            .try_for_each(|path| modules.run(&lua, &guard, path))?;
        Ok(Self { _lua: lua, guard, budget, shared })
    }

    pub fn tests(&self) -> impl Iterator<Item = Test> + use<> {
        self.shared.tests.lock().clone().into_iter()
    }

    /// It has passed if the report has no faults.
    pub fn run(&self, test: &Test, rig: Box<dyn Rig>) -> Report {
        *self.shared.rig.lock() = Some(rig);
        self.budget.renew();
        let failure = self.guard.call(&test.function, ()).err();
        let mut report = self.shared.rig.lock().take().map(Rig::into_report).unwrap_or_default();
        report.faults.extend(failure.map(Fault::from));
        report
    }
}

fn install(lua: &Lua, shared: &Arc<Shared>, extensions: &Extensions) -> mlua::Result<()> {
    let (tests, rig) = (Arc::clone(shared), Arc::clone(shared));
    let register = lua.create_function(move |_, (name, body, function): (String, Function, Function)| {
        let origin = origin_of(&body);
        let title = format!("{}: {name}", origin.rsplit_once(':').map_or(&*origin, |(file, _)| file));
        tests.tests.lock().push(Test { title, function });
        Ok(())
    })?;
    // `wrap` makes the table that stands for an entity.
    let call =
        lua.create_function(move |lua, (operation, arguments, wrap): (String, LuaValue, Function)| {
            let arguments = convert::from_luau(lua, arguments, &entity_of)?.unwrap_or(Value::TRUE);
            let mut rig = rig.rig.lock();
            let rig = rig.as_mut().ok_or_else(|| Error::runtime("there is a world only inside a test"))?;
            let answer = rig.call(&operation, &arguments).map_err(Error::runtime)?;
            convert::to_luau(lua, answer.as_ref(), &mut |id| wrap.call(id.to_string()))
        })?;
    let fields = lua.create_table_from(property_fields(&extensions.properties))?;
    let count_parameters = lua.create_function(|_, function: Function| Ok(function.info().num_params))?;
    let globals: Table =
        lua.load(PRELUDE).set_name("=prelude").call((register, call, fields, count_parameters))?;
    globals.for_each(|name: String, value: LuaValue| lua.globals().raw_set(name, value))
}

fn entity_of(value: &LuaValue) -> Option<EntityId> {
    let table = value.as_table().filter(|table| table.metatable().is_some())?;
    table.raw_get::<String>("id").ok()?.parse().ok()
}
