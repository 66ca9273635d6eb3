//! The functions of the API. `now` is in seconds, on any clock that does not go back.

#![allow(clippy::missing_safety_doc, reason = "the README has one set of rules for all")]

use std::{
    cell::RefCell,
    ffi::{CStr, CString, c_char, c_void},
    mem::MaybeUninit,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use marchland_client_core::{ClientError, Geometry, Session};
use marchland_protocol::{Command, OwnState};
use marchland_space::{Land, Mover, Solid, Vec3, Vec3Swizzles, wire};

use crate::{MlClient, encoding::Outcome, types::*};

const OWN_STATE: &str = "marchland.v1.OwnState";
/// Further than any zone reaches.
const MAX_RADIUS: f32 = 1e5;

/// A model's triangles. Any number of clients and threads may share it.
pub struct MlGeometry(Arc<Geometry>);

/// Says whether a solid counts. It must not call the library.
pub type MlSolidFilter = Option<unsafe extern "C" fn(context: *mut c_void, solid: *const MlSolid) -> bool>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

#[unsafe(no_mangle)]
pub extern "C" fn ml_abi_version() -> u32 {
    ML_ABI_VERSION
}

/// Why this thread's last call that failed did so, in UTF-8. Valid until its next one.
#[unsafe(no_mangle)]
pub extern "C" fn ml_last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|text| text.as_ptr())
}

/// `options` is a `marchland.c.v1.Options`. The client begins to connect at the first `ml_poll`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_client_new(
    encoding: u32,
    options: *const u8,
    size: usize,
    now: f64,
    client: Option<&mut MaybeUninit<*mut MlClient>>,
) -> MlResult {
    guard(|| {
        let (client, options) = (given(client)?, unsafe { bytes(options, size) }?);
        Ok(_ = client.write(Box::into_raw(Box::new(MlClient::new(encoding, options, now)?))))
    })
}

/// It takes NULL too. Break off its socket yourself; unless it has left, the character then lingers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_client_free(client: *mut MlClient) {
    guard(|| {
        unsafe { free(client) };
        Ok(())
    });
}

/// Says what to do next, or what has changed. Call it until it has nothing more: once a frame, and after any other call.
#[unsafe(no_mangle)]
pub extern "C" fn ml_poll(
    client: Option<&mut MlClient>,
    now: f64,
    output: Option<&mut MaybeUninit<MlOutput>>,
) -> MlResult {
    with(client, |client| {
        let (output, _) = (given(output)?, client.advance(now)?);
        Ok(_ = output.write(client.poll()))
    })
}

/// The WebSocket is open.
#[unsafe(no_mangle)]
pub extern "C" fn ml_connected(client: Option<&mut MlClient>, now: f64, socket: u32) -> MlResult {
    with(client, |client| client.advance(now).map(|_| client.connected(socket)))
}

/// It has brought a whole message. One that breaks the protocol closes the client, and is no error of this call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_received(
    client: Option<&mut MlClient>,
    now: f64,
    socket: u32,
    message: *const u8,
    size: usize,
) -> MlResult {
    with(client, |client| {
        let message = unsafe { bytes(message, size) }?;
        client.advance(now).map(|_| client.received(socket, message))
    })
}

/// It has ended, or could not be opened. `reason` is for people, and may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_disconnected(
    client: Option<&mut MlClient>,
    now: f64,
    socket: u32,
    reason: *const c_char,
) -> MlResult {
    with(client, |client| {
        let reason = if reason.is_null() { c"it was closed" } else { unsafe { CStr::from_ptr(reason) } };
        client
            .advance(now)
            .map(|_| client.disconnected(socket, ClientError::connection(reason.to_string_lossy())))
    })
}

/// A large model takes longer than a frame, so call it on another thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_geometry_new(
    body: *const u8,
    size: usize,
    geometry: Option<&mut MaybeUninit<*mut MlGeometry>>,
) -> MlResult {
    guard(|| {
        let (geometry, body) = (given(geometry)?, unsafe { bytes(body, size) }?);
        Ok(_ = geometry
            .write(Box::into_raw(Box::new(MlGeometry(Geometry::decode(body.to_vec().into())?.into())))))
    })
}

/// As `marchland.v1.Solid.model` names it: a hash of its bytes. 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ml_geometry_model(geometry: Option<&MlGeometry>) -> u64 {
    geometry.map_or(0, |it| it.0.id)
}

/// It takes NULL too. A client that has been given it keeps what it needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_geometry_free(geometry: *mut MlGeometry) {
    guard(|| {
        unsafe { free(geometry) };
        Ok(())
    });
}

/// A fetch has ended. With NULL it has failed, and is asked for again in a second.
#[unsafe(no_mangle)]
pub extern "C" fn ml_fetched(
    client: Option<&mut MlClient>,
    now: f64,
    fetch: u32,
    geometry: Option<&MlGeometry>,
) -> MlResult {
    with(client, |client| {
        let now = client.advance(now)?;
        client.play()?.end_fetch(now, fetch, geometry.map(|it| Arc::clone(&it.0)));
        Ok(())
    })
}

/// Waits up to 5 s for the results of commands, and takes the character out of the world. Poll on until the client is closed.
#[unsafe(no_mangle)]
pub extern "C" fn ml_leave(client: Option<&mut MlClient>, now: f64) -> MlResult {
    with(client, |client| client.advance(now).map(|_| client.leave()))
}

/// All that there is to draw. Poll first, so that each handle is known. This and all below need the welcome to have come.
#[unsafe(no_mangle)]
pub extern "C" fn ml_frame(
    client: Option<&mut MlClient>,
    now: f64,
    frame: Option<&mut MaybeUninit<MlFrame>>,
) -> MlResult {
    with(client, |client| {
        let (frame, now) = (given(frame)?, client.advance(now)?);
        Ok(_ = frame.write(client.play()?.frame(now)))
    })
}

/// Holds until the next call, and shows in the next frame. Call it as seldom or as often as you like.
#[unsafe(no_mangle)]
pub extern "C" fn ml_steer(
    client: Option<&mut MlClient>,
    now: f64,
    steering: Option<&MlSteering>,
) -> MlResult {
    with(client, |client| {
        let (intent, now) = ((*given(steering)?).try_into()?, client.advance(now)?);
        client.play()?.scene.steer(now, intent);
        Ok(())
    })
}

/// `command` is a `marchland.v1.Command` with no number. It takes effect exactly once, and a notice brings the result with `number`.
/// The client adds what it is showing: a target's moment, and what a slot of the bag holds. It keeps a harvest going.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_command(
    client: Option<&mut MlClient>,
    now: f64,
    command: *const u8,
    size: usize,
    number: Option<&mut MaybeUninit<u64>>,
) -> MlResult {
    with(client, |client| {
        let (number, now) = (given(number)?, client.advance(now)?);
        let action = client
            .encoding
            .decode::<Command>("marchland.v1.Command", unsafe { bytes(command, size) }?)?
            .action
            .ok_or("the command has no action")?;
        client.takes_commands().then_some(()).ok_or("the client has left, or is closed")?;
        let scene = &mut client.play()?.scene;
        (scene.pending_commands() < Session::MAX_PENDING_COMMANDS)
            .then_some(())
            .ok_or("too many commands are waiting")?;
        Ok(_ = number.write(scene.command(scene.expecting(scene.as_seen(now, action)))))
    })
}

/// Says where an entity is whose authority is the character. Only the latest for each is sent.
#[unsafe(no_mangle)]
pub extern "C" fn ml_report(
    client: Option<&mut MlClient>,
    handle: u32,
    position: Option<&MlVec3>,
    yaw: f32,
) -> MlResult {
    with(client, |client| {
        let play = client.play()?;
        let entity = play.handles.id(handle).ok_or("no entity in view has that handle")?;
        play.scene.report(entity, (*given(position)?).try_into()?, yaw);
        Ok(())
    })
}

/// Turns `Changes.inspection` on or off.
#[unsafe(no_mangle)]
pub extern "C" fn ml_inspect(client: Option<&mut MlClient>, on: bool) -> MlResult {
    with(client, |client| client.play().map(|play| play.scene.inspect(on)))
}

#[unsafe(no_mangle)]
pub extern "C" fn ml_ground(
    client: Option<&mut MlClient>,
    position: Option<&MlVec3>,
    ground: Option<&mut MaybeUninit<MlGround>>,
) -> MlResult {
    with(client, |client| {
        let (position, replica) = (Vec3::try_from(*given(position)?)?, client.play()?.scene.replica());
        let (terrain, water) =
            (replica.exact_ground_at(position.xz().as_dvec2()), replica.water_at(position));
        given(ground)?.write(terrain.map_or_else(MlGround::default, |terrain| MlGround {
            height: terrain.height as f32,
            water_height: water.unwrap_or(0.0),
            is_in_view: true,
            is_hole: terrain.is_hole,
            has_water: water.is_some(),
        }));
        Ok(())
    })
}

/// Where a line of this thickness first meets a solid, as for a camera. It passes through the terrain, and through what it
/// begins in. `filter` may be NULL, and is given `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_sweep(
    client: Option<&mut MlClient>,
    from: Option<&MlVec3>,
    to: Option<&MlVec3>,
    radius: f32,
    filter: MlSolidFilter,
    context: *mut c_void,
    hit: Option<&mut MaybeUninit<MlHit>>,
) -> MlResult {
    with(client, |client| {
        let (from, to) = ((*given(from)?).try_into()?, (*given(to)?).try_into()?);
        (0.0..MAX_RADIUS).contains(&radius).then_some(()).ok_or("the radius is out of range")?;
        let counts = |solid: &Solid| filter.is_none_or(|filter| unsafe { filter(context, &solid.into()) });
        let found = client.play()?.scene.replica().sweep(from, to, radius, counts);
        let miss = MlHit { share: 1.0, ..MlHit::default() };
        given(hit)?.write(found.map_or(miss, |it| MlHit { share: it.share, normal: it.normal.into() }));
        Ok(())
    })
}

/// Works out one step of movement on the land in view, and moves nothing: as for showing where a jump would end. `state` is a
/// `marchland.v1.OwnState`, and so is the `data` of `after`, which ends the life of the last output's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ml_step(
    client: Option<&mut MlClient>,
    state: *const u8,
    size: usize,
    steering: Option<&MlSteering>,
    after: Option<&mut MaybeUninit<MlOutput>>,
) -> MlResult {
    with(client, |client| {
        let (after, own) =
            (given(after)?, client.encoding.decode::<OwnState>(OWN_STATE, unsafe { bytes(state, size) }?)?);
        let (scene, mut mover) = (&client.play()?.scene, Mover::from(&own));
        let rules = own.movement.or(scene.welcome().movement).unwrap_or_default();
        mover.step((*given(steering)?).try_into()?, &rules, scene.replica());
        let Mover { position, yaw, energy, motion, .. } = mover;
        let own =
            OwnState { position: wire::vector3(position), yaw, energy, motion: Some(motion.into()), ..own };
        Ok(_ = after.write(client.lend(MlOutputKind::None, 0, client.encoding.encode(OWN_STATE, &own))))
    })
}

fn with(client: Option<&mut MlClient>, call: impl FnOnce(&mut MlClient) -> Outcome) -> MlResult {
    let Some(client) = client else { return guard(|| given(None)) };
    let result = if client.has_panicked { MlResult::Panicked } else { guard(|| call(client)) };
    client.has_panicked = result == MlResult::Panicked;
    result
}

/// A panic that reached C would end the game.
fn guard(call: impl FnOnce() -> Outcome) -> MlResult {
    let (result, cause) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return MlResult::Ok,
        Ok(Err(cause)) => (MlResult::Invalid, cause.to_string()),
        Err(panic) => {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            (MlResult::Panicked, format!("a fault in Marchland's client: {}", text.unwrap_or("unknown")))
        }
    };
    LAST_ERROR.set(CString::new(cause.replace('\0', " ")).unwrap_or_default());
    result
}

fn given<T>(pointer: Option<T>) -> Outcome<T> {
    Ok(pointer.ok_or("a pointer is NULL")?)
}

/// `data` must be valid for `size` bytes, unless that is 0.
unsafe fn bytes<'a>(data: *const u8, size: usize) -> Outcome<&'a [u8]> {
    match size {
        0 => Ok(&[]),
        _ => given((!data.is_null()).then(|| unsafe { std::slice::from_raw_parts(data, size) })),
    }
}

/// `pointer` must be NULL, or from `Box::into_raw` and not yet freed.
unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        drop(unsafe { Box::from_raw(pointer) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_result_and_ends_only_its_own_client() {
        let new = || MlClient::new(ML_JSON, br#"{"urls": ["ws://localhost/ws"]}"#, 0.0).unwrap();
        let (mut broken, mut other) = (new(), new());
        assert_eq!(with(Some(&mut broken), |_| panic!("oops")), MlResult::Panicked);
        assert!(unsafe { CStr::from_ptr(ml_last_error()) }.to_str().unwrap().ends_with("oops"));
        assert_eq!(
            [&mut broken, &mut other].map(|it| ml_leave(Some(it), 1.0)),
            [MlResult::Panicked, MlResult::Ok]
        );
    }
}
