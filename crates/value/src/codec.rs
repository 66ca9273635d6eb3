//! Components, resources and letters are stored as MessagePack. It describes itself, so a type can gain a field
//! with no new format, and an operator can read what no plugin is left for.

pub use rmp_serde::{decode::Error, from_slice as decode};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// How a struct's fields are told apart. Either can be decoded.
#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    Named,
    Positional,
}

pub fn encode(data: &(impl Serialize + ?Sized)) -> Vec<u8> {
    let mut bytes = Vec::new();
    append(data, Keys::Named, &mut bytes);
    bytes
}

pub fn append(data: &(impl Serialize + ?Sized), keys: Keys, bytes: &mut Vec<u8>) {
    let written = match keys {
        Keys::Named => rmp_serde::encode::write_named(bytes, data),
        Keys::Positional => rmp_serde::encode::write(bytes, data),
    };
    written.expect("only a `Serialize` that gives up can fail on a vector");
}

/// An encoded message, with the name under which its type is registered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packet {
    pub name: SmolStr,
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
}

impl Packet {
    pub fn of(name: &'static str, message: &impl Serialize) -> Self {
        Self { name: SmolStr::new_static(name), data: encode(message) }
    }
}
