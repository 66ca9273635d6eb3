//! The VM, and what is known of the job that it is running.

use std::mem::replace;

use bevy_ecs::query::Allow;
use marchland_kernel::{
    entity::{self, Dormant, Kind},
    prelude::*,
};
use marchland_scripting::{Declarations, Fault, Vm};

/// Of each kind, in one tick's log. Later ones are only counted.
pub const MAX_LINES: usize = 32;

#[derive(Resource)]
pub struct Scripts {
    /// Out of the World while a job has that. The box is for lending it.
    pub idle: Option<(Vm, Box<Lent>)>,
    pub chain: Chain,
    pub work_this_tick: u64,
    pub log: ScriptLog,
}

/// What has led to the next job.
#[derive(Clone, Copy, Default)]
pub struct Chain {
    /// How many jobs.
    pub depth: u32,
    /// The last one has set it off within this region, so the two share a budget.
    pub is_direct: bool,
    /// The entity that the running job is about.
    pub subject: Option<EntityId>,
    /// The player or entity that has set off the first job.
    pub sender: Option<EntityId>,
}

/// The World, while a job reads it.
#[derive(Default)]
pub struct Lent {
    pub world: World,
    /// The job applies writes that another region has sent.
    pub is_by_letter: bool,
    pub placed: Option<Placed>,
}

type Placed = QueryState<(Entity, &'static NetId, &'static Kind, &'static Placement), Allow<Dormant>>;

/// What scripts have had to say in one tick.
#[derive(Debug, Default)]
pub struct ScriptLog {
    pub faults: Vec<Fault>,
    pub failures: u64,
    /// Where a script has looked further than the region knows.
    pub warnings: Vec<Fault>,
    pub printed: Vec<String>,
    /// How many handlers are switched off just now.
    pub switched_off: usize,
}

impl ScriptLog {
    pub(crate) fn add(&mut self, faults: Vec<Fault>, printed: Vec<String>) {
        self.failures += faults.len() as u64;
        self.faults.extend(faults.into_iter().take(MAX_LINES - self.faults.len()));
        self.printed.extend(printed.into_iter().take(MAX_LINES - self.printed.len()));
    }
}

impl Scripts {
    pub fn new(vm: Vm) -> Self {
        Self {
            idle: Some((vm, Box::default())),
            chain: Chain::default(),
            work_this_tick: 0,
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

impl Chain {
    /// With no `subject`, that stays what it was. An earlier sender always stays.
    pub fn about(self, subject: Option<EntityId>, sender: Option<EntityId>) -> Self {
        Self { subject: subject.or(self.subject), sender: self.sender.or(sender), ..self }
    }
}

pub fn declared(world: &World) -> &Declarations {
    world.resource::<Scripts>().vm().declarations()
}

pub fn in_chain<T>(
    world: &mut World,
    next: impl FnOnce(Chain) -> Chain,
    act: impl FnOnce(&mut World) -> T,
) -> T {
    let chain = &mut world.resource_mut::<Scripts>().into_inner().chain;
    let outer = replace(chain, next(*chain));
    let outcome = act(world);
    world.resource_mut::<Scripts>().chain = outer;
    outcome
}

/// Which shared records are in the World at once is chance, so scripts see only the one that they are about.
pub fn is_out_of_sight(world: &World, id: EntityId) -> bool {
    entity::is_shared(id) && world.resource::<Scripts>().chain.subject != Some(id)
}

/// For a failure outside the VM.
pub fn report(world: &mut World, handler: String, message: String) {
    world.resource_mut::<Scripts>().log.add(vec![Fault { handler, message, ..Fault::default() }], Vec::new());
}
