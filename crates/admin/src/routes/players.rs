//! Finding players, and sending them elsewhere.

use axum::{Json, extract::State, http::StatusCode};
use marchland_cluster_proto::{self as cluster, letter};
use marchland_durability::StoredCharacter;
use marchland_game::{Game, shared};
use marchland_space::{EntityId, RegionId, Vec2, ZoneId};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes,
    entities::{self, Entity},
};
use crate::{
    Admin, Answer, Api,
    extract::{self, Body, Path, Query},
    refusal::Refusal,
    shapes::{self, Point},
};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// For a JSON Web Token, `jwt:` and its subject.
    account: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Players {
    pub players: Vec<Player>,
}

/// A character.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Player {
    pub id: String,
    pub name: String,
    pub class: String,
    pub account: String,
    pub online: bool,
    /// Null if it has never been played.
    pub region: Option<String>,
    pub ban: Option<Sanction>,
    pub mute: Option<Sanction>,
    /// As last saved, which is at most a second ago. Null also for the moment in which it crosses a border.
    pub state: Option<Entity>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Sanction {
    pub reason: String,
    pub since: String,
    /// Null is for good.
    pub until: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Teleport {
    /// With none, the one that it is in.
    pub zone: Option<String>,
    /// With none, the zone's spawn area.
    pub position: Option<Point>,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_players)).routes(routes!(find_player)).routes(routes!(teleport_player))
}

/// An account's characters
#[utoipa::path(get, path = "/players", tag = "players", params(Listing),
    responses((status = OK, description = "The oldest is first", body = Players)))]
async fn list_players(
    State(admin): Api,
    Query(Listing { account }): Query<Listing>,
) -> Answer<Json<Players>> {
    let account =
        admin.store.account(extract::text("account", &account, 1..=1024)?).await?.unwrap_or_default();
    let (now, mut players) = (admin.store.now().await?.millis(), Vec::new());
    for id in account.characters.iter().flat_map(|entry| EntityId::try_from(&entry.id)) {
        players.extend(
            admin.store.stored_character(id).await?.map(|stored| describe(stored, now, &admin.game())),
        );
    }
    Ok(Json(Players { players }))
}

/// A character, by its id or its name
#[utoipa::path(get, path = "/players/{player}", tag = "players", params(("player" = String, Path)),
    responses((status = OK, description = "The character", body = Player)))]
async fn find_player(State(admin): Api, Path(player): Path<String>) -> Answer<Json<Player>> {
    admin.player(&player).await.map(Json)
}

/// Send a character elsewhere, online or not
#[utoipa::path(post, path = "/players/{player}/teleport", tag = "players", params(("player" = String, Path)),
    request_body = Teleport, responses((status = ACCEPTED, description = "The order is saved, and will reach it")))]
async fn teleport_player(
    State(admin): Api,
    Path(player): Path<String>,
    Body(to): Body<Teleport>,
) -> Answer<StatusCode> {
    let (game, (id, region)) = (admin.game(), whereabouts(&admin.stored_character(&player).await?)?);
    let zone = to.zone.map_or(Ok(region.zone), |zone| zone.parse::<ZoneId>());
    let known =
        zone.ok().filter(|&zone| !shared::is_their_zone(zone)).and_then(|zone| game.present_zone(zone));
    let unknown =
        || Refusal::invalid("zone", "the game has no such zone; an instance is named like `crypt~1f`");
    let (_, layout) = known.ok_or_else(unknown)?;
    if to.position.is_some_and(|Point { x, z }| !layout.bounds.contains(Vec2::new(x, z))) {
        return Err(Refusal::invalid(
            "position",
            format!("the zone reaches from {} to {}", layout.bounds.min, layout.bounds.max),
        ));
    }
    let teleport = cluster::Teleport {
        zone: layout.zone.to_string(),
        point: to.position.map(|Point { x, z }| cluster::Point { x, z }),
    };
    tracing::info!(player = %id, zone = teleport.zone, position = ?teleport.point.map(|it| (it.x, it.z)), "an operator teleports a player");
    admin.order_character((id, region), letter::Body::Teleport(teleport)).await
}

impl Admin {
    /// By id or name. No name is as long as a UUID with its hyphens.
    pub(crate) async fn character_id(&self, player: &str) -> Answer<Option<EntityId>> {
        Ok(match player.parse().ok().filter(|_| player.len() == 36) {
            Some(id) => Some(id),
            None => self.store.character_named(player).await?,
        })
    }

    pub(super) async fn known_character(&self, player: &str) -> Answer<EntityId> {
        self.character_id(player).await?.ok_or_else(|| unknown(player))
    }

    pub(super) async fn stored_character(&self, player: &str) -> Answer<StoredCharacter> {
        self.store.stored_character(self.known_character(player).await?).await?.ok_or_else(|| unknown(player))
    }

    pub(super) async fn player(&self, player: &str) -> Answer<Player> {
        Ok(describe(self.stored_character(player).await?, self.store.now().await?.millis(), &self.game()))
    }

    pub(super) async fn order_character(
        &self,
        (id, region): (EntityId, RegionId),
        body: letter::Body,
    ) -> Answer<StatusCode> {
        self.send_copies(self.store.write_to(id, region, body).await?);
        Ok(StatusCode::ACCEPTED)
    }
}

fn unknown(player: &str) -> Refusal {
    Refusal::not_found("player", format!("no character has the id or the name {player:?}"))
}

pub(super) fn whereabouts(stored: &StoredCharacter) -> Answer<(EntityId, RegionId)> {
    let never_played =
        || Refusal::conflict("NEVER_PLAYED", "the character has yet to enter the world").about("player");
    stored.region.map(|region| (stored.id, region)).ok_or_else(never_played)
}

pub(super) fn is_online(stored: &StoredCharacter) -> bool {
    match stored.record.as_ref().and_then(|record| record.character.as_ref()) {
        Some(character) => character.session.as_ref().is_some_and(|session| !session.closed),
        None => stored.is_in_the_world,
    }
}

pub(super) fn describe(stored: StoredCharacter, now_millis: u64, game: &Game) -> Player {
    let sanction = |sanction: Option<cluster::Sanction>| {
        sanction.filter(|it| it.holds_at(now_millis)).map(|it| Sanction {
            since: shapes::time(it.issued_at_micros / 1000),
            until: (it.until_millis != cluster::Sanction::FOR_GOOD).then(|| shapes::time(it.until_millis)),
            reason: it.reason,
        })
    };
    Player {
        online: is_online(&stored),
        id: stored.id.to_string(),
        name: stored.entry.name,
        class: game.renames.present("classes", &stored.entry.class).into(),
        account: stored.account_id,
        region: stored.region.map(|region| region.to_string()),
        ban: sanction(stored.account.ban),
        mute: sanction(stored.account.mute),
        state: stored.record.map(|record| entities::describe(record, stored.region, game)),
    }
}
