//! A timer, as the value of its field.

use marchland_value::Value;

/// Times are on the world's clock, in seconds.
#[derive(Clone, Debug)]
pub struct Timer {
    pub due: f64,
    pub interval: Option<f64>,
    pub data: Option<Value>,
}

impl Timer {
    pub fn from_value(value: &Value) -> Option<Self> {
        let (due, interval) = (value.get("due")?.number()?, value.get("interval").and_then(Value::number));
        Some(Self { due, interval, data: value.get("data").cloned() })
    }

    pub(crate) fn into_value(self) -> Value {
        let (due, interval) = (Some(Value::Number(self.due)), self.interval.map(Value::Number));
        Value::table([("due", due), ("interval", interval), ("data", self.data)])
    }
}
