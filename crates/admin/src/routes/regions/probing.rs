//! A close look at one region: where its time goes, and a recording of it.

use std::time::Duration;

use axum::{Json, extract::State, http::header, response::IntoResponse};
use bytes::Bytes;
use marchland_cluster_proto::{self as cluster, probe::Question};
use prost::Message;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, running};
use crate::{
    Admin, Answer, Api,
    extract::{Path, Query, within},
    refusal::Refusal,
};

/// A region that needs looking at may well be running late.
const SLOWEST_PACE: u32 = 3;
const GRACE: Duration = Duration::from_secs(3);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Span {
    /// From 1 to 60, starting now.
    seconds: Option<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Profile {
    pub ticks: u32,
    /// Those that ended after the next should have begun.
    pub overruns: u32,
    pub whole: Expense,
    /// The busiest is first.
    pub systems: Vec<Expense>,
    /// Their time is also part of the systems that have run them.
    pub scripts: Vec<Expense>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Expense {
    pub name: String,
    /// Of a system.
    pub phase: Option<String>,
    pub calls: u32,
    pub ms_per_tick: f64,
    /// Of one call.
    pub longest_ms: f64,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(profile_region)).routes(routes!(record_region))
}

/// Where a region's time goes, by system and by script
///
/// It watches for `seconds`, or for one.
#[utoipa::path(get, path = "/regions/{region}/profile", tag = "regions", params(("region" = String, Path), Span),
    responses((status = OK, description = "The profile", body = Profile)))]
async fn profile_region(
    State(admin): Api,
    Path(region): Path<String>,
    Query(span): Query<Span>,
) -> Answer<Json<Profile>> {
    let answer = watch(&admin, &region, Some(span.seconds.unwrap_or(1)), Question::Profile).await?;
    let cluster::Profile { ticks, overruns, whole, systems, scripts } =
        Message::decode(answer).map_err(Refusal::internal)?;
    let expense = |it: cluster::Expense| Expense {
        name: it.name,
        phase: Some(it.phase).filter(|phase| !phase.is_empty()),
        calls: it.calls,
        ms_per_tick: it.total_nanos as f64 / 1e6 / f64::from(ticks.max(1)),
        longest_ms: it.longest_nanos as f64 / 1e6,
    };
    Ok(Json(Profile {
        ticks,
        overruns,
        whole: Expense { name: "tick".into(), ..expense(whole.unwrap_or_default()) },
        systems: systems.into_iter().map(expense).collect(),
        scripts: scripts.into_iter().map(expense).collect(),
    }))
}

/// A recording of a region, for `marchland replay`
///
/// With no `seconds`, it is the one that its node's `--record` is writing. It has at most 16 MiB.
#[utoipa::path(get, path = "/regions/{region}/recording", tag = "regions", params(("region" = String, Path), Span),
    responses((status = OK, description = "The recording", content_type = "application/octet-stream")))]
async fn record_region(
    State(admin): Api,
    Path(region): Path<String>,
    Query(span): Query<Span>,
) -> Answer<impl IntoResponse> {
    let recording = watch(&admin, &region, span.seconds, Question::Record).await?;
    tracing::info!(region, bytes = recording.len(), "an operator has saved a recording");
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], recording))
}

async fn watch(
    admin: &Admin,
    region: &str,
    seconds: Option<u32>,
    question: fn(u32) -> Question,
) -> Answer<Bytes> {
    let seconds = seconds.map_or(Ok(0), |seconds| within("seconds", seconds, 1..=60))?;
    let (id, _) = running(&admin.store.survey().await?, region)?;
    let patience = Duration::from_secs((seconds * SLOWEST_PACE).into()) + GRACE;
    let answer = admin.probe(&[id], question(seconds * admin.game().tick_rate), patience).await?.remove(&id);
    let silent =
        || Refusal::unavailable(format!("{id} has not answered: it may have moved, or be far behind"));
    answer.ok_or_else(silent)?.map_err(|why| Refusal::conflict("REGION_REFUSES", why))
}
