//! Serde's complaints, in the words of someone who writes TOML.

use super::tree::Path;
use crate::problem::{advice, nearest};

pub enum Mistake<'a> {
    UnknownKey { key: &'a str, known: Vec<&'a str> },
    UnknownChoice { choice: &'a str, known: Vec<&'a str> },
    MissingKey(&'a str),
    WrongType { expected: &'a str },
    Other(&'a str),
}

impl<'a> Mistake<'a> {
    pub fn of(message: &'a str) -> Self {
        let (found, expected) = message.rsplit_once(", expected ").unwrap_or((message, ""));
        let quoted = |prefix| found.strip_prefix(prefix)?.strip_suffix('`');
        let known = expected.split('`').skip(1).step_by(2).collect();
        match (quoted("unknown field `"), quoted("unknown variant `"), quoted("missing field `")) {
            (Some(key), ..) => Self::UnknownKey { key, known },
            (_, Some(choice), _) => Self::UnknownChoice { choice, known },
            (.., Some(key)) => Self::MissingKey(key),
            _ if found.starts_with("invalid ") => Self::WrongType { expected },
            _ => Self::Other(message),
        }
    }

    pub fn meant_key(&self) -> Option<&'a str> {
        if let Self::UnknownKey { key, known } = self { nearest(key, known.iter().copied()) } else { None }
    }

    /// `child` is a key, or empty for an item of a list.
    pub fn may_follow_from_losing(&self, child: &str) -> bool {
        if let Self::MissingKey(key) = self { *key == child } else { true }
    }

    /// `written` is the value, as the file has it.
    pub fn explain(&self, path: &Path, written: &str) -> String {
        match self {
            Self::UnknownKey { key, known } => {
                format!("{path} is no key; {}", advice(key, "keys there", known.iter().copied()))
            }
            Self::UnknownChoice { choice, known } => {
                format!("{path} cannot be {choice:?}; {}", advice(choice, "choices", known.iter().copied()))
            }
            Self::MissingKey(key) => format!("{path} needs the key {key}"),
            Self::WrongType { expected } => {
                let shown =
                    if written.len() <= 40 && !written.contains('\n') { written } else { "something else" };
                format!(
                    "{path} must be {}, not {shown}{}",
                    in_plain_words(expected),
                    remedy(expected, written)
                )
            }
            Self::Other(message) => format!("{path}: {message}"),
        }
    }
}

fn in_plain_words(expected: &str) -> &str {
    match expected {
        "f32" => "a number",
        "u32" => "a whole number from 0 to 4294967295",
        "u64" => "a whole number from 0 up",
        "i8" => "a whole number from -128 to 127",
        "a boolean" => "true or false",
        "a string" => "text in quotes",
        "a sequence" => "a list in [ ]",
        "an array of length 2" => "a pair [x, z]",
        _ if expected.starts_with("tuple struct") => "a pair [least, most]",
        _ if expected == "a map" || expected.starts_with("struct ") => "a table",
        _ => expected,
    }
}

fn remedy(expected: &str, written: &str) -> String {
    let bare = written.trim_matches(['"', '\'']).trim();
    let mended = match (expected, bare.parse::<f64>()) {
        ("f32", Ok(number)) => number.to_string(),
        ("u32" | "u64" | "i8", Ok(number)) if number.fract() == 0.0 => number.to_string(),
        ("a boolean", _) if ["true", "false"].contains(&bare.to_lowercase().as_str()) => bare.to_lowercase(),
        (_, _) if expected.starts_with("struct ") && bare.starts_with("[[") && bare.ends_with("]]") => {
            bare[1..bare.len() - 1].into()
        }
        ("a sequence", _) if bare != written => format!("[{written}]"),
        _ => return String::new(),
    };
    if mended == written || mended.len() > 40 { String::new() } else { format!("; write {mended}") }
}
