//! The admin API of a cluster's gateways, without sockets.

use std::sync::Arc;

use axum::{Router, body::Body, http::Request};
use marchland_admin::{Admin, routes::game::Upload};
use marchland_bus::Network;
use marchland_durability::{BackupError, Export, Reshape, WorldStore};
use marchland_game::Game;
use marchland_space::EntityId;
use marchland_versions::Versions;
use serde_json::{Value, json};
use tokio::{runtime::Handle, sync::watch};
use tower::ServiceExt;

use super::{Cluster, Service};
use crate::support::eventually;

const TOKEN: &str = "correct-horse-battery";

#[derive(Clone)]
pub struct Operator(Router);

impl Operator {
    pub(super) fn new(game: watch::Receiver<Arc<Game>>, network: Network, store: WorldStore) -> Self {
        let versions = Versions {
            engine: crate::support::games::ENGINE.clone(),
            base: Arc::clone(&game.borrow()),
            store: store.clone(),
        };
        let admin = Admin {
            token: TOKEN.parse().ok(),
            trace_url: None,
            store,
            versions,
            network,
            game,
            runtime: Handle::current(),
            whole_world: Default::default(),
        };
        Self(admin.routes())
    }

    /// `route` is like `GET /nodes`. Returns the status and the answer.
    pub async fn ask(&self, route: &str, body: Value) -> (u16, Value) {
        self.ask_as(TOKEN, route, body).await
    }

    /// `query` is like `reshape=true`.
    pub async fn publish(&self, game: &Game, query: &str) -> (u16, Value) {
        self.ask(&format!("PUT /game?{query}"), json!(Upload::of(game, &Default::default()))).await
    }

    pub async fn ask_as(&self, token: &str, route: &str, body: Value) -> (u16, Value) {
        let (method, path) = route.split_once(' ').unwrap();
        let request = Request::builder()
            .method(method)
            .uri(format!("/admin/v1{path}"))
            .header("Authorization", format!("Bearer {token}"))
            .body(if body.is_null() { Body::empty() } else { body.to_string().into() });
        let (head, body) = self.0.clone().oneshot(request.unwrap()).await.unwrap().into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        (head.status.as_u16(), serde_json::from_slice(&body).unwrap_or_default())
    }

    /// It must succeed.
    pub async fn order(&self, route: &str, body: Value) -> Value {
        let (status, answer) = self.ask(route, body).await;
        assert!(status < 300, "{route}: {answer}");
        answer
    }

    pub async fn get(&self, path: &str) -> Value {
        self.order(&format!("GET {path}"), Value::Null).await
    }

    /// Returns the status.
    pub async fn grant(&self, player: EntityId, key: &str, item: &str, quantity: u32) -> u16 {
        let grant = json!({ "key": key, "items": [{ "item": item, "quantity": quantity }] });
        self.ask(&format!("POST /players/{player}/grants"), grant).await.0
    }
}

impl Cluster {
    /// One for each gateway that is running.
    pub fn operators(&self) -> Vec<Operator> {
        self.running(Service::Gateway).iter().map(|it| self.processes[it].operator.clone()).collect()
    }

    pub fn operator(&self) -> Operator {
        self.operators().remove(0)
    }

    /// Waits until every region that runs has it. Returns its impact.
    pub async fn publish(&self, game: &Game, query: &str) -> Value {
        let (status, mut answer) = self.operator().publish(game, query).await;
        assert_eq!(status, 200, "{answer}");
        let have_switched = async || {
            let regions = self.world().running_versions().await.unwrap();
            regions.iter().all(|(.., hash)| *hash == game.hash).then_some(())
        };
        eventually("the new version", have_switched).await;
        answer["impact"].take()
    }

    pub async fn export(&self) -> Vec<u8> {
        export(&self.world()).await
    }

    pub async fn import(&self, backup: &[u8], reshape: Reshape) -> Result<(), BackupError> {
        let mut import = self.world().begin_import().await?;
        // Small, so that fields and the checksum fall across pieces.
        for piece in backup.chunks(7) {
            import.push(piece).await?;
        }
        import.finish(&self.game, reshape).await.map(drop)
    }

    pub async fn assert_a_clean_audit(&self) {
        let audit = self.operator().get("/audit").await;
        assert_eq!(audit["clean"], true, "{audit}");
    }
}

pub async fn export(store: &WorldStore) -> Vec<u8> {
    let (mut world, mut export, mut file) = (store.freeze().await.unwrap(), Export::default(), Vec::new());
    while let Some(piece) = export.next(&mut world).await.unwrap() {
        file.extend(piece);
    }
    world.close().await;
    file
}
