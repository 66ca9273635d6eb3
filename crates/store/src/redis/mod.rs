//! The store on Redis. A table is a hash, and a batch is one run of `write.lua`.

mod access;
mod batch;
mod frozen;
mod replicas;
mod roster;
mod sentinel;
mod settings;

use std::{
    collections::BTreeMap,
    fmt::Display,
    hash::{BuildHasher, RandomState},
    io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use async_trait::async_trait;
use marchland_clock::Time;
use marchland_space::Label;
use marchland_telemetry::{Parent, Traced, span};
use redis::{
    ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisError, RedisResult, Script, Value,
    aio::MultiplexedConnection, cmd, from_redis_value,
};
use tokio::{
    task::spawn_blocking,
    time::{Instant, timeout},
};

pub use self::access::RedisAccess;
use self::{frozen::View, replicas::Replicas, sentinel::Sentinels};
use crate::{
    Barrier, Batch, Fields, Frozen, Outcome, PAGE_FIELDS, Page, Query, Snapshot, Store, StoreError, Write,
};

/// Long enough for a slow fsync, and short enough to try again within a lease.
const TIMEOUT: Duration = Duration::from_millis(1500);
/// A large batch gets this much longer for each write and each kilobyte, so that it is not tried in vain for ever.
const TIMEOUT_PER_UNIT: Duration = Duration::from_micros(100);
/// Settings can be changed while Redis runs, so no write relies on an older reading of them.
const SETTINGS_LIFETIME: Duration = Duration::from_secs(1);
/// How long Redis gets to say why it closes new connections.
const GREETING_TIMEOUT: Duration = Duration::from_millis(100);

/// The tables that the scripts keep for themselves.
const FROZEN: &str = "frozen";
const WRITERS: &str = "writers";
/// Each process counts its batches in one of this many counters, so that none need ever be removed. Two processes
/// that share a counter may miss a loss of writes, which others then find.
const WRITER_COUNTS: u64 = 4096;

/// One link to the primary, opened on first use and again after any failure. Clones share it.
#[derive(Clone)]
pub struct RedisStore {
    /// With Sentinels, its address is a placeholder: they name the primary.
    server: ConnectionInfo,
    sentinels: Option<Arc<Sentinels>>,
    access: RedisAccess,
    world: Label,
    read_script: Arc<Script>,
    write_script: Arc<Script>,
    patience: Duration,
    accepts_data_loss: bool,
    /// This process's counter, and its highest acknowledged value. A server with a lower value has lost writes.
    writer: u64,
    acknowledged: Arc<AtomicU64>,
    has_gone_back: Arc<AtomicBool>,
    link: Arc<Mutex<Option<Arc<Link>>>>,
    /// So that thousands of callers do not connect at once.
    connecting: Arc<Barrier>,
}

/// A connection to one run of one Redis server.
struct Link {
    id: u64,
    server: ConnectionInfo,
    connection: MultiplexedConnection,
    /// When it last found Redis's settings safe, or warned of them.
    settings_passed_at: Mutex<Option<Instant>>,
    barrier: Barrier,
    replicas: Mutex<Replicas>,
}

impl Link {
    fn complaint(&self, cause: impl Display) -> StoreError {
        complaint(&self.server, cause)
    }
}

impl RedisStore {
    /// Fails only if `url` is not a Redis URL.
    pub fn new(url: &str, world: Label) -> Result<Self, StoreError> {
        let parsed = match Sentinels::parse(url) {
            Some(parsed) => parsed.map(|(sentinels, server)| (Some(Arc::new(sentinels)), server)),
            None => {
                url.into_connection_info().map(|server| (None, server)).map_err(|cause| cause.to_string())
            }
        };
        let (sentinels, server) = parsed.map_err(|cause| {
            StoreError(format!(
                "not a URL like redis://HOST:PORT, rediss://HOST:PORT or redis+sentinel://HOST:PORT,HOST:PORT/NAME: {cause}"
            ))
        })?;
        Ok(Self {
            server,
            sentinels,
            access: RedisAccess::default(),
            world,
            read_script: Script::new(include_str!("read.lua")).into(),
            write_script: Script::new(concat!(include_str!("common.lua"), include_str!("write.lua"))).into(),
            accepts_data_loss: false,
            patience: TIMEOUT,
            writer: random() % WRITER_COUNTS,
            acknowledged: Arc::default(),
            has_gone_back: Arc::default(),
            link: Arc::default(),
            connecting: Arc::default(),
        })
    }

    /// Fails if it has certificates that cannot be used.
    pub fn with_access(self, access: RedisAccess) -> Result<Self, StoreError> {
        access.client(&self.server).map_err(|cause| StoreError(cause.to_string()))?;
        Ok(Self { access, ..self })
    }

    /// How long it waits for an answer.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Whether it writes to a Redis whose settings can lose what that has acknowledged.
    #[must_use]
    pub fn accepting_data_loss(self, accepts_data_loss: bool) -> Self {
        Self { accepts_data_loss, ..self }
    }

    /// The braces would keep a world in one slot of a Redis Cluster, as a script needs.
    fn key(&self, table: &str) -> String {
        format!("{{{}}}:{table}", self.world)
    }

    async fn link(&self) -> Result<Arc<Link>, StoreError> {
        let current = || self.link.lock().unwrap().clone();
        if let Some(link) = current() {
            return Ok(link);
        }
        let late = |late| complaint(&self.server, io::Error::from(late));
        let connected = self.connecting.pass(|| {
            let store = self.clone();
            // A timeout of its own, since the barrier's next round would keep a hung attempt alive.
            async move { timeout(2 * TIMEOUT, store.open_link()).await.unwrap_or(Ok(())) }
        });
        timeout(TIMEOUT, connected).await.map_err(late)??;
        current().ok_or_else(|| complaint(&self.server, "the connection has failed"))
    }

    async fn open_link(&self) -> Result<(), StoreError> {
        if self.link.lock().unwrap().is_some() {
            return Ok(());
        }
        let server = match &self.sentinels {
            Some(sentinels) => sentinels.ask(&self.access).await?.server(&self.server),
            None => self.server.clone(),
        };
        let connection = match self.connect(&server).await {
            Ok(connection) => connection,
            Err(cause) if cause.is_connection_dropped() => {
                return Err(complaint(&server, self.greeting(&server).await.unwrap_or(cause)));
            }
            Err(cause) => return Err(complaint(&server, cause)),
        };
        let (settings_passed_at, barrier, replicas) = Default::default();
        let link = Link { id: random(), server, connection, settings_passed_at, barrier, replicas };
        *self.link.lock().unwrap() = Some(Arc::new(link));
        Ok(())
    }

    /// Also checks for lost writes, since Redis can lose some only while this process is not connected.
    async fn connect(&self, server: &ConnectionInfo) -> RedisResult<MultiplexedConnection> {
        let mut connection = self.access.connect(server, self.patience).await?;
        let acknowledged = self.acknowledged.load(Relaxed);
        let count: Option<u64> =
            cmd("HGET").arg(self.key(WRITERS)).arg(self.writer).query_async(&mut connection).await?;
        if count.unwrap_or(0) < acknowledged {
            // A replica may be behind, and does no harm, since nothing is taken from one.
            let info = cmd("INFO").arg("replication").query_async::<String>(&mut connection).await;
            if info.is_ok_and(|info| settings::info_field(&info, "role") == Some("slave")) {
                return Err(io::Error::other("it is a read only replica").into());
            }
            self.has_gone_back.store(true, Relaxed);
        }
        Ok(connection)
    }

    /// Drops the link whatever went wrong: after a timeout or a failover it may never work again.
    fn failed(&self, link: &Link, cause: impl Display) -> StoreError {
        self.link.lock().unwrap().take_if(|current| current.id == link.id);
        link.complaint(cause)
    }

    /// A Redis that will not serve says why and closes, and whoever has already written to it sees only a reset.
    /// So this connects and only listens.
    async fn greeting(&self, server: &ConnectionInfo) -> Option<RedisError> {
        let settings = server.redis_settings().clone().set_skip_set_lib_name();
        let client = self.access.client(&server.clone().set_redis_settings(settings)).ok()?;
        let listen = move || {
            let mut connection = client.get_connection_with_timeout(GREETING_TIMEOUT)?;
            connection.set_read_timeout(Some(GREETING_TIMEOUT))?;
            connection.recv_response()?.extract_error()
        };
        spawn_blocking(listen).await.ok()?.err().filter(|cause| cause.code().is_some())
    }

    /// Holds the answer back until replicas have what it shows. Gives the call a span, if its caller is traced.
    async fn call<T>(
        &self,
        link: &Arc<Link>,
        operation: &str,
        call: impl Future<Output = RedisResult<T>>,
    ) -> Result<T, StoreError> {
        let (host, port) = match link.server.addr() {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
                (Some(host), Some(i64::from(*port)))
            }
            _ => (None, None),
        };
        let span = span!(
            Parent::Current,
            "redis",
            otel.name = operation,
            otel.kind = "client",
            db.system.name = "redis",
            db.operation.name = operation,
            db.namespace = link.server.redis_settings().db().to_string(),
            server.address = host,
            server.port = port,
        );
        let answer = call.await.map_err(|cause| {
            span.fail(if cause.is_timeout() { "timeout" } else { "_OTHER" }, &cause);
            self.failed(link, cause)
        })?;
        self.confirm(link).await.inspect_err(|cause| span.fail("replicas", cause)).map(|()| answer)
    }

    async fn try_read(&self, link: &Link, queries: &[Query]) -> RedisResult<Snapshot> {
        let (mut pipeline, mut connection) = (redis::pipe(), link.connection.clone());
        pipeline.atomic();
        for query in queries {
            match query {
                Query::Cell(cell) => pipeline.cmd("HGET").arg(self.key(&cell.table)).arg(&cell.field),
                Query::Table(table) => pipeline.cmd("HGETALL").arg(self.key(table)),
            };
        }
        let mut replies: Vec<Value> = match pipeline.cmd("TIME").query_async(&mut connection).await {
            Err(cause) if is_out_of_memory(&cause) => self.read_by_script(&mut connection, queries).await?,
            replies => replies?,
        };
        let time = time_of(from_redis_value(replies.pop().unwrap_or(Value::Nil))?);
        let answers = queries.iter().zip(replies).map(|(query, reply)| fields(query, reply));
        Ok(Snapshot { time, answers: answers.collect::<Result<_, _>>()? })
    }

    /// At `maxmemory`, Redis queues nothing for a transaction, not even reads. It still runs a script, more slowly.
    async fn read_by_script(
        &self,
        connection: &mut MultiplexedConnection,
        queries: &[Query],
    ) -> RedisResult<Vec<Value>> {
        let mut invocation = self.read_script.prepare_invoke();
        for query in queries {
            match query {
                Query::Cell(cell) => invocation.key(self.key(&cell.table)).arg(format!("={}", cell.field)),
                Query::Table(table) => invocation.key(self.key(table)).arg(""),
            };
        }
        invocation.invoke_async(connection).await
    }

    /// Nothing is acknowledged that Redis might forget.
    async fn check_settings(&self, link: &Link) -> Result<(), StoreError> {
        let passed_at = *link.settings_passed_at.lock().unwrap();
        if passed_at.is_some_and(|at| self.accepts_data_loss || at.elapsed() < SETTINGS_LIFETIME) {
            return Ok(());
        }
        let user = self.access.user.as_deref().or(self.server.redis_settings().username());
        let (key, has_own_user) = (self.key("world"), user.is_some_and(|user| user != "default"));
        let risks = settings::risks(&mut link.connection.clone(), &key, has_own_user).await;
        let mut risks = risks.map_err(|cause| self.failed(link, cause))?;
        // Only at the start, so that adding a replica does not stop a world.
        if self.acknowledged.load(Relaxed) == 0 {
            risks.extend(self.failover_risk(link).await?.map(String::from));
        }
        if !risks.is_empty() {
            let risk = format!("Redis at {} can lose data. {}", link.server.addr(), risks.join(". "));
            if !self.accepts_data_loss {
                return Err(StoreError(format!("{risk}. Or run with --accept-data-loss")));
            }
            tracing::warn!("{risk}");
        }
        *link.settings_passed_at.lock().unwrap() = Some(Instant::now());
        Ok(())
    }
}

#[async_trait]
impl Store for RedisStore {
    async fn read(&self, queries: &[Query]) -> Result<Snapshot, StoreError> {
        let (link, mut was_closed) = (self.link().await?, false);
        let read = async {
            self.try_read(&link, queries).await.inspect_err(|it| was_closed = it.is_connection_dropped())
        };
        match self.call(&link, "MULTI", read).await {
            // Redis may have closed the connection while it was idle. A write must leave this to its caller.
            Err(_) if was_closed => {
                let link = self.link().await?;
                self.call(&link, "MULTI", self.try_read(&link, queries)).await
            }
            outcome => outcome,
        }
    }

    async fn write(&self, batch: &Batch) -> Result<Outcome, StoreError> {
        let link = self.link().await?;
        self.check_settings(&link).await?;
        let (mut connection, invocation) = (link.connection.clone(), batch::invocation(self, batch));
        connection
            .set_response_timeout(self.patience + TIMEOUT_PER_UNIT * batch.writes.iter().map(units).sum());
        let reply: Vec<i64> = self.call(&link, "EVALSHA", invocation.invoke_async(&mut connection)).await?;
        Ok(match reply[..] {
            [-1, count, ref numbers @ ..] => {
                self.acknowledged.fetch_max(count as u64, Relaxed);
                Outcome::Written(numbers.iter().map(|&number| number as u64).collect())
            }
            _ => Outcome::Refused(reply.first().map_or(0, |&condition| condition as usize)),
        })
    }

    async fn scan(&self, table: &str, cursor: &str) -> Result<Page, StoreError> {
        let link = self.link().await?;
        // Another server has its fields in another order, so a scan that has lost its link begins again.
        let mark = format!("{} ", link.id);
        let (cursor, mut connection) = (cursor.strip_prefix(&mark).unwrap_or(""), link.connection.clone());
        let page =
            self.call(&link, "HSCAN", hscan(&mut connection, &self.key(table), cursor, PAGE_FIELDS)).await?;
        Ok(Page { next: page.next.map(|cursor| mark + &cursor), ..page })
    }

    async fn freeze(&self, families: &[&str]) -> Result<Option<Box<dyn Frozen>>, StoreError> {
        // A read reconnects if Redis has closed the connection.
        self.read(&[]).await?;
        let link = self.link().await?;
        let view = self.call(&link, "EVALSHA", View::open(Arc::clone(&link), self.key(""), families)).await?;
        Ok(view.map(|view| Box::new(view) as _))
    }

    fn has_gone_back(&self) -> bool {
        self.has_gone_back.load(Relaxed)
    }
}

fn complaint(server: &ConnectionInfo, cause: impl Display) -> StoreError {
    StoreError(format!("Redis at {}: {cause}", server.addr()))
}

fn random() -> u64 {
    RandomState::new().hash_one(())
}

fn time_of((seconds, micros): (u64, u64)) -> Time {
    Time::from_micros(seconds * 1_000_000 + micros)
}

async fn hscan(
    connection: &mut MultiplexedConnection,
    key: &str,
    cursor: &str,
    count: usize,
) -> RedisResult<Page> {
    let mut scan = cmd("HSCAN");
    scan.arg(key).arg(if cursor.is_empty() { "0" } else { cursor }).arg("COUNT").arg(count);
    let (next, found): (String, Value) = scan.query_async(connection).await?;
    Ok(Page { fields: fields(&Query::Table(String::new()), found)?, next: Some(next).filter(|it| it != "0") })
}

fn is_out_of_memory(cause: &RedisError) -> bool {
    cause.clone().into_server_errors().is_some_and(|errors| errors.iter().any(|(_, it)| it.code() == "OOM"))
}

fn units(write: &Write) -> u32 {
    match write {
        Write::Put(_, value) | Write::Append { value, .. } => 1 + (value.len() >> 10) as u32,
        _ => 1,
    }
}

fn fields(query: &Query, reply: Value) -> RedisResult<Fields> {
    let found: BTreeMap<String, Vec<u8>> = match query {
        Query::Table(_) => from_redis_value(reply)?,
        Query::Cell(cell) => from_redis_value::<Option<_>>(reply)?
            .map(|value| (cell.field.clone(), value))
            .into_iter()
            .collect(),
    };
    Ok(found.into_iter().map(|(field, value)| (field, value.into())).collect())
}
