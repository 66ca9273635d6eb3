use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, RandomState},
    io,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{StreamExt, stream::BoxStream};
use marchland_cluster_proto::{StepRequest, StepResponse, physics_service_client::PhysicsServiceClient};
use tokio::{
    net::lookup_host,
    sync::{mpsc, watch},
    time::sleep,
};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::transport::{Channel, Endpoint, Uri};

use super::Physics;

const TIMEOUT: Duration = Duration::from_secs(2);
const RESOLVE_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an address like HOST:PORT")]
pub struct InvalidAddress(String);

/// Physics services over gRPC. New scenes go in turn to each that is up, so a lost scene reopens on another.
///
/// A name stands for all of its addresses. A balancer in between would spread connections, of which a node
/// has one, rather than scenes.
pub struct GrpcPhysics {
    /// `None` until the names have first been looked up.
    services: watch::Receiver<Option<Services>>,
    opened: AtomicUsize,
    _resolving: AbortOnDropHandle<()>,
}

type Services = BTreeMap<SocketAddr, Arc<Service>>;

struct Service {
    address: SocketAddr,
    client: PhysicsServiceClient<Channel>,
    /// So that an outage is reported once, not by every region at every try.
    is_down: AtomicBool,
}

impl GrpcPhysics {
    /// Connects when a scene is first opened.
    pub fn new(names: &[String]) -> Result<Self, InvalidAddress> {
        Self::with_resolver(names, async |name| Ok(lookup_host(name).await?.collect()))
    }

    pub fn with_resolver<F: Future<Output = io::Result<Vec<SocketAddr>>> + Send + 'static>(
        names: &[String],
        resolve: impl Fn(String) -> F + Send + 'static,
    ) -> Result<Self, InvalidAddress> {
        let has_port = |name: &String| {
            name.parse::<Uri>().is_ok_and(|uri| uri.scheme().is_none() && uri.port().is_some())
        };
        if let Some(name) = names.iter().find(|name| !has_port(name)) {
            return Err(InvalidAddress(name.clone()));
        }
        let (sender, services) = watch::channel(None);
        let _resolving = AbortOnDropHandle::new(tokio::spawn(follow(names.to_vec(), resolve, sender)));
        // Or every node would give its first scene to the same service.
        let opened = AtomicUsize::new(RandomState::new().hash_one(()) as usize);
        Ok(Self { services, opened, _resolving })
    }
}

/// A name that cannot be looked up keeps its last addresses, so that an outage of DNS is not one of physics.
async fn follow<F: Future<Output = io::Result<Vec<SocketAddr>>>>(
    names: Vec<String>,
    resolve: impl Fn(String) -> F,
    services: watch::Sender<Option<Services>>,
) {
    let (mut addresses, mut failing) = (BTreeMap::new(), BTreeSet::new());
    loop {
        for name in &names {
            match resolve(name.clone()).await {
                Ok(found) => drop((addresses.insert(name, found), failing.remove(name))),
                Err(cause) if failing.insert(name) => {
                    tracing::warn!(name, %cause, "physics cannot be looked up")
                }
                Err(_) => {}
            }
        }
        services.send_modify(|services| {
            let known = services.take().unwrap_or_default();
            let service = |&at| (at, known.get(&at).cloned().unwrap_or_else(|| Arc::new(Service::at(at))));
            *services = Some(addresses.values().flatten().map(service).collect());
        });
        sleep(RESOLVE_INTERVAL).await;
    }
}

impl Physics for GrpcPhysics {
    fn open(&self, requests: mpsc::Receiver<StepRequest>) -> BoxStream<'static, StepResponse> {
        let (mut services, turn) = (self.services.clone(), self.opened.fetch_add(1, Relaxed));
        let call = async move {
            let service = choose(services.wait_for(Option::is_some).await.ok()?.as_ref()?, turn)?;
            service.call(requests).await
        };
        let responses = futures_util::stream::once(call).filter_map(std::future::ready).flatten();
        tokio_stream::StreamExt::map_while(responses, Result::ok).boxed()
    }
}

fn choose(services: &Services, turn: usize) -> Option<Arc<Service>> {
    let (down, up): (Vec<_>, Vec<_>) = services.values().cloned().partition(|it| it.is_down.load(Relaxed));
    if !up.is_empty() {
        // An empty scene finds out whether a service is back, at no region's expense.
        for service in &down {
            let service = Arc::clone(service);
            tokio::spawn(async move { service.call(mpsc::channel(1).1).await });
        }
    }
    let choices = if up.is_empty() { down } else { up };
    choices.get(turn.checked_rem(choices.len())?).cloned()
}

impl Service {
    fn at(address: SocketAddr) -> Self {
        // Without the scope of an IPv6 address, which a URI cannot hold.
        let uri = format!("http://{}", SocketAddr::new(address.ip(), address.port()));
        let channel = Endpoint::from_shared(uri)
            .expect("an IP address and a port make a URI")
            .connect_timeout(TIMEOUT)
            .http2_keep_alive_interval(TIMEOUT)
            .keep_alive_timeout(TIMEOUT);
        Self {
            address,
            client: PhysicsServiceClient::new(channel.connect_lazy()),
            is_down: AtomicBool::new(false),
        }
    }

    async fn call(&self, requests: mpsc::Receiver<StepRequest>) -> Option<tonic::Streaming<StepResponse>> {
        let call = self.client.clone().step(ReceiverStream::new(requests)).await;
        let address = self.address;
        match (&call, self.is_down.swap(call.is_err(), Relaxed)) {
            (Err(status), false) => {
                tracing::warn!(%address, cause = status.message(), "playing on without physics")
            }
            (Ok(_), true) => tracing::info!(%address, "physics is back"),
            _ => {}
        }
        call.ok().map(tonic::Response::into_inner)
    }
}
