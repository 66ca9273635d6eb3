//! Traces, metrics, logs and health, the same for every service. Internal: no stable API.

pub mod declare;
mod endpoints;
mod health;
mod logs;
mod otlp;
mod spans;

use tracing::Level;
use tracing_subscriber::{Layer, filter::filter_fn, layer::SubscriberExt, util::SubscriberInitExt};

use crate::otlp::Variables;
pub use crate::{
    endpoints::Endpoints,
    health::{Check, Readiness},
    logs::LogFormat,
    otlp::Export,
    spans::{KeyValue, Parent, SPAN_TARGET, SpanKind, TimedSpan, Traced},
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--log {0:?} is not a filter: {1}")]
    Filter(String, String),
}

/// Starts logging, and exporting traces if the `OTEL_*` variables name a collector. Call it once, with a
/// tokio runtime entered that outlives the result.
pub fn init(service: &'static str, format: LogFormat, filter: &str) -> Result<Option<Export>, Error> {
    let (logs, mut variables) = (logs::layer(format, filter)?, Variables::default());
    let export = Export::configured_by(&mut variables, service);
    let traces = export.as_ref().map(|export| {
        // What is logged inside a span becomes one of its events.
        let is_traced = filter_fn(|it| match it.is_span() {
            true => it.target() == SPAN_TARGET,
            false => it.target().starts_with("marchland") && *it.level() <= Level::INFO,
        });
        tracing_opentelemetry::layer()
            .with_tracer(export.tracer())
            .with_location(false)
            .with_threads(false)
            .with_target(false)
            .with_tracked_inactivity(false)
            .with_filter(is_traced.with_max_level_hint(Level::INFO))
    });
    tracing_subscriber::registry().with(logs).with(traces).init();
    variables.complaints.iter().for_each(|complaint| tracing::warn!("{complaint}"));
    Ok(export)
}
