//! The admin API, its console, and the client that `marchland admin` uses. The routes are public; this crate is
//! internal. Each module of `routes` has its handlers, and the JSON that they take and give.

mod access;
mod chores;
mod client;
mod extract;
mod journal;
mod probes;
mod refusal;
pub mod routes;
pub mod shapes;
mod whole_world;

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, StatusCode},
    middleware::{self, Next},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use marchland_bus::{Network, Topic};
use marchland_cluster_proto::envelope::Body;
use marchland_durability::{Posted, WorldStore};
use marchland_game::Game;
use marchland_versions::Versions;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, watch},
};

use crate::refusal::Refusal;
pub use crate::{
    access::{Caller, Role, Token, WeakToken},
    chores::do_chores,
    client::{AdminClient, Call, ClientError, http_client, is_on_this_machine},
    whole_world::{OneAtATime, Progress},
};
pub use reqwest::Method;

const ROOT: &str = "/admin/v1";
/// Past this many requests at once, more are refused.
const MAX_REQUESTS: usize = 1024;

/// What the API works on.
pub struct Admin {
    /// With none, every route refuses.
    pub token: Option<Token>,
    /// Where a trace can be seen, with `{trace_id}` in it.
    pub trace_url: Option<String>,
    pub store: WorldStore,
    /// With the same store on a connection of its own, for large reads and writes.
    pub versions: Versions,
    pub network: Network,
    /// The current version.
    pub game: watch::Receiver<Arc<Game>>,
    /// Where heavy work runs, apart from the connections of players.
    pub runtime: Handle,
    pub whole_world: OneAtATime,
}

type Api = State<Arc<Admin>>;
type Answer<T> = Result<T, Refusal>;

impl Admin {
    pub fn routes(self) -> Router {
        let (admin, turns) = (Arc::new(self), Arc::new(Semaphore::new(MAX_REQUESTS)));
        let api = routes::all()
            .with_state(Arc::clone(&admin))
            .layer(middleware::from_fn_with_state(Arc::clone(&admin), journal::keep))
            .layer(middleware::from_fn_with_state(turns, see_through))
            .layer(middleware::from_fn_with_state(admin, access::require));
        Router::new().nest(ROOT, api).merge(console())
    }

    fn game(&self) -> Arc<Game> {
        Arc::clone(&self.game.borrow())
    }

    fn send_copies(&self, posted: Vec<Posted>) {
        send_copies(&self.network, posted);
    }

    async fn off_the_io_threads<T: Send + 'static>(
        &self,
        work: impl Future<Output = Answer<T>> + Send + 'static,
    ) -> Answer<T> {
        self.runtime.spawn(work).await.map_err(Refusal::internal)?
    }
}

/// Only for speed: the letters are in their mailboxes already.
fn send_copies(network: &Network, posted: Vec<Posted>) {
    if !posted.is_empty() {
        posted.into_iter().for_each(|it| network.send(Topic::Inbox(it.region), Body::Mail(it.mail)));
        network.nudge_nodes(&tracing::Span::none());
    }
}

/// A request goes on to its end even if its caller hangs up, so no change lands without its line in the log.
async fn see_through(State(turns): State<Arc<Semaphore>>, request: Request, next: Next) -> Response {
    let Ok(turn) = turns.try_acquire_owned() else {
        return Refusal::busy("too many requests are under way").into_response();
    };
    let answer = tokio::spawn(async move { (next.run(request).await, turn).0 }).await;
    answer.unwrap_or_else(|cause| Refusal::internal(cause).into_response())
}

/// Its files hold no secret, and are served to anyone.
fn console() -> Router {
    let serve = |path: &str, headers: &HeaderMap| {
        marchland_web::serve(&format!("console/{path}"), headers).ok_or(StatusCode::NOT_FOUND)
    };
    let to_the_console = get(async || Redirect::temporary("/console/"));
    Router::new()
        .route("/", to_the_console.clone())
        .route("/console", to_the_console)
        .route("/console/", get(async move |headers| serve("index.html", &headers)))
        .route(
            "/console/{*path}",
            get(async move |extract::Path(path): extract::Path<String>, headers| serve(&path, &headers)),
        )
}
