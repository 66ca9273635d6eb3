//! Messages to and from the caller. JSON goes by reflection, which keeps an enum's value that is newer than this library.

use std::{error::Error, sync::LazyLock};

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};

use crate::types::{ML_JSON, ML_PROTOBUF};

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

static DESCRIPTORS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.binpb"))[..])
        .expect("protox wrote them")
});

#[derive(Clone, Copy)]
pub enum Encoding {
    Protobuf,
    Json,
}

impl Encoding {
    pub fn new(number: u32) -> Outcome<Self> {
        match number {
            ML_PROTOBUF => Ok(Self::Protobuf),
            ML_JSON => Ok(Self::Json),
            _ => Err("the encoding is neither ML_PROTOBUF nor ML_JSON".into()),
        }
    }

    /// `name` is that of the message's type.
    pub fn decode<T: Message + Default>(self, name: &str, bytes: &[u8]) -> Outcome<T> {
        Ok(match self {
            Self::Protobuf => T::decode(bytes)?,
            Self::Json => DynamicMessage::deserialize(
                descriptor(name),
                &mut serde_json::Deserializer::from_slice(bytes),
            )?
            .transcode_to()?,
        })
    }

    pub fn encode(self, name: &str, message: &impl Message) -> Vec<u8> {
        let bytes = message.encode_to_vec();
        match self {
            Self::Protobuf => bytes,
            Self::Json => {
                let message =
                    DynamicMessage::decode(descriptor(name), &bytes[..]).expect("it has just been encoded");
                serde_json::to_vec(&message).expect("every message has a JSON form")
            }
        }
    }
}

fn descriptor(name: &str) -> MessageDescriptor {
    DESCRIPTORS.get_message_by_name(name).expect("the name is a constant")
}
