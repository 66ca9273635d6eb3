//! What the C example and the C# SDK do not show: misuse, and time.

#![allow(unsafe_code, reason = "it calls the C API")]

use std::{ffi::CStr, mem::MaybeUninit, ptr};

use marchland_c::*;
use marchland_protocol::{CommandResult, Error, Notice, ServerMessage, Update, Welcome, Zone, notice::Body};
use prost::Message;

fn new(options: &str) -> Result<Box<MlClient>, String> {
    let mut client = MaybeUninit::uninit();
    outcome(unsafe { ml_client_new(ML_JSON, options.as_ptr(), options.len(), 100.0, Some(&mut client)) })?;
    Ok(unsafe { Box::from_raw(client.assume_init()) })
}

fn outcome(result: MlResult) -> Result<(), String> {
    let cause = unsafe { CStr::from_ptr(ml_last_error()) }.to_str().unwrap();
    if result == MlResult::Ok { Ok(()) } else { Err(cause.into()) }
}

/// A line for each output.
fn poll(client: &mut MlClient, now: f64) -> String {
    let next = || {
        let mut output = MaybeUninit::uninit();
        outcome(ml_poll(Some(client), now, Some(&mut output))).unwrap();
        let MlOutput { kind, id, data, .. } = unsafe { output.assume_init() };
        let text = if kind == MlOutputKind::Send { c"" } else { unsafe { CStr::from_ptr(data.cast()) } };
        (kind != MlOutputKind::None).then(|| format!("{kind:?} {id} {}\n", text.to_str().unwrap()))
    };
    std::iter::from_fn(next).collect()
}

fn receive(client: &mut MlClient, now: f64, socket: u32, message: ServerMessage) {
    let bytes = message.encode_to_vec();
    outcome(unsafe { ml_received(Some(client), now, socket, bytes.as_ptr(), bytes.len()) }).unwrap();
}

fn command(client: &mut MlClient, json: &str) -> Result<(), String> {
    outcome(unsafe {
        ml_command(Some(client), 100.0, json.as_ptr(), json.len(), Some(&mut MaybeUninit::uninit()))
    })
}

fn welcomed() -> Box<MlClient> {
    let mut client = new(r#"{"urls": ["ws://a/ws", "ws://b/ws"], "resumeFor": 10}"#).unwrap();
    assert_eq!(poll(&mut client, 100.0), "Connect 1 ws://a/ws\n");
    ml_connected(Some(&mut client), 100.0, 1);
    let zone =
        Some(Zone { name: "yard".into(), max_x: 50.0, max_z: 50.0, chunk_size: 50.0, ..Zone::default() });
    let welcome = Welcome {
        character: vec![1; 16].into(),
        tick_rate: 10,
        command_window: 32,
        zone,
        ..Welcome::default()
    };
    receive(&mut client, 100.0, 1, ServerMessage { welcome: Some(welcome), ..ServerMessage::default() });
    assert!(poll(&mut client, 100.0).contains(r#""assetsUrl":"http://a/assets/","status":"STATUS_LOADING""#));
    client
}

#[test]
fn misuse_is_refused_with_its_cause() {
    for (options, cause) in [
        ("{}", "no gateway"),
        (r#"{"url": "ws://a"}"#, "url"),
        (r#"{"urls": ["a"], "resumeFor": -1}"#, "negative"),
    ] {
        assert!(new(options).err().unwrap().contains(cause), "{options}");
    }
    let (mut early, mut client) = (new(r#"{"urls": ["a"]}"#).unwrap(), welcomed());
    let steering = MlSteering { aim_yaw: f32::NAN, ..MlSteering::default() };
    for (result, cause) in [
        (outcome(ml_frame(Some(&mut early), 100.0, Some(&mut MaybeUninit::uninit()))), "welcome"),
        (outcome(ml_poll(None, 100.0, None)), "NULL"),
        (outcome(ml_poll(Some(&mut client), 100.0, None)), "NULL"),
        (outcome(unsafe { ml_received(Some(&mut client), 100.0, 1, ptr::null(), 5) }), "NULL"),
        (outcome(ml_leave(Some(&mut client), f64::NAN)), "time"),
        (outcome(ml_steer(Some(&mut client), 100.0, Some(&steering))), "not finite"),
        (outcome(ml_report(Some(&mut client), 7, Some(&MlVec3::default()), 0.0)), "handle"),
        (outcome(unsafe { ml_geometry_new([1].as_ptr(), 1, Some(&mut MaybeUninit::uninit())) }), "decoded"),
        (command(&mut client, r#"{"sya": {}}"#), "sya"),
        (command(&mut client, "{}"), "no action"),
        ((0..1025).try_for_each(|_| command(&mut client, r#"{"cancelCast": {}}"#)), "too many"),
    ] {
        assert!(result.as_ref().is_err_and(|it| it.contains(cause)), "{cause}: {result:?}");
    }
}

#[test]
fn a_silent_gateway_is_left_for_the_next_until_the_time_to_resume_is_up() {
    let mut client = welcomed();
    assert!(!poll(&mut client, 103.9).contains("Abort"));
    assert!(poll(&mut client, 104.0).starts_with("Abort 1 \nChanges 0 {\"status\":\"STATUS_RESUMING\""));
    assert_eq!(poll(&mut client, 104.1), "Connect 2 ws://b/ws\n");
    receive(
        &mut client,
        104.2,
        1,
        ServerMessage { goodbye: Some(Error::default()), ..ServerMessage::default() },
    );
    assert_eq!(poll(&mut client, 104.2), "", "the old socket no longer counts");
    assert!(
        poll(&mut client, 114.0)
            .contains(r#""status":"STATUS_CLOSED","failure":{"kind":"FAILURE_KIND_UNREACHABLE""#)
    );
}

#[test]
fn leaving_waits_for_a_result_also_one_whose_code_is_newer_than_the_library() {
    let mut client = welcomed();
    command(&mut client, r#"{"cancelCast": {}}"#).unwrap();
    ml_leave(Some(&mut client), 100.0);
    assert_eq!(poll(&mut client, 101.0), "Send 1 \n");
    let result = CommandResult {
        command: 1,
        refusal: Some(Error { code: 999, ..Error::default() }),
        ..Default::default()
    };
    let update =
        Update { notices: vec![Notice { number: 1, body: Some(Body::Result(result)) }], ..Update::default() };
    receive(&mut client, 101.0, 1, ServerMessage { update: Some(update), ..ServerMessage::default() });
    let outputs = poll(&mut client, 101.0);
    assert!(outputs.contains(r#""code":999"#) && outputs.ends_with("Send 1 \nClose 1 \n"), "{outputs}");
    unsafe { ml_disconnected(Some(&mut client), 101.0, 1, ptr::null()) };
    assert!(poll(&mut client, 101.0).ends_with("{\"status\":\"STATUS_CLOSED\"}\n"));
}
