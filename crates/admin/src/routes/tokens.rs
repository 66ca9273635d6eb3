//! Named tokens, and the log of what has been done with them.

use axum::{Extension, Json, extract::State, http::StatusCode};
use marchland_cluster_proto::{AdminLogEntry, AdminToken};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Answer, Api, Caller, Role, Token,
    access::{ROOT_NAME, is_a_name},
    extract::{self, Body, Path, Query},
    refusal::Refusal,
    shapes,
};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// Up to 32 ASCII letters, digits, `_` and `-`.
    pub name: String,
    pub role: Role,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Issued {
    /// It is not stored, and cannot be shown again.
    pub token: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Tokens {
    pub tokens: Vec<NamedToken>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NamedToken {
    pub name: String,
    pub role: String,
    pub since: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Page {
    /// From 1 to 1,000, and by default 50.
    limit: Option<usize>,
    /// From the page before.
    before: Option<u64>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Log {
    /// The latest is first.
    pub entries: Vec<LogEntry>,
    /// Present if there may be older ones.
    pub before: Option<u64>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct LogEntry {
    pub at: String,
    /// Its name. `root` is `--admin-token`.
    pub token: String,
    pub method: String,
    /// With a character's id in place of its name, and a hash in place of an account.
    pub path: String,
    /// Its first 2 kB.
    pub body: String,
    /// Null while the request runs, or if its gateway has died meanwhile.
    pub status: Option<u32>,
    /// The id of the character that it is about.
    pub player: Option<String>,
}

impl From<AdminLogEntry> for LogEntry {
    fn from(
        AdminLogEntry { at_millis, token, method, path, body, status, player, .. }: AdminLogEntry,
    ) -> Self {
        let (status, player) =
            ((status > 0).then_some(status), (!player.is_empty()).then(|| shapes::id(&player)));
        Self { at: shapes::time(at_millis), token, method, path, body, status, player }
    }
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(describe_token))
        .routes(routes!(list_tokens, add_token))
        .routes(routes!(revoke_token))
        .routes(routes!(read_log))
}

/// The name and the role of this request's token
#[utoipa::path(get, path = "/token", tag = "tokens", responses((status = OK, description = "The token", body = Caller)))]
async fn describe_token(Extension(caller): Extension<Caller>) -> Json<Caller> {
    Json(caller)
}

/// The named tokens
#[utoipa::path(get, path = "/tokens", tag = "tokens", responses((status = OK, description = "By name", body = Tokens)))]
async fn list_tokens(State(admin): Api) -> Answer<Json<Tokens>> {
    let describe =
        |it: AdminToken| NamedToken { name: it.name, role: it.role, since: shapes::time(it.at_millis) };
    Ok(Json(Tokens { tokens: admin.store.admin_tokens().await?.into_iter().map(describe).collect() }))
}

/// Make a token, which every gateway takes at once
#[utoipa::path(post, path = "/tokens", tag = "tokens", request_body = NewToken,
    responses((status = CREATED, description = "The token", body = Issued)))]
async fn add_token(
    State(admin): Api,
    Body(NewToken { name, role }): Body<NewToken>,
) -> Answer<(StatusCode, Json<Issued>)> {
    if !is_a_name(&name) {
        return Err(Refusal::invalid("name", "it must have from 1 to 32 ASCII letters, digits, `_` and `-`"));
    }
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(Refusal::internal)?;
    let token = format!("{name}.{}", hex::encode(secret));
    let digest = token.parse::<Token>().map_err(Refusal::internal)?.0.to_vec().into();
    let at_millis = admin.store.now().await?.millis();
    let stored = AdminToken {
        name: name.clone(),
        role: role.name().into(),
        digest,
        at_millis,
        ..AdminToken::default()
    };
    match !name.eq_ignore_ascii_case(ROOT_NAME) && admin.store.add_admin_token(stored).await? {
        true => Ok((StatusCode::CREATED, Json(Issued { token }))),
        false => {
            Err(Refusal::conflict("NAME_TAKEN", format!("there is a token `{name}` already")).about("name"))
        }
    }
}

/// Revoke a token, at once
#[utoipa::path(delete, path = "/tokens/{name}", tag = "tokens", params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "It is void")))]
async fn revoke_token(State(admin): Api, Path(name): Path<String>) -> Answer<StatusCode> {
    admin
        .store
        .admin_token(&name)
        .await?
        .ok_or_else(|| Refusal::not_found("name", format!("there is no token {name:?}")))?;
    admin.store.revoke_admin_token(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Who has changed what, or taken a copy
#[utoipa::path(get, path = "/log", tag = "tokens", params(Page), responses((status = OK, description = "Of the last 250,000", body = Log)))]
async fn read_log(State(admin): Api, Query(Page { limit, before }): Query<Page>) -> Answer<Json<Log>> {
    let limit = extract::within("limit", limit.unwrap_or(50), 1..=1000)?;
    let entries = admin.store.admin_log(before, limit).await?;
    let before = entries.get(limit - 1).map(|&(number, _)| number).filter(|&number| number > 1);
    Ok(Json(Log { entries: entries.into_iter().map(|(_, entry)| entry.into()).collect(), before }))
}
