//! Keeps a process's clock in step with the store's, and so also knows whether the store answers.

use marchland_clock::{Clock, Reading};
use marchland_store::StoreError;
use tokio::{sync::watch, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use crate::WorldStore;

pub struct Timekeeper {
    state: watch::Receiver<Result<Clock, StoreError>>,
    _task: AbortOnDropHandle<()>,
}

impl Timekeeper {
    pub fn start(world: WorldStore) -> Self {
        let (sender, state) = watch::channel(Err(StoreError("connecting to the store".into())));
        Self { state, _task: AbortOnDropHandle::new(tokio::spawn(keep_time(world, sender))) }
    }

    /// Waits until the store answers.
    pub async fn clock(&self) -> Clock {
        let mut state = self.state.clone();
        let answered = state.wait_for(Result::is_ok).await.expect("the task lives as long as `self`");
        answered.clone().expect("just checked")
    }

    /// Why the store cannot be used, if it cannot.
    pub fn status(&self) -> Result<(), String> {
        self.state.borrow().as_ref().map(drop).map_err(StoreError::to_string)
    }
}

async fn keep_time(world: WorldStore, state: watch::Sender<Result<Clock, StoreError>>) {
    let mut clock = None;
    loop {
        let asked = Instant::now();
        let now = world.store.read(&[]).await.map(|snapshot| {
            let reading = Reading { asked, time: snapshot.time, answered: Instant::now() };
            let clock = clock.get_or_insert_with(|| Clock::new(reading));
            clock.correct(reading);
            clock.clone()
        });
        match (state.send_replace(now.clone()), now) {
            (Err(_), Ok(_)) => tracing::info!("connected to the store"),
            (before, Err(cause)) if before.as_ref().err() != Some(&cause) => {
                tracing::warn!("waiting for {cause}")
            }
            _ => {}
        }
        world.next_poll().await;
    }
}
