//! Hands parsed TOML to serde. Toml's own deserializer would take a list for a table, and `[x, y, z]` for `[x, y]`.

use std::{collections::BTreeMap, fmt, ops::Range};

use serde::{
    Deserializer,
    de::{
        self, Error as _, Expected, IntoDeserializer, Unexpected, Visitor,
        value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    cells::{self, Reading},
    mistake::{Mistake, Shape},
};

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
        Mistake::UnknownKey { key: key.into(), known: known.into() }.into()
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
pub struct Strict<'a> {
    value: &'a Spanned<DeValue<'a>>,
    /// The keys that something else reads, each with the name of the struct that is to pass over it.
    foreign: &'a [(&'static str, &'static str)],
    /// What the cells of sheets stand for, by their offsets.
    readings: &'a BTreeMap<usize, Reading>,
}

impl<'a> Strict<'a> {
    pub(super) fn new(value: &'a Spanned<DeValue<'a>>, readings: &'a BTreeMap<usize, Reading>) -> Self {
        Self { value, foreign: &[], readings }
    }

    fn child(self, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self::new(value, self.readings)
    }

    fn reading(self) -> Option<&'a Reading> {
        self.readings.get(&self.value.span().start).filter(|_| self.value.get_ref().is_str())
    }

    pub fn passing_over(self, foreign: &'a [(&'static str, &'static str)]) -> Self {
        Self { foreign, ..self }
    }

    /// An entry of a table.
    pub fn get(self, key: &str) -> Option<Self> {
        self.value.get_ref().as_table()?.get(key).map(|value| self.child(value))
    }

    fn entries(self, table: &'a DeTable<'a>) -> impl Iterator<Item = (&'a str, Self)> {
        table.iter().map(move |(key, value)| (key.get_ref().as_ref(), Self { value, ..self }))
    }

    fn is_stand_in(self) -> bool {
        self.value.span().is_empty() && self.value.get_ref().is_bool()
    }

    fn place(self, error: Error) -> Error {
        Error { span: error.span.or(Some(self.value.span())), ..error }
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
        match self.value.get_ref() {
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
        let visited = match self.value.get_ref() {
            _ if self.is_stand_in() => visitor.visit_u64(1),
            DeValue::String(text) => match self.reading() {
                Some(&Reading::Number(number)) if number as i64 as f64 == number => {
                    visitor.visit_i64(number as i64)
                }
                Some(&Reading::Number(number)) => visitor.visit_f64(number),
                Some(&Reading::Boolean(truth)) => visitor.visit_bool(truth),
                Some(&Reading::Ambiguous([one, other])) => Err(Error::custom(format_args!(
                    "{text} could be {one} or {other}; write {}, or {text}0 for the fraction",
                    if one.abs() > other.abs() { one } else { other }
                ))),
                Some(Reading::Suspect(complaint)) => Err(Error::custom(format_args!("{text} {complaint}"))),
                Some(Reading::Answer(_) | Reading::Text) | None => visitor.visit_str(text),
            },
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
            DeValue::Datetime(date) => {
                Err(Error::custom(format_args!("no key takes a date; write \"{date}\"")))
            }
            DeValue::Array(items) => {
                SeqDeserializer::new(items.iter().map(|item| self.child(item))).deserialize_any(visitor)
            }
            DeValue::Table(table) => visitor.visit_map(MapDeserializer::new(self.entries(table))),
        };
        visited.map_err(|error| self.place(error))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Error> {
        match self.value.get_ref() {
            DeValue::String(text) if name == crate::authored::NAMED => visitor.visit_str(text),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.get_ref() {
            _ if self.is_stand_in() => visitor.visit_str(""),
            DeValue::String(text) => visitor.visit_str(text).map_err(|error| self.place(error)),
            _ => self.read(Shape::Text, visitor),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_string(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.reading() {
            Some(&Reading::Answer(truth)) => visitor.visit_bool(truth),
            Some(&Reading::Number(number @ (0.0 | 1.0))) => visitor.visit_bool(number == 1.0),
            _ => self.read(Shape::Boolean, visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.reading().and(self.value.get_ref().as_str()) {
            Some(cell) => SeqDeserializer::new(cells::words(cell))
                .deserialize_any(visitor)
                .map_err(|error| self.place(error).expecting(Shape::List)),
            None => self.read(Shape::List, visitor),
        }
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
        name: &str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.mismatch(Some(Shape::Table)))?;
        let foreign = self.foreign.iter().filter(|&&(owner, _)| owner == name).map(|(_, key)| key);
        let all = Vec::from_iter(known.iter().chain(foreign).copied());
        if let Some(key) = table.keys().find(|key| !all.contains(&key.get_ref().as_ref())) {
            let mistake = Mistake::UnknownKey { key: key.get_ref().to_string(), known: all };
            return Err(Error { span: Some(key.span()), mistake });
        }
        let own = self.entries(table).filter(|(key, _)| known.contains(key));
        visitor.visit_map(MapDeserializer::new(own)).map_err(|error| self.place(error))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let visited = match self.value.get_ref() {
            DeValue::String(choice) => visitor.visit_enum(choice.as_ref().into_deserializer()),
            DeValue::Table(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(self.entries(table))))
            }
            _ => Err(self.mismatch(None)),
        };
        visited.map_err(|error| self.place(error).expecting(Shape::Choice(choices)))
    }

    shapes! {
        deserialize_f32: Shape::Number,
        deserialize_f64: Shape::Number,
        deserialize_i8: Shape::Whole { least: i8::MIN.into(), most: i8::MAX as u64 },
        deserialize_i32: Shape::Whole { least: i32::MIN.into(), most: i32::MAX as u64 },
        deserialize_u8: Shape::Whole { least: 0, most: u8::MAX.into() },
        deserialize_u32: Shape::Whole { least: 0, most: u32::MAX.into() },
        deserialize_u64: Shape::Whole { least: 0, most: u64::MAX },
        deserialize_map: Shape::Table,
    }

    forward_to_deserialize_any! {
        i16 i64 u16 char bytes byte_buf unit unit_struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Strict<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
