//! What a client of version 1 and its server said, in each encoding. Ed logs in to the saved world, walks, sorts his
//! bag, eats, talks, sends a script an event, and is refused once. Each line of a file is one WebSocket message.

use futures_util::{SinkExt, StreamExt};
use marchland_client::Session;
use marchland_protocol::{CommandResult, SUBPROTOCOL, SUBPROTOCOL_JSON, ServerMessage, notice::Body};
use marchland_space::{Chunk, Vec3};
use prost::Message as _;
use serde::Deserialize;
use tokio_tungstenite::tungstenite::Message;

use super::{Dev, read};
use crate::support::{binary::url, patiently, socket::Socket};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Client(Frame),
    Server(Frame),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Frame {
    Hex(String),
    Text(String),
}

impl From<Frame> for Message {
    fn from(frame: Frame) -> Self {
        match frame {
            Frame::Hex(bytes) => Self::binary(hex::decode(bytes).unwrap()),
            Frame::Text(text) => Self::text(text),
        }
    }
}

/// What today's SDK makes of a server's messages.
#[derive(Default)]
struct Listener {
    session: Option<Session>,
    results: Vec<CommandResult>,
}

impl Listener {
    fn hear(&mut self, message: Message) {
        let mut message: ServerMessage = match message {
            Message::Text(text) => serde_json::from_str(&text).unwrap(),
            Message::Binary(bytes) => ServerMessage::decode(bytes).unwrap(),
            _ => return,
        };
        assert_eq!(message.goodbye, None);
        let session =
            self.session.get_or_insert_with(|| Session::new(message.welcome.take().unwrap()).unwrap());
        for notice in session.receive(message).unwrap().notices {
            if let Some(Body::Result(result)) = notice.body {
                self.results.push(result);
            }
        }
    }

    /// All that a client waits for before it says more.
    fn progress(&self) -> [u64; 4] {
        let of = |it: &Session| [1, it.is_ready().into(), it.own().input_ack, self.results.len() as u64];
        self.session.as_ref().map(of).unwrap_or_default()
    }

    fn has_come_as_far_as(&self, other: &Self) -> bool {
        self.progress().into_iter().zip(other.progress()).all(|(own, other)| own >= other)
    }

    fn session(&self) -> &Session {
        self.session.as_ref().unwrap()
    }

    fn ground(&self) -> Vec<&Chunk> {
        let mut chunks = Vec::from_iter(self.session().replica().chunks());
        chunks.sort_by_key(|chunk| (chunk.position.x, chunk.position.z));
        chunks
    }

    /// As others see it, so this has been through the motion codec.
    fn shown_position(&self) -> Vec3 {
        self.session().replica().entity(self.session().character()).unwrap().position()
    }
}

/// Says the client's part to today's server, which must answer to the same effect.
async fn say_again(file: &str, subprotocol: &str) {
    let dev = Dev::on_the_saved_world().await;
    let Socket(mut socket) =
        Socket::open(&url(dev.port), &[("Sec-WebSocket-Protocol", subprotocol)]).await.unwrap();
    let (mut then, mut now) = (Listener::default(), Listener::default());
    for line in read(file).lines() {
        match serde_json::from_str(line).unwrap() {
            Line::Client(frame) => socket.send(frame.into()).await.unwrap(),
            Line::Server(frame) => then.hear(frame.into()),
        }
        while !now.has_come_as_far_as(&then) {
            now.hear(patiently("an answer", socket.next()).await.unwrap().unwrap());
        }
    }

    let refusals =
        Vec::from_iter(then.results.iter().map(|it| it.refusal.as_ref().map(|it| it.code().as_str_name())));
    assert_eq!(refusals, [None, None, None, None, None, Some("ERROR_CODE_INVALID_SLOT")]);
    let answers = |it: &Listener| {
        Vec::from_iter(
            it.results.iter().map(|it| (it.command, it.refusal.as_ref().map(|it| it.code), it.reply.clone())),
        )
    };
    assert_eq!(answers(&now), answers(&then));
    assert_eq!(now.session().inventory(), then.session().inventory());
    assert_eq!(now.ground(), then.ground());
    for position in [then.shown_position(), now.shown_position(), now.session().position()] {
        assert!(position.distance(then.session().position()) < 0.02, "{position}");
    }
}

#[tokio::test]
async fn a_protobuf_client_of_version_1_plays() {
    say_again("conversation.protobuf.jsonl", SUBPROTOCOL).await;
}

#[tokio::test]
async fn a_json_client_of_version_1_plays() {
    say_again("conversation.json.jsonl", SUBPROTOCOL_JSON).await;
}
