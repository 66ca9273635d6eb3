//! Which nodes are alive, which regions should run, and who runs them.

use std::collections::BTreeMap;

use bytes::Bytes;
use marchland_clock::Time;
use marchland_cluster_proto::{Lease, Ownership};
use marchland_space::RegionId;
use marchland_store::{Batch, Fields, Outcome, Query, parse_counter};
use prost::Message;

use crate::{Error, WorldStore, schema};

/// Names one run of one zone node.
pub type NodeId = String;

/// The cluster at one instant.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub time: Time,
    pub leases: BTreeMap<NodeId, Lease>,
    pub awake: Vec<RegionId>,
    pub owners: BTreeMap<RegionId, Ownership>,
    /// By region, as `Pressure` numbers them.
    pub pressures: BTreeMap<String, i32>,
    /// What the posts that wait for the backend count for.
    pub post_bytes: u64,
    /// The number of the last letter posted to each region that was asked about.
    pub mail_heads: BTreeMap<RegionId, u64>,
}

impl Survey {
    /// The regions that should be running, and have no owner with a lease.
    pub fn waiting(&self) -> impl Iterator<Item = &RegionId> {
        let is_owned =
            |region| self.owners.get(region).is_some_and(|owner| self.leases.contains_key(&owner.node));
        self.awake.iter().filter(move |&region| !is_owned(region))
    }
}

impl WorldStore {
    /// Leaves out entries that cannot be read, so that one of them cannot halt every node.
    pub async fn survey(&self, mailboxes: &[RegionId]) -> Result<Survey, Error> {
        let tables = [schema::LEASES, schema::AWAKE, schema::OWNERS, schema::PRESSURES]
            .map(|table| Query::Table(table.into()));
        let heads = mailboxes.iter().map(|&region| Query::Cell(schema::mail_head(region)));
        let queries = tables.into_iter().chain([Query::Cell(schema::post_bytes())]).chain(heads);
        let snapshot = self.store.read(&Vec::from_iter(queries)).await?;

        let mut answers = snapshot.answers.into_iter();
        let leases = readable(answers.next());
        let awake =
            answers.next().into_iter().flatten().filter_map(|(region, _)| region.parse().ok()).collect();
        let owners = readable(answers.next());
        let pressure =
            |(region, number): (String, _)| Some((region, parse_counter(&number as &Bytes)? as i32));
        let pressures = answers.next().into_iter().flatten().filter_map(pressure).collect();
        let mut numbers = answers.map(|answer| schema::number(&answer));
        let (post_bytes, mail_heads) =
            (numbers.next().unwrap_or(0), mailboxes.iter().copied().zip(numbers).collect());
        Ok(Survey { time: snapshot.time, leases, awake, owners, pressures, post_bytes, mail_heads })
    }

    /// Stamp `lease` with the time of a survey, so that it never looks fresher than it is, whatever this
    /// node's own clock says.
    pub async fn renew_lease(&self, node: &NodeId, lease: &Lease) -> Result<(), Error> {
        self.store.write(Batch::default().put(schema::lease(node), lease.encode_to_vec())).await?;
        Ok(())
    }

    /// Ends a lease that has run out, unless it has been renewed since it was `seen`.
    pub async fn evict(&self, node: &NodeId, seen: &Lease) -> Result<bool, Error> {
        let mut batch = Batch::default();
        batch.expect(schema::lease(node), Some(seen.encode_to_vec().into())).delete(schema::lease(node));
        Ok(matches!(self.store.write(&batch).await?, Outcome::Written(_)))
    }

    /// Ends this node's own lease, which frees all its regions.
    pub async fn resign(&self, node: &NodeId) -> Result<(), Error> {
        self.store.write(Batch::default().delete(schema::lease(node))).await?;
        Ok(())
    }

    /// Says that these regions should be running.
    pub async fn wake(&self, regions: &[RegionId]) -> Result<(), Error> {
        let mut batch = Batch::default();
        for &region in regions {
            batch.put(schema::awake(region), "");
        }
        self.store.write(&batch).await?;
        Ok(())
    }
}

fn readable<K: std::str::FromStr + Ord, V: schema::Stored>(table: Option<Fields>) -> BTreeMap<K, V> {
    table.iter().flatten().filter_map(|entry| entry.0.parse().ok().zip(schema::decode(entry).ok())).collect()
}
