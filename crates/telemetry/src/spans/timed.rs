use std::{borrow::Cow, time::SystemTime};

use marchland_cluster_proto::TraceContext;
use opentelemetry::{
    Context, KeyValue,
    trace::{Link, Span as _, SpanBuilder, SpanKind, Status, TraceContextExt},
};
use opentelemetry_sdk::trace::Span;
use tokio::time::Instant;

use super::{Parent, SAMPLER, to_message};

/// A span with times of its maker's choosing, which `tracing` cannot give. It is for work that turns out to
/// be worth a trace only once it has begun, or ended.
pub struct TimedSpan {
    span: Span,
    /// One moment on both clocks, shared with its children so that they stay inside it.
    start: (Instant, SystemTime),
}

impl TimedSpan {
    pub fn begin(
        parent: Parent,
        name: impl Into<Cow<'static, str>>,
        kind: SpanKind,
        at: Instant,
    ) -> Option<Self> {
        let (parent, links) = parent.resolve()?;
        let builder =
            SpanBuilder::from_name(name).with_links(links.into_iter().map(Link::with_context).collect());
        Self::start(builder.with_kind(kind), &parent, (at, SystemTime::now() - at.elapsed()))
    }

    pub fn child(&self, name: &'static str, kind: SpanKind, at: Instant) -> Option<Self> {
        let parent = Context::new().with_remote_span_context(self.span.span_context().clone());
        Self::start(SpanBuilder::from_name(name).with_kind(kind), &parent, (at, self.wall_time(at)))
    }

    pub fn trace(&self) -> TraceContext {
        to_message(self.span.span_context())
    }

    pub fn set(&mut self, attributes: impl IntoIterator<Item = KeyValue>) {
        self.span.set_attributes(attributes);
    }

    pub fn link(&mut self, other: &Self) {
        self.span.add_link(other.span.span_context().clone(), Vec::new());
    }

    /// `kind` is one of a few words, and `cause` a sentence.
    pub fn fail(&mut self, kind: &'static str, cause: &'static str) {
        self.span.set_attribute(KeyValue::new("error.type", kind));
        self.span.set_status(Status::error(cause));
    }

    pub fn end(mut self, at: Instant) {
        self.span.end_with_timestamp(self.wall_time(at));
    }

    fn start(builder: SpanBuilder, parent: &Context, start: (Instant, SystemTime)) -> Option<Self> {
        let span = builder.with_start_time(start.1).start_with_context(&SAMPLER.get()?.tracer, parent);
        Some(Self { span, start })
    }

    fn wall_time(&self, at: Instant) -> SystemTime {
        self.start.1 + (at - self.start.0)
    }
}
