//! The structs of the API. Units are metres, seconds and radians. Space is right-handed with Y up.

use marchland_space::{Intent, Quat, Solid, Vec2, Vec3};

/// Rises whenever a function or a struct changes. Check it against `ml_abi_version()`.
pub const ML_ABI_VERSION: u32 = 1;

/// For `ml_client_new`: how all messages between the caller and this client are encoded.
pub const ML_PROTOBUF: u32 = 0;
pub const ML_JSON: u32 = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MlResult {
    Ok,
    /// Nothing has changed. `ml_last_error()` says why.
    Invalid,
    /// A fault of the library's. The client is of no more use: free it.
    Panicked,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MlOutputKind {
    /// There is nothing more for now.
    None,
    /// Open a WebSocket with the subprotocol `marchland.v1` to the URL in `data`.
    Connect,
    /// Send `data` on it, as one binary message.
    Send,
    /// Close it with a close frame, which takes the character out of the world.
    Close,
    /// Break it off, with no close frame. Nothing more need be reported of it.
    Abort,
    /// GET the URL in `data`. Pass the body to `ml_geometry_new`, and the result to `ml_fetched`.
    Fetch,
    /// `data` is a `marchland.c.v1.Changes`.
    Changes,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MlOutput {
    pub kind: MlOutputKind,
    /// Names the WebSocket or the fetch, in this and in what is reported of it.
    pub id: u32,
    /// Valid until the next `ml_poll`. A NUL follows its `size` bytes.
    pub data: *const u8,
    pub size: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MlVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MlQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MlSteering {
    /// Lengths above 1 on the ground plane count as 1. `y` is up, from -1 to 1, for one who swims or flies.
    pub direction: MlVec3,
    pub aim_yaw: f32,
    pub aim_pitch: f32,
    pub sprint: bool,
    /// It happens once.
    pub jump: bool,
}

/// An entity as it is to be drawn: predicted if the player steers it or what carries it, else interpolated.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MlEntity {
    pub handle: u32,
    pub position: MlVec3,
    pub rotation: MlQuat,
    /// Both are 0 for what cannot be hurt.
    pub health: u32,
    pub max_health: u32,
    /// As in `marchland.v1.Pose`.
    pub animation: u8,
    pub blend: u8,
    /// As in `marchland.v1.Demeanour`.
    pub emotion: u8,
    pub stance: u8,
    pub behaviour: u8,
}

/// What the player steers, where it is to be drawn.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MlOwnPose {
    pub position: MlVec3,
    pub velocity: MlVec3,
    pub yaw: f32,
    pub grounded: bool,
    pub afloat: bool,
}

/// The character as the server last told it, as in `marchland.v1.OwnState`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MlOwnState {
    pub position: MlVec3,
    pub velocity: MlVec3,
    pub yaw: f32,
    pub move_speed: f32,
    pub energy: f32,
    pub mana: f32,
    pub attack_cooldown: f32,
    pub ability_cooldown: f32,
    pub stunned_for: f32,
    /// Each is below 0 unless it applies.
    pub harvest_progress: f32,
    pub respawn_in: f32,
    pub handoffs: u32,
    pub teleports: u32,
    pub grounded: bool,
    pub afloat: bool,
    pub saving_paused: bool,
    pub possessing: bool,
    pub carried: bool,
}

/// Its arrays are valid until the next `ml_frame`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MlFrame {
    /// Of the latest update. 0 before the first.
    pub tick: u64,
    /// On the cluster's clock.
    pub server_time: f64,
    /// 0 until it has been measured.
    pub round_trip: f32,
    /// By how far the prediction was off, at the latest update.
    pub correction: f32,
    /// As in `marchland.v1.Update`.
    pub slowdown: u32,
    pub own_pose: MlOwnPose,
    pub own: MlOwnState,
    /// All that are in view, the player's character too.
    pub entities: *const MlEntity,
    pub entity_count: usize,
    /// The character's amounts, in the order of `Catalogue.resources`.
    pub resources: *const f32,
    pub resource_count: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MlGround {
    /// Of the terrain, whatever is built on it.
    pub height: f32,
    /// Of the surface of the water that the position is in or above.
    pub water_height: f32,
    /// If not, the rest means nothing.
    pub is_in_view: bool,
    pub is_hole: bool,
    pub has_water: bool,
}

/// As `marchland.v1.Solid`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MlSolid {
    pub model: u64,
    pub base: MlVec3,
    pub height: f32,
    pub radius: f32,
    pub half_width: f32,
    pub half_depth: f32,
    pub yaw: f32,
    pub rise: f32,
    pub scale: f32,
    pub extent: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MlHit {
    /// Of the way. It is 1 if nothing is hit.
    pub share: f32,
    pub normal: MlVec3,
}

impl From<Vec3> for MlVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl TryFrom<MlVec3> for Vec3 {
    type Error = &'static str;

    fn try_from(MlVec3 { x, y, z }: MlVec3) -> Result<Self, Self::Error> {
        Some(Self::new(x, y, z)).filter(|it| it.is_finite()).ok_or("a vector is not finite")
    }
}

impl From<Quat> for MlQuat {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { x, y, z, w }
    }
}

impl TryFrom<MlSteering> for Intent {
    type Error = &'static str;

    fn try_from(
        MlSteering { direction, aim_yaw, aim_pitch, sprint, jump }: MlSteering,
    ) -> Result<Self, Self::Error> {
        let (Vec3 { x, y, z }, is_aimed) =
            (direction.try_into()?, aim_yaw.is_finite() && aim_pitch.is_finite());
        let mut intent = Self::walk(Vec2::new(x, z)).rising(y).aiming(aim_yaw, aim_pitch);
        (intent.sprint, intent.jump) = (sprint, jump);
        is_aimed.then_some(intent).ok_or("the aim is not finite")
    }
}

impl From<&Solid> for MlSolid {
    fn from(&solid: &Solid) -> Self {
        let marchland_protocol::Solid {
            height,
            radius,
            half_width,
            half_depth,
            yaw,
            rise,
            model,
            scale,
            extent,
            ..
        } = solid.into();
        Self {
            model,
            base: solid.base.into(),
            height,
            radius,
            half_width,
            half_depth,
            yaw,
            rise,
            scale,
            extent,
        }
    }
}
