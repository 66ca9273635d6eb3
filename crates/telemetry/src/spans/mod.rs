//! How services make spans. Whether a trace is kept is decided once, before its first span exists, and only
//! kept traces travel in messages. So what is not sampled costs a random number at most.

mod sampler;
mod timed;

use marchland_cluster_proto::TraceContext;
use opentelemetry::{
    Context,
    propagation::{Extractor, Injector, TextMapPropagator},
    trace::{SpanContext, Status, TraceContextExt},
};
pub use opentelemetry::{KeyValue, trace::SpanKind};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

pub(crate) use self::sampler::{SAMPLER, Sampler};
pub use self::timed::TimedSpan;

/// Marks the `tracing` spans that are exported. Logs leave them out.
pub const SPAN_TARGET: &str = "marchland_span";

/// `span!(parent, "name", fields...)` makes a [`tracing::Span`], which is disabled unless the [`Parent`] is
/// sampled. It ends when it is last left or, if it was never entered, when it is dropped.
#[macro_export]
macro_rules! span {
    ($parent:expr, $($name_and_fields:tt)+) => {
        $crate::Parent::adopt($parent, || {
            ::tracing::info_span!(target: $crate::SPAN_TARGET, parent: None, $($name_and_fields)+)
        })
    };
}

/// What a span hangs from.
#[derive(Clone, Copy)]
pub enum Parent<'a> {
    /// Nothing: it begins a trace, if the sampler picks it.
    Sampled,
    /// Nothing, and it is too rare and too telling to be left to chance.
    Kept,
    /// Likewise, but it can come in floods, of which a process keeps a few each second.
    Rationed,
    /// The span that is entered, if there is one.
    Current,
    /// It continues the first of these and links the rest. If there are none, there is no span.
    Of(&'a [TraceContext]),
}

impl<'a> Parent<'a> {
    pub fn of(trace: &'a Option<TraceContext>) -> Self {
        Self::Of(trace.as_slice())
    }

    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if matches!(self, Self::Of([])) { other } else { self }
    }

    /// For [`span!`].
    pub fn adopt(self, make: impl FnOnce() -> Span) -> Span {
        let Some((parent, links)) = self.resolve() else { return Span::none() };
        let span = make();
        // It fails only for a span that has been entered.
        let _ = span.set_parent(parent);
        links.into_iter().for_each(|link| span.add_link(link));
        span
    }

    fn resolve(self) -> Option<(Context, Vec<SpanContext>)> {
        let sampler = SAMPLER.get()?;
        let root = || (Context::new(), Vec::new());
        match self {
            Self::Sampled => sampler.picks().then(root),
            Self::Kept => sampler.keeps_rare().then(root),
            Self::Rationed => sampler.draws_ration().then(root),
            Self::Current => Some((Context::current(), Vec::new())).filter(|(it, _)| it.has_active_span()),
            Self::Of(traces) => {
                let mut spans = traces.iter().map(from_message).filter(SpanContext::is_sampled);
                Some((Context::new().with_remote_span_context(spans.next()?), spans.collect()))
            }
        }
    }
}

/// What services do with the result of [`span!`].
pub trait Traced {
    /// To put in a message, so that its receiver can continue the trace.
    fn trace(&self) -> Option<TraceContext>;

    fn set(&self, key: &'static str, value: impl ToString);

    /// `kind` is one of a few words, and `cause` a sentence.
    fn fail(&self, kind: &'static str, cause: impl ToString);
}

impl Traced for Span {
    fn trace(&self) -> Option<TraceContext> {
        (!self.is_disabled()).then(|| to_message(self.context().span().span_context()))
    }

    fn set(&self, key: &'static str, value: impl ToString) {
        if !self.is_disabled() {
            self.set_attribute(key, value.to_string());
        }
    }

    fn fail(&self, kind: &'static str, cause: impl ToString) {
        self.set("error.type", kind);
        self.set_status(Status::error(cause.to_string()));
    }
}

fn to_message(span: &SpanContext) -> TraceContext {
    let mut headers = Headers(TraceContext::default());
    TraceContextPropagator::new()
        .inject_context(&Context::new().with_remote_span_context(span.clone()), &mut headers);
    headers.0
}

fn from_message(trace: &TraceContext) -> SpanContext {
    let context = TraceContextPropagator::new().extract_with_context(&Context::new(), &Headers(trace));
    context.span().span_context().clone()
}

struct Headers<T>(T);

impl Injector for Headers<TraceContext> {
    fn set(&mut self, key: &str, value: String) {
        *if key == "traceparent" { &mut self.0.traceparent } else { &mut self.0.tracestate } = value;
    }
}

impl Extractor for Headers<&TraceContext> {
    fn get(&self, key: &str) -> Option<&str> {
        Some(if key == "traceparent" { &self.0.traceparent } else { &self.0.tracestate })
    }

    fn keys(&self) -> Vec<&str> {
        vec!["traceparent", "tracestate"]
    }
}
