//! What arrives on a real WebSocket, well-formed or not.

use futures_util::{SinkExt, StreamExt};
use marchland_client::Login;
use marchland_protocol::{ClientMessage, ErrorCode, Input, SUBPROTOCOL, SUBPROTOCOL_JSON};
use marchland_space::Intent;
use serde_json::json;
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::{Message, protocol::CloseFrame};

use super::{play_until, ready_client};
use crate::support::{
    binary::{Running, get, metric, url},
    eventually, patiently,
    servers::free_ports,
    socket::{Socket, binary, text},
};

fn step(input: Input) -> Message {
    binary(ClientMessage { inputs: vec![Input { sequence: 1, ..input }], ..ClientMessage::default() })
}

#[tokio::test]
async fn a_bad_message_closes_that_one_connection_with_a_reason() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    let mut bystander = ready_client(port, Login::guest("Bo")).await;

    for (protocol, message, reason) in [
        (SUBPROTOCOL, Message::binary(vec![0xff; 9]), "decode"),
        (SUBPROTOCOL, step(Input { move_x: f32::NAN, ..Input::default() }), "not finite"),
        (SUBPROTOCOL, step(Input { aim_pitch: f32::NEG_INFINITY, ..Input::default() }), "not finite"),
        (SUBPROTOCOL, Message::text("{}"), SUBPROTOCOL_JSON),
        (SUBPROTOCOL_JSON, Message::text("{\"inputs\":"), "EOF"),
        (SUBPROTOCOL_JSON, text(json!({ "inputs": [{ "sequence": 1, "moveZ": "NaN" }] })), "not finite"),
        (SUBPROTOCOL_JSON, text(json!({ "inputs": [{ "sequence": 1, "moveZ": 1e300 }] })), "not finite"),
        (SUBPROTOCOL, Message::binary(vec![0; 40_000]), "too long"),
    ] {
        let mut socket = Socket::logged_in(port, protocol).await;
        socket.0.send(message).await.unwrap();
        let goodbye = socket.find("/goodbye").await;
        assert!(
            goodbye["code"] == "ERROR_CODE_MALFORMED"
                && goodbye["message"].as_str().unwrap().contains(reason),
            "{goodbye}"
        );
        let Some(Ok(Message::Close(Some(close)))) = socket.0.next().await else {
            panic!("no close frame after {goodbye}")
        };
        assert_eq!(
            (close.code.into(), close.reason.as_str()),
            (4000 + ErrorCode::Malformed as u16, "MALFORMED")
        );

        let step = bystander.session_mut().step(Intent::default());
        play_until(&mut bystander, |session| session.own().input_ack == step).await;
    }
}

#[tokio::test]
async fn a_close_frame_is_a_logout_unless_its_code_is_4000_or_a_proxys() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    for (code, counted_as, total) in
        [(1000, "LEFT", 1.0), (4000, "BROKEN", 1.0), (1001, "BROKEN", 2.0), (1012, "BROKEN", 3.0)]
    {
        let mut socket = Socket::logged_in(port, SUBPROTOCOL).await;
        socket.0.close(Some(CloseFrame { code: code.into(), reason: "".into() })).await.unwrap();
        let series = format!("marchland_sessions_closed_total{{code=\"{counted_as}\"}}");
        eventually(counted_as, async || metric(port + 1, &series).await.filter(|&count| count == total))
            .await;
    }
}

#[tokio::test]
async fn a_json_client_plays_and_an_unknown_subprotocol_is_told_the_known_ones() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    let mut socket = Socket::logged_in(port, SUBPROTOCOL_JSON).await;
    assert!(socket.find("/view/statics/0/heights").await.is_array());
    let message =
        json!({ "inputs": [{ "sequence": 7, "moveX": 1 }], "commands": [{ "number": 1, "useItem": {} }] });
    socket.0.send(text(message)).await.unwrap();
    assert_eq!(socket.find("/update/own/inputAck").await, "7");
    assert_eq!(
        socket.find("/update/notices/0/result/items").await,
        json!({ "item": "berries", "quantity": 1 })
    );

    let unknown = Socket::open(&url(port), &[("Sec-WebSocket-Protocol", "marchland.v9")]).await;
    assert_eq!(unknown.err(), Some(400));
}

#[tokio::test]
async fn a_ping_frame_is_answered_and_a_plain_request_is_told_what_the_address_is_for() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    let Socket(mut socket) = Socket::logged_in(port, SUBPROTOCOL).await;
    socket.send(Message::Ping("there?".into())).await.unwrap();
    while patiently("a pong", socket.next()).await.unwrap().unwrap() != Message::Pong("there?".into()) {}
    assert_eq!(get(port, "/ws").await, Some((400, "this address is for WebSockets\n".into())));
}
