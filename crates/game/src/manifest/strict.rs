//! Hands parsed TOML to serde. Toml's own deserializer would take a list for a table, and `[x, y, z]` for `[x, y]`.

use std::{fmt, ops::Range};

use serde::{
    Deserializer,
    de::{
        self, Error as _, Expected, IntoDeserializer, Unexpected, Visitor,
        value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use toml::{Spanned, de::DeValue};

use super::mistake::{Mistake, Shape};

#[derive(Debug, thiserror::Error)]
#[error("{mistake:?}")]
pub struct Error {
    pub mistake: Mistake,
    /// Of the innermost key or value that it is about.
    pub span: Option<Range<usize>>,
}

impl Error {
    /// The innermost value's shape is the one that is reported.
    fn expecting(mut self, shape: Shape) -> Self {
        if let Mistake::WrongType(expected) = &mut self.mistake {
            expected.get_or_insert(shape);
        }
        self
    }
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Self {
        Self { mistake, span: None }
    }
}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Mistake::Other(message.to_string()).into()
    }

    fn invalid_type(_: Unexpected, _: &dyn Expected) -> Self {
        Mistake::WrongType(None).into()
    }

    fn invalid_value(_: Unexpected, _: &dyn Expected) -> Self {
        Mistake::WrongType(None).into()
    }

    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        Mistake::WrongType(None).into()
    }

    fn unknown_variant(choice: &str, known: &'static [&'static str]) -> Self {
        Mistake::UnknownChoice { choice: choice.into(), known }.into()
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Mistake::UnknownKey { key: key.into(), known }.into()
    }

    fn missing_field(key: &'static str) -> Self {
        Mistake::MissingKey(key).into()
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

    fn mismatch(self, expected: Option<Shape>) -> Error {
        self.place(Mistake::WrongType(expected).into())
    }

    fn read<'de, V: Visitor<'de>>(self, shape: Shape, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_any(visitor).map_err(|error| error.expecting(shape))
    }

    fn read_tuple<'de, V: Visitor<'de>>(
        self,
        shape: Shape,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0.get_ref() {
            _ if self.is_stand_in() => {
                visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(self, length)))
            }
            DeValue::Array(items) if items.len() == length => self.read(shape, visitor),
            _ => Err(self.mismatch(Some(shape))),
        }
    }
}

/// Methods of `Deserializer` that differ only in the shape that they expect.
macro_rules! shapes {
    ($($method:ident: $shape:expr,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.read($shape, visitor)
        }
    )*};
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
                    _ => Err(self.mismatch(None)),
                }
            }
            DeValue::Float(number) => {
                number.as_str().parse().map_err(Error::custom).and_then(|it| visitor.visit_f64(it))
            }
            DeValue::Boolean(truth) => visitor.visit_bool(*truth),
            DeValue::Datetime(_) => Err(self.mismatch(None)),
            DeValue::Array(items) => SeqDeserializer::new(items.iter().map(Strict)).deserialize_any(visitor),
            DeValue::Table(table) => visitor.visit_map(entries(table)),
        };
        visited.map_err(|error| self.place(error))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_stand_in() { visitor.visit_str("") } else { self.read(Shape::Text, visitor) }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.read_tuple(Shape::Tuple(length), length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.read_tuple(Shape::Span, length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let table = self.0.get_ref().as_table().ok_or_else(|| self.mismatch(Some(Shape::Table)))?;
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
            _ => Err(self.mismatch(None)),
        };
        visited.map_err(|error| self.place(error).expecting(Shape::Choice(choices)))
    }

    shapes! {
        deserialize_bool: Shape::Boolean,
        deserialize_f32: Shape::Number,
        deserialize_i8: Shape::Whole { least: i8::MIN.into(), most: i8::MAX as u64 },
        deserialize_u32: Shape::Whole { least: 0, most: u32::MAX.into() },
        deserialize_u64: Shape::Whole { least: 0, most: u64::MAX },
        deserialize_seq: Shape::List,
        deserialize_map: Shape::Table,
    }

    forward_to_deserialize_any! {
        i16 i32 i64 u8 u16 f64 char str bytes byte_buf unit unit_struct newtype_struct identifier ignored_any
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
