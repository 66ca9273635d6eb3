//! Makes and reads script values.

use prost::Message;

use crate::{Error, ErrorCode, ScriptEvent, Value, ValueList, ValueTable, value::Kind};

/// Of an event, a value, a tag or a timer.
pub const MAX_NAME_BYTES: usize = 64;
pub const MAX_VALUE_BYTES: usize = 16 << 10;
/// Lists and tables within each other.
pub const MAX_VALUE_DEPTH: usize = 8;

impl Value {
    pub const NIL: Self = Self { kind: None };

    pub fn entity(id: impl Into<prost::bytes::Bytes>) -> Self {
        Kind::Entity(id.into()).into()
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Kind::List(ValueList { items: items.into_iter().map(Into::into).collect() }).into()
    }

    pub fn table<K: Into<String>>(fields: impl IntoIterator<Item = (K, Self)>) -> Self {
        Kind::Table(ValueTable { fields: fields.into_iter().map(|(key, it)| (key.into(), it)).collect() })
            .into()
    }

    /// A field of a table.
    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Some(Kind::Table(table)) = &self.kind { table.fields.get(key) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Some(Kind::Number(number)) = self.kind { Some(number) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Some(Kind::Text(text)) = &self.kind { Some(text) } else { None }
    }

    fn is_sound(&self, depth_left: usize) -> bool {
        let is_sound = |inner: &Self| inner.is_sound(depth_left - 1);
        match &self.kind {
            None | Some(Kind::Boolean(_) | Kind::Text(_)) => true,
            Some(Kind::Number(number)) => number.is_finite(),
            Some(Kind::Vector(it)) => [it.x, it.y, it.z].into_iter().all(f32::is_finite),
            Some(Kind::Entity(id)) => id.len() == 16,
            Some(Kind::List(list)) => {
                depth_left > 0 && list.items.iter().all(|it| it.kind.is_some() && is_sound(it))
            }
            Some(Kind::Table(table)) => depth_left > 0 && table.fields.values().all(is_sound),
        }
    }
}

impl ScriptEvent {
    pub fn new(name: impl Into<String>, data: impl Into<Value>) -> Self {
        Self { name: name.into(), data: Some(data.into()).filter(|data| data.kind.is_some()) }
    }

    /// Whether a server with these limits takes it.
    pub fn check(&self, max_bytes: usize, max_depth: usize) -> Result<(), Error> {
        let is_valid = |data: &Value| data.is_sound(max_depth) && data.encoded_len() <= max_bytes;
        if (1..=MAX_NAME_BYTES).contains(&self.name.len()) && self.data.as_ref().is_none_or(is_valid) {
            return Ok(());
        }
        let rule = format!(
            "an event has a short name, and at most {max_bytes} bytes of data, {max_depth} deep, with finite numbers"
        );
        Err(Error::new(ErrorCode::InvalidValue, rule))
    }
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind: Some(kind) }
    }
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::NIL
    }
}

impl From<bool> for Value {
    fn from(boolean: bool) -> Self {
        Kind::Boolean(boolean).into()
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Kind::Number(number).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Kind::Text(text.into()).into()
    }
}
