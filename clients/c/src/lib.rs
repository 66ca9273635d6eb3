//! Marchland's client as a C library. `include/marchland.h` is its header, and the README its manual.

mod changes;
mod client;
mod encoding;
#[allow(unsafe_code, reason = "C passes raw pointers")]
mod ffi;
mod frame;
mod play;
mod types;

#[allow(clippy::all, reason = "generated")]
mod messages {
    include!(concat!(env!("OUT_DIR"), "/marchland.c.v1.rs"));
}

pub use crate::{client::MlClient, ffi::*, types::*};
