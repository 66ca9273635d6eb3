//! Asks Sentinels which server is the primary, and which they could put in its place.

use std::{collections::BTreeMap, io, time::Duration};

use futures_util::future::join_all;
use redis::{ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisResult};
use tokio::time::timeout;

use super::{
    RedisAccess,
    roster::{Address, Roster},
};
use crate::StoreError;

const DEFAULT_PORT: u16 = 26379;
/// How long each Sentinel has to connect and answer. One that is gone delays every query by this long.
const TIMEOUT: Duration = Duration::from_millis(400);
/// A replica that has answered no ping for this long is taken to be down, since `down-after` may be half a minute.
const SILENCE_MILLIS: u64 = 2000;

type Description = BTreeMap<String, String>;

pub struct Sentinels {
    servers: Vec<ConnectionInfo>,
    name: String,
}

pub struct Report {
    primary: Address,
    replicas: Vec<Replica>,
    /// How many Sentinels have answered, and how many have not.
    heard: usize,
    unheard: usize,
}

pub struct Replica {
    address: Address,
    /// One with 0 is never promoted.
    pub priority: u64,
    pub is_up: bool,
}

impl Replica {
    /// The flag `disconnected` tells nothing: every replica has it just after a failover.
    fn from(description: &Description) -> Self {
        Self {
            address: address(description),
            priority: number(description, "slave-priority"),
            is_up: !has_flag(description, "s_down")
                && number(description, "last-ok-ping-reply") < SILENCE_MILLIS,
        }
    }
}

impl Sentinels {
    /// From `redis+sentinel://[USER:PASSWORD@]HOST:PORT[,..]/NAME[/DB]`, with the rest of it as the URL of a server.
    /// `None` for any other kind of URL.
    pub fn parse(url: &str) -> Option<Result<(Self, ConnectionInfo), String>> {
        let (scheme, rest) = url.split_once("+sentinel://")?;
        let (login, rest) = rest.split_at(rest.rfind('@').map_or(0, |at| at + 1));
        let (hosts, path) = rest.split_once('/').unwrap_or((rest, ""));
        let (name, database) = path.split_once('/').unwrap_or((path, ""));
        let parse = |url: String| url.into_connection_info().map_err(|cause| cause.to_string());
        let sentinel = |host: &str| match host.ends_with(']') || !host.contains(':') {
            true => parse(format!("{scheme}://{host}:{DEFAULT_PORT}")),
            false => parse(format!("{scheme}://{host}")),
        };
        let parsed =
            hosts.split(',').map(str::trim).map(sentinel).collect::<Result<_, _>>().and_then(|servers| {
                let name =
                    Some(name.to_owned()).filter(|it| !it.is_empty()).ok_or("it lacks the primary's name")?;
                Ok((Self { servers, name }, parse(format!("{scheme}://{login}primary/{database}"))?))
            });
        Some(parsed)
    }

    /// Fails during a failover, since the primary may then be one in name only.
    pub async fn ask(&self, access: &RedisAccess) -> Result<Report, StoreError> {
        let access = access.for_sentinels();
        let ask =
            async |server| timeout(TIMEOUT, self.ask_one(server, &access)).await.map_err(io::Error::from)?;
        let (mut answers, mut complaints) = (Vec::new(), Vec::new());
        for (server, answer) in self.servers.iter().zip(join_all(self.servers.iter().map(ask)).await) {
            match answer {
                Ok(answer) => answers.push(answer),
                Err(cause) => complaints.push(format!("the Sentinel at {}: {cause}", server.addr())),
            }
        }
        let epoch = |primary| number(primary, "config-epoch");
        let Some((primary, _)) = answers.iter().max_by_key(|(primary, _)| epoch(primary)) else {
            return Err(StoreError(complaints.join("; ")));
        };
        if answers.iter().any(|(primary, _)| has_flag(primary, "failover_in_progress")) {
            return Err(StoreError(format!("the Sentinels are choosing a new primary for {}", self.name)));
        }
        // Any Sentinel may lead the next failover, so a replica is up if one of them says so.
        let current = answers.iter().filter(|(it, _)| epoch(it) == epoch(primary));
        let mut replicas = Vec::from_iter(current.flat_map(|(_, replicas)| replicas).map(Replica::from));
        replicas.sort_by_key(|it| (it.address.clone(), !it.is_up));
        replicas.dedup_by(|one, other| one.address == other.address);
        Ok(Report { primary: address(primary), replicas, heard: answers.len(), unheard: complaints.len() })
    }

    async fn ask_one(
        &self,
        server: &ConnectionInfo,
        access: &RedisAccess,
    ) -> RedisResult<(Description, Vec<Description>)> {
        let mut questions = redis::pipe();
        ["MASTER", "REPLICAS"]
            .into_iter()
            .for_each(|what| _ = questions.cmd("SENTINEL").arg(what).arg(&self.name));
        questions.query_async(&mut access.connect(server, TIMEOUT).await?).await
    }
}

impl Report {
    /// `like`, with the primary's address.
    pub fn server(&self, like: &ConnectionInfo) -> ConnectionInfo {
        let mut address = like.addr().clone();
        if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } = &mut address {
            (*host, *port) = self.primary.clone();
        }
        like.clone().set_addr(address)
    }

    /// The replicas that may be promoted, now or once they are back.
    pub fn candidates(&self) -> impl Iterator<Item = &Replica> {
        self.replicas.iter().filter(|it| it.priority != 0)
    }

    /// Fails if a failover could lose what the primary and its online replicas have.
    pub fn check(&self, roster: &Roster, has_lost_one: bool) -> Result<(), &'static str> {
        let up = || self.replicas.iter().filter(|it| it.is_up);
        // A whole failover can pass a minority by.
        if self.heard <= self.unheard && (has_lost_one || roster.connected < self.replicas.len().max(1)) {
            return Err("it lacks a replica, and most Sentinels do not answer");
        }
        // Until a failover ends, only its leader knows of it.
        if self.unheard > 0 && roster.connected < up().count() {
            return Err(
                "it lacks a replica that is up, and a Sentinel that may be promoting it does not answer",
            );
        }
        // Sentinels may name a replica otherwise than its primary does, or not know it yet, so numbers count too.
        let has_candidate = self.candidates().any(|it| roster.online.contains(&it.address))
            || roster.online.len() > up().filter(|it| it.priority == 0).count();
        // One of a pair must go on alone, or no failover would help. One of three need not.
        let may_be_alone = self.candidates().count() <= 1 && !self.candidates().any(|it| it.is_up);
        (has_candidate || may_be_alone)
            .then_some(())
            .ok_or("no replica that could take its place has caught up")
    }
}

fn address(description: &Description) -> Address {
    (description.get("ip").cloned().unwrap_or_default(), number(description, "port") as u16)
}

fn number(description: &Description, field: &str) -> u64 {
    description.get(field).and_then(|it| it.parse().ok()).unwrap_or(0)
}

fn has_flag(description: &Description, flag: &str) -> bool {
    description.get("flags").is_some_and(|flags| flags.split(',').any(|it| it == flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a primary with no replica online, whose Sentinels give each replica these flags and milliseconds of silence.
    fn may_go_on_alone(replicas: &[(&str, &str)]) -> bool {
        let replica = |&(flags, silence)| {
            let fields = [("flags", flags), ("last-ok-ping-reply", silence), ("slave-priority", "100")];
            Replica::from(&fields.map(|(name, value)| (name.into(), value.into())).into())
        };
        let replicas = replicas.iter().map(replica).collect();
        Report { primary: Default::default(), replicas, heard: 3, unheard: 0 }
            .check(&Roster::default(), false)
            .is_ok()
    }

    #[test]
    fn a_primary_goes_on_alone_only_once_its_one_replica_is_known_to_be_down() {
        assert!(may_go_on_alone(&[]));
        assert!(!may_go_on_alone(&[("slave,disconnected", "14")]), "as just after a failover");
        assert!(may_go_on_alone(&[("slave,disconnected", "2500")]));
        assert!(may_go_on_alone(&[("s_down,slave,disconnected", "1100")]));
    }
}
