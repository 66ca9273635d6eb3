//! Single stacks, in the bag or equipped. A scope reads them as its own tasks will leave them.

use std::collections::BTreeMap;

use marchland_protocol::ItemStack;
use marchland_space::EntityId;
use mlua::{FromLua, Lua, Result, Value as LuaValue};

use super::{Api, Context, arguments::entry, check_keys, invalid, kinds, whole_quantity};
use crate::{Field, Operation, Slot, Task, Value, runtime::convert::expected, scope::Handle};

/// A whole bag goes to its client at every change.
const MAX_METADATA_BYTES: usize = 512;

/// Looking at this many stacks or tasks costs a step.
const LOOKS_PER_STEP: usize = 8;

/// Any items of one type, or those of one stack.
pub enum Items {
    Any(String),
    Of(Stack),
}

/// One of `stacks()`, which may be from an earlier handler, or have been to a client and back.
pub struct Stack {
    pub items: ItemStack,
    slot: Option<Value>,
}

#[derive(Default)]
pub struct Metadata(pub BTreeMap<String, String>);

pub fn install(api: &Api) -> Result<()> {
    api.function(":stacks", |context, entity: Handle| {
        let bag = all(context, entity)?.into_iter().filter(|stack| matches!(slot_of(stack), Slot::Bag(_)));
        context.luau(Some(&Value::List(bag.collect())))
    })?;
    api.function(":setMetadata", |context, (entity, stack, Metadata(metadata)): (Handle, Stack, Metadata)| {
        let stacks = all(context, entity)?;
        let Some(&found) = stack.among(&stacks).first() else { return Ok(false) };
        context.order(entity, Task::SetMetadata(slot_of(found), metadata)).map(|()| true)
    })
}

/// Returns whether there are that many like it. If not, it takes none.
pub fn take(
    context: &mut Context,
    from: Handle,
    to: Option<Handle>,
    stack: Stack,
    quantity: Option<f64>,
) -> Result<bool> {
    to.map_or(Ok(()), |to| context.require_kind(to, kinds::WITH_BAG, "a bag"))?;
    let quantity = whole_quantity(quantity.unwrap_or(stack.items.quantity.into()), u32::MAX)?;
    let (stacks, count) = (all(context, from)?, Field::Item(stack.items.item.as_str().into()));
    let (mut parts, mut lacking) = (Vec::new(), quantity);
    for found in stack.among(&stacks) {
        let part = quantity_of(found).min(lacking);
        lacking -= part;
        parts.extend((part > 0).then(|| (slot_of(found), part)));
    }
    if lacking > 0 {
        return Ok(false);
    }
    to.map_or(Ok(()), |to| context.write(to, count.clone(), Operation::Add(quantity.into())))?;
    for (slot, quantity) in parts {
        if let Slot::Bag(_) = slot {
            context.write(from, count.clone(), Operation::Add(-f64::from(quantity)))?;
        }
        let (items, to) = (ItemStack { quantity, ..stack.items.clone() }, to.map(|to| context.scope.id(to)));
        context.order(from, Task::TakeStack { slot, items, to })?;
    }
    Ok(true)
}

/// Those of the bag, and then the equipment. What the scope has been given has no slot yet, and is not among them.
pub fn all(context: &mut Context, entity: Handle) -> Result<Vec<Value>> {
    context.require_at_hand(entity)?;
    let mut stacks =
        context.read(entity, &Field::Stacks).map(|list| list.items().to_vec()).unwrap_or_default();
    let mut work = stacks.len() + context.scope.load().0 / LOOKS_PER_STEP;
    for task in context.scope.tasks_for(entity) {
        let is_in = |slot: &Slot, stack: &Value| slot_of(stack) == *slot;
        match task {
            Task::Take { item, quantity, .. } => {
                let is_its = |stack: &Value| stack.get("item").and_then(Value::text) == Some(item);
                subtract(&mut stacks, *quantity, |it| matches!(slot_of(it), Slot::Bag(_)) && is_its(it));
            }
            Task::TakeStack { slot, items, .. } => {
                subtract(&mut stacks, items.quantity, |it| is_in(slot, it))
            }
            Task::SetMetadata(slot, metadata) => {
                let stack = stacks.iter_mut().find(|it| is_in(slot, it));
                stack.into_iter().for_each(|it| *it = with(it, "metadata", metadata_value(metadata)));
            }
            _ => continue,
        }
        work += stacks.len() / LOOKS_PER_STEP;
    }
    stacks.retain(|stack| quantity_of(stack) > 0);
    context.budget.charge(work).map(|()| stacks)
}

impl Stack {
    /// An instance is found wherever it has been moved to. Other items are found in the stack's own slot, and then,
    /// unless that is an equipment slot, in those of the bag that have the same item and metadata.
    fn among<'a>(&self, stacks: &'a [Value]) -> Vec<&'a Value> {
        let instance = EntityId::try_from(&self.items.instance).ok().map(|id| id.to_string().as_str().into());
        let (item, metadata) = (self.items.item.as_str().into(), metadata_value(&self.items.metadata));
        let is_in_its_slot = |stack: &Value| stack.get("slot") == self.slot.as_ref();
        let is_in_the_bag = |slot: Option<&Value>| slot.and_then(Value::text).is_none();
        let is_alike = |stack: &Value| {
            stack.get("metadata") == Some(&metadata)
                && (is_in_its_slot(stack)
                    || (is_in_the_bag(stack.get("slot")) && is_in_the_bag(self.slot.as_ref())))
        };
        let is_it = |stack: &Value| {
            stack.get("item") == Some(&item)
                && stack.get("instance") == instance.as_ref()
                && (instance.is_some() || is_alike(stack))
        };
        let mut found = Vec::from_iter(stacks.iter().filter(|stack| is_it(stack)));
        found.sort_by_key(|stack| !is_in_its_slot(stack));
        found
    }
}

/// From the first that are meant.
fn subtract(stacks: &mut [Value], mut quantity: u32, is_meant: impl Fn(&Value) -> bool) {
    let mut meant = stacks.iter_mut().filter(|stack| is_meant(stack));
    while quantity > 0
        && let Some(stack) = meant.next()
    {
        let taken = quantity_of(stack).min(quantity);
        (*stack, quantity) = (with(stack, "quantity", (quantity_of(stack) - taken).into()), quantity - taken);
    }
}

fn slot_of(stack: &Value) -> Slot {
    match stack.get("slot") {
        Some(Value::Text(name)) => Slot::Equipment(name.clone()),
        number => Slot::Bag(number.and_then(Value::number).unwrap_or(0.0) as u32),
    }
}

fn quantity_of(stack: &Value) -> u32 {
    stack.get("quantity").and_then(Value::number).unwrap_or(0.0) as u32
}

fn with(stack: &Value, key: &str, value: Value) -> Value {
    let Value::Table(fields) = stack else { return stack.clone() };
    Value::table(fields.iter().map(|(key, it)| (key.as_str(), Some(it.clone()))).chain([(key, Some(value))]))
}

fn metadata_value(metadata: &BTreeMap<String, String>) -> Value {
    Value::table(metadata.iter().map(|(key, text)| (key.as_str(), Some(text.as_str().into()))))
}

impl FromLua for Items {
    fn from_lua(value: LuaValue, lua: &Lua) -> Result<Self> {
        match value {
            LuaValue::Table(_) => Stack::from_lua(value, lua).map(Self::Of),
            _ => String::from_lua(value.clone(), lua)
                .map(Self::Any)
                .map_err(|_| expected("an item's id or a stack", &value)),
        }
    }
}

impl FromLua for Stack {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        let table = value.as_table().ok_or_else(|| expected("one of `stacks()`", &value))?;
        check_keys("a stack", table, &["slot", "item", "quantity", "instance", "metadata"])?;
        let instance =
            entry::<Option<String>>(table, "instance")?.map(|id| id.parse::<EntityId>()).transpose();
        let items = ItemStack {
            item: entry(table, "item")?,
            quantity: whole_quantity(entry::<Option<f64>>(table, "quantity")?.unwrap_or(1.0), u32::MAX)?,
            instance: instance
                .map_err(|_| invalid("`instance` is no id"))?
                .map(Into::into)
                .unwrap_or_default(),
            metadata: entry::<Option<Metadata>>(table, "metadata")?.unwrap_or_default().0,
        };
        let slot = match table.raw_get("slot")? {
            LuaValue::String(name) => Some(name.to_string_lossy().as_str().into()),
            _ => entry::<Option<f64>>(table, "slot")?.map(Value::Number),
        };
        Ok(Self { items, slot })
    }
}

impl FromLua for Metadata {
    fn from_lua(value: LuaValue, lua: &Lua) -> Result<Self> {
        value.as_table().ok_or_else(|| expected("a table of texts", &value))?;
        let metadata = BTreeMap::<String, String>::from_lua(value, lua)?;
        match metadata.iter().map(|(key, text)| 1 + key.len() + text.len()).sum() {
            ..=MAX_METADATA_BYTES => Ok(Self(metadata)),
            bytes => Err(invalid(format!(
                "the metadata's size in bytes is {bytes}, and the most is {MAX_METADATA_BYTES}"
            ))),
        }
    }
}
