//! The layout of `Frame.poses`. Fixed widths are about as small as varints here, and several times as fast.

use bytes::{Buf, BufMut};
use marchland_protocol::Pose;

const BYTES: usize = 22;

#[inline]
pub fn pack(bytes: &mut Vec<u8>, slot: u32, pose: &Pose) {
    let mut packed = [0; BYTES];
    let mut rest = &mut packed[..];
    rest.put_u32_le(slot);
    [pose.x, pose.y, pose.z].into_iter().for_each(|units| rest.put_i32_le(units));
    rest.put_u16_le(pose.animation as u16);
    rest.put_slice(&[pose.blend, pose.yaw, pose.pitch, pose.roll].map(|byte| byte as u8));
    bytes.extend_from_slice(&packed);
}

pub fn unpack_all(bytes: &[u8]) -> impl ExactSizeIterator<Item = (u32, Pose)> {
    bytes.as_chunks::<BYTES>().0.iter().map(|packed| {
        let mut rest = &packed[..];
        let (slot, [x, y, z]) = (rest.get_u32_le(), [(); 3].map(|()| rest.get_i32_le()));
        let (animation, [blend, yaw, pitch, roll]) =
            (rest.get_u16_le().into(), [(); 4].map(|()| rest.get_u8().into()));
        (slot, Pose { x, y, z, yaw, animation, blend, pitch, roll })
    })
}
