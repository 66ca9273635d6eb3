//! The store on Redis. A table is a hash, and a batch is one run of `write.lua`.

mod settings;

use std::{collections::BTreeMap, sync::Mutex, time::Duration};

use async_trait::async_trait;
use marchland_clock::Time;
use marchland_space::Label;
use redis::{
    AsyncConnectionConfig, Client, IntoConnectionInfo, RedisError, RedisResult, Script, ScriptInvocation,
    Value, aio::MultiplexedConnection, from_redis_value, io::tcp::TcpSettings,
};

use crate::{Batch, Cell, Fields, Outcome, Query, Snapshot, Store, StoreError, Write};

/// Long enough for a slow fsync, and short enough to try again within a lease.
const TIMEOUT: Duration = Duration::from_millis(1500);

/// One connection, opened on first use and again after any failure.
pub struct RedisStore {
    client: Client,
    world: Label,
    script: Script,
    connection: Mutex<Option<MultiplexedConnection>>,
}

impl RedisStore {
    /// Fails only if `url` is not a Redis URL.
    pub fn new(url: &str, world: Label) -> Result<Self, StoreError> {
        let settings = TcpSettings::default().set_nodelay(true);
        let client =
            url.into_connection_info().and_then(|info| Client::open(info.set_tcp_settings(settings)));
        Ok(Self {
            client: client
                .map_err(|cause| StoreError(format!("not a URL like redis://HOST:PORT: {cause}")))?,
            world,
            script: Script::new(include_str!("write.lua")),
            connection: Mutex::new(None),
        })
    }

    /// The braces would keep a world in one slot of a Redis Cluster, as a script needs.
    fn key(&self, table: &str) -> String {
        format!("{{{}}}:{table}", self.world)
    }

    async fn connection(&self) -> RedisResult<MultiplexedConnection> {
        if let Some(connection) = self.connection.lock().unwrap().clone() {
            return Ok(connection);
        }
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(TIMEOUT))
            .set_response_timeout(Some(TIMEOUT));
        let connection = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        Ok(self.connection.lock().unwrap().get_or_insert(connection).clone())
    }

    /// Drops the connection whatever went wrong: after a timeout or a failover it may never work again.
    fn failed(&self, cause: &RedisError) -> StoreError {
        *self.connection.lock().unwrap() = None;
        StoreError(format!("Redis at {}: {cause}", self.client.get_connection_info().addr()))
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
            match &condition.value {
                Some(value) => call.step("equal", &condition.cell).arg(&value[..]),
                None => call.step("absent", &condition.cell),
            };
        }
        for write in &batch.writes {
            match write {
                Write::Put(cell, value) => call.step("put", cell).arg(&value[..]),
                Write::Delete(cell) => call.step("delete", cell),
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
        self.try_read(queries).await.map_err(|cause| self.failed(&cause))
    }

    async fn write(&self, batch: &Batch) -> Result<Outcome, StoreError> {
        self.try_write(batch).await.map_err(|cause| self.failed(&cause))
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
