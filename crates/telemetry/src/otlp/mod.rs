//! Sends spans to a collector, as the standard `OTEL_*` variables say.

mod queue;
mod transport;
mod variables;

use std::time::Duration;

use opentelemetry::{KeyValue, trace::TracerProvider};
use opentelemetry_sdk::{
    Resource,
    trace::{self, IdGenerator, RandomIdGenerator, SdkTracer, SdkTracerProvider},
};
use percent_encoding::percent_decode_str;

pub(crate) use self::variables::Variables;
use self::variables::{exporter_variable, variable};
use crate::spans::{SAMPLER, Sampler};

const DEFAULT_SHARE: f64 = 0.01;
/// How long a process that is stopping waits for the collector to take the last spans.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

/// Sends the last spans when it is dropped, which blocks.
pub struct Export(SdkTracerProvider);

impl Export {
    /// `None` if there is no endpoint that can be used, or traces are turned off.
    pub(crate) fn configured_by(variables: &mut Variables, service: &str) -> Option<Self> {
        let is_on = variables.choice("OTEL_SDK_DISABLED", &["false", "true"]) == "false"
            && variables.choice("OTEL_TRACES_EXPORTER", &["otlp", "none"]) == "otlp"
            && !variable("OTEL_TRACES_SAMPLER").is_some_and(|it| it.eq_ignore_ascii_case("always_off"));
        let endpoint = variable(&exporter_variable("ENDPOINT")).filter(|_| is_on)?;
        let exporter = transport::exporter(variables, &endpoint)
            .map_err(|cause| variables.complaints.push(format!("{cause}, so no traces are sent")))
            .ok()?;
        let share = sampled_share(variables);
        let provider = SdkTracerProvider::builder()
            .with_resource(resource(variables, service))
            // `Parent` has made the choice by the time that a span exists.
            .with_sampler(trace::Sampler::AlwaysOn)
            .with_span_processor(queue::Queue::before(exporter, variables))
            .build();
        let export = Self(provider);
        SAMPLER.get_or_init(|| Sampler::new(export.tracer(), share));
        Some(export)
    }

    pub(crate) fn tracer(&self) -> SdkTracer {
        self.0.tracer("marchland")
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        if let Err(cause) = self.0.shutdown_with_timeout(FLUSH_TIMEOUT) {
            tracing::warn!(%cause, "the last spans were not sent");
        }
    }
}

fn sampled_share(variables: &mut Variables) -> Option<f64> {
    let samplers = [
        "parentbased_traceidratio",
        "parentbased_always_on",
        "parentbased_always_off",
        "traceidratio",
        "always_on",
        "always_off",
    ];
    match variables.choice("OTEL_TRACES_SAMPLER", &samplers).trim_start_matches("parentbased_") {
        "always_on" => Some(1.0),
        "always_off" => None,
        _ => {
            let share = |text: &str| text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
            variables.parse("OTEL_TRACES_SAMPLER_ARG", "a number from 0 to 1", share).or(Some(DEFAULT_SHARE))
        }
    }
}

/// Later attributes replace earlier ones.
fn resource(variables: &mut Variables, service: &str) -> Resource {
    // The library would leave them percent-encoded.
    let attribute = |pair: &str| {
        let decode = |text: &str| Some(percent_decode_str(text.trim()).decode_utf8().ok()?.into_owned());
        let (key, value) = pair.split_once('=')?;
        Some(KeyValue::new(decode(key)?, decode(value)?))
    };
    let given = variables.parse("OTEL_RESOURCE_ATTRIBUTES", "a list like KEY=VALUE,KEY=VALUE", |list| {
        list.split_terminator(',').map(attribute).collect::<Option<Vec<_>>>()
    });
    let own = [
        KeyValue::new("service.namespace", "marchland"),
        KeyValue::new("service.version", env!("CARGO_PKG_VERSION")),
        KeyValue::new("service.instance.id", RandomIdGenerator::default().new_trace_id().to_string()),
        KeyValue::new("process.pid", i64::from(std::process::id())),
    ];
    Resource::builder_empty()
        .with_detector(Box::new(opentelemetry_sdk::resource::TelemetryResourceDetector))
        .with_service_name(format!("marchland-{service}"))
        .with_attributes(own.into_iter().chain(variable("HOSTNAME").map(|it| KeyValue::new("host.name", it))))
        .with_attributes(given.into_iter().flatten())
        .with_attributes(variable("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name)))
        .build()
}
