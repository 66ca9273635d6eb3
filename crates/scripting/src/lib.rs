//! The Luau sandbox, its API and its scopes. Internal: no stable API, but what scripts see is public.
//!
//! A [`Vm`] holds code and no state. It runs a [`Job`] against a read-only [`Host`], and returns what the
//! job would change as a [`Batch`], which the host applies.

mod api;
mod batch;
mod budget;
mod field;
mod host;
mod query;
mod runtime;
mod scope;
pub mod testing;
mod value;
mod vm;

pub use crate::{
    batch::{Batch, Change, ChangeKind, Edit, Effect, Place},
    field::{Field, Fields, PLAYER_PREFIX, Timer},
    host::{Host, RayHit},
    query::Query,
    runtime::{Declarations, Fault, Job, Moment, Setting, Verdict, Visibility},
    value::Value,
    vm::{Faults, KillSwitch, Outcome, Vm, syntax_errors},
};

/// For editors, in the format of luau-lsp.
pub const TYPE_DEFINITIONS: &str = include_str!("../marchland.d.luau");
