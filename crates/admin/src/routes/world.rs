//! What a console needs to know before anything else.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::{Api, shapes::Area};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct World {
    /// Of the server.
    pub version: String,
    /// The game's name.
    pub game: String,
    pub tick_rate: u32,
    pub inventory_slots: u32,
    /// Where a trace can be seen: put its id in the place of `{trace_id}`.
    pub trace_url: Option<String>,
    /// The one where players start is first.
    pub zones: Vec<Zone>,
    pub items: Vec<Item>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Zone {
    pub name: String,
    pub bounds: Area,
    /// A region's side, in metres.
    pub region_size: f32,
    /// Each party then has one of its own, which is one region and is named like `crypt~1f`.
    pub has_instances: bool,
    pub waypoints: Vec<Waypoint>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Waypoint {
    pub name: String,
    pub x: f32,
    pub z: f32,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Item {
    pub id: String,
    pub name: String,
    pub max_stack: u32,
    pub currency: bool,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(describe_world))
}

/// The server's version, and the game's zones and items
#[utoipa::path(get, path = "/world", tag = "world", responses((status = OK, description = "The world", body = World)))]
async fn describe_world(State(admin): Api) -> Json<World> {
    let game = admin.game();
    let mut zones = Vec::from_iter(game.zones.iter().map(|(name, zone)| {
        Zone {
            name: name.clone(),
            bounds: zone.bounds.rect().into(),
            region_size: zone.chunk_size * zone.region_chunks as f32,
            has_instances: zone.instances.is_some(),
            waypoints: zone
                .waypoints
                .iter()
                .map(|(name, it)| Waypoint { name: name.clone(), x: it.at[0], z: it.at[1] })
                .collect(),
        }
    }));
    zones.sort_by_key(|zone| zone.name != game.players.start_zone);
    let items = game.items.iter().map(|(id, item)| Item {
        id: id.clone(),
        name: item.name.as_ref().unwrap_or(id).clone(),
        max_stack: item.max_stack,
        currency: item.currency,
    });
    Json(World {
        version: env!("CARGO_PKG_VERSION").into(),
        game: game.name.clone(),
        tick_rate: game.tick_rate,
        inventory_slots: game.players.inventory_slots,
        trace_url: admin.trace_url.clone(),
        zones,
        items: items.collect(),
    })
}
