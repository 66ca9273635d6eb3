//! A post as a signed request.

use std::str::FromStr;

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use marchland_admin::{routes::ledger::Line, shapes};
use marchland_cluster_proto::Post;
use serde_json::json;
use sha2::Sha256;

const MIN_SECRET_BYTES: usize = 24;

#[derive(Clone)]
pub struct Secret(Hmac<Sha256>);

#[derive(Debug, thiserror::Error)]
#[error(
    "a secret is `whsec_` and at least {MIN_SECRET_BYTES} random bytes in base64; `echo whsec_$(openssl rand -base64 32)` makes one"
)]
pub struct WeakSecret;

impl FromStr for Secret {
    type Err = WeakSecret;

    fn from_str(text: &str) -> Result<Self, WeakSecret> {
        let key = BASE64_STANDARD.decode(text.trim().trim_start_matches("whsec_")).ok();
        let key = key.filter(|key| key.len() >= MIN_SECRET_BYTES).ok_or(WeakSecret)?;
        Ok(Self(Hmac::new_from_slice(&key).expect("HMAC takes a key of any length")))
    }
}

#[derive(Clone)]
pub struct Webhook {
    pub id: String,
    /// Of this try, in seconds.
    pub timestamp: u64,
    pub signature: String,
    pub body: String,
}

impl Webhook {
    /// With a signature for each secret, so that a backend can change over to a new one.
    pub fn of(post: &Post, timestamp: u64, secrets: &[Secret]) -> Self {
        let data = match post.topic.as_str() {
            Post::LEDGER_TOPIC => {
                json!({ "lines": Vec::from_iter(post.lines.iter().map(|line| Line::of(post.region.clone(), line.clone()))) })
            }
            _ => json!(post.data.as_ref().map(shapes::plain)),
        };
        let body = json!({ "type": post.topic, "timestamp": shapes::time(post.at_millis), "data": data })
            .to_string();
        let sign = |Secret(key): &Secret| {
            let mac = key.clone().chain_update(format!("{}.{timestamp}.", post.id)).chain_update(&body);
            format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
        };
        Self {
            id: post.id.clone(),
            timestamp,
            signature: Vec::from_iter(secrets.iter().map(sign)).join(" "),
            body,
        }
    }
}
