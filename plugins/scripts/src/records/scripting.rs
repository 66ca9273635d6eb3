//! `Collection`, for scripts. An entry is a field of its record, so a write to one is undone, weighed and sent as any
//! other is. A read puts the index right for what the scope has written.

use std::collections::BTreeMap;

use marchland_kernel::{
    entity,
    prelude::*,
    properties::FieldGroup,
    value::{Field, Value, from_value, to_value},
};
use marchland_scripting::api::{self, Api, Context, Handle, LuaValue, Name, invalid, within};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::collections::{self, Collection, Collections, Entry, Rank};
use crate::{ScriptApi, lent_world};

/// The key of an entry's field is the collection's name, a dot, and the entry's key.
const GROUP: &str = "collection";
const MAX_KEY_BYTES: f64 = 400.0;
const MAX_PAGE: f64 = 1000.0;
/// In steps.
const CALL_WORK: usize = 20;
const WRITE_WORK: usize = 200;

/// How many entries each of a record's collections has. A record with any is kept.
#[derive(Component, Default, Serialize, Deserialize)]
struct Counts(BTreeMap<SmolStr, usize>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Paging {
    first: Option<u32>,
    count: Option<u32>,
    descending: bool,
    from: Option<f64>,
}

pub fn install(region: &mut RegionBuilder) {
    region.component::<Counts>("collections");
    region.field_group(GROUP, FieldGroup { read, write, shown: |_| Vec::new() });
    region.listen(|world, &mut Destroying { entity }| {
        let (record, counts) = (world.entity(entity).net_id(), world.entity_mut(entity).take::<Counts>());
        counts
            .into_iter()
            .flat_map(|it| it.0)
            .for_each(|(name, _)| collections::clear(world, &(record, name)));
    });
    region.script_api(install_functions);
}

fn read(world: &World, record: EntityRef, path: &str) -> Option<Value> {
    let (name, key) = path.split_once('.')?;
    to_value(world.resource::<Collections>().get(&(record.net_id(), name.into()))?.entry(world, key)?)
}

fn write(world: &mut World, record: Entity, path: &str, entry: Option<Value>) {
    let id = Some(world.entity(record).net_id()).filter(|&id| entity::is_shared(id));
    let Some((id, (name, key))) = id.zip(path.split_once('.')) else { return };
    let id = (id, SmolStr::new(name));
    collections::set(world, &id, key, from_value(entry.as_ref()).ok());
    let (count, mut record) =
        (world.resource::<Collections>().get(&id).map(Collection::len), world.entity_mut(record));
    let mut counts = record.take::<Counts>().unwrap_or_default();
    counts.0.remove(name);
    counts.0.extend(count.map(|count| (id.1, count)));
    if !counts.0.is_empty() {
        record.insert(counts);
    }
}

fn install_functions(api: &Api) -> api::Result<()> {
    api.function(
        "Collection.set",
        |context, (record, name, key, score, data): (Handle, Name, String, f64, LuaValue)| {
            // Adding 0 turns -0 into it.
            let entry = Entry {
                score: within("the score", score, -1e300..=1e300)? + 0.0,
                data: context.value(data)?,
            };
            context.budget.charge(WRITE_WORK)?;
            context.set(record, field(context, record, &name, &key)?, to_value(&entry))
        },
    )?;
    api.function("Collection.remove", |context, (record, name, key): (Handle, Name, String)| {
        context.budget.charge(WRITE_WORK)?;
        context.set(record, field(context, record, &name, &key)?, None)
    })?;
    api.function("Collection.count", |context, (record, name): (Handle, Name)| {
        Ok(View::of(context, record, &name)?.count_while(|_| true))
    })?;
    api.function("Collection.get", |context, (record, name, key): (Handle, Name, String)| {
        let view = View::of(context, record, &name)?;
        let found =
            score_in(context.read(record, &field(context, record, &name, &key)?).as_ref()).map(|score| {
                let rank = Rank { score, key: key.into() };
                describe(context, record, &name, &rank, view.count_while(|it| it.compare(&rank).is_le()))
            });
        context.luau(found.as_ref())
    })?;
    api.function("Collection.page", page)
}

fn page(context: &mut Context, (record, name, paging): (Handle, Name, LuaValue)) -> api::Result<LuaValue> {
    let Paging { first, count, descending, from } = context.typed::<Option<_>>(paging)?.unwrap_or_default();
    let skipped = within("`first`", first.unwrap_or(1).into(), 1.0..=1e9)? as usize - 1;
    let count = within("`count`", count.unwrap_or(20).into(), 0.0..=MAX_PAGE)? as usize;
    let view = View::of(context, record, &name)?;
    let places = if descending {
        let end = view.count_while(|it| from.is_none_or(|from| it.score <= from)).saturating_sub(skipped);
        end.saturating_sub(count)..end
    } else {
        let start = view.count_while(|it| from.is_some_and(|from| it.score < from)) + skipped;
        start..start + count
    };
    let ranks = view.slice(places.start, places.len()).into_iter().zip(places);
    let mut entries =
        Vec::from_iter(ranks.map(|(rank, place)| describe(context, record, &name, rank, place + 1)));
    descending.then(|| entries.reverse());
    context.luau(Some(&Value::List(entries.into())))
}

/// A collection as the scope has left it.
struct View<'a> {
    stored: Option<&'a Collection>,
    removed: Vec<Rank>,
    added: Vec<Rank>,
}

impl<'a> View<'a> {
    fn of(context: &'a Context, record: Handle, Name(name): &Name) -> api::Result<Self> {
        require_record(context, record)?;
        context.require_readable(record)?;
        let stored =
            lent_world(context.host).resource::<Collections>().get(&(context.scope.id(record), name.clone()));
        let (mut view, edits) =
            (Self { stored, removed: Vec::new(), added: Vec::new() }, context.scope.edits(record));
        for edit in edits {
            let path = edit.field.as_entry().filter(|&(group, _)| group == GROUP);
            if let Some(key) = path.and_then(|(_, path)| path.strip_prefix(name.as_str())?.strip_prefix('.'))
            {
                let rank =
                    |entry: &Option<Value>| Some(Rank { score: score_in(entry.as_ref())?, key: key.into() });
                view.removed.extend(rank(&edit.before));
                view.added.extend(rank(&edit.after));
            }
        }
        view.removed.sort_by(Rank::compare);
        context.budget.charge(CALL_WORK + 2 * edits.len()).map(|()| view)
    }

    fn count_while(&self, is_before: impl Fn(&Rank) -> bool) -> usize {
        let among = |ranks: &[Rank]| ranks.iter().filter(|it| is_before(it)).count();
        self.stored.map_or(0, |it| it.count_while(&is_before)) + among(&self.added) - among(&self.removed)
    }

    /// Up to `count` entries, past the lowest `skipped`.
    fn slice(&self, skipped: usize, count: usize) -> Vec<&Rank> {
        // However many of the added come before the stored entry at `start`, that is not past the first that is wanted.
        let start = skipped.saturating_sub(self.added.len()).min(self.stored.map_or(0, |it| it.len() - 1));
        let stored = || self.stored.into_iter().flat_map(|it| it.after(start));
        let pivot = stored().next().filter(|_| start > 0);
        let is_early = |rank: &Rank| pivot.is_some_and(|pivot| rank.compare(pivot).is_lt());
        let skipped = skipped - self.count_while(is_early);
        let kept = stored().filter(|rank| self.removed.binary_search_by(|it| it.compare(rank)).is_err());
        let mut merged =
            Vec::from_iter(kept.take(skipped + count).chain(self.added.iter().filter(|it| !is_early(it))));
        merged.sort_by(|a, b| a.compare(b));
        merged.into_iter().skip(skipped).take(count).collect()
    }
}

/// All of a collection, lowest first, as scripts have its entries. `world` is that of the record's home region.
pub fn entries(world: &World, record: EntityId, name: &str) -> Vec<Value> {
    let collection = world.resource::<Collections>().get(&(record, name.into()));
    let ranks = collection.into_iter().flat_map(|it| it.after(0)).zip(1..);
    ranks
        .map(|(rank, place)| {
            to_script(rank, place, collection.and_then(|it| it.entry(world, &rank.key)?.data.clone()))
        })
        .collect()
}

fn describe(context: &Context, record: Handle, Name(name): &Name, rank: &Rank, place: usize) -> Value {
    let entry = context.read(record, &Field::entry(GROUP, &format!("{name}.{}", rank.key)));
    to_script(rank, place, entry.and_then(|it| it.get("data").cloned()))
}

fn to_script(Rank { key, score }: &Rank, place: usize, data: Option<Value>) -> Value {
    let [score, rank] = [*score, place as f64].map(|number| Some(Value::Number(number)));
    Value::table([("key", Some(Value::Text(key.clone()))), ("score", score), ("rank", rank), ("data", data)])
}

fn score_in(entry: Option<&Value>) -> Option<f64> {
    entry?.get("score")?.number()
}

fn field(context: &Context, record: Handle, Name(name): &Name, key: &str) -> api::Result<Field> {
    require_record(context, record)?;
    within("the key's length in bytes", key.len() as f64, 1.0..=MAX_KEY_BYTES)?;
    Ok(Field::entry(GROUP, &format!("{name}.{key}")))
}

fn require_record(context: &Context, record: Handle) -> api::Result<()> {
    entity::is_shared(context.scope.id(record))
        .then_some(())
        .ok_or_else(|| invalid("only a shared record has collections"))
}
