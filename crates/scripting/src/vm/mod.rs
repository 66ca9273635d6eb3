//! One region's Luau VM.

mod breakers;
pub(crate) mod budget;
mod checking;
pub(crate) mod convert;
pub(crate) mod declarations;
pub(crate) mod dispatch;
pub(crate) mod fault;
pub(crate) mod handlers;
mod jobs;
mod kill_switch;
mod metering;
mod observers;
pub(crate) mod sandbox;
mod stateless;

use std::{
    mem::take,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

use marchland_cluster_proto::Breaker;
use marchland_game::{Dice, Files, Game, SCRIPTS_FOLDER};
use marchland_space::{EntityId, ZoneId};
use mlua::Lua;
use parking_lot::Mutex;

use self::{
    breakers::{Breakers, Circuit},
    budget::Budget,
    handlers::Runner,
};
pub use self::{
    checking::{Faults, syntax_errors},
    declarations::{Declarations, Moment, Visibility},
    fault::Fault,
    jobs::{Job, Verdict},
    kill_switch::KillSwitch,
};
use crate::{
    Batch, Host, api,
    scope::{Handle, Scope},
};

/// The most faults, and the most printed lines, that a job reports. Later ones are dropped.
pub(crate) const MAX_REPORTS: usize = 64;
const NONE_RUNNING: usize = usize::MAX;

pub struct Vm {
    lua: Lua,
    pub(crate) shared: Arc<Shared>,
    runner: Arc<Runner>,
}

/// When and why a job runs.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// On the world's clock.
    pub millis: u64,
    /// Someone is looking at the region.
    pub is_watched: bool,
    /// Of `math.random`, and of the ids of new entities.
    pub seed: u64,
    /// How many handlers have led to this job, one causing the next.
    pub depth: u32,
    /// The last job has set it off, and it has what that left of its budget.
    pub shares_budget: bool,
    /// The player or entity that has set off the first of those handlers.
    pub sender: Option<EntityId>,
}

pub struct Outcome {
    /// Empty unless the verdict is [`Verdict::Done`] or [`Verdict::Stopped`].
    pub batch: Batch,
    pub verdict: Verdict,
    pub faults: Vec<Fault>,
    /// What `print` was given.
    pub printed: Vec<String>,
    /// How much of its budget it has used.
    pub work: u32,
}

/// What the API's functions reach.
pub(crate) struct Shared {
    pub game: Arc<Game>,
    pub zone: ZoneId,
    pub budget: Arc<Budget>,
    pub state: Mutex<State>,
    /// While the scripts load.
    pub declaring: Mutex<Option<Declarations>>,
    /// From then on.
    pub runner: OnceLock<Arc<Runner>>,
    /// The number of the outermost handler that is running, or [`NONE_RUNNING`].
    pub running: AtomicUsize,
    /// How many outermost handlers have begun.
    pub calls: AtomicU64,
}

/// Of the job that is running.
pub(crate) struct State {
    pub host: Option<Box<dyn Host>>,
    pub scope: Scope,
    pub setting: Setting,
    pub dice: Dice,
    /// The entity that the running handler is about, which is therefore here whatever the borders.
    pub subject: Option<Handle>,
    /// The entity or player that the whole job is about.
    pub culprit: Option<EntityId>,
    pub breakers: Breakers,
    /// The outermost handlers that have ended well. They have succeeded only once the host has room for their batch.
    pub awaiting_admission: Vec<Circuit>,
    /// Where the budget ran out, while the handlers around that place are failing in turn.
    pub exhaustion: Option<Fault>,
    pub faults: Vec<Fault>,
    pub printed: Vec<String>,
}

impl State {
    pub fn report(&mut self, fault: Fault) {
        self.faults.extend((self.faults.len() < MAX_REPORTS).then_some(fault));
    }
}

impl Vm {
    /// Runs every file in the game's `scripts`, and then freezes all that they have made.
    pub fn load(game: &Arc<Game>, zone: ZoneId) -> Result<Self, Fault> {
        Self::load_only(game, zone, entry_points(&game.files), &mut 0)
    }

    /// `loaded` counts the files that have run.
    fn load_only<'a>(
        game: &Arc<Game>,
        zone: ZoneId,
        paths: impl Iterator<Item = &'a String>,
        loaded: &mut usize,
    ) -> Result<Self, Fault> {
        let budget = Arc::new(Budget::new(game.scripts));
        let state = State {
            host: None,
            scope: Scope::default(),
            setting: Setting::default(),
            dice: Dice::new(game.seed),
            awaiting_admission: Vec::new(),
            subject: None,
            culprit: None,
            breakers: Breakers::default(),
            exhaustion: None,
            faults: Vec::new(),
            printed: Vec::new(),
        };
        let shared = Arc::new(Shared {
            game: Arc::clone(game),
            zone,
            budget: Arc::clone(&budget),
            state: Mutex::new(state),
            declaring: Mutex::new(Some(Declarations::default())),
            runner: OnceLock::new(),
            running: NONE_RUNNING.into(),
            calls: 0.into(),
        });
        let (lua, modules) =
            sandbox::create((&game.files, &game.lua_files), &budget, |lua| api::install(lua, &shared))?;
        let guard = fault::Guard::new(&lua)?;
        for path in paths {
            budget.renew();
            modules.run(&lua, &guard, path)?;
            *loaded += 1;
        }
        let declarations = shared.declaring.lock().take().unwrap_or_default();
        let locals = stateless::freeze(&lua, modules.close().chain(declarations.functions()))?;
        let runner =
            Arc::clone(shared.runner.get_or_init(|| Arc::new(Runner { declarations, guard, locals })));
        Ok(Self { lua, shared, runner })
    }

    pub fn declarations(&self) -> &Declarations {
        &self.runner.declarations
    }

    /// The host is lent for the length of the job, and comes back unchanged.
    pub fn run(&mut self, host: Box<dyn Host>, setting: Setting, job: Job) -> (Box<dyn Host>, Outcome) {
        let Shared { budget, state, .. } = &*self.shared;
        if !setting.shares_budget {
            budget.renew();
        }
        let work_before = budget.work_left();
        {
            let mut state = state.lock();
            (state.host, state.setting, state.dice) = (Some(host), setting, Dice::new(setting.seed));
        }
        let mut verdict = job.run(&self.lua, &self.shared, &self.runner);
        self.shared.running.store(NONE_RUNNING, Relaxed);
        let mut state = state.lock();
        let (mut host, batch) = (state.host.take().expect("it was lent above"), state.scope.finish());
        let admission = if verdict.keeps_writes() { host.admit(&batch) } else { Ok(()) };
        if admission.is_err() {
            verdict = Verdict::Failed;
        }
        self.settle(&mut state, admission);
        let batch = if verdict.keeps_writes() { batch } else { Batch::default() };
        budget.charge_effects(batch.effects.len());
        let (faults, printed) = (take(&mut state.faults), take(&mut state.printed));
        (host, Outcome { batch, verdict, faults, printed, work: work_before - budget.work_left() })
    }

    /// A batch for which there is no room is a failure of the handlers that have made it.
    fn settle(&self, state: &mut State, admission: Result<(), String>) {
        let circuits = take(&mut state.awaiting_admission);
        let Err(message) = admission else {
            return circuits.into_iter().for_each(|circuit| state.breakers.note_success(circuit));
        };
        let mut fault = Fault { message, handler: jobs::NO_HANDLER.into(), ..Fault::default() };
        for circuit in circuits {
            let handler = &self.runner.declarations.handlers[circuit.handler];
            (fault.handler, fault.stack) =
                (handler.description.clone(), vec![fault::origin_of(&handler.function)]);
            fault.switched_off_for = state.breakers.note_failure(circuit, state.setting.millis);
        }
        state.report(fault);
    }

    /// The only state that outlasts a job: which handlers have been failing.
    pub fn breakers(&self) -> Vec<Breaker> {
        self.shared.state.lock().breakers.to_messages()
    }

    pub fn add_breakers(&mut self, breakers: &[Breaker]) {
        self.shared.state.lock().breakers.add_messages(breakers);
    }

    /// Forgets old failures, and returns how many handlers are still switched off, for anyone.
    pub fn begin_tick(&mut self, millis: u64) -> usize {
        self.shared.state.lock().breakers.review(millis)
    }
}

fn entry_points(files: &Files) -> impl Iterator<Item = &String> {
    files.keys().filter(|path| path.starts_with(SCRIPTS_FOLDER) && path.ends_with(".luau"))
}
