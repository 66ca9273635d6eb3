//! The seam on which regions compute, so that one which takes long holds up no other, and one that hangs is noticed.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    thread::available_parallelism,
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::{
    sync::{Semaphore, oneshot},
    task::spawn_blocking,
    time::{sleep, timeout},
};

/// After this long, work gives up its turn, and shares the cores with whatever comes next.
const SLICE: Duration = Duration::from_millis(10);
/// The watchdog counts its looks, not the time, so that a process which was paused blames no region.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);
const LOOKS: u32 = 30;

pub type Work = Box<dyn FnOnce() + Send>;

pub trait Workers: Send + Sync {
    /// Waits for a turn and begins the work, which may go on afterwards.
    fn start(&self, work: Work) -> BoxFuture<'_, ()>;
}

/// A thread for each piece of work, and a turn for each core.
pub struct Threads(Semaphore);

impl Default for Threads {
    fn default() -> Self {
        Self(Semaphore::new(available_parallelism().map_or(1, usize::from)))
    }
}

impl Workers for Threads {
    fn start(&self, work: Work) -> BoxFuture<'_, ()> {
        Box::pin(async {
            let _turn = self.0.acquire().await;
            let _ = timeout(SLICE, spawn_blocking(work)).await;
        })
    }
}

/// Does the work on the spot, as virtual time needs.
pub struct Inline;

impl Workers for Inline {
    fn start(&self, work: Work) -> BoxFuture<'_, ()> {
        async { work() }.boxed()
    }
}

pub(crate) struct Hung;

/// Gives up after `allowance` times the usual three seconds. If `work` panics, so does this.
pub(crate) async fn supervise<T: Send + 'static>(
    workers: &dyn Workers,
    allowance: u32,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Hung> {
    let (sender, mut outcome) = oneshot::channel();
    workers.start(Box::new(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))))).await;
    let mut is_lost = false;
    for _ in 0..LOOKS * allowance {
        tokio::select! {
            biased;
            ended = &mut outcome, if !is_lost => match ended {
                Ok(ended) => return Ok(ended.unwrap_or_else(|panic| resume_unwind(panic))),
                Err(_) => is_lost = true,
            },
            () = sleep(LOOK_INTERVAL) => {}
        }
    }
    Err(Hung)
}
