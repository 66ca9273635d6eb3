//! A batch as the keys and arguments of `write.lua`.

use std::collections::BTreeMap;

use redis::ScriptInvocation;

use super::{FROZEN, RedisStore, WRITERS};
use crate::{Batch, Cell, Condition, Write};

/// Lua can pass only so many arguments at once.
const MAX_PUTS_IN_A_STEP: usize = 1000;

pub(super) fn invocation<'a>(store: &'a RedisStore, batch: &'a Batch) -> ScriptInvocation<'a> {
    let mut call = Call { store, invocation: store.write_script.prepare_invoke(), tables: BTreeMap::new() };
    _ = [FROZEN, WRITERS].map(|table| call.table(table));
    call.invocation.arg(store.writer);
    for condition in &batch.conditions {
        match condition {
            Condition::Holds(cell, Some(value)) => call.step("equal", cell).arg(&value[..]),
            Condition::Holds(cell, None) => call.step("absent", cell),
            Condition::Empty(table) => {
                let table = call.table(table);
                call.invocation.arg("empty").arg(table).arg("")
            }
        };
    }
    let puts_alike =
        |a: &Write, b: &Write| matches!((a, b), (Write::Put(a, _), Write::Put(b, _)) if a.table == b.table);
    for writes in batch.writes.chunk_by(puts_alike).flat_map(|alike| alike.chunks(MAX_PUTS_IN_A_STEP)) {
        match &writes[0] {
            Write::Put(cell, _) => {
                let table = call.table(&cell.table);
                writes.iter().fold(call.invocation.arg("put").arg(table).arg(writes.len()), |step, put| {
                    match put {
                        Write::Put(cell, value) => step.arg(&cell.field).arg(&value[..]),
                        _ => step,
                    }
                })
            }
            Write::Delete(cell) => call.step("delete", cell),
            Write::MarkUnless { cell, absent } => {
                let table = call.table(&absent.table);
                call.step("mark", cell).arg(table).arg(&absent.field)
            }
            Write::Add(counter, amount) => call.step("add", counter).arg(amount),
            Write::Clear(table) => {
                let table = call.table(table);
                call.invocation.arg("clear").arg(table).arg("")
            }
            Write::Rename { from, to } => {
                let tables = [from, to].map(|table| call.table(table));
                call.invocation.arg("rename").arg(&tables)
            }
            Write::Append { counter, table, value } => {
                let table = call.table(table);
                call.step("append", counter).arg(table).arg(&value[..])
            }
        };
    }
    call.invocation
}

struct Call<'a> {
    store: &'a RedisStore,
    invocation: ScriptInvocation<'a>,
    tables: BTreeMap<&'a str, usize>,
}

impl<'a> Call<'a> {
    fn table(&mut self, table: &'a str) -> usize {
        let next = self.tables.len() + 1;
        *self.tables.entry(table).or_insert_with(|| {
            self.invocation.key(self.store.key(table));
            next
        })
    }

    fn step(&mut self, verb: &str, cell: &'a Cell) -> &mut ScriptInvocation<'a> {
        let table = self.table(&cell.table);
        self.invocation.arg(verb).arg(table).arg(&cell.field)
    }
}
