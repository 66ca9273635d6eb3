//! Joins a client's private part and its shared blocks into one `ServerMessage`, without encoding the
//! blocks again.

use marchland_protocol::{Pose, Update, motion};
use prost::Message;

/// Protobuf's keys for `ServerMessage.update` and `view`, `View.dropped` (unpacked), `View.events` and `View.motion` (packed).
const UPDATE: u8 = 2 << 3 | 2;
const VIEW: u8 = 3 << 3 | 2;
const DROPPED: u8 = 1 << 3;
pub(crate) const EVENTS: u8 = 4 << 3 | 2;
const MOTION: u8 = 5 << 3 | 2;
/// And for `ChunkEvents.arrivals`.
pub(crate) const ARRIVALS: u8 = 3 << 3 | 2;

/// Used for one client after another, so that its buffers are allocated once.
#[derive(Default)]
pub struct MessageWriter {
    pub(crate) blocks: Vec<u8>,
    pub(crate) motion: Vec<u8>,
}

impl MessageWriter {
    /// Appends the message to `out`.
    pub fn finish(&mut self, update: &Update, out: &mut Vec<u8>) {
        if !self.motion.is_empty() {
            self.blocks.push(MOTION);
            put_varint(&mut self.blocks, self.motion.len() as u32);
        }
        out.push(UPDATE);
        update.encode_length_delimited(out).expect("a Vec has room");
        out.push(VIEW);
        put_varint(out, self.view_bytes() as u32);
        out.append(&mut self.blocks);
        out.append(&mut self.motion);
    }

    pub(crate) fn view_bytes(&self) -> usize {
        self.blocks.len() + self.motion.len()
    }

    pub(crate) fn drop_chunk(&mut self, key: u32) {
        self.blocks.push(DROPPED);
        put_varint(&mut self.blocks, key);
    }

    pub(crate) fn add_block(&mut self, block: &[u8]) {
        // Most rows have no events.
        if !block.is_empty() {
            self.blocks.extend_from_slice(block);
        }
    }

    pub(crate) fn add_sparse_motion(&mut self, key: u32, slots: &[(usize, Pose, Pose)]) {
        motion::write_sparse_block(key, slots, |number| put_varint(&mut self.motion, number));
    }
}

/// prost's own is not among its public functions.
pub(crate) fn put_varint(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
