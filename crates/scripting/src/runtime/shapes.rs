//! The types that scripts declare for values and events.

use std::collections::BTreeMap;

use marchland_value::Shape;
use smol_str::SmolStr;

use crate::{Field, Operation, Value};

/// Each by name. What has none may be anything.
#[derive(Default)]
pub struct Shapes {
    pub values: BTreeMap<SmolStr, Shape>,
    pub from_client: BTreeMap<SmolStr, Shape>,
    pub replies: BTreeMap<SmolStr, Shape>,
    pub to_client: BTreeMap<SmolStr, Shape>,
}

impl Shapes {
    pub fn check_from_client(&self, name: &str, data: Option<&Value>) -> Result<(), String> {
        check(&self.from_client, name, data).map_err(|it| format!("in `{name}`, data{it}"))
    }

    pub(crate) fn check_reply(&self, name: &str, reply: Option<&Value>) -> Result<(), String> {
        check(&self.replies, name, reply).map_err(|it| format!("for `{name}`, reply{it}"))
    }

    pub(crate) fn check_to_client(&self, name: &str, data: Option<&Value>) -> Result<(), String> {
        check(&self.to_client, name, data).map_err(|it| format!("in `{name}`, data{it}"))
    }

    /// Any value can be taken away.
    pub(crate) fn check_write(&self, field: &Field, operation: &Operation) -> Result<(), String> {
        let Field::Value(name) = field else { return Ok(()) };
        let Some(shape) = self.values.get(name) else { return Ok(()) };
        match operation {
            Operation::Set(None) | Operation::Remove(_) => Ok(()),
            Operation::Set(value) => shape.check(value.as_ref()),
            Operation::Add(amount) => shape.check(Some(&Value::Number(*amount))),
            Operation::Append(item) => shape.check(Some(&Value::List([item.clone()].into()))),
        }
        .map_err(|complaint| format!("{name}{complaint}"))
    }
}

fn check(shapes: &BTreeMap<SmolStr, Shape>, name: &str, value: Option<&Value>) -> Result<(), String> {
    shapes.get(name).map_or(Ok(()), |shape| shape.check(value))
}
