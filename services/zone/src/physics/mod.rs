//! The physics seam, and how a region uses it without ever depending on it.

mod grpc;

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, StreamExt, stream::BoxStream};
use marchland_clock::Time;
use marchland_cluster_proto::{StepRequest, StepResponse};
use tokio::{
    sync::mpsc,
    time::{Instant, timeout},
};

pub use self::grpc::{GrpcPhysics, InvalidAddress};

/// With this many requests not yet taken, physics is too far behind to be of use.
const REQUEST_QUEUE: usize = 8;
/// After this long with no answer, not even a late one, the service may have hung, and another is tried.
const MAX_SILENCE: Duration = Duration::from_millis(500);
/// The share of a tick that physics gets to answer in. One that is far away gets more, since only an answer in time
/// lets bodies block a step or a shot.
const NEAR_SHARE: f32 = 0.2;
const FAR_SHARE: f32 = 0.7;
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
    /// When the first request since its last answer was sent.
    silent_since: Option<Instant>,
    /// It answers, but takes longer than one that is near.
    is_far: bool,
    /// Answers that have come after their ticks, oldest first.
    late: Vec<StepResponse>,
}

impl OpenScene {
    fn note_late(&mut self, response: StepResponse) {
        (self.silent_since, self.is_far) = (None, true);
        self.late.push(response);
    }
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
                Some(late) => self.scene.as_mut().expect("it has just answered").note_late(late),
                None => self.scene = None,
            }
        }
        self.scene.take_if(|scene| scene.silent_since.is_some_and(|since| since.elapsed() >= MAX_SILENCE));
        let reopens = self.scene.is_none() && now - self.opened_at >= REOPEN_AFTER;
        if reopens {
            let (requests, queue) = mpsc::channel(REQUEST_QUEUE);
            let responses = self.physics.open(queue);
            self.scene =
                Some(OpenScene { requests, responses, silent_since: None, is_far: false, late: Vec::new() });
            self.opened_at = now;
        }
        reopens
    }

    pub fn take_late(&mut self) -> impl Iterator<Item = StepResponse> {
        self.scene.iter_mut().flat_map(|scene| scene.late.drain(..))
    }

    pub async fn ask(&mut self, request: StepRequest, period: Duration) -> Option<StepResponse> {
        let (scene, tick, asked) = (self.scene.as_mut()?, request.tick, Instant::now());
        let patience = period.mul_f32(if scene.is_far { FAR_SHARE } else { NEAR_SHARE });
        scene.silent_since.get_or_insert(asked);
        let exchange = async {
            scene.requests.try_send(request).ok()?;
            loop {
                match scene.responses.next().await? {
                    response if response.tick == tick => return Some(response),
                    late => scene.note_late(late),
                }
            }
        };
        let response = timeout(patience, exchange).await.ok()?;
        if response.is_some() {
            // It has every body that the late ones have, and more recently.
            scene.late.clear();
            (scene.silent_since, scene.is_far) = (None, asked.elapsed() > period.mul_f32(NEAR_SHARE));
        } else {
            // A request that could not be sent may have held solids, so the scene can no longer be trusted.
            self.scene = None;
        }
        response
    }
}
