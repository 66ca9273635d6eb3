//! The store on Redis. A table is a hash, and a batch is one run of `write.lua`.

mod access;
mod settings;

use std::{collections::BTreeMap, io, sync::Mutex, time::Duration};

use async_trait::async_trait;
use marchland_clock::Time;
use marchland_space::Label;
use marchland_telemetry::{Parent, Traced, span};
use redis::{
    AsyncConnectionConfig, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisError, RedisResult,
    Script, ScriptInvocation, Value, aio::MultiplexedConnection, from_redis_value, io::tcp::TcpSettings,
};
use tokio::time::timeout;

pub use self::access::RedisAccess;
use crate::{Batch, Cell, Condition, Fields, Outcome, Query, Snapshot, Store, StoreError, Write};

/// Long enough for a slow fsync, and short enough to try again within a lease.
const TIMEOUT: Duration = Duration::from_millis(1500);
/// Lua can pass only so many arguments at once.
const MAX_PUTS_IN_A_STEP: usize = 1000;

/// One connection, opened on first use and again after any failure.
pub struct RedisStore {
    server: ConnectionInfo,
    access: RedisAccess,
    world: Label,
    script: Script,
    patience: Duration,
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
            script: Script::new(include_str!("write.lua")),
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
            Ok(self.connection.lock().unwrap().insert(connection).clone())
        };
        timeout(TIMEOUT, connect).await.map_err(io::Error::from)?
    }

    /// Drops the connection whatever went wrong: after a timeout or a failover it may never work again.
    fn failed(&self, cause: &RedisError) -> StoreError {
        *self.connection.lock().unwrap() = None;
        StoreError(format!("Redis at {}: {cause}", self.server.addr()))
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
        call.await.map_err(|cause| {
            span.fail(if cause.is_timeout() { "timeout" } else { "_OTHER" }, &cause);
            self.failed(&cause)
        })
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
        let mut replies: Vec<Value> = pipeline.cmd("TIME").query_async(&mut self.connection().await?).await?;
        let (seconds, micros): (u64, u64) = from_redis_value(replies.pop().unwrap_or(Value::Nil))?;
        let answers = queries.iter().zip(replies).map(|(query, reply)| fields(query, reply));
        Ok(Snapshot {
            time: Time::from_micros(seconds * 1_000_000 + micros),
            answers: answers.collect::<Result<_, _>>()?,
        })
    }

    async fn try_settings(&self) -> RedisResult<BTreeMap<String, String>> {
        let mut pipeline = redis::pipe();
        // One at a time, as Redis before 7 wants them.
        settings::NAMES.iter().for_each(|name| _ = pipeline.cmd("CONFIG").arg("GET").arg(name));
        let found: Vec<BTreeMap<String, String>> =
            pipeline.query_async(&mut self.connection().await?).await?;
        Ok(found.into_iter().flatten().collect())
    }

    async fn try_write(&self, batch: &Batch) -> RedisResult<Outcome> {
        let mut call =
            Call { store: self, invocation: self.script.prepare_invoke(), tables: BTreeMap::new() };
        for condition in &batch.conditions {
            match condition {
                Condition::Holds(cell, Some(value)) => call.step("equal", cell).arg(&value[..]),
                Condition::Holds(cell, None) => call.step("absent", cell),
                Condition::Empty(table) => {
                    let table = call.table(table);
                    call.invocation.arg("empty").arg(table).arg("")
                }
            };
        }
        let puts_alike = |a: &Write, b: &Write| matches!((a, b), (Write::Put(a, _), Write::Put(b, _)) if a.table == b.table);
        for writes in batch.writes.chunk_by(puts_alike).flat_map(|alike| alike.chunks(MAX_PUTS_IN_A_STEP)) {
            match &writes[0] {
                Write::Put(cell, _) => {
                    let table = call.table(&cell.table);
                    writes.iter().fold(
                        call.invocation.arg("put").arg(table).arg(writes.len()),
                        |step, put| match put {
                            Write::Put(cell, value) => step.arg(&cell.field).arg(&value[..]),
                            _ => step,
                        },
                    )
                }
                Write::Delete(cell) => call.step("delete", cell),
                Write::Add(counter, amount) => call.step("add", counter).arg(amount),
                Write::Append { counter, table, value } => {
                    let table = call.table(table);
                    call.step("append", counter).arg(table).arg(&value[..])
                }
            };
        }
        let reply: Vec<i64> = call.invocation.invoke_async(&mut self.connection().await?).await?;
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
        self.call("EVALSHA", self.try_write(batch)).await
    }

    async fn risks(&self) -> Vec<String> {
        self.try_settings()
            .await
            .map_or_else(|_| vec![settings::UNKNOWN.into()], |found| settings::risks(&found))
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

/// Builds the keys and arguments of `write.lua`.
struct Call<'a> {
    store: &'a RedisStore,
    invocation: ScriptInvocation<'a>,
    tables: BTreeMap<&'a str, usize>,
}

impl<'a> Call<'a> {
    fn table(&mut self, table: &'a str) -> usize {
        let next = self.tables.len() + 1;
        *self.tables.entry(table).or_insert_with(|| {
            self.invocation.key(self.store.key(table));
            next
        })
    }

    fn step(&mut self, verb: &str, cell: &'a Cell) -> &mut ScriptInvocation<'a> {
        let table = self.table(&cell.table);
        self.invocation.arg(verb).arg(table).arg(&cell.field)
    }
}
