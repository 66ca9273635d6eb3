//! A studio's backend, without sockets.

use std::{
    collections::BTreeMap,
    future::pending,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use marchland_webhooks::{Endpoint, Webhook};
use serde_json::{Value, json};

pub const SECRET: &str = "whsec_dHdlbnR5LWZvdXIgYnl0ZXMsIGFuZCBhIGZldyBtb3Jl";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Health {
    /// It answers `{ "got": DATA }`.
    #[default]
    Fine,
    Down,
    Hanging,
    /// It takes a post, and dies before it has answered.
    Restarting,
}

#[derive(Default)]
pub struct Backend {
    health: Mutex<Health>,
    /// By `webhook-id`.
    received: Mutex<BTreeMap<String, Value>>,
}

impl Backend {
    pub fn new(health: Health) -> Arc<Self> {
        Arc::new(Self { health: health.into(), ..Self::default() })
    }

    pub fn set(&self, health: Health) {
        *self.health.lock().unwrap() = health;
    }

    /// The data of each post, once.
    pub fn received(&self, topic: &str) -> Vec<Value> {
        let all = self.received.lock().unwrap();
        all.values().filter(|it| it["type"] == topic).map(|it| it["data"].clone()).collect()
    }
}

#[async_trait]
impl Endpoint for Backend {
    async fn deliver(&self, webhook: Webhook) -> Result<Vec<u8>, String> {
        let (health, body) =
            (*self.health.lock().unwrap(), serde_json::from_str::<Value>(&webhook.body).unwrap());
        if matches!(health, Health::Fine | Health::Restarting) {
            let earlier = self.received.lock().unwrap().insert(webhook.id, body.clone());
            assert!(earlier.is_none_or(|it| it == body), "two posts have one id");
        }
        match health {
            Health::Fine => Ok(json!({ "got": body["data"] }).to_string().into()),
            Health::Down => Err("connection refused".into()),
            Health::Hanging => pending().await,
            Health::Restarting => Err("connection reset".into()),
        }
    }
}
