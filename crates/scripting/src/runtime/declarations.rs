//! What a game's scripts register while they load.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Function, Value as LuaValue};
use smol_str::SmolStr;

use super::shapes::Shapes;
use crate::{Audience, Query};

/// Handlers and queries go by their numbers, which are the same in every VM of one version of the game.
#[derive(Default)]
pub struct Declarations {
    pub(crate) handlers: Vec<Handler>,
    /// The host keeps the members of each.
    pub queries: Vec<Query>,
    pub audiences: BTreeMap<SmolStr, Audience>,
    pub shapes: Shapes,
    pub(crate) record_kinds: BTreeSet<SmolStr>,
    pub(crate) systems: Vec<System>,
    pub(crate) watches: Vec<Watch>,
    /// By number.
    pub(crate) migrations: Vec<Migration>,
    /// By action, in the order in which they run.
    pub(crate) behaviours: BTreeMap<SmolStr, Vec<Behaviour>>,
    pub(crate) observers: Vec<Observer>,
    pub(crate) listeners: BTreeMap<SmolStr, Vec<usize>>,
    pub(crate) client_events: BTreeMap<SmolStr, usize>,
    pub(crate) timers: BTreeMap<SmolStr, usize>,
    pub(crate) moments: BTreeMap<Moment, Vec<usize>>,
}

pub(crate) struct Handler {
    pub function: Function,
    /// For reports.
    pub description: String,
}

pub(crate) struct System {
    pub name: SmolStr,
    pub handler: usize,
    pub query: usize,
}

/// Lifecycle hooks.
pub(crate) struct Watch {
    pub name: SmolStr,
    pub query: Query,
    pub enter: Option<usize>,
    pub leave: Option<usize>,
}

pub(crate) struct Migration {
    pub number: u32,
    pub query: Query,
    pub handler: usize,
}

pub(crate) struct Behaviour {
    pub handler: usize,
    pub query: Query,
    pub priority: f64,
}

pub(crate) struct Observer {
    pub handler: usize,
    pub interest: Vec<SmolStr>,
    /// It is called for each entity that has changed, rather than with the batch.
    pub is_change_callback: bool,
}

/// In a player's session, or in its character's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    Joined,
    Ready,
    Left,
    Deleted,
}

impl Declarations {
    /// A game with none needs none of the upkeep that scripts do.
    pub fn has_handlers(&self) -> bool {
        !self.handlers.is_empty()
    }

    pub fn record_kinds(&self) -> impl Iterator<Item = &SmolStr> {
        self.record_kinds.iter()
    }

    pub fn count_systems(&self) -> usize {
        self.systems.len()
    }

    /// Each lifecycle hook's name and query.
    pub fn watches(&self) -> impl Iterator<Item = (&SmolStr, &Query)> {
        self.watches.iter().map(|watch| (&watch.name, &watch.query))
    }

    /// Each one's number and query, the lowest first.
    pub fn migrations(&self) -> impl Iterator<Item = (u32, &Query)> {
        self.migrations.iter().map(|migration| (migration.number, &migration.query))
    }

    /// Those that have a handler.
    pub fn timers(&self) -> impl Iterator<Item = &SmolStr> {
        self.timers.keys()
    }

    /// The values that each observer cares for.
    pub fn interests(&self) -> impl Iterator<Item = &[SmolStr]> {
        self.observers.iter().map(|observer| &observer.interest[..])
    }

    pub fn has_behaviour(&self, action: &str) -> bool {
        self.behaviours.contains_key(action)
    }

    /// Those of the action's behaviours.
    pub fn behaviour_queries(&self, action: &str) -> impl Iterator<Item = &Query> {
        self.behaviours.get(action).into_iter().flatten().map(|behaviour| &behaviour.query)
    }

    pub fn client_events(&self) -> impl Iterator<Item = &SmolStr> {
        self.client_events.keys()
    }

    pub fn has_client_event(&self, name: &str) -> bool {
        self.client_events.contains_key(name)
    }

    pub fn has_timer(&self, name: &str) -> bool {
        self.timer_handler(name).is_some()
    }

    pub fn count_handlers_of(&self, moment: Moment) -> usize {
        self.moments.get(&moment).map_or(0, Vec::len)
    }

    /// Timers `burn:1` and `burn:2` are both handled by `burn`.
    pub(crate) fn timer_handler(&self, name: &str) -> Option<usize> {
        self.timers.get(name.split(':').next()?).copied()
    }

    /// For a plugin's hook, which it then asks or tells as an action. With a dot in its name, no script can send that.
    pub fn add_hook(&mut self, action: &str, function: Function, description: String) {
        let handler = self.add_handler(function, description);
        self.behaviours.entry(action.into()).or_default().push(Behaviour {
            handler,
            query: Query::default(),
            priority: 0.0,
        });
    }

    pub(crate) fn add_handler(&mut self, function: Function, description: String) -> usize {
        self.handlers.push(Handler { function, description });
        self.handlers.len() - 1
    }

    pub(crate) fn add_query(&mut self, query: Query) -> usize {
        self.queries.iter().position(|known| *known == query).unwrap_or_else(|| {
            self.queries.push(query);
            self.queries.len() - 1
        })
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = LuaValue> {
        self.handlers.iter().map(|handler| LuaValue::Function(handler.function.clone()))
    }
}
