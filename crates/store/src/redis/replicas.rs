//! Waits until no failover can take back what a primary has answered.
//!
//! Every replica that is connected must have it. One that is not connected is behind, and a Sentinel promotes the one that is
//! furthest ahead. So the dangers are a replica that has left to become the primary, and having none while one could be promoted.

use std::{sync::Arc, time::Duration};

use redis::{RedisError, aio::MultiplexedConnection, cmd};
use tokio::time::Instant;

use super::{Link, RedisStore, TIMEOUT, settings};
use crate::StoreError;

const COUNT_LIFETIME: Duration = Duration::from_secs(1);
/// Replicas are counted again between these, so that one which has gone holds nothing up for long.
const WAITS_MILLIS: [u64; 3] = [100, 400, 1000];

#[derive(Clone, Default)]
pub struct Replicas {
    counted: Option<(Instant, u64)>,
    /// As of that count. A replica may join, be promoted and leave between two counts that are the same.
    departures: u64,
    /// `WAIT` holds up all that follows it on its connection.
    connection: Option<MultiplexedConnection>,
}

impl Replicas {
    fn count(&self) -> Option<u64> {
        self.counted.filter(|(at, _)| at.elapsed() < COUNT_LIFETIME).map(|(_, count)| count)
    }
}

/// What `INFO` says of replication.
struct Replication(String);

impl Replication {
    async fn of(connection: &mut MultiplexedConnection) -> Result<Self, RedisError> {
        cmd("INFO").query_async(connection).await.map(Self)
    }

    fn field(&self, name: &str) -> Option<&str> {
        settings::info_field(&self.0, name)
    }

    fn online(&self) -> u64 {
        self.0.lines().filter(|line| line.starts_with("slave") && line.contains("state=online")).count()
            as u64
    }

    /// Changes whenever a replica disconnects.
    fn departures(&self) -> u64 {
        let number = |name| self.field(name).and_then(|it| it.parse::<u64>().ok()).unwrap_or(0);
        (number("sync_full") + number("sync_partial_ok")).wrapping_sub(number("connected_slaves"))
    }
}

impl RedisStore {
    /// Waits until the replicas have all that the link's server has answered so far.
    pub(super) async fn confirm(&self, link: &Arc<Link>) -> Result<(), StoreError> {
        if link.replicas.lock().unwrap().count() == Some(0) {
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
        let mut count = match replicas.count() {
            Some(count) => count,
            None => self.count_replicas(link, replicas).await?,
        };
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
            let answer = commands.cmd("WAIT").arg(count).arg(millis).query_async(&mut connection).await;
            let (have_it,): (u64,) = answer.map_err(|cause| self.failed(link, cause))?;
            // A server that has stalled in `WAIT` may have been replaced meanwhile.
            if have_it < count || replicas.count().is_none() {
                count = self.count_replicas(link, replicas).await?;
            }
            if have_it >= count {
                return Ok(());
            }
            commands.clear();
        }
        Err(link.complaint("a replica is over a second behind"))
    }

    async fn count_replicas(&self, link: &Link, replicas: &mut Replicas) -> Result<u64, StoreError> {
        let (count, departures) = match Replication::of(&mut link.connection.clone()).await {
            Ok(replication) if replication.field("role") != Some("master") => {
                return Err(self.failed(link, "it is a read only replica"));
            }
            Ok(replication) => (replication.online(), replication.departures()),
            Err(cause) if cause.code() != Some("NOPERM") => return Err(self.failed(link, cause)),
            Err(_) if self.accepts_data_loss => (0, 0),
            Err(_) => {
                return Err(
                    link.complaint("it does not tell whether it has replicas: give this user `+info`")
                );
            }
        };
        let before = replicas.counted.map(|(_, count)| count);
        let has_changed = before != Some(count) || departures != replicas.departures;
        if let Some(sentinels) = self.sentinels.as_ref().filter(|_| count == 0 || has_changed) {
            let report = sentinels.ask(&self.access).await?;
            let barred = report.priorities.iter().filter(|&&it| it == 0).count() as u64;
            if report.server(&self.server).addr() != link.server.addr() {
                return Err(self.failed(link, "it is no longer the primary"));
            } else if !report.is_of_a_majority && (count == 0 || before.is_some_and(|before| count < before))
            {
                return Err(link.complaint("it lacks a replica, and most Sentinels do not answer"));
            } else if count <= barred && barred < report.priorities.len() as u64 {
                return Err(link.complaint("no replica that could take its place has caught up"));
            }
        }
        if before.unwrap_or(0) != count {
            tracing::info!(replicas = count, "every answer of Redis waits for its replicas");
        }
        replicas.counted = Some((Instant::now(), count));
        replicas.departures = departures;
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
            let mut priorities = sentinels.ask(&self.access).await?.priorities;
            priorities.retain(|&it| it != 0);
            if priorities.len() == 1 {
                tracing::warn!(
                    "Redis has one replica. Give it two, or a second fault may promote a server that has not caught up after the first"
                );
            }
            let differ = priorities.iter().any(|&it| it != priorities[0]);
            return Ok(differ.then_some("Its Sentinels may promote a replica that is behind: give all the same `replica-priority`, or 0"));
        }
        let mut connection = link.connection.clone();
        let has_replicas = Replication::of(&mut connection).await.is_ok_and(|it| it.online() > 0);
        // A managed service does not tell, and stops its old primary by itself.
        let least: Result<(String, u64), _> =
            cmd("CONFIG").arg(&["GET", "min-replicas-to-write"]).query_async(&mut connection).await;
        Ok((has_replicas && least.is_ok_and(|(_, least)| least == 0)).then_some(
            "It would go on taking writes after a replica has taken its place: name its Sentinels in --redis, or set `min-replicas-to-write 1`",
        ))
    }
}
