//! Sends spans to a collector, as the standard `OTEL_*` variables say.

mod queue;
mod transport;

use std::{env, time::Duration};

use opentelemetry::{KeyValue, trace::TracerProvider};
use opentelemetry_sdk::{
    Resource,
    resource::EnvResourceDetector,
    trace::{self, IdGenerator, RandomIdGenerator, SdkTracer, SdkTracerProvider},
};

use crate::{
    Error,
    spans::{SAMPLER, Sampler},
};

const DEFAULT_SHARE: f64 = 0.01;
/// How long a process that is stopping waits for the collector to take the last spans.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

/// Sends the last spans when it is dropped, which blocks.
pub struct Export(SdkTracerProvider);

impl Export {
    /// `None` if there is no endpoint, or traces are turned off.
    pub(crate) fn from_environment(service: &str) -> Result<Option<Self>, Error> {
        let is_on = choice("OTEL_SDK_DISABLED", &["false", "true"])? == "false"
            && choice("OTEL_TRACES_EXPORTER", &["otlp", "none"])? == "otlp"
            && !variable("OTEL_TRACES_SAMPLER").is_some_and(|it| it.eq_ignore_ascii_case("always_off"));
        let Some(endpoint) = transport::setting("ENDPOINT").filter(|_| is_on) else { return Ok(None) };
        let share = sampled_share()?;
        let provider = SdkTracerProvider::builder()
            .with_resource(resource(service))
            // `Parent` has made the choice by the time that a span exists.
            .with_sampler(trace::Sampler::AlwaysOn)
            .with_span_processor(queue::Queue::before(transport::exporter(endpoint)?)?)
            .build();
        let export = Self(provider);
        SAMPLER.get_or_init(|| Sampler::new(export.tracer(), share));
        Ok(Some(export))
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

/// An empty variable counts as unset, as the standard has it.
fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The first of `known` is the default.
fn choice(name: &str, known: &[&'static str]) -> Result<&'static str, Error> {
    let Some(value) = variable(name) else { return Ok(known[0]) };
    let chosen = known.iter().copied().find(|it| it.eq_ignore_ascii_case(&value));
    chosen.ok_or_else(|| Error::Setting(name.into(), format!("{value:?} is not one of {}", known.join(", "))))
}

fn number(name: &str) -> Result<Option<u32>, Error> {
    let parse = |text: String| {
        let number = text.parse().ok().filter(|&number| number > 0);
        number.ok_or_else(|| Error::Setting(name.into(), format!("{text:?} is not a whole number above 0")))
    };
    variable(name).map(parse).transpose()
}

fn sampled_share() -> Result<Option<f64>, Error> {
    const ARGUMENT: &str = "OTEL_TRACES_SAMPLER_ARG";
    let samplers = [
        "parentbased_traceidratio",
        "parentbased_always_on",
        "parentbased_always_off",
        "traceidratio",
        "always_on",
        "always_off",
    ];
    match (choice("OTEL_TRACES_SAMPLER", &samplers)?.trim_start_matches("parentbased_"), variable(ARGUMENT)) {
        ("always_on", _) => Ok(Some(1.0)),
        ("always_off", _) => Ok(None),
        (_, None) => Ok(Some(DEFAULT_SHARE)),
        (_, Some(text)) => match text.parse() {
            Ok(share @ 0.0..=1.0) => Ok(Some(share)),
            _ => Err(Error::Setting(ARGUMENT.into(), format!("{text:?} is not a number from 0 to 1"))),
        },
    }
}

/// Later attributes replace earlier ones.
fn resource(service: &str) -> Resource {
    let own = [
        KeyValue::new("service.namespace", "marchland"),
        KeyValue::new("service.version", env!("CARGO_PKG_VERSION")),
        KeyValue::new("service.instance.id", RandomIdGenerator::default().new_trace_id().to_string()),
        KeyValue::new("process.pid", i64::from(std::process::id())),
    ];
    Resource::builder()
        .with_service_name(format!("marchland-{service}"))
        .with_attributes(own.into_iter().chain(variable("HOSTNAME").map(|it| KeyValue::new("host.name", it))))
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(variable("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name)))
        .build()
}
