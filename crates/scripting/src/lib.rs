//! The Luau sandbox, its API and its scopes. Internal: no stable API, but what scripts see is public.
//!
//! A [`Vm`] holds code and no state. It runs a [`Job`] against a read-only [`Host`], and returns what the
//! job would change as a [`Batch`], which the host applies.

mod api;
mod field;
mod host;
mod query;
mod scope;
pub mod testing;
mod value;
mod vm;

pub use crate::{
    field::{Field, Fields, PLAYER_PREFIX, Timer},
    host::{Host, Place, RayHit},
    query::Query,
    scope::{Batch, Change, ChangeKind, Edit, Effect},
    value::Value,
    vm::{
        Declarations, Fault, Faults, Job, KillSwitch, Moment, Outcome, Setting, Verdict, Visibility, Vm,
        syntax_errors,
    },
};

/// For editors, in the format of luau-lsp.
pub const TYPE_DEFINITIONS: &str = include_str!("../marchland.d.luau");
