use marchland_protocol::Pose;

/// A pose in no more bits than frames have for it. A cell keeps five of each occupant's.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SmallPose {
    position: [i32; 3],
    animation: u16,
    /// The blend, and the three angles.
    bytes: [u8; 4],
}

impl From<Pose> for SmallPose {
    fn from(Pose { x, y, z, animation, blend, yaw, pitch, roll }: Pose) -> Self {
        let bytes = [blend, yaw, pitch, roll].map(|byte| byte as u8);
        Self { position: [x, y, z], animation: animation as u16, bytes }
    }
}

impl From<SmallPose> for Pose {
    fn from(SmallPose { position: [x, y, z], animation, bytes }: SmallPose) -> Self {
        let [blend, yaw, pitch, roll] = bytes.map(u32::from);
        Self { x, y, z, animation: animation.into(), blend, yaw, pitch, roll }
    }
}
