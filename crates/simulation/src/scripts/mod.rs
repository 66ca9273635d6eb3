//! Runs the game's scripts. A job reads the World through `host`, and `apply` carries out its batch, which
//! may set off further jobs.

mod apply;
mod bags;
pub mod dossiers;
pub mod farewells;
mod fields;
mod host;
pub mod index;
mod observers;
pub mod orders;
pub mod records;
pub mod rules;
mod spawning;
pub mod upkeep;

use std::{
    any::Any,
    mem::{replace, swap},
};

use bevy_ecs::prelude::*;
use marchland_clock::Stopwatch;
use marchland_scripting::{Declarations, Fault, Job, Verdict, Vm};
use marchland_space::EntityId;

pub use self::fields::read;
use self::host::Lent;
use crate::{
    items::ledger,
    setting::{Dice, Setting, Tick},
};

/// Of each kind, in one tick's log. Later ones are only counted.
const MAX_LINES: usize = 32;
/// Once a tick has used this many handlers' budgets, timers, hooks, letters and clients' events wait for the next.
const BUDGETS_PER_TICK: u64 = 4;
/// And after this many, what cannot wait fails.
const MOST_BUDGETS_PER_TICK: u64 = 16;
/// What a job, and each of its changes and effects, costs the tick outside the VM, in steps.
const OVERHEAD_WORK: u64 = 20;

#[derive(Resource)]
pub struct Scripts {
    /// Out of the World while a job has that. The box is for lending it.
    idle: Option<(Vm, Box<Lent>)>,
    /// How many jobs have led to the next, and whether it is one that the last has set off.
    depth: u32,
    is_chained: bool,
    /// The entity that the running job is about.
    subject: Option<EntityId>,
    /// The player or entity that has set off the first of those jobs.
    sender: Option<EntityId>,
    work_this_tick: u64,
    stopwatch: Stopwatch,
    pub log: ScriptLog,
}

/// What scripts have had to say in one tick.
#[derive(Debug, Default)]
pub struct ScriptLog {
    pub faults: Vec<Fault>,
    pub failures: u64,
    pub printed: Vec<String>,
    /// How many handlers are switched off just now.
    pub switched_off: usize,
}

impl ScriptLog {
    fn add(&mut self, faults: Vec<Fault>, printed: Vec<String>) {
        self.failures += faults.len() as u64;
        self.faults.extend(faults.into_iter().take(MAX_LINES - self.faults.len()));
        self.printed.extend(printed.into_iter().take(MAX_LINES - self.printed.len()));
    }
}

impl Scripts {
    pub fn new(vm: Vm, stopwatch: Stopwatch) -> Self {
        Self {
            idle: Some((vm, Box::default())),
            depth: 0,
            is_chained: false,
            subject: None,
            sender: None,
            work_this_tick: 0,
            stopwatch,
            log: ScriptLog::default(),
        }
    }

    pub fn vm(&self) -> &Vm {
        &self.idle.as_ref().expect("a job reads the World, and calls none of its rules").0
    }

    pub fn vm_mut(&mut self) -> &mut Vm {
        &mut self.idle.as_mut().expect("a job reads the World, and calls none of its rules").0
    }
}

pub fn declared(world: &World) -> &Declarations {
    world.resource::<Scripts>().vm().declarations()
}

pub fn run(world: &mut World, job: Job) -> Verdict {
    // A write runs no Luau, and to drop one would lose it.
    if !matches!(job, Job::Write(..)) && has_used(world, MOST_BUDGETS_PER_TICK) {
        let complaint =
            format!("the region's scripts have used {MOST_BUDGETS_PER_TICK} times scripts.work in one tick");
        report(world, job.title(declared(world)).to_string(), complaint);
        return Verdict::Failed;
    }
    let subject = job.entity();
    sent_by(world, subject, |world| records::about(world, subject, |world| run_and_apply(world, job)))
}

/// For a failure outside the VM.
fn report(world: &mut World, handler: String, message: String) {
    world.resource_mut::<Scripts>().log.add(vec![Fault { handler, message, ..Fault::default() }], Vec::new());
}

/// An earlier sender stays.
fn sent_by<T>(world: &mut World, sender: Option<EntityId>, act: impl FnOnce(&mut World) -> T) -> T {
    let current = &mut world.resource_mut::<Scripts>().into_inner().sender;
    let outer = replace(current, current.or(sender));
    let outcome = act(world);
    world.resource_mut::<Scripts>().sender = outer;
    outcome
}

fn run_and_apply(world: &mut World, job: Job) -> Verdict {
    let (&Tick { millis, watched, .. }, &Scripts { depth, is_chained, sender, .. }) =
        (world.resource(), world.resource());
    let seed = world.resource_mut::<Dice>().0.next_u64();
    let setting = marchland_scripting::Setting {
        millis,
        is_watched: watched,
        seed,
        depth,
        shares_budget: is_chained,
        sender,
    };

    let (is_system, title) = (matches!(job, Job::System(_)), job.title(declared(world)));
    let started = world.resource::<Scripts>().stopwatch.begin_script();

    // The VM's functions outlive any borrow, so it gets the World itself for the length of the job.
    let (mut vm, mut lent) = world.resource_mut::<Scripts>().idle.take().expect("jobs do not nest");
    swap(world, &mut lent.world);
    lent.is_by_letter = matches!(job, Job::Write(..));
    let (lent, outcome) = vm.run(lent, setting, job);
    let mut lent = (lent as Box<dyn Any>).downcast::<Lent>().expect("the VM returns what it was lent");
    swap(world, &mut lent.world);

    let Scripts { idle, work_this_tick, log, stopwatch, .. } = world.resource_mut::<Scripts>().into_inner();
    stopwatch.end_script(started, &title);
    let overhead = OVERHEAD_WORK * (1 + outcome.batch.changes.len() + outcome.batch.effects.len()) as u64;
    (*idle, *work_this_tick) = (Some((vm, lent)), *work_this_tick + u64::from(outcome.work) + overhead);
    log.add(outcome.faults, outcome.printed);
    let note = if outcome.batch.may_move_items() { title.to_string() } else { String::new() };
    ledger::noting(world, note, |world| {
        at_depth(world, (depth + 1, true), |world| apply::apply_batch(world, outcome.batch, is_system));
    });
    outcome.verdict
}

fn at_depth(world: &mut World, (depth, is_chained): (u32, bool), act: impl FnOnce(&mut World)) {
    let scripts = world.resource_mut::<Scripts>().into_inner();
    let outer = (replace(&mut scripts.depth, depth), replace(&mut scripts.is_chained, is_chained));
    act(world);
    let scripts = world.resource_mut::<Scripts>().into_inner();
    (scripts.depth, scripts.is_chained) = outer;
}

pub fn has_time(world: &World) -> bool {
    !has_used(world, BUDGETS_PER_TICK) && !crate::quota::is_next_commit_full(world)
}

fn has_used(world: &World, budgets: u64) -> bool {
    world.resource::<Scripts>().work_this_tick
        >= budgets * u64::from(world.resource::<Setting>().game.scripts.work)
}
