//! Asks running regions, and tells zone nodes, over the bus.

use std::{collections::BTreeMap, time::Duration};

use bytes::Bytes;
use marchland_bus::{Inbox, Topic};
use marchland_cluster_proto::{
    NodeOrder, Probe, ProbeAnswer, envelope::Body, node_order::Order, probe::Question,
};
use marchland_durability::Survey;
use marchland_space::RegionId;
use tokio::time::{Instant, sleep, timeout_at};

use crate::{Admin, Answer, refusal::Refusal};

/// For a region to begin to answer. One that is loading, or far behind, takes longer.
pub const PATIENCE: Duration = Duration::from_secs(1);
/// Room for the pages of the largest answer, beside one page from each region.
const SPARE_PAGES: usize = 32;
const ORDER_INTERVAL: Duration = Duration::from_millis(200);
const ORDER_TIMEOUT: Duration = Duration::from_secs(10);

impl Admin {
    /// Each answer that has come whole in time, or why the region has none.
    pub(crate) async fn probe(
        &self,
        regions: &[RegionId],
        question: Question,
        patience: Duration,
    ) -> Answer<BTreeMap<RegionId, Result<Bytes, String>>> {
        let (asker, deadline) = (getrandom::u64().map_err(Refusal::internal)?, Instant::now() + patience);
        let (sender, mut inbox) = Inbox::with_room_for(regions.len() + SPARE_PAGES);
        let _subscription = self.network.subscribe(Topic::Answers(asker), &sender);
        for &region in regions {
            self.network
                .send(Topic::Inbox(region), Body::Probe(Probe { asker, question: Some(question.clone()) }));
        }

        let (mut begun, mut answers) = (BTreeMap::<RegionId, Vec<Bytes>>::new(), BTreeMap::new());
        while answers.len() < regions.len()
            && let Ok(Some(received)) = timeout_at(deadline, inbox.recv()).await
        {
            let Some(Body::ProbeAnswer(ProbeAnswer { region, page, pages, data, refusal })) = received.open()
            else {
                continue;
            };
            let Ok(region) = region.parse() else { continue };
            let so_far = begun.entry(region).or_default();
            so_far.extend((so_far.len() == page as usize).then_some(data));
            if so_far.len() == pages as usize {
                answers.insert(
                    region,
                    if refusal.is_empty() { Ok(so_far.concat().into()) } else { Err(refusal) },
                );
            }
        }
        Ok(answers)
    }

    /// Those that do not answer are left out.
    pub(crate) async fn probe_all<T: prost::Message + Default>(
        &self,
        regions: &[RegionId],
        question: Question,
    ) -> Answer<BTreeMap<RegionId, T>> {
        let answers = self.probe(regions, question, PATIENCE).await?.into_iter();
        Ok(answers.filter_map(|(region, answer)| Some((region, T::decode(answer.ok()?).ok()?))).collect())
    }

    /// Repeats the order until a survey shows that it has been followed, and returns that.
    pub(crate) async fn order(
        &self,
        order: impl Fn(&Survey) -> Answer<Option<(String, Order)>>,
    ) -> Answer<Survey> {
        let deadline = Instant::now() + ORDER_TIMEOUT;
        while Instant::now() < deadline {
            let survey = self.store.survey().await?;
            let Some((node, order)) = order(&survey)? else { return Ok(survey) };
            self.network.send(Topic::Nodes, Body::NodeOrder(NodeOrder { node, order: Some(order) }));
            sleep(ORDER_INTERVAL).await;
        }
        Err(Refusal::unavailable("the zone nodes have not done it in time; they may yet"))
    }
}
