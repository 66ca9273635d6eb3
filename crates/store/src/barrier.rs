//! Waits once for many callers.
//!
//! A primary shows a write to every reader before any replica has it, so reads must wait as writes do. Replication is
//! one ordered stream, so one wait covers all that the primary had answered before it began.
//!
//! Any caller drives the wait. With a lock, one whose task has turned to something else would hold up all the others.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, WeakShared},
};

use crate::StoreError;

type Round = WeakShared<BoxFuture<'static, Result<(), StoreError>>>;

/// The latest round, and whether it has begun.
#[derive(Default)]
pub struct Barrier(Mutex<Option<(Round, Arc<AtomicBool>)>>);

impl Barrier {
    /// Returns the outcome of a wait that has begun after this call: its own, or another caller's. One runs at a time. Safe to cancel.
    pub async fn pass<F>(&self, wait: impl FnOnce() -> F) -> Result<(), StoreError>
    where
        F: Future<Output = Result<(), StoreError>> + Send + 'static,
    {
        let round = {
            let mut latest = self.0.lock().unwrap();
            match latest
                .as_ref()
                .and_then(|(round, has_begun)| Some((round.upgrade()?, has_begun.load(SeqCst))))
            {
                Some((round, false)) => round,
                before => {
                    let (wait, has_begun) = (wait(), Arc::new(AtomicBool::new(false)));
                    let mark = Arc::clone(&has_begun);
                    let round = async move {
                        if let Some((before, _)) = before {
                            let _ = before.await;
                        }
                        mark.store(true, SeqCst);
                        wait.await
                    };
                    let round = round.boxed().shared();
                    *latest = round.downgrade().zip(Some(has_begun));
                    round
                }
            }
        };
        round.await
    }
}

#[cfg(test)]
mod tests {
    use std::{pin::pin, sync::atomic::AtomicU32, time::Duration};

    use futures_util::future::join;
    use tokio::time::{sleep, timeout};

    use super::*;

    #[tokio::test]
    async fn callers_share_the_next_wait_and_one_that_is_not_polled_holds_up_nobody() {
        let (barrier, waits) = (Barrier::default(), Arc::new(AtomicU32::new(0)));
        let pass = || {
            let waits = Arc::clone(&waits);
            barrier.pass(async move || {
                waits.fetch_add(1, SeqCst);
                sleep(Duration::from_millis(1)).map(Ok).await
            })
        };
        let mut parked = pin!(pass());
        assert!(parked.as_mut().now_or_never().is_none());
        let passed = timeout(Duration::from_secs(60), join(pass(), pass())).await;
        assert_eq!((passed, waits.load(SeqCst)), (Ok((Ok(()), Ok(()))), 2));
    }
}
