use std::{io, time::Duration};

use axum::{
    Router,
    http::{StatusCode, header::CONTENT_TYPE},
    routing::get,
};
use metrics_exporter_prometheus::{BuildError, PrometheusBuilder, PrometheusHandle};
use tokio::net::TcpListener;

use crate::Readiness;

/// Every histogram measures seconds.
const BUCKETS: [f64; 13] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0];
/// Samples pile up between rounds of upkeep, whether or not anyone scrapes.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(5);

/// `/healthz`, `/readyz` and `/metrics`.
#[derive(Clone)]
pub struct Endpoints {
    metrics: PrometheusHandle,
}

impl Endpoints {
    /// Starts recording this process's metrics. Call it once, before anything is measured.
    pub fn install() -> Result<Self, BuildError> {
        let metrics = PrometheusBuilder::new().set_buckets(&BUCKETS)?.install_recorder()?;
        metrics::gauge!("marchland_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
        // Services that simulate nothing still serve these, so that one query suits all of them.
        metrics::gauge!("marchland_regions").set(0);
        metrics::gauge!("marchland_entities", "kind" => "player").set(0);
        Ok(Self { metrics })
    }

    pub async fn serve(self, listener: TcpListener, readiness: Readiness) -> io::Result<()> {
        let ready = async move || match readiness.status() {
            Ok(()) => (StatusCode::OK, "ready\n".to_owned()),
            Err(reasons) => (StatusCode::SERVICE_UNAVAILABLE, reasons),
        };
        let recorded = self.metrics.clone();
        let metrics = async move || ([(CONTENT_TYPE, "text/plain; version=0.0.4")], recorded.render());
        let routes = Router::new()
            .route("/healthz", get(async || "ok\n"))
            .route("/readyz", get(ready))
            .route("/metrics", get(metrics));
        let upkeep = async {
            loop {
                tokio::time::sleep(UPKEEP_INTERVAL).await;
                self.metrics.run_upkeep();
            }
        };
        tokio::select! {
            biased;
            result = axum::serve(listener, routes) => result,
            never = upkeep => never,
        }
    }
}
