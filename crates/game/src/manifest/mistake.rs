//! What serde can find wrong, in the words of someone who writes TOML.

use std::fmt;

use super::tree::Path;
use crate::problem::{advice, nearest};

type Names = &'static [&'static str];

#[derive(Debug)]
pub enum Mistake {
    UnknownKey {
        key: String,
        known: Vec<&'static str>,
    },
    UnknownChoice {
        choice: String,
        known: Names,
    },
    MissingKey(&'static str),
    /// With what was expected, once that is known.
    WrongType(Option<Shape>),
    Other(String),
}

/// What a key takes.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Number,
    Whole { least: i64, most: u64 },
    Boolean,
    Text,
    List,
    Tuple(usize),
    Span,
    Table,
    Choice(Names),
}

impl Mistake {
    pub fn meant_key(&self) -> Option<&'static str> {
        if let Self::UnknownKey { key, known } = self { nearest(key, known.iter().copied()) } else { None }
    }

    /// `child` is a key, or empty for an item of a list.
    pub fn may_follow_from_losing(&self, child: &str) -> bool {
        if let Self::MissingKey(key) = self { *key == child } else { true }
    }

    /// `written` is the value, as the file has it.
    pub fn explain(&self, path: &Path, written: &str) -> String {
        let shown = if written.len() <= 40 && !written.contains('\n') { written } else { "something else" };
        match self {
            Self::UnknownKey { key, known } => {
                format!("{path} is no key; {}", advice(key, "keys there", known.iter().copied()))
            }
            Self::UnknownChoice { choice, known } => {
                format!("{path} cannot be {choice:?}; {}", advice(choice, "choices", known.iter().copied()))
            }
            Self::MissingKey(key) => format!("{path} needs the key {key}"),
            Self::WrongType(Some(shape)) => {
                let mended = shape.mend(written).filter(|mended| mended != written && mended.len() <= 40);
                let remedy = mended.map(|mended| format!("; write {mended}")).unwrap_or_default();
                format!("{path} must be {shape}, not {shown}{remedy}")
            }
            Self::WrongType(None) => format!("{path} has a value of the wrong type"),
            Self::Other(message) => format!("{path}: {message}"),
        }
    }
}

impl Shape {
    /// What `written` was probably meant to be.
    fn mend(self, written: &str) -> Option<String> {
        let bare = written.trim_matches(['"', '\'']).trim();
        match (self, bare.parse::<f64>()) {
            (Self::Number, Ok(number)) => Some(number.to_string()),
            (Self::Whole { .. }, Ok(number)) if number.fract() == 0.0 => Some(number.to_string()),
            (Self::Boolean, _) => bare.to_lowercase().parse::<bool>().ok().map(|it| it.to_string()),
            (Self::Table, _) => Some(format!("[{}]", bare.strip_prefix("[[")?.strip_suffix("]]")?)),
            (Self::List, _) if bare != written => Some(format!("[{written}]")),
            _ => None,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number => f.write_str("a number"),
            Self::Whole { least, most: u64::MAX } => write!(f, "a whole number from {least} up"),
            Self::Whole { least, most } => write!(f, "a whole number from {least} to {most}"),
            Self::Boolean => f.write_str("true or false"),
            Self::Text => f.write_str("text in quotes"),
            Self::List => f.write_str("a list in [ ]"),
            Self::Tuple(2) => f.write_str("a pair [x, z]"),
            Self::Tuple(length) => write!(f, "a list of {length}"),
            Self::Span => f.write_str("a pair [least, most]"),
            Self::Table => f.write_str("a table"),
            Self::Choice(choices) => write!(f, "one of {}", choices.join(", ")),
        }
    }
}
