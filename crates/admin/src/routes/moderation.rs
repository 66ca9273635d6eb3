//! Kicks, bans, mutes and announcements.

use std::time::Duration;

use axum::{Json, extract::State, http::StatusCode};
use marchland_bus::Topic;
use marchland_cluster_proto::{Speech, envelope, letter};
use marchland_durability::{Penalty, Term};
use marchland_game::MAX_CHAT_CHARS;
use marchland_protocol::{ChatChannel, ChatLine, Error, ErrorCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    players::{Player, is_online, whereabouts},
};
use crate::{
    Admin, Answer, Api,
    extract::{self, Body, Path},
    refusal::Refusal,
};

const MAX_REASON_CHARS: usize = 200;
const CENTURY_SECONDS: u64 = 100 * 365 * 24 * 60 * 60;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Kick {
    /// The player is shown it.
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Sentence {
    /// With none, it is for good.
    pub seconds: Option<u64>,
    /// The player is shown it.
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Announcement {
    pub text: String,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(kick))
        .routes(routes!(ban, unban))
        .routes(routes!(mute, unmute))
        .routes(routes!(announce))
}

/// End a player's session
#[utoipa::path(post, path = "/players/{player}/kick", tag = "players", params(("player" = String, Path)),
    request_body = Kick, responses((status = ACCEPTED, description = "The order is saved, and will reach it")))]
async fn kick(
    State(admin): Api,
    Path(player): Path<String>,
    Body(Kick { reason }): Body<Kick>,
) -> Answer<StatusCode> {
    let reason = reason.as_deref().filter(|it| !it.is_empty()).unwrap_or("an operator has ended the session");
    let (reason, stored) =
        (extract::text("reason", reason, 0..=MAX_REASON_CHARS)?, admin.stored_character(&player).await?);
    // One whose connection has just broken may be about to resume.
    if !is_online(&stored) && !stored.is_in_the_world {
        return Err(Refusal::conflict("OFFLINE", "that player is not online").about("player"));
    }
    tracing::info!(player = %stored.id, reason, "an operator kicks a player");
    admin
        .order_character(whereabouts(&stored)?, letter::Body::Kick(Error::new(ErrorCode::Kicked, reason)))
        .await
}

/// Shut a character's account out, and end its session
#[utoipa::path(put, path = "/players/{player}/ban", tag = "players", params(("player" = String, Path)),
    request_body = Sentence, responses((status = OK, description = "The character", body = Player)))]
async fn ban(
    State(admin): Api,
    Path(player): Path<String>,
    Body(sentence): Body<Sentence>,
) -> Answer<Json<Player>> {
    sanction(&admin, &player, Penalty::Ban, Some(sentence)).await
}

/// Lift a ban
#[utoipa::path(delete, path = "/players/{player}/ban", tag = "players", params(("player" = String, Path)),
    responses((status = OK, description = "The character", body = Player)))]
async fn unban(State(admin): Api, Path(player): Path<String>) -> Answer<Json<Player>> {
    sanction(&admin, &player, Penalty::Ban, None).await
}

/// Forbid a character's account to chat
#[utoipa::path(put, path = "/players/{player}/mute", tag = "players", params(("player" = String, Path)),
    request_body = Sentence, responses((status = OK, description = "The character", body = Player)))]
async fn mute(
    State(admin): Api,
    Path(player): Path<String>,
    Body(sentence): Body<Sentence>,
) -> Answer<Json<Player>> {
    sanction(&admin, &player, Penalty::Mute, Some(sentence)).await
}

/// Lift a mute
#[utoipa::path(delete, path = "/players/{player}/mute", tag = "players", params(("player" = String, Path)),
    responses((status = OK, description = "The character", body = Player)))]
async fn unmute(State(admin): Api, Path(player): Path<String>) -> Answer<Json<Player>> {
    sanction(&admin, &player, Penalty::Mute, None).await
}

/// Say something to every player who is online
#[utoipa::path(post, path = "/announcements", tag = "players", request_body = Announcement,
    responses((status = ACCEPTED, description = "It has been sent to the gateways")))]
async fn announce(State(admin): Api, Body(Announcement { text }): Body<Announcement>) -> Answer<StatusCode> {
    let text = extract::text("text", text.trim(), 1..=MAX_CHAT_CHARS)?;
    marchland_game::check_line(text).map_err(|rule| Refusal::invalid("text", rule))?;
    admin.network.status().map_err(Refusal::unavailable)?;
    tracing::info!(text, "an operator makes an announcement");
    let line =
        ChatLine { channel: ChatChannel::Announcement.into(), text: text.into(), ..ChatLine::default() };
    admin.network.send(
        Topic::Gateways,
        envelope::Body::Speech(Speech { line: Some(line), worldwide: true, ..Speech::default() }),
    );
    Ok(StatusCode::ACCEPTED)
}

/// With no `sentence`, it lifts the penalty.
async fn sanction(
    admin: &Admin,
    player: &str,
    penalty: Penalty,
    sentence: Option<Sentence>,
) -> Answer<Json<Player>> {
    let term = match sentence.as_ref().map(|sentence| sentence.seconds) {
        None => Term::Lifted,
        Some(None) => Term::ForGood,
        Some(Some(seconds)) => {
            Term::For(Duration::from_secs(extract::within("seconds", seconds, 1..=CENTURY_SECONDS)?))
        }
    };
    let reason = sentence.and_then(|sentence| sentence.reason).unwrap_or_default();
    let (reason, stored) =
        (extract::text("reason", &reason, 0..=MAX_REASON_CHARS)?, admin.stored_character(player).await?);
    tracing::info!(player = %stored.id, account = stored.account_id, ?penalty, ?term, reason, "an operator sanctions an account");
    admin.send_copies(admin.store.sanction(&stored.account_id, penalty, term, reason).await?);
    admin.player(player).await.map(Json)
}
