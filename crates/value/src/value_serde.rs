//! A value in serde's data model. An entity is 16 bytes and a vector is 12, so that neither comes back as a list.

use std::{collections::BTreeMap, fmt};

use marchland_space::{EntityId, Vec3};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, SeqAccess, Visitor},
};

use crate::value::Value;

impl Value {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        match (bytes.try_into(), bytes.as_chunks()) {
            (Ok(id), _) => Self::Entity(EntityId::from_bytes(id)),
            (_, (&[x, y, z], [])) => Self::Vector(Vec3::from([x, y, z].map(f32::from_le_bytes))),
            _ => Self::List(bytes.iter().map(|&byte| Self::Number(byte.into())).collect()),
        }
    }

    /// As the key of a table.
    pub(crate) fn into_key(self) -> Option<smol_str::SmolStr> {
        Some(match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string().into(),
            Self::Entity(id) => id.to_string().into(),
            _ => return None,
        })
    }
}

pub(crate) fn vector_bytes(vector: Vec3) -> [[u8; 4]; 3] {
    vector.to_array().map(f32::to_le_bytes)
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            &Self::Boolean(boolean) => serializer.serialize_bool(boolean),
            &Self::Number(number) => serializer.serialize_f64(number),
            Self::Text(text) => serializer.serialize_str(text),
            &Self::Vector(vector) => serializer.serialize_bytes(vector_bytes(vector).as_flattened()),
            Self::Entity(id) => id.serialize(serializer),
            Self::List(items) => items[..].serialize(serializer),
            Self::Table(fields) => BTreeMap::serialize(fields, serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! visit {
    ($($method:ident($given:ident: $type:ty) => $value:expr,)*) => {$(
        fn $method<E>(self, $given: $type) -> Result<Value, E> {
            Ok($value)
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    visit! {
        visit_bool(boolean: bool) => Value::Boolean(boolean),
        visit_i64(number: i64) => Value::Number(number as f64),
        visit_u64(number: u64) => Value::Number(number as f64),
        visit_f64(number: f64) => Value::Number(number),
        visit_str(text: &str) => text.into(),
        visit_bytes(bytes: &[u8]) => Value::from_bytes(bytes),
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element::<Option<Value>>()? {
            items.extend(item);
        }
        Ok(Value::List(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Value, A::Error> {
        let mut fields = BTreeMap::new();
        while let Some((key, value)) = table.next_entry::<Value, Option<Value>>()? {
            fields.extend(key.into_key().zip(value));
        }
        Ok(Value::Table(fields.into()))
    }
}
