//! The type of a value, written as in Luau: `{ item: string, count: integer?, side: "left" | "right" }`.

use std::{collections::BTreeMap, str::FromStr};

use marchland_protocol::MAX_VALUE_DEPTH;
use smol_str::SmolStr;

use crate::Value;

/// Beyond this, a number cannot tell neighbouring integers apart.
const MAX_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Any,
    Nil,
    Boolean,
    Number,
    Integer,
    Text,
    Vector,
    Entity,
    /// One of these texts.
    Choice(Vec<SmolStr>),
    List(Box<Shape>),
    /// A table with any keys.
    Map(Box<Shape>),
    /// A table with these keys and no others.
    Record(BTreeMap<SmolStr, Shape>),
    Optional(Box<Shape>),
}

impl Shape {
    pub fn allows_nil(&self) -> bool {
        matches!(self, Self::Any | Self::Nil | Self::Optional(_))
    }

    /// The complaint begins with the path to what is wrong, as in `.with[2] is a number, not text`.
    pub fn check(&self, value: Option<&Value>) -> Result<(), String> {
        let within = |key: &str, shape: &Self, value| shape.check(value).map_err(|it| format!(".{key}{it}"));
        // Luau has one empty table for both.
        let (items, fields) = match value {
            Some(Value::List(items)) => {
                (Some(&items[..]), items.is_empty().then_some(const { &BTreeMap::new() }))
            }
            Some(Value::Table(fields)) => (fields.is_empty().then_some(&[][..]), Some(&**fields)),
            _ => (None, None),
        };
        match (self, value, items, fields) {
            (_, None, ..) if self.allows_nil() => Ok(()),
            (Self::Any, ..)
            | (Self::Boolean, Some(Value::Boolean(_)), ..)
            | (Self::Number, Some(Value::Number(_)), ..)
            | (Self::Text, Some(Value::Text(_)), ..)
            | (Self::Vector, Some(Value::Vector(_)), ..)
            | (Self::Entity, Some(Value::Entity(_)), ..) => Ok(()),
            (Self::Integer, Some(Value::Number(it)), ..) if it.fract() == 0.0 && it.abs() <= MAX_INTEGER => {
                Ok(())
            }
            (Self::Choice(texts), Some(Value::Text(text)), ..) if texts.contains(text) => Ok(()),
            (Self::Optional(inner), ..) => inner.check(value),
            (Self::List(shape), _, Some(items), _) => (1..)
                .zip(items)
                .try_for_each(|(place, item)| shape.check(Some(item)).map_err(|it| format!("[{place}]{it}"))),
            (Self::Map(shape), .., Some(fields)) => {
                fields.iter().try_for_each(|(key, it)| within(key, shape, Some(it)))
            }
            (Self::Record(shapes), .., Some(fields)) => {
                match fields.keys().find(|&it| !shapes.contains_key(it)) {
                    Some(stranger) => Err(format!(".{stranger} is not declared")),
                    None => shapes.iter().try_for_each(|(key, shape)| within(key, shape, fields.get(key))),
                }
            }
            _ => Err(format!(" is {}, not {}", value.map_or("nil", Value::type_name), self.in_words())),
        }
    }

    fn in_words(&self) -> String {
        match self {
            Self::Choice(texts) => return format!("one of {texts:?}"),
            Self::Optional(inner) => return inner.in_words(),
            Self::Any | Self::Nil => "nil",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::Integer => "a whole number",
            Self::Text => "text",
            Self::Vector => "a vector",
            Self::Entity => "an entity",
            Self::List(_) => "a list",
            Self::Map(_) | Self::Record(_) => "a table",
        }
        .into()
    }
}

impl FromStr for Shape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parser = Parser(text);
        let shape = parser.shape(MAX_VALUE_DEPTH)?;
        if parser.0.trim().is_empty() { Ok(shape) } else { Err(parser.expected("the end")) }
    }
}

/// What is left to read.
#[derive(Clone, Copy)]
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn shape(&mut self, depth_left: usize) -> Result<Shape, String> {
        let shape = if self.take("{") {
            self.table(
                depth_left.checked_sub(1).ok_or(format!("a value is at most {MAX_VALUE_DEPTH} deep"))?,
            )?
        } else if self.take("(") {
            let choice = self.choice()?;
            self.require(")").map(|()| choice)?
        } else if self.clone().quoted().is_some() {
            self.choice()?
        } else {
            let start = *self;
            match self.word() {
                "any" => Shape::Any,
                "nil" => Shape::Nil,
                "boolean" => Shape::Boolean,
                "number" => Shape::Number,
                "integer" => Shape::Integer,
                "string" => Shape::Text,
                "vector" => Shape::Vector,
                "Entity" => Shape::Entity,
                _ => return Err(start.expected(
                    "boolean, number, integer, string, vector, Entity, any, nil, a quoted text or a table",
                )),
            }
        };
        Ok(if self.take("?") && !shape.allows_nil() { Shape::Optional(shape.into()) } else { shape })
    }

    fn choice(&mut self) -> Result<Shape, String> {
        let mut texts = Vec::new();
        while texts.is_empty() || self.take("|") {
            texts.push(self.quoted().ok_or_else(|| self.expected("a quoted text"))?.into());
        }
        Ok(Shape::Choice(texts))
    }

    /// After its opening brace.
    fn table(&mut self, depth_left: usize) -> Result<Shape, String> {
        let mut ahead = *self;
        if ahead.take("[") && ahead.take("string") {
            *self = ahead;
            let shape =
                self.require("]").and_then(|()| self.require(":")).and_then(|()| self.shape(depth_left))?;
            return self.require("}").map(|()| Shape::Map(shape.into()));
        }
        if self.clone().key().is_none() && !self.clone().take("}") {
            let shape = self.shape(depth_left)?;
            return self.require("}").map(|()| Shape::List(shape.into()));
        }
        let mut fields = BTreeMap::new();
        while !self.take("}") {
            let key = self.key().ok_or_else(|| self.expected("a name and a colon"))?;
            if fields.insert(key.into(), self.shape(depth_left)?).is_some() {
                return Err(format!("`{key}` is named twice"));
            }
            if !self.take(",") && !self.clone().take("}") {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(Shape::Record(fields))
    }

    /// `name:` or `["any name"]:`. It reads nothing unless one is there.
    fn key(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let key = if ahead.take("[") { ahead.quoted().filter(|_| ahead.take("]"))? } else { ahead.word() };
        (!key.is_empty() && ahead.take(":")).then(|| *self = ahead).map(|()| key)
    }

    fn word(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let word;
        (word, self.0) =
            text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len()));
        word
    }

    fn quoted(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start();
        let (inside, rest) =
            ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote))?;
        self.0 = rest;
        Some(inside)
    }

    fn take(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn require(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.0.trim_start() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{}`", &rest[..rest.floor_char_boundary(24)]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table<const N: usize>(fields: [(&str, Value); N]) -> Value {
        Value::table(fields.map(|(key, value)| (key, Some(value))))
    }

    #[test]
    fn a_value_that_does_not_fit_is_told_where() {
        let shape: Shape =
            "{ count: integer, side: ('l' | \"r\")?, with: { string }?, ['a b']: { [string]: vector }?, }"
                .parse()
                .unwrap();
        let (one, empty) = (("count", Value::Number(1.0)), Value::List([].into()));
        let list = Value::List(["key".into(), Value::TRUE].into());
        for (value, complaint) in [
            (table([one.clone(), ("side", "r".into()), ("with", table([])), ("a b", empty.clone())]), ""),
            (empty, ".count is nil, not a whole number"),
            (table([("count", Value::Number(1.5))]), ".count is a number, not a whole number"),
            (table([one.clone(), ("side", "up".into())]), r#".side is text, not one of ["l", "r"]"#),
            (table([one.clone(), ("with", list)]), ".with[2] is a boolean, not text"),
            (table([one.clone(), ("a b", table([("x", Value::TRUE)]))]), ".a b.x is a boolean, not a vector"),
            (table([one, ("cuont", Value::TRUE)]), ".cuont is not declared"),
            (Value::TRUE, " is a boolean, not a table"),
        ] {
            assert_eq!(shape.check(Some(&value)).err().unwrap_or_default(), complaint);
        }
    }

    #[test]
    fn a_type_that_cannot_be_read_is_told_where() {
        let deep = "{".repeat(100_000);
        for (text, complaint) in [
            ("{ a: strnig }", "or a table at `strnig }`"),
            ("{ a: string b: number }", "expected `,` or `}` at `b: number }`"),
            ("{ a: any, a: any }", "`a` is named twice"),
            ("string | number", "expected the end at `| number`"),
            ("{ string", "expected `}` at the end"),
            (&deep, "at most 8 deep"),
        ] {
            assert!(text.parse::<Shape>().unwrap_err().ends_with(complaint), "{complaint}");
        }
    }
}
