//! The Luau sandbox, its API and its scopes. Internal: no stable API, but what scripts see is public.
//!
//! A [`Vm`] holds code and no state. It runs a [`Job`] against a read-only [`Host`], and returns what the
//! job would change as a [`Batch`], which the host applies.

pub mod api;
mod batch;
mod budget;
mod host;
pub mod kinds;
mod property;
mod query;
mod runtime;
mod scope;
mod task;
pub mod testing;
mod timer;
mod vm;

use marchland_value::{Audience, Field, Fields, PLAYER_PREFIX, Value};

pub use crate::{
    api::{SIGNATURES, TYPE_DEFINITIONS},
    batch::{Batch, Change, ChangeKind, Edit, Effect, Place},
    host::{Host, RayHit},
    property::{Holds, Property, Read, Spawnable},
    query::Query,
    runtime::{Declarations, Fault, Job, JobResult, Moment, Setting, Shapes},
    task::{Action, Operation, Slot, Task},
    timer::Timer,
    vm::{Faults, KillSwitch, Outcome, Vm, syntax_errors},
};
