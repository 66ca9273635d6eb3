//! Having a character's or a shared record's scripts act, once for each key.

use std::time::Duration;

use axum::{Json, extract::State, http::StatusCode};
use marchland_cluster_proto::{self as cluster, ActionOutcome, ActionReceipt};
use marchland_game::shared;
use marchland_protocol::MAX_NAME_BYTES;
use marchland_space::{EntityId, RegionId};
use prost::Message;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::time::{Instant, sleep};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, players::whereabouts};
use crate::{
    Admin, Answer, Api,
    extract::{self, Body, Path},
    refusal::Refusal,
    shapes,
};

const PATIENCE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// The idempotency key: 1 to 200 characters. It acts once, for good.
    pub key: String,
    /// As `Behaviour.on` has it.
    pub name: String,
    #[serde(default)]
    pub data: serde_json::Value,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Acted {
    pub key: String,
    /// `done`, `refused`, `failed`, `unhandled`, or `pending` while it is on its way.
    pub outcome: String,
    /// What a behaviour has returned.
    pub reply: serde_json::Value,
    /// Of a refusal.
    pub reason: String,
    pub at: String,
    /// An earlier request has sent it, and this one has changed nothing.
    pub repeated: bool,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(act_on_player)).routes(routes!(act_on_record))
}

/// Send an action to a character, online or not, and get its reply
///
/// If no answer comes, or a 202 or a 5xx, send the same request again.
#[utoipa::path(post, path = "/players/{player}/actions", tag = "players", params(("player" = String, Path)), request_body = Action,
    responses(
        (status = OK, description = "It has had its outcome, which is saved", body = Acted),
        (status = ACCEPTED, description = "It is saved, and will arrive once", body = Acted),
    ))]
async fn act_on_player(
    State(admin): Api,
    Path(player): Path<String>,
    Body(action): Body<Action>,
) -> Answer<(StatusCode, Json<Acted>)> {
    let region = async { Ok(whereabouts(&admin.stored_character(&player).await?)?.1) };
    send(&admin, admin.known_character(&player).await?, region, String::new(), action).await
}

/// Send an action to a shared record, and get its reply
///
/// If no answer comes, or a 202 or a 5xx, send the same request again.
#[utoipa::path(post, path = "/records/{kind}/{key}/actions", tag = "entities", params(("kind" = String, Path), ("key" = String, Path)),
    request_body = Action,
    responses(
        (status = OK, description = "It has had its outcome, which is saved", body = Acted),
        (status = ACCEPTED, description = "It is saved, and will arrive once", body = Acted),
    ))]
async fn act_on_record(
    State(admin): Api,
    Path((kind, key)): Path<(String, String)>,
    Body(action): Body<Action>,
) -> Answer<(StatusCode, Json<Acted>)> {
    if key.len() > shared::MAX_KEY_BYTES {
        return Err(Refusal::invalid(
            "key",
            format!("a record's has at most {} bytes", shared::MAX_KEY_BYTES),
        ));
    }
    let record = shared::id_of(&kind, &key);
    send(&admin, record, async { Ok(shared::home_of(record).expect("it is a record's id")) }, key, action)
        .await
}

/// `region` is asked only for a new key, so that a repeat is answered whatever has become of its target.
async fn send(
    admin: &Admin,
    target: EntityId,
    region: impl Future<Output = Answer<RegionId>>,
    record_key: String,
    Action { key, name, data }: Action,
) -> Answer<(StatusCode, Json<Acted>)> {
    extract::text("key", &key, 1..=200)?;
    if extract::text("name", &name, 1..=MAX_NAME_BYTES)?.contains('.') {
        return Err(Refusal::invalid("name", "it has a dot"));
    }
    let data = shapes::value_of(&data).map_err(|rule| Refusal::invalid("data", format!("it {rule}")))?;
    let action = cluster::Action { name, data, record_key, receipt: None };
    let (target, digest) = (target.into(), Sha256::digest(action.encode_to_vec()).to_vec().into());
    let (wanted, mut posted) =
        (ActionReceipt { key, target, digest, ..ActionReceipt::default() }, Vec::new());
    if admin.store.action_receipt(&wanted.key).await?.is_none() {
        posted = admin.store.send_action(region.await?, action, wanted.clone()).await?;
    }
    let (repeated, deadline) = (posted.is_empty(), Instant::now() + PATIENCE);
    admin.send_copies(posted);
    loop {
        let receipt = admin.store.action_receipt(&wanted.key).await?.unwrap_or_default();
        if (&receipt.target, &receipt.digest) != (&wanted.target, &wanted.digest) {
            let message = format!(
                "that key has sent another action, or to another target, at {}",
                shapes::time(receipt.at_millis)
            );
            return Err(Refusal::conflict("KEY_REUSED", message).about("key"));
        }
        match receipt.outcome() {
            ActionOutcome::Unspecified if Instant::now() < deadline => sleep(POLL_INTERVAL).await,
            ActionOutcome::Unspecified => {
                return Ok((StatusCode::ACCEPTED, Json(describe(receipt, repeated))));
            }
            _ => return Ok((StatusCode::OK, Json(describe(receipt, repeated)))),
        }
    }
}

pub(super) fn describe(receipt: ActionReceipt, repeated: bool) -> Acted {
    let outcome = match receipt.outcome() {
        ActionOutcome::Unspecified => "pending".into(),
        outcome => outcome.as_str_name().trim_start_matches("ACTION_OUTCOME_").to_lowercase(),
    };
    let reply = receipt.reply.as_ref().map(shapes::plain).unwrap_or_default();
    Acted {
        key: receipt.key,
        outcome,
        reply,
        reason: receipt.reason,
        at: shapes::time(receipt.at_millis),
        repeated,
    }
}
