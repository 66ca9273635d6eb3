//! The names of worlds and zones.

use std::{fmt, str::FromStr};

use arrayvec::ArrayString;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub enum InvalidId {
    #[error("an entity id has 16 bytes, not {0}")]
    Entity(usize),
    #[error("{0:?} is not 1 to 32 characters from a-z, 0-9, `_` and `-`")]
    Label(String),
    #[error("{0:?} does not name a region, as `overworld.-1.0` does")]
    Region(String),
}

/// The name of a world or zone. Its alphabet makes it safe in subjects, keys and metric labels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(ArrayString<32>);

impl Label {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Label {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, InvalidId> {
        let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
        match ArrayString::from(text) {
            Ok(label) if !text.is_empty() && text.bytes().all(allowed) => Ok(Self(label)),
            _ => Err(InvalidId::Label(text.to_owned())),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

/// A zone of the game, or one instance of it. Written as `crypt`, or with the instance in hex, as `crypt~1f`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ZoneId {
    pub name: Label,
    /// 0 if it is not an instance.
    pub instance: u64,
}

impl From<Label> for ZoneId {
    fn from(name: Label) -> Self {
        Self { name, instance: 0 }
    }
}

impl FromStr for ZoneId {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, InvalidId> {
        let (name, instance) = text.split_once('~').unwrap_or((text, "0"));
        let instance = u64::from_str_radix(instance, 16).map_err(|_| InvalidId::Label(text.to_owned()))?;
        Ok(Self { name: name.parse()?, instance })
    }
}

impl fmt::Display for ZoneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.instance {
            0 => self.name.fmt(f),
            instance => write!(f, "{}~{instance:x}", self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_admit_nothing_that_means_something_in_a_subject_or_key() {
        assert_eq!("eu-1_test".parse::<Label>().unwrap().as_str(), "eu-1_test");
        for text in ["", "a.b", "*", ">", "a b", "a:b", "{a}", "Upper", "é", &"x".repeat(33)] {
            assert!(text.parse::<Label>().is_err(), "{text:?}");
        }
    }
}
