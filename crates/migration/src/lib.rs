//! Converts what release 0.1 has stored, in format 1, to the present format. Nothing else knows format 1, and
//! nothing writes it. Internal: no stable API.
//!
//! Format 1 had a message for each feature. Here each becomes the component, resource or letter that its plugin
//! registers, by that name and with those fields.

#![expect(non_camel_case_types, reason = "`fields!` names each type parameter after its field")]

/// A struct with these fields, to be encoded as a plugin's own would be.
macro_rules! fields {
    ($($name:ident $(: $value:expr)?),* $(,)?) => {{
        #[derive(serde::Serialize)]
        struct Fields<$($name),*> { $($name: $name),* }
        Fields { $($name $(: $value)?),* }
    }};
}

mod entities;
mod letters;
mod parts;
mod records;

#[allow(clippy::all, reason = "generated")]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/marchland.cluster.v1.rs"));
}

use bytes::Bytes;
use marchland_cluster_proto::FORMAT;
use prost::Message;

pub const OLD_FORMAT: u32 = 1;

/// Every stored message begins with its format, as field 1.
const OLD_HEADER: [u8; 2] = [0x08, OLD_FORMAT as u8];

/// What the cells of a table hold.
#[derive(Clone, Copy)]
pub enum Holds {
    Record,
    Letter,
    /// A message of which only the format differs.
    Unchanged,
}

/// `None` if the cell is not of format 1, or cannot be read. It then stays as it is.
pub fn convert(holds: Holds, cell: &Bytes) -> Option<Bytes> {
    let rest = cell.strip_prefix(&OLD_HEADER)?;
    let converted = match holds {
        Holds::Record => records::convert(v1::Record::decode(cell.clone()).ok()?).encode_to_vec(),
        Holds::Letter => letters::convert(v1::Letter::decode(cell.clone()).ok()?).encode_to_vec(),
        Holds::Unchanged => [&[OLD_HEADER[0], FORMAT as u8], rest].concat(),
    };
    Some(converted.into())
}
