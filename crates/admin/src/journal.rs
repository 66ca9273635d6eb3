//! Logs each request that changes the world or takes a copy of it. The entry is saved first, so no change lacks one.

use axum::{
    Extension,
    body::{Body, to_bytes},
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use marchland_cluster_proto::AdminLogEntry;
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

use crate::{
    Answer, Api,
    access::{Caller, segments},
    refusal::Refusal,
};

/// What axum's routes take, unless they say otherwise.
const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_LOGGED_BYTES: usize = 2048;
const MAX_PATH_CHARS: usize = 1024;

pub async fn keep(
    State(admin): Api,
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let mut path = Vec::from_iter(
        segments(&request).into_iter().map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned()),
    );
    let takes_a_copy =
        matches!(segments(&request)[..], ["backup"] | ["accounts", _] | ["regions", _, "recording"]);
    if request.method().is_safe() && !takes_a_copy {
        return Ok(next.run(request).await);
    }
    // No name or subject goes in, so that an erasure leaves the log whole.
    let mut player = None;
    match &mut path[..] {
        [route, who, ..] if route == "players" && !who.contains('\0') => {
            player = admin.character_id(who).await?;
            *who = player.map_or("-".into(), |id| id.to_string());
        }
        [route, account, ..] if route == "accounts" => {
            *account = hex::encode(&Sha256::digest(&*account)[..8])
        }
        _ => {}
    }
    let (head, mut body) = request.into_parts();
    let mut text = String::new();
    if !takes_a_copy && path != ["game"] {
        let bytes = to_bytes(body, MAX_BODY_BYTES).await.map_err(|cause| Refusal::invalid("body", cause))?;
        // Parsed, so that padding cannot push anything out of the log.
        text =
            serde_json::from_slice::<serde_json::Value>(&bytes).map(|it| it.to_string()).unwrap_or_default();
        text.truncate(text.floor_char_boundary(MAX_LOGGED_BYTES));
        body = Body::from(bytes);
    }
    let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    let entry = AdminLogEntry {
        token: caller.name.clone(),
        method: head.method.as_str().chars().take(16).collect(),
        path: format!("/{}{query}", path.join("/")).chars().take(MAX_PATH_CHARS).collect(),
        body: text,
        player: player.map(Into::into).unwrap_or_default(),
        ..AdminLogEntry::default()
    };
    let number = match admin.store.log_request(entry).await {
        // A backup is needed most when the store takes no writes.
        Err(cause) if head.method.is_safe() => {
            tracing::warn!(%cause, token = caller.name, route = path[0], "a copy is taken, and the log cannot say so");
            return Ok(next.run(Request::from_parts(head, body)).await);
        }
        outcome => outcome?,
    };
    let response = next.run(Request::from_parts(head, body)).await;
    // If the store is away by now, the entry stays as one whose outcome is not known.
    _ = admin.store.log_answer(number, response.status().as_u16()).await;
    Ok(response)
}
