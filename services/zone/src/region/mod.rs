//! The life of one region on this node: claim, load, tick, and then sleep, stop or be fenced out.

mod mailbox;
mod meters;
mod runner;

use std::{sync::Arc, time::Duration};

use marchland_bus::Topic;
use marchland_durability::{Error, NodeId};
use marchland_simulation::Region;
use marchland_space::RegionId;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use self::{mailbox::Mailbox, runner::Runner};
use crate::ZoneNode;

/// Messages that may wait for one tick. Past it the newest are dropped, and their senders repair the loss.
const INBOX: usize = 4096;
/// The pause after a load that would only fail again.
const BACK_OFF: Duration = Duration::from_secs(5);

/// What the node's last survey said of the region.
#[derive(Clone, Copy, Debug, Default)]
pub struct News {
    pub epoch: u64,
    /// It reveals letters whose copies were lost.
    pub mail_head: u64,
}

pub async fn run(
    seams: Arc<ZoneNode>,
    node: NodeId,
    id: RegionId,
    token: u64,
    news: watch::Receiver<News>,
    stop: CancellationToken,
) {
    // Subscribed first, so that nothing sent during the load is missed.
    let (sender, inbox) = mpsc::channel(INBOX);
    let neighbours = seams.game.zone(id.zone).into_iter().flat_map(|(_, layout)| layout.neighbours(id));
    let topics = neighbours.map(Topic::Border).chain([Topic::Inbox(id)]);
    let _subscriptions: Vec<_> = topics.map(|topic| seams.network.subscribe(topic, &sender)).collect();

    let failure = match seams.store.claim(id, &node, token).await {
        Ok(None) => return,
        Err(Error::Store(cause)) => return tracing::warn!(%cause, "the region could not be claimed"),
        Err(cause) => cause.to_string(),
        Ok(Some((tenure, saved))) => {
            match Region::load(&seams.game, id, saved.records, saved.mail_cursor, token) {
                Err(cause) => cause.to_string(),
                Ok(region) => {
                    let (epoch, mailbox) =
                        (tenure.load.epoch, Mailbox::new(saved.mail_cursor, saved.mail_head));
                    tracing::debug!(epoch, "loaded");
                    let ending =
                        Runner::new(seams, region, tenure, mailbox, inbox, news.clone()).run(stop).await;
                    return tracing::debug!(epoch, ?ending, "unloaded");
                }
            }
        }
    };
    tracing::error!(cause = failure, "the region cannot be loaded");
    stop.run_until_cancelled(tokio::time::sleep(BACK_OFF)).await;
}
