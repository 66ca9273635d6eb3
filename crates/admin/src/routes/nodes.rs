//! Zone nodes, and draining them.

use axum::{Json, extract::State};
use marchland_cluster_proto::{Lease, node_order::Order};
use marchland_durability::Survey;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::{Admin, Answer, Api, extract::Path, refusal::Refusal, shapes::millis};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Nodes {
    pub nodes: Vec<Node>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Node {
    /// New each time that it starts.
    pub id: String,
    /// Its host, and its admin port.
    pub address: String,
    pub regions: usize,
    /// The most regions that it takes just now.
    pub capacity: u32,
    /// What its regions' ticks cost together.
    pub tick_ms: f64,
    pub draining: bool,
    /// Since it last renewed its lease, which runs out after 2,000.
    pub silent_ms: u64,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_nodes)).routes(routes!(drain_node, undrain_node))
}

/// The zone nodes, with their load
#[utoipa::path(get, path = "/nodes", tag = "nodes", responses((status = OK, description = "By id", body = Nodes)))]
async fn list_nodes(State(admin): Api) -> Answer<Json<Nodes>> {
    let survey = admin.store.survey().await?;
    Ok(Json(Nodes { nodes: survey.leases.iter().map(|(id, lease)| describe(&survey, id, lease)).collect() }))
}

/// Move all regions off a node, and give it no more
///
/// It lasts until the node restarts. A drained node still takes regions while no other can.
#[utoipa::path(put, path = "/nodes/{node}/drain", tag = "nodes", params(("node" = String, Path)),
    responses((status = OK, description = "It has no regions left", body = Node)))]
async fn drain_node(State(admin): Api, Path(node): Path<String>) -> Answer<Json<Node>> {
    let survey = admin.store.survey().await?;
    lease(&survey, "node", &node)?;
    if !survey.leases.iter().any(|(id, lease)| *id != node && takes_regions(lease)) {
        return Err(Refusal::conflict(
            "LAST_NODE",
            "no other zone node can take its regions; start one first",
        ));
    }
    tracing::info!(node, "an operator drains a node");
    set_draining(&admin, &node, true).await
}

/// Let a drained node take regions again
#[utoipa::path(delete, path = "/nodes/{node}/drain", tag = "nodes", params(("node" = String, Path)),
    responses((status = OK, description = "It takes regions", body = Node)))]
async fn undrain_node(State(admin): Api, Path(node): Path<String>) -> Answer<Json<Node>> {
    lease(&admin.store.survey().await?, "node", &node)?;
    tracing::info!(node, "an operator undrains a node");
    set_draining(&admin, &node, false).await
}

async fn set_draining(admin: &Admin, id: &str, draining: bool) -> Answer<Json<Node>> {
    let state = |survey: &Survey| lease(survey, "node", id).map(|lease| describe(survey, id, lease));
    let order = |survey: &Survey| {
        let node = state(survey)?;
        let is_done = node.draining == draining && (!draining || node.regions == 0);
        Ok((!is_done).then_some((node.id, Order::Drain(draining))))
    };
    state(&admin.order(order).await?).map(Json)
}

pub(super) fn lease<'a>(survey: &'a Survey, field: &str, node: &str) -> Answer<&'a Lease> {
    survey
        .leases
        .get(node)
        .ok_or_else(|| Refusal::not_found(field, format!("no zone node {node:?} is running")))
}

pub(super) fn takes_regions(lease: &Lease) -> bool {
    lease.capacity > 0 && !lease.draining
}

fn describe(survey: &Survey, id: &str, lease: &Lease) -> Node {
    Node {
        id: id.into(),
        address: lease.address.clone(),
        regions: survey.owners.values().filter(|owner| owner.node == id).count(),
        capacity: lease.capacity,
        tick_ms: millis(lease.tick_micros),
        draining: lease.draining,
        silent_ms: survey.time.micros().saturating_sub(lease.renewed_at_micros) / 1000,
    }
}
