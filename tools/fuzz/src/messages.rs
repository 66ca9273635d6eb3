//! What a client sends, through the gateway's sessions and on into a region.

use bytes::Bytes;
use marchland_gateway::Incoming;
use marchland_protocol::ClientMessage;
use prost::Message;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::{
    Target, framing,
    world::{World, runtime},
};

/// Starting a world costs far more than an input does, but guests' accounts pile up in it.
const INPUTS_PER_WORLD: u32 = 200;
const MAX_MESSAGES: usize = 24;

#[derive(Clone, Copy)]
pub enum Encoding {
    Binary,
    Json,
}

pub struct Messages {
    encoding: Encoding,
    world: World,
    runtime: Runtime,
    inputs: u32,
}

impl Messages {
    pub fn new(encoding: Encoding) -> Self {
        let runtime = runtime();
        Self { encoding, world: runtime.block_on(World::start()), runtime, inputs: 0 }
    }
}

impl Target for Messages {
    fn examples(&self) -> Vec<Vec<u8>> {
        let encode = |message: Value| match self.encoding {
            Encoding::Binary => serde_json::from_value::<ClientMessage>(message).unwrap().encode_to_vec(),
            Encoding::Json => message.to_string().into(),
        };
        conversations(&self.world).into_iter().map(|it| framing::join(it.into_iter().map(encode))).collect()
    }

    fn run(&mut self, input: &[u8]) -> bool {
        if self.inputs == INPUTS_PER_WORLD {
            *self = Self::new(self.encoding);
        }
        self.inputs += 1;
        let messages = framing::split(input).take(MAX_MESSAGES).map(|bytes| match self.encoding {
            Encoding::Binary => Incoming::from_protobuf(Bytes::copy_from_slice(bytes)),
            Encoding::Json => Incoming::from_json(bytes),
        });
        self.runtime.block_on(async {
            let is_taken = converse(&self.world, messages).await;
            self.world.check().await;
            is_taken
        })
    }
}

/// Waits for one message after each of its own. That is the welcome or a tick, or else the connection's end.
async fn converse(world: &World, messages: impl Iterator<Item = Incoming>) -> bool {
    let mut line = world.connect();
    for message in messages {
        line.send(message);
        let Some(answer) = line.next().await else { return false };
        // As a JSON client would get it.
        serde_json::to_string(&answer).unwrap();
        if answer.goodbye.is_some() {
            return false;
        }
    }
    true
}

/// Every world gives the same ids, so these stay good.
pub fn conversations(world: &World) -> Vec<Vec<Value>> {
    let other = &serde_json::to_value(world.bystander.welcome()).unwrap()["character"];
    let place = json!({ "x": 1, "y": 2, "z": 3 });
    let data = json!({ "table": { "fields": { "all": { "list": { "items": [
        { "number": 1.5 }, { "text": "é" }, { "boolean": true }, { "vector": place }, { "entity": other },
    ] } } } } });
    let commands = [
        json!({ "splitItems": { "from": 2, "to": 9, "quantity": 7 } }),
        json!({ "mergeItems": { "from": 9, "to": 3 } }),
        json!({ "moveItems": { "from": 1, "to": 12 } }),
        json!({ "useItem": { "slot": 0 } }),
        json!({ "dropItems": { "slot": 2, "quantity": 3 } }),
        json!({ "pickUp": { "target": other } }),
        json!({ "giveItems": { "slot": 2, "quantity": 1, "target": other } }),
        json!({ "startHarvest": { "object": { "index": 1 } } }),
        json!({ "cancelHarvest": {} }),
        json!({ "attack": { "target": other, "seenMicros": 1u64 << 50 } }),
        json!({ "useAbility": { "seenMicros": 1 } }),
        json!({ "say": { "channel": "CHAT_CHANNEL_WHISPER", "text": "psst", "target": other } }),
        json!({ "say": { "channel": "CHAT_CHANNEL_ZONE", "text": "hello" } }),
        json!({ "equip": { "items": { "slot": 1, "quantity": 1, "item": "sword" }, "slot": "hand" } }),
        json!({ "unequip": { "slot": "hand" } }),
        json!({ "openContainer": { "target": other } }),
        json!({ "putInContainer": { "items": { "slot": 2 } } }),
        json!({ "cast": { "ability": "meteor", "point": place, "seenMicros": 1 } }),
        json!({ "cast": { "ability": "rifle", "direction": place, "seenMicros": 1u64 << 50 } }),
        json!({ "sayInGroup": { "group": "party", "text": "hello" } }),
        json!({ "findPlayer": { "name": "Zoë" } }),
        json!({ "emit": { "name": "echo", "data": data } }),
    ];
    let hello = json!({ "hello": { "class": "Mage" } });
    let play = commands.map(|mut command| {
        command["number"] = 1.into();
        vec![
            hello.clone(),
            json!({ "commands": [command] }),
            json!({ "noticeAck": 1, "harvestHeartbeat": true }),
        ]
    });
    let step = json!({ "sequence": 1, "moveX": 0.5, "moveZ": -1, "aimYaw": 2, "aimPitch": 0.1, "sprint": true, "jump": true });
    let report = json!({ "entity": other, "position": place, "yaw": 1 });
    let trade = json!({ "commands": [
        { "number": 1, "openTrade": { "target": other } },
        { "number": 2, "addToTrade": { "slot": 2, "quantity": 3 } },
        { "number": 3, "takeFromTrade": { "index": 0 } },
        { "number": 4, "confirmTrade": { "revision": 2 } },
        { "number": 5, "cancelTrade": {} },
    ] });
    let others = [
        vec![hello.clone(), trade],
        vec![
            hello.clone(),
            json!({ "inputs": [step], "inspect": true }),
            json!({ "reports": [report], "ping": { "echo": 1 } }),
        ],
        vec![json!({ "rosterRequest": { "create": { "name": "Zoë 海", "class": "Rogue" } } })],
        vec![json!({ "rosterRequest": { "token": "unknown", "delete": other } })],
        vec![json!({ "hello": { "token": "unknown", "name": "Ada", "character": other } })],
        vec![json!({ "hello": { "resumeToken": "67756573743a.00" } })],
    ];
    play.into_iter().chain(others).collect()
}
