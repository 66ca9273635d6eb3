//! Waits until no failover can take back what a primary has answered.
//!
//! Every replica that is connected must have it. One that is not connected is behind, and a Sentinel promotes the one that is
//! furthest ahead. So the dangers are a replica that has left to become the primary, and having none while one could be promoted.
//! The Sentinels are asked about both whenever the roster changes, or is empty.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use redis::{RedisError, aio::MultiplexedConnection, cmd};
use tokio::time::Instant;

use super::{
    Link, RedisStore, TIMEOUT,
    roster::{Replication, Roster},
};
use crate::StoreError;

/// How long a primary that may go on alone is not asked about replicas.
const ALONE_LIFETIME: Duration = Duration::from_secs(1);
/// Replicas are counted again between these, so that one which has gone holds nothing up for long.
const WAITS_MILLIS: [u64; 3] = [100, 400, 1000];

#[derive(Clone, Default)]
pub struct Replicas {
    /// The last roster that was found safe, and when.
    approved: Option<(Instant, Roster)>,
    /// `WAIT` holds up all that follows it on its connection.
    connection: Option<MultiplexedConnection>,
}

impl Replicas {
    fn may_be_alone(&self) -> bool {
        self.approved
            .as_ref()
            .is_some_and(|(at, roster)| roster.online.is_empty() && at.elapsed() < ALONE_LIFETIME)
    }

    fn count(&self) -> usize {
        self.approved.as_ref().map_or(0, |(_, roster)| roster.online.len())
    }
}

impl RedisStore {
    /// Waits until the replicas have all that the link's server has answered so far.
    pub(super) async fn confirm(&self, link: &Arc<Link>) -> Result<(), StoreError> {
        if link.replicas.lock().unwrap().may_be_alone() {
            return Ok(());
        }
        let wait = || {
            let (store, link) = (self.clone(), Arc::clone(link));
            async move {
                let mut replicas = link.replicas.lock().unwrap().clone();
                let outcome = store.await_replicas(&link, &mut replicas).await;
                *link.replicas.lock().unwrap() = replicas;
                outcome
            }
        };
        link.barrier.pass(wait).await
    }

    async fn await_replicas(&self, link: &Link, replicas: &mut Replicas) -> Result<(), StoreError> {
        let mut count = replicas.count();
        if count == 0 {
            count = self.approve(link, replicas, self.roster(link).await?).await?;
        }
        if count == 0 {
            return Ok(());
        }
        let mut connection = match replicas.connection.clone() {
            Some(connection) => connection,
            None => replicas.connection.insert(self.second_connection(link).await?).clone(),
        };
        // `WAIT` speaks for its own connection's last write. This one reaches replicas, and no disk.
        let mut commands = redis::pipe();
        commands.cmd("PUBLISH").arg(self.key("barrier")).arg("").ignore();
        for millis in WAITS_MILLIS {
            // `WAIT` does not say which replicas it has counted, so the roster is read with it.
            commands
                .cmd("WAIT")
                .arg(count)
                .arg(millis)
                .cmd("INFO")
                .arg("replication")
                .cmd("INFO")
                .arg("stats");
            let answer = commands.query_async(&mut connection).await;
            let (have_it, replication, stats): (usize, String, String) =
                answer.map_err(|cause| self.failed(link, cause))?;
            count = self.approve(link, replicas, Replication(replication + &stats).roster()).await?;
            if have_it >= count {
                return Ok(());
            }
            commands.clear();
        }
        Err(link.complaint("a replica is over a second behind"))
    }

    async fn roster(&self, link: &Link) -> Result<Option<Roster>, StoreError> {
        match Replication::of(&mut link.connection.clone()).await {
            Ok(replication) => Ok(replication.roster()),
            Err(cause) if cause.code() != Some("NOPERM") => Err(self.failed(link, cause)),
            Err(_) if self.accepts_data_loss => Ok(Some(Roster::default())),
            Err(_) => Err(link.complaint("it does not tell whether it has replicas: give this user `+info`")),
        }
    }

    /// Fails if a failover could lose what the replicas on the roster have. Returns how many to wait for.
    async fn approve(
        &self,
        link: &Link,
        replicas: &mut Replicas,
        roster: Option<Roster>,
    ) -> Result<usize, StoreError> {
        let roster = roster.ok_or_else(|| self.failed(link, "it is a read only replica"))?;
        let (before, count) = (replicas.approved.as_ref().map(|(_, roster)| roster), roster.online.len());
        if let Some(sentinels) = self.sentinels.as_ref().filter(|_| count == 0 || before != Some(&roster)) {
            let report = sentinels.ask(&self.access).await?;
            if report.server(&self.server).addr() != link.server.addr() {
                return Err(self.failed(link, "it is no longer the primary"));
            }
            let has_lost_one = before.is_some_and(|before| before.departures != roster.departures);
            report.check(&roster, has_lost_one).map_err(|cause| link.complaint(cause))?;
        }
        if replicas.count() != count {
            tracing::info!(replicas = count, "every answer of Redis waits for its replicas");
        }
        replicas.approved = Some((Instant::now(), roster));
        Ok(count)
    }

    /// Checks that it reaches the link's own server, since the host name may have moved to another.
    async fn second_connection(&self, link: &Link) -> Result<MultiplexedConnection, StoreError> {
        let open = async {
            let mut second = tokio::time::timeout(TIMEOUT, self.access.connect(&link.server, 2 * TIMEOUT))
                .await
                .map_err(std::io::Error::from)??;
            let [one, other] =
                [Replication::of(&mut link.connection.clone()).await?, Replication::of(&mut second).await?];
            let is_alike =
                ["role", "master_replid"].into_iter().all(|name| one.field(name) == other.field(name));
            Ok::<_, RedisError>(is_alike.then_some(second))
        };
        let second = open.await.map_err(|cause| self.failed(link, cause))?;
        second.ok_or_else(|| self.failed(link, "its address has moved to another server"))
    }

    /// A sentence, if a failover could lose what this has waited for.
    pub(super) async fn failover_risk(&self, link: &Link) -> Result<Option<&'static str>, StoreError> {
        if let Some(sentinels) = &self.sentinels {
            let report = sentinels.ask(&self.access).await?;
            if report.candidates().count() == 1 {
                tracing::warn!(
                    "Redis has one replica. Give it two, or a second fault may promote a server that has not caught up after the first"
                );
            }
            let priorities =
                BTreeSet::from_iter(report.candidates().filter(|it| it.is_up).map(|it| it.priority));
            return Ok((priorities.len() > 1).then_some("Its Sentinels may promote a replica that is behind: give all the same `replica-priority`, or 0"));
        }
        let mut connection = link.connection.clone();
        let has_replicas = self.roster(link).await.is_ok_and(|it| it.is_some_and(|it| !it.online.is_empty()));
        // A managed service does not tell, and stops its old primary by itself.
        let least: Result<(String, u64), _> =
            cmd("CONFIG").arg(&["GET", "min-replicas-to-write"]).query_async(&mut connection).await;
        Ok((has_replicas && least.is_ok_and(|(_, least)| least == 0)).then_some(
            "It would go on taking writes after a replica has taken its place: name its Sentinels in --redis, or set `min-replicas-to-write 1`",
        ))
    }
}
