use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{StreamExt, stream::BoxStream};
use marchland_cluster_proto::{StepRequest, StepResponse, physics_service_client::PhysicsServiceClient};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::{Channel, Endpoint};

use super::Physics;

const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an address like HOST:PORT")]
pub struct InvalidAddress(String);

/// Physics services over gRPC. New scenes go in turn to each that is up, so a lost scene reopens on another.
pub struct GrpcPhysics {
    services: Vec<Arc<Service>>,
    opened: AtomicUsize,
}

struct Service {
    address: String,
    client: PhysicsServiceClient<Channel>,
    /// So that an outage is reported once, not by every region at every try.
    is_down: AtomicBool,
}

impl GrpcPhysics {
    /// Connects when a scene is first opened.
    pub fn new(addresses: &[String]) -> Result<Self, InvalidAddress> {
        let service = |address: &String| {
            let endpoint = Endpoint::from_shared(format!("http://{address}"))
                .ok()
                .filter(|it| it.uri().port().is_some());
            let endpoint = endpoint.ok_or_else(|| InvalidAddress(address.clone()))?;
            let channel = endpoint
                .connect_timeout(TIMEOUT)
                .http2_keep_alive_interval(TIMEOUT)
                .keep_alive_timeout(TIMEOUT);
            let client = PhysicsServiceClient::new(channel.connect_lazy());
            Ok(Arc::new(Service { address: address.clone(), client, is_down: AtomicBool::new(false) }))
        };
        Ok(Self {
            services: addresses.iter().map(service).collect::<Result<_, _>>()?,
            opened: AtomicUsize::new(0),
        })
    }
}

impl Physics for GrpcPhysics {
    fn open(&self, requests: mpsc::Receiver<StepRequest>) -> BoxStream<'static, StepResponse> {
        let (down, up): (Vec<_>, Vec<_>) =
            self.services.iter().cloned().partition(|it| it.is_down.load(Relaxed));
        if !up.is_empty() {
            // An empty scene finds out whether a service is back, at no region's expense.
            down.iter().cloned().for_each(|service| {
                drop(tokio::spawn(async move { service.call(mpsc::channel(1).1).await }))
            });
        }
        let mut choices = if up.is_empty() { down } else { up };
        let turn = self.opened.fetch_add(1, Relaxed).checked_rem(choices.len());
        let service = turn.map(|turn| choices.swap_remove(turn));
        let call = async move { service?.call(requests).await };
        let responses = futures_util::stream::once(call).filter_map(std::future::ready).flatten();
        tokio_stream::StreamExt::map_while(responses, Result::ok).boxed()
    }
}

impl Service {
    async fn call(&self, requests: mpsc::Receiver<StepRequest>) -> Option<tonic::Streaming<StepResponse>> {
        let call = self.client.clone().step(ReceiverStream::new(requests)).await;
        let address = &self.address;
        match (&call, self.is_down.swap(call.is_err(), Relaxed)) {
            (Err(status), false) => {
                tracing::warn!(address, cause = status.message(), "playing on without physics")
            }
            (Ok(_), true) => tracing::info!(address, "physics is back"),
            _ => {}
        }
        call.ok().map(tonic::Response::into_inner)
    }
}
