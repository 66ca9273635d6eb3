//! The physics seam, and how a region uses it without ever depending on it.

mod grpc;

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, StreamExt, stream::BoxStream};
use marchland_clock::Time;
use marchland_cluster_proto::{StepRequest, StepResponse};
use tokio::{sync::mpsc, time::timeout};

pub use self::grpc::{GrpcPhysics, InvalidAddress};

/// With this many requests not yet taken, physics is too far behind to be of use.
const REQUEST_QUEUE: usize = 8;
/// After this many requests with no answer, not even a late one, the service may have hung, and another is tried.
const MAX_MISSES: u32 = 5;
const REOPEN_AFTER: Duration = Duration::from_secs(1);

pub trait Physics: Send + Sync {
    /// Opens an empty scene. The responses end if it is lost, or cannot be opened.
    fn open(&self, requests: mpsc::Receiver<StepRequest>) -> BoxStream<'static, StepResponse>;
}

/// A region's scene, reopened whenever it is lost.
pub(crate) struct Link {
    physics: Arc<dyn Physics>,
    scene: Option<OpenScene>,
    opened_at: Time,
}

struct OpenScene {
    requests: mpsc::Sender<StepRequest>,
    responses: BoxStream<'static, StepResponse>,
    misses: u32,
}

impl Link {
    pub fn new(physics: Arc<dyn Physics>) -> Self {
        Self { physics, scene: None, opened_at: Time::default() }
    }

    /// Call before each tick. Returns whether the scene is new, and so empty.
    pub fn maintain(&mut self, now: Time) -> bool {
        // Whatever waits here came too late for its tick.
        while let Some(late) = self.scene.as_mut().and_then(|scene| scene.responses.next().now_or_never()) {
            match late {
                Some(_) => self.scene.iter_mut().for_each(|scene| scene.misses = 0),
                None => self.scene = None,
            }
        }
        let reopens = self.scene.is_none() && now - self.opened_at >= REOPEN_AFTER;
        if reopens {
            let (requests, queue) = mpsc::channel(REQUEST_QUEUE);
            (self.scene, self.opened_at) =
                (Some(OpenScene { requests, responses: self.physics.open(queue), misses: 0 }), now);
        }
        reopens
    }

    pub async fn ask(&mut self, request: StepRequest, patience: Duration) -> Option<StepResponse> {
        let (scene, tick) = (self.scene.as_mut()?, request.tick);
        let exchange = async {
            scene.requests.try_send(request).ok()?;
            loop {
                match scene.responses.next().await? {
                    response if response.tick == tick => return Some(response),
                    _late => scene.misses = 0,
                }
            }
        };
        let outcome = timeout(patience, exchange).await;
        scene.misses = if outcome.is_ok() { 0 } else { scene.misses + 1 };
        // A request that could not be sent may have held solids, so the scene can no longer be trusted.
        if outcome == Ok(None) || scene.misses >= MAX_MISSES {
            self.scene = None;
        }
        outcome.ok()?
    }
}
