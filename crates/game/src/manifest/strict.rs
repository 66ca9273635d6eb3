//! Hands parsed TOML to serde. Toml's own deserializer would take a list for a table, and `[x, y, z]` for `[x, y]`.

use std::{fmt, ops::Range};

use serde::{
    Deserializer,
    de::{
        self, Error as _, IntoDeserializer, Unexpected, Visitor,
        value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use toml::{Spanned, de::DeValue};

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    /// Of the innermost key or value that it is about.
    pub span: Option<Range<usize>>,
}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { message: message.to_string(), span: None }
    }
}

/// Takes the place of a key that must be there, so that the rest of its table can be checked. It reads as any type.
pub fn stand_in() -> Spanned<DeValue<'static>> {
    Spanned::new(0..0, DeValue::Boolean(false))
}

#[derive(Clone, Copy)]
pub struct Strict<'a>(pub &'a Spanned<DeValue<'a>>);

impl Strict<'_> {
    fn is_stand_in(self) -> bool {
        self.0.span().is_empty() && self.0.get_ref().is_bool()
    }

    fn place(self, error: Error) -> Error {
        Error { span: error.span.or(Some(self.0.span())), ..error }
    }

    fn mismatch(self, expected: &dyn de::Expected) -> Error {
        self.place(Error::invalid_type(Unexpected::Other(self.0.get_ref().type_str()), expected))
    }
}

impl<'de> Deserializer<'de> for Strict<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let visited = match self.0.get_ref() {
            _ if self.is_stand_in() => visitor.visit_u64(1),
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Integer(number) => {
                match (u64::from_str_radix(number.as_str(), number.radix()), number.as_str().parse()) {
                    (Ok(natural), _) => visitor.visit_u64(natural),
                    (_, Ok(negative)) => visitor.visit_i64(negative),
                    _ => Err(self.mismatch(&visitor)),
                }
            }
            DeValue::Float(number) => {
                number.as_str().parse().map_err(Error::custom).and_then(|it| visitor.visit_f64(it))
            }
            DeValue::Boolean(truth) => visitor.visit_bool(*truth),
            DeValue::Datetime(_) => Err(self.mismatch(&visitor)),
            DeValue::Array(items) => SeqDeserializer::new(items.iter().map(Strict)).deserialize_any(visitor),
            DeValue::Table(table) => visitor.visit_map(entries(table)),
        };
        visited.map_err(|error| self.place(error))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_stand_in() { visitor.visit_str("") } else { self.deserialize_any(visitor) }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        match self.0.get_ref() {
            _ if self.is_stand_in() => {
                visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(self, length)))
            }
            DeValue::Array(items) if items.len() == length => self.deserialize_any(visitor),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let table = self.0.get_ref().as_table().ok_or_else(|| self.mismatch(&visitor))?;
        match table.keys().find(|key| !known.contains(&key.get_ref().as_ref())) {
            Some(key) => Err(Error { span: Some(key.span()), ..Error::unknown_field(key.get_ref(), known) }),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let visited = match self.0.get_ref() {
            DeValue::String(choice) => visitor.visit_enum(choice.as_ref().into_deserializer()),
            DeValue::Table(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(entries(table)))
            }
            _ => Err(self.mismatch(&format!("one of {}", choices.join(", ")).as_str())),
        };
        visited.map_err(|error| self.place(error))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct seq map
        identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Strict<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn entries<'de, 'a>(
    table: &'a toml::de::DeTable<'a>,
) -> MapDeserializer<'de, impl Iterator<Item = (&'a str, Strict<'a>)>, Error> {
    MapDeserializer::new(table.iter().map(|(key, value)| (key.get_ref().as_ref(), Strict(value))))
}
