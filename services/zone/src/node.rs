//! The node's heartbeat: survey, renew the lease, and start the regions that fall to this node.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use marchland_durability::{Error, NodeId, Survey};
use marchland_space::{Random, RegionId};
use tokio::{
    sync::{Notify, watch},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, info_span};

use crate::{
    ZoneNode,
    placement::{HEARTBEAT, Placement},
    region::{self, News},
};

/// How long regions get for their last commit. It runs out only if the store is away.
const SAVE_TIMEOUT: Duration = Duration::from_secs(10);
/// However many nudges come, surveys stay this far apart.
const SURVEY_GAP: Duration = Duration::from_millis(20);

impl ZoneNode {
    /// Runs until `stop`, then saves every region and gives up its lease. Returns whether all were saved.
    pub async fn run(self, stop: CancellationToken) -> bool {
        let mut random = Random::new(self.seed);
        let id = format!("{:016x}", random.next_u64());
        tracing::info!(node = id, "the zone node is running");
        let nudged = Arc::new(Notify::new());
        let _nudges = self.network.on_nudge(Arc::clone(&nudged));
        let placement = Placement::new(id.clone());
        let mut node = Node {
            seams: Arc::new(self),
            id,
            random,
            placement,
            regions: BTreeMap::new(),
            tasks: JoinSet::new(),
            stop,
        };

        let mut failing = false;
        loop {
            match (node.beat().await, failing) {
                (Err(cause), false) => {
                    tracing::warn!(%cause, "the lease cannot be renewed");
                    failing = true;
                }
                (beat, _) => failing = beat.is_err(),
            }
            sleep(SURVEY_GAP).await;
            if node
                .stop
                .run_until_cancelled(timeout(HEARTBEAT - SURVEY_GAP, nudged.notified()))
                .await
                .is_none()
            {
                return node.retire().await;
            }
        }
    }
}

struct Node {
    seams: Arc<ZoneNode>,
    id: NodeId,
    random: Random,
    placement: Placement,
    /// A region that has ended, for any reason, has closed its channel.
    regions: BTreeMap<RegionId, watch::Sender<News>>,
    /// Dropping the node ends its regions.
    tasks: JoinSet<()>,
    stop: CancellationToken,
}

impl Node {
    async fn beat(&mut self) -> Result<(), Error> {
        while let Some(ended) = self.tasks.try_join_next() {
            if let Err(cause) = ended {
                tracing::error!(%cause, "a region crashed, and will be loaded again");
            }
        }
        self.regions.retain(|_, news| !news.is_closed());

        let store = &self.seams.lease_store;
        let mut survey = store.survey(&Vec::from_iter(self.regions.keys().copied())).await?;
        // A node that the bus does not reach would run regions that nobody can play in.
        let capacity = if self.seams.network.status().is_ok() { self.seams.capacity } else { 0 };
        let lease = store.renew_lease(&self.id, survey.time, capacity).await?;
        survey.leases.insert(self.id.clone(), lease);
        self.placement.renewed(survey.time);
        for node in self.placement.expired(&survey) {
            if store.evict(&node, &survey.leases[&node]).await? {
                tracing::warn!(node, "a zone node's lease has run out");
                survey.leases.remove(&node);
            }
        }

        self.pass_on_news(&survey);
        for region in self.placement.claims(&survey) {
            if !self.regions.contains_key(&region) && !self.stop.is_cancelled() {
                self.start(region);
            }
        }
        Ok(())
    }

    fn pass_on_news(&self, survey: &Survey) {
        for (region, news) in &self.regions {
            let epoch = survey.owners.get(region).map_or(0, |owner| owner.epoch);
            news.send_replace(News { epoch, mail_head: survey.mail_heads.get(region).copied().unwrap_or(0) });
        }
    }

    fn start(&mut self, region: RegionId) {
        let (sender, news) = watch::channel(News::default());
        self.regions.insert(region, sender);
        let life = region::run(
            Arc::clone(&self.seams),
            self.id.clone(),
            region,
            self.random.next_u64(),
            news,
            self.stop.clone(),
        );
        self.tasks.spawn_on(life.instrument(info_span!("region", %region)), &self.seams.tick_runtime);
    }

    async fn retire(mut self) -> bool {
        let all_ended = async { while self.tasks.join_next().await.is_some() {} };
        let saved = timeout(SAVE_TIMEOUT, all_ended).await.is_ok();
        self.tasks.shutdown().await;
        match self.seams.lease_store.resign(&self.id).await {
            Ok(()) => self.seams.network.nudge_nodes(),
            Err(cause) => tracing::warn!(%cause, "the lease could not be given up, and will run out"),
        }
        saved
    }
}
