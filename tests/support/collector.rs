//! An OTLP receiver, for gRPC and HTTP on one port.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::routing::post;
use bytes::Bytes;
use opentelemetry_proto::tonic::{
    collector::trace::v1::{
        ExportTraceServiceRequest, ExportTraceServiceResponse,
        trace_service_server::{TraceService, TraceServiceServer},
    },
    common::v1::{KeyValue, any_value::Value},
    trace::v1::span::SpanKind,
};
use prost::Message;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use tonic::{
    Request, Response, Status,
    service::Routes,
    transport::{Certificate, Identity, Server, ServerTlsConfig, server::TcpIncoming},
};

use super::{certificates::Certificates, eventually};

#[derive(Clone, Debug)]
pub struct Span {
    pub name: String,
    pub kind: SpanKind,
    pub trace: String,
    pub id: String,
    pub parent: String,
    /// The ids of spans.
    pub links: Vec<String>,
    pub started: Duration,
    pub ended: Duration,
    /// With those of its resource.
    attributes: BTreeMap<String, String>,
}

impl Span {
    /// Empty if it has none.
    pub fn get(&self, attribute: &str) -> &str {
        self.attributes.get(attribute).map_or("", String::as_str)
    }
}

/// By id.
#[derive(Clone, Default)]
pub struct Spans(BTreeMap<String, Span>);

impl Spans {
    pub fn all(&self) -> impl Iterator<Item = &Span> {
        self.0.values()
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Span> {
        self.all().filter(move |span| span.name == name)
    }

    /// The end of a line of parents and children from `root` down, written as `service: name > service: name`.
    /// The service may be left out.
    pub fn descend<'a>(&'a self, root: &'a Span, line: &str) -> Option<&'a Span> {
        let (first, rest) = line.split_once(" > ").unwrap_or((line, ""));
        let (service, name) = first.split_once(": ").unwrap_or(("", first));
        let mut children = self.all().filter(|span| {
            (&span.trace, &span.parent, &*span.name) == (&root.trace, &root.id, name)
                && span.get("service.name").ends_with(service)
        });
        children.find_map(|child| if rest.is_empty() { Some(child) } else { self.descend(child, rest) })
    }
}

pub struct Collector {
    pub endpoint: String,
    inbox: Inbox,
    _server: AbortOnDropHandle<()>,
}

impl Collector {
    /// With certificates, it wants one from its clients too.
    pub async fn start(tls: Option<&Certificates>) -> Self {
        let (listener, inbox) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Inbox::default());
        let endpoint = format!("http{}://{}", tls.map_or("", |_| "s"), listener.local_addr().unwrap());
        let over_http = inbox.clone();
        let routes = Routes::new(TraceServiceServer::new(inbox.clone())).into_axum_router().route(
            "/v1/traces",
            post(async move |body: Bytes| over_http.take(Message::decode(body).unwrap())),
        );
        let mut server = Server::builder().accept_http1(true);
        if let Some(files) = tls {
            let config = ServerTlsConfig::new()
                .identity(Identity::from_pem(files.read("server.pem"), files.read("server.key")))
                .client_ca_root(Certificate::from_pem(files.read("ca.pem")));
            server = server.tls_config(config).unwrap();
        }
        let serve = server.add_routes(routes.into()).serve_with_incoming(TcpIncoming::from(listener));
        Self {
            endpoint,
            inbox,
            _server: AbortOnDropHandle::new(tokio::spawn(async { serve.await.unwrap() })),
        }
    }

    pub fn spans(&self) -> Spans {
        self.inbox.0.lock().unwrap().clone()
    }

    pub async fn until<T>(&self, what: &str, look: impl Fn(&Spans) -> Option<T>) -> T {
        eventually(what, async || look(&self.inbox.0.lock().unwrap())).await
    }
}

#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<Spans>>);

impl Inbox {
    fn take(&self, request: ExportTraceServiceRequest) {
        for batch in request.resource_spans {
            let resource = batch.resource.unwrap().attributes;
            for span in batch.scope_spans.into_iter().flat_map(|scope| scope.spans) {
                let span = Span {
                    kind: span.kind(),
                    name: span.name,
                    trace: hex::encode(span.trace_id),
                    id: hex::encode(span.span_id),
                    parent: hex::encode(span.parent_span_id),
                    links: span.links.iter().map(|link| hex::encode(&link.span_id)).collect(),
                    started: Duration::from_nanos(span.start_time_unix_nano),
                    ended: Duration::from_nanos(span.end_time_unix_nano),
                    attributes: resource.iter().chain(&span.attributes).map(as_text).collect(),
                };
                self.0.lock().unwrap().0.insert(span.id.clone(), span);
            }
        }
    }
}

fn as_text(attribute: &KeyValue) -> (String, String) {
    let text = match attribute.value.clone().unwrap().value.unwrap() {
        Value::StringValue(text) => text,
        Value::BoolValue(truth) => truth.to_string(),
        Value::IntValue(number) => number.to_string(),
        Value::DoubleValue(number) => number.to_string(),
        other => panic!("{} is {other:?}", attribute.key),
    };
    (attribute.key.clone(), text)
}

#[tonic::async_trait]
impl TraceService for Inbox {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        self.take(request.into_inner());
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}
