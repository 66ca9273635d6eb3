//! What a server sends, through the SDK's decoder, replica, interpolation and prediction.

use std::time::{Duration, Instant};

use marchland_client::Scene;
use marchland_gateway::Incoming;
use marchland_protocol::ServerMessage;
use marchland_space::{Intent, Vec2};
use prost::Message;

use crate::{
    Target, framing,
    messages::conversations,
    world::{World, runtime},
};

pub struct Blocks;

impl Target for Blocks {
    /// What a real server answers.
    fn examples(&self) -> Vec<Vec<u8>> {
        runtime().block_on(async {
            let (mut world, mut recordings) = (World::start().await, Vec::new());
            for conversation in conversations(&world).into_iter().filter(|it| it.len() > 1) {
                let (mut line, mut answers) = (world.connect(), Vec::new());
                for message in conversation.iter().chain([&serde_json::json!({}); 3]) {
                    line.send(Incoming::from_json(message.to_string().as_bytes()));
                    answers.extend(line.next().await.map(|answer| answer.encode_to_vec()));
                }
                recordings.push(framing::join(answers));
                world.check().await;
            }
            recordings
        })
    }

    fn run(&mut self, input: &[u8]) -> bool {
        play(framing::split(input).map(|bytes| ServerMessage::decode(bytes).ok())).is_some()
    }
}

/// Draws a frame after each message, as a game would.
fn play(mut messages: impl Iterator<Item = Option<ServerMessage>>) -> Option<()> {
    let mut now = Instant::now();
    let mut scene = Scene::new(now, messages.next()??.welcome?).ok()?;
    for message in messages {
        now += Duration::from_millis(100);
        match message? {
            ServerMessage { welcome: Some(welcome), .. } => scene.resume(now, welcome).ok()?,
            message => drop(scene.receive(now, message).ok()?),
        }
        scene.steer(now, Intent::walk(Vec2::ONE));
        let _ = (scene.poll_message(now), scene.poll_timeout(), scene.own_pose(now), scene.server_time(now));
        for entity in scene.replica().entities() {
            assert_eq!(scene.replica().entity(entity.id).map(|it| it.id), Some(entity.id));
            let _ = (scene.pose_of(now, entity), scene.seen_micros(now, entity.id));
        }
    }
    Some(())
}
