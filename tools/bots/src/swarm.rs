//! Takes all bots through the stages of a run together.

use std::{
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::{FutureExt, future::join};
use tokio::{
    sync::{Barrier, Semaphore},
    task::JoinSet,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;

use crate::{Progress, Report, Scenario, bot, tally::Tally};

/// Up to this many bots all keep a full replica. Of more, [`SAMPLE`] do, to keep the bots cheap.
const SMALL_RUN: usize = 200;
const SAMPLE: usize = 25;
/// How many bots log in at once.
const DOORWAY: usize = 100;

#[derive(Clone, Debug)]
pub struct Plan {
    /// Bots are spread over these gateways, and resume on any.
    pub urls: Vec<String>,
    pub count: usize,
    /// From when the last bot is in. `None` plays until stopped.
    pub duration: Option<Duration>,
    pub scenario: Scenario,
}

pub struct Swarm {
    pub(crate) plan: Plan,
    /// Names are unique in a world, which other runs have been to.
    pub(crate) surname: String,
    pub(crate) started: Instant,
    pub(crate) doorway: Semaphore,
    /// Gains a permit for each bot that is in, or has failed to get in.
    pub(crate) arrivals: Semaphore,
    pub(crate) time_is_up: CancellationToken,
    /// Nobody counts until everybody's commands have settled.
    pub(crate) muster: Barrier,
    tally: Mutex<Tally>,
}

impl Swarm {
    pub fn new(plan: Plan) -> Arc<Self> {
        Arc::new(Self {
            surname: format!("{:08x}", RandomState::new().hash_one(()) as u32),
            started: Instant::now(),
            doorway: Semaphore::new(DOORWAY),
            arrivals: Semaphore::new(0),
            time_is_up: CancellationToken::new(),
            muster: Barrier::new(plan.count),
            tally: Mutex::new(Tally::new(Report {
                scenario: plan.scenario.name(),
                bots: plan.count,
                ..Report::default()
            })),
            plan,
        })
    }

    /// `stop` ends play early; the bots still settle up and count.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) -> Report {
        // A task each, so that bots that cannot keep up starve neither each other nor the end of the run.
        let bots: JoinSet<_> = (0..self.plan.count)
            .map(|index| (Arc::clone(&self), index))
            .map(async |(swarm, index)| bot::live(&swarm, index).await)
            .collect();
        let play_time = async {
            let _ = self.arrivals.acquire_many(self.plan.count as u32).await;
            sleep(self.plan.duration.unwrap_or(Duration::MAX)).await;
        };
        // If every bot has been cut off, there is nothing to wait for.
        let all_gone = CancellationToken::new();
        let umpire = all_gone
            .run_until_cancelled(stop.run_until_cancelled(play_time))
            .map(|_| self.time_is_up.cancel());
        join(bots.join_all().map(|_| all_gone.cancel()), umpire).await;
        self.tally().report(self.plan.scenario == Scenario::Economy)
    }

    pub fn progress(&self) -> Progress {
        let tally = self.tally();
        let Report { bots, handoffs, commands, .. } = tally.counts;
        Progress {
            elapsed: self.started.elapsed(),
            bots,
            playing: tally.playing,
            handoffs,
            commands,
            ack_ms_p99: tally.ack_millis(0.99),
        }
    }

    pub(crate) fn keeps_replica(&self, index: usize) -> bool {
        let Plan { count, scenario, .. } = self.plan;
        scenario == Scenario::Economy || count <= SMALL_RUN || index.is_multiple_of(count / SAMPLE)
    }

    pub(crate) fn tally(&self) -> std::sync::MutexGuard<'_, Tally> {
        self.tally.lock().unwrap()
    }
}
