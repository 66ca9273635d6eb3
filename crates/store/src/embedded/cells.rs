//! Queries and batches as redb transactions. All cells share one redb table, keyed `table NUL field`.

use bytes::Bytes;
use redb::{Database, ReadTransaction, ReadableDatabase, ReadableTable, Table, TableDefinition, TableError};

use crate::{
    Batch, Cell, Condition, Fields, Outcome, PAGE_FIELDS, Page, Query, StoreError, Write, parse_counter,
};

const CELLS: TableDefinition<&str, &[u8]> = TableDefinition::new("cells");

type Cells<'a> = Table<'a, &'static str, &'static [u8]>;

fn key(cell: &Cell) -> String {
    format!("{}\0{}", cell.table, cell.field)
}

/// The least key of a table, and the least that is past it.
fn bounds(table: &str) -> (String, String) {
    (format!("{table}\0"), format!("{table}\x01"))
}

fn get(cells: &impl ReadableTable<&'static str, &'static [u8]>, cell: &Cell) -> redb::Result<Option<Bytes>> {
    Ok(cells.get(key(cell).as_str())?.map(|value| Bytes::copy_from_slice(value.value())))
}

pub fn read(database: &dyn ReadableDatabase, queries: &[Query]) -> Result<Vec<Fields>, redb::Error> {
    let cells = match database.begin_read()?.open_table(CELLS) {
        Err(TableError::TableDoesNotExist(_)) => return Ok(vec![Fields::new(); queries.len()]),
        cells => cells?,
    };
    let answer = |query: &Query| -> redb::Result<Fields> {
        match query {
            Query::Cell(cell) => {
                Ok(Vec::from_iter(get(&cells, cell)?.map(|value| (cell.field.clone(), value))))
            }
            Query::Table(table) => fields_from(&cells, table, "", usize::MAX),
        }
    };
    Ok(queries.iter().map(answer).collect::<Result<_, _>>()?)
}

/// The cursor is the first field of the page.
pub fn scan(transaction: &ReadTransaction, table: &str, cursor: &str) -> Result<Page, redb::Error> {
    let mut fields = match transaction.open_table(CELLS) {
        Err(TableError::TableDoesNotExist(_)) => Fields::new(),
        cells => fields_from(&cells?, table, cursor, PAGE_FIELDS + 1)?,
    };
    let next = (fields.len() > PAGE_FIELDS).then(|| fields.remove(PAGE_FIELDS).0);
    Ok(Page { fields, next })
}

fn fields_from(
    cells: &impl ReadableTable<&'static str, &'static [u8]>,
    table: &str,
    first_field: &str,
    most: usize,
) -> redb::Result<Fields> {
    let (prefix, end) = bounds(table);
    let entries =
        cells.range(format!("{prefix}{first_field}").as_str()..end.as_str())?.take(most).map(|entry| {
            let (key, value) = entry?;
            Ok((key.value()[prefix.len()..].to_owned(), Bytes::copy_from_slice(value.value())))
        });
    entries.collect()
}

/// One outcome for each batch, unless the database itself fails.
pub fn write(
    database: &Database,
    batches: &[Batch],
) -> Result<Vec<Result<Outcome, StoreError>>, redb::Error> {
    let transaction = database.begin_write()?;
    let mut cells = transaction.open_table(CELLS)?;
    let outcomes = batches.iter().map(|batch| match check(&cells, batch)? {
        Some(rejection) => Ok(rejection),
        None => apply(&mut cells, batch).map(Ok),
    });
    let outcomes = outcomes.collect::<redb::Result<_>>()?;
    drop(cells);
    transaction.commit()?;
    Ok(outcomes)
}

/// Why the batch must not be applied, if there is a reason.
fn check(cells: &Cells, batch: &Batch) -> redb::Result<Option<Result<Outcome, StoreError>>> {
    for (index, condition) in batch.conditions.iter().enumerate() {
        let holds = match condition {
            Condition::Holds(cell, value) => get(cells, cell)? == *value,
            Condition::Empty(table) => {
                let (first, end) = bounds(table);
                cells.range(first.as_str()..end.as_str())?.next().is_none()
            }
        };
        if !holds {
            return Ok(Some(Ok(Outcome::Refused(index))));
        }
    }
    for write in &batch.writes {
        if let Write::Append { counter, .. } | Write::Add(counter, _) = write
            && get(cells, counter)?.is_some_and(|count| parse_counter(&count).is_none())
        {
            return Ok(Some(Err(StoreError(format!("the counter {} is not a number", counter.field)))));
        }
    }
    Ok(None)
}

fn apply(cells: &mut Cells, batch: &Batch) -> redb::Result<Outcome> {
    let mut numbers = Vec::new();
    for write in &batch.writes {
        match write {
            Write::Put(cell, value) => drop(cells.insert(key(cell).as_str(), &value[..])?),
            Write::Delete(cell) => drop(cells.remove(key(cell).as_str())?),
            Write::MarkUnless { cell, absent } => {
                if get(cells, absent)?.is_none() {
                    cells.insert(key(cell).as_str(), &[][..])?;
                }
            }
            Write::Append { counter, table, value } => {
                let number = raise(cells, counter, 1)?;
                numbers.push(number);
                drop(cells.insert(key(&Cell::new(table, number)).as_str(), &value[..])?);
            }
            Write::Add(counter, amount) => _ = raise(cells, counter, *amount)?,
            Write::Clear(table) => drain(cells, table, None)?,
            Write::Rename { from, to } => drain(cells, from, Some(to))?,
        }
    }
    Ok(Outcome::Written(numbers))
}

fn drain(cells: &mut Cells, table: &str, into: Option<&str>) -> redb::Result<()> {
    while let page @ [_, ..] = &fields_from(cells, table, "", PAGE_FIELDS)?[..] {
        for (field, value) in page {
            cells.remove(key(&Cell::new(table, field)).as_str())?;
            into.map(|table| cells.insert(key(&Cell::new(table, field)).as_str(), &value[..])).transpose()?;
        }
    }
    Ok(())
}

fn raise(cells: &mut Cells, counter: &Cell, amount: i64) -> redb::Result<u64> {
    let count = get(cells, counter)?
        .and_then(|count| parse_counter(&count))
        .unwrap_or(0)
        .saturating_add_signed(amount);
    cells.insert(key(counter).as_str(), count.to_string().as_bytes())?;
    Ok(count)
}
