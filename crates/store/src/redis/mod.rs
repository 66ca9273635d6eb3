//! The store on Redis. A table is a hash, and a batch is one run of `write.lua`.

mod access;
mod batch;
mod settings;

use std::{collections::BTreeMap, io, sync::Mutex, time::Duration};

use async_trait::async_trait;
use marchland_clock::Time;
use marchland_space::Label;
use marchland_telemetry::{Parent, Traced, span};
use redis::{
    AsyncConnectionConfig, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisError, RedisResult,
    Script, Value, aio::MultiplexedConnection, from_redis_value, io::tcp::TcpSettings,
};
use tokio::{
    task::spawn_blocking,
    time::{Instant, timeout},
};

pub use self::access::RedisAccess;
use crate::{Batch, Fields, Outcome, PAGE_FIELDS, Page, Query, Snapshot, Store, StoreError, Write};

/// Long enough for a slow fsync, and short enough to try again within a lease.
const TIMEOUT: Duration = Duration::from_millis(1500);
/// A large batch gets this much longer for each write and each kilobyte, so that it is not tried in vain for ever.
const TIMEOUT_PER_UNIT: Duration = Duration::from_micros(100);
/// Settings can be changed while Redis runs, so no write relies on an older reading of them.
const SETTINGS_LIFETIME: Duration = Duration::from_secs(1);
/// How long Redis gets to say why it closes new connections.
const GREETING_TIMEOUT: Duration = Duration::from_millis(100);

/// One connection, opened on first use and again after any failure.
pub struct RedisStore {
    server: ConnectionInfo,
    access: RedisAccess,
    world: Label,
    read_script: Script,
    write_script: Script,
    patience: Duration,
    accepts_data_loss: bool,
    /// When this connection last found Redis's settings safe, or warned of them.
    settings_passed_at: Mutex<Option<Instant>>,
    connection: Mutex<Option<MultiplexedConnection>>,
    /// Held by the one caller that connects, so that thousands do not at once.
    connecting: tokio::sync::Mutex<()>,
}

impl RedisStore {
    /// Fails only if `url` is not a Redis URL.
    pub fn new(url: &str, world: Label) -> Result<Self, StoreError> {
        let server = url.into_connection_info().map_err(|cause| {
            StoreError(format!("not a URL like redis://HOST:PORT or rediss://HOST:PORT: {cause}"))
        })?;
        Ok(Self {
            server: server.set_tcp_settings(TcpSettings::default().set_nodelay(true)),
            access: RedisAccess::default(),
            world,
            read_script: Script::new(include_str!("read.lua")),
            write_script: Script::new(include_str!("write.lua")),
            accepts_data_loss: false,
            settings_passed_at: Mutex::new(None),
            patience: TIMEOUT,
            connection: Mutex::new(None),
            connecting: tokio::sync::Mutex::new(()),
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

    async fn connection(&self) -> RedisResult<MultiplexedConnection> {
        let current = || self.connection.lock().unwrap().clone();
        if let Some(connection) = current() {
            return Ok(connection);
        }
        let connect = async {
            let _turn = self.connecting.lock().await;
            if let Some(connection) = current() {
                return Ok(connection);
            }
            let config = AsyncConnectionConfig::new()
                .set_connection_timeout(None)
                .set_response_timeout(Some(self.patience));
            let connection = self
                .access
                .client(&self.server)?
                .get_multiplexed_async_connection_with_config(&config)
                .await?;
            *self.settings_passed_at.lock().unwrap() = None;
            Ok(self.connection.lock().unwrap().insert(connection).clone())
        };
        timeout(TIMEOUT, connect).await.map_err(io::Error::from)?
    }

    /// Drops the connection whatever went wrong: after a timeout or a failover it may never work again.
    fn failed(&self, cause: &RedisError) -> StoreError {
        *self.connection.lock().unwrap() = None;
        StoreError(format!("Redis at {}: {cause}", self.server.addr()))
    }

    /// A Redis that will not serve says why and closes, and whoever has already written to it sees only a reset.
    /// So this connects and only listens.
    async fn greeting(&self) -> Option<RedisError> {
        let settings = self.server.redis_settings().clone().set_skip_set_lib_name();
        let client = self.access.client(&self.server.clone().set_redis_settings(settings)).ok()?;
        let listen = move || {
            let mut connection = client.get_connection_with_timeout(GREETING_TIMEOUT)?;
            connection.set_read_timeout(Some(GREETING_TIMEOUT))?;
            connection.recv_response()?.extract_error()
        };
        let _turn = self.connecting.try_lock().ok()?;
        spawn_blocking(listen).await.ok()?.err().filter(|cause| cause.code().is_some())
    }

    /// Gives the call a span, if its caller is traced.
    async fn call<T>(
        &self,
        operation: &str,
        call: impl Future<Output = RedisResult<T>>,
    ) -> Result<T, StoreError> {
        let (host, port) = match self.server.addr() {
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
            db.namespace = self.server.redis_settings().db().to_string(),
            server.address = host,
            server.port = port,
        );
        let cause = match call.await {
            Ok(answer) => return Ok(answer),
            Err(cause) if cause.is_connection_dropped() => self.greeting().await.unwrap_or(cause),
            Err(cause) => cause,
        };
        span.fail(if cause.is_timeout() { "timeout" } else { "_OTHER" }, &cause);
        Err(self.failed(&cause))
    }

    async fn try_read(&self, queries: &[Query]) -> RedisResult<Snapshot> {
        let mut pipeline = redis::pipe();
        pipeline.atomic();
        for query in queries {
            match query {
                Query::Cell(cell) => pipeline.cmd("HGET").arg(self.key(&cell.table)).arg(&cell.field),
                Query::Table(table) => pipeline.cmd("HGETALL").arg(self.key(table)),
            };
        }
        let mut replies: Vec<Value> =
            match pipeline.cmd("TIME").query_async(&mut self.connection().await?).await {
                Err(cause) if is_out_of_memory(&cause) => self.read_by_script(queries).await?,
                replies => replies?,
            };
        let (seconds, micros): (u64, u64) = from_redis_value(replies.pop().unwrap_or(Value::Nil))?;
        let answers = queries.iter().zip(replies).map(|(query, reply)| fields(query, reply));
        Ok(Snapshot {
            time: Time::from_micros(seconds * 1_000_000 + micros),
            answers: answers.collect::<Result<_, _>>()?,
        })
    }

    /// At `maxmemory`, Redis queues nothing for a transaction, not even reads. It still runs a script, more slowly.
    async fn read_by_script(&self, queries: &[Query]) -> RedisResult<Vec<Value>> {
        let mut invocation = self.read_script.prepare_invoke();
        for query in queries {
            match query {
                Query::Cell(cell) => invocation.key(self.key(&cell.table)).arg(format!("={}", cell.field)),
                Query::Table(table) => invocation.key(self.key(table)).arg(""),
            };
        }
        invocation.invoke_async(&mut self.connection().await?).await
    }

    async fn try_scan(&self, table: &str, cursor: &str) -> RedisResult<Page> {
        let mut scan = redis::cmd("HSCAN");
        scan.arg(self.key(table))
            .arg(if cursor.is_empty() { "0" } else { cursor })
            .arg("COUNT")
            .arg(PAGE_FIELDS);
        let (next, found): (String, Value) = scan.query_async(&mut self.connection().await?).await?;
        Ok(Page {
            fields: fields(&Query::Table(table.into()), found)?,
            next: Some(next).filter(|it| it != "0"),
        })
    }

    /// Nothing is acknowledged that Redis might forget.
    async fn check_settings(&self) -> Result<(), StoreError> {
        let is_fresh =
            |at: Instant| at.elapsed() < SETTINGS_LIFETIME && self.connection.lock().unwrap().is_some();
        if self.settings_passed_at.lock().unwrap().is_some_and(|at| self.accepts_data_loss || is_fresh(at)) {
            return Ok(());
        }
        let user = self.access.user.as_deref().or(self.server.redis_settings().username());
        let (key, has_own_user) = (self.key("world"), user.is_some_and(|user| user != "default"));
        let risks = async { settings::risks(&mut self.connection().await?, &key, has_own_user).await };
        let risks = risks.await.map_err(|cause| self.failed(&cause))?;
        if !risks.is_empty() {
            let risk = format!("Redis at {} can lose data. {}", self.server.addr(), risks.join(". "));
            if !self.accepts_data_loss {
                return Err(StoreError(format!("{risk}. Or run with --accept-data-loss")));
            }
            tracing::warn!("{risk}");
        }
        *self.settings_passed_at.lock().unwrap() = Some(Instant::now());
        Ok(())
    }

    async fn try_write(&self, batch: &Batch) -> RedisResult<Outcome> {
        let mut connection = self.connection().await?;
        connection
            .set_response_timeout(self.patience + TIMEOUT_PER_UNIT * batch.writes.iter().map(units).sum());
        let reply: Vec<i64> = batch::invocation(self, batch).invoke_async(&mut connection).await?;
        Ok(match reply[..] {
            [condition] if condition >= 0 => Outcome::Refused(condition as usize),
            _ => Outcome::Written(reply.iter().skip(1).map(|&number| number as u64).collect()),
        })
    }
}

#[async_trait]
impl Store for RedisStore {
    async fn read(&self, queries: &[Query]) -> Result<Snapshot, StoreError> {
        let read = async {
            match self.try_read(queries).await {
                // Redis may have closed the connection while it was idle. A write must leave this to its caller.
                Err(cause) if cause.is_connection_dropped() => {
                    *self.connection.lock().unwrap() = None;
                    self.try_read(queries).await
                }
                outcome => outcome,
            }
        };
        self.call("MULTI", read).await
    }

    async fn write(&self, batch: &Batch) -> Result<Outcome, StoreError> {
        self.check_settings().await?;
        self.call("EVALSHA", self.try_write(batch)).await
    }

    async fn scan(&self, table: &str, cursor: &str) -> Result<Page, StoreError> {
        self.call("HSCAN", self.try_scan(table, cursor)).await
    }
}

fn is_out_of_memory(cause: &RedisError) -> bool {
    cause.clone().into_server_errors().is_some_and(|errors| errors.iter().any(|(_, it)| it.code() == "OOM"))
}

fn units(write: &Write) -> u32 {
    match write {
        Write::Put(_, value) | Write::Append { value, .. } => 1 + (value.len() >> 10) as u32,
        Write::Delete(_) | Write::Add(..) => 1,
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
