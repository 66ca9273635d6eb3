//! The layout of one list of `BorderStrip.ghosts`: entities back to back, each with its component's bytes.

use bytes::{Buf, BufMut};

const HEADER_BYTES: usize = 36;

pub struct Packed<'a> {
    pub id: [u8; 16],
    pub handoffs: u32,
    pub position: [f32; 3],
    pub data: &'a [u8],
}

impl Packed<'_> {
    pub fn bytes(&self) -> usize {
        HEADER_BYTES + self.data.len()
    }

    pub fn pack(&self, list: &mut Vec<u8>) {
        list.put_slice(&self.id);
        list.put_u32_le(self.handoffs);
        self.position.into_iter().for_each(|metres| list.put_f32_le(metres));
        list.put_u32_le(self.data.len() as u32);
        list.put_slice(self.data);
    }
}

/// Stops at one that is cut short.
pub fn unpack_all(mut list: &[u8]) -> impl Iterator<Item = Packed<'_>> {
    std::iter::from_fn(move || {
        let mut header = list.split_off(..HEADER_BYTES)?;
        let (id, handoffs) = (header.get_u128().to_be_bytes(), header.get_u32_le());
        let position = [(); 3].map(|()| header.get_f32_le());
        Some(Packed { id, handoffs, position, data: list.split_off(..header.get_u32_le() as usize)? })
    })
}
