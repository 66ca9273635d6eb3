//! Tables as of one instant, by copy on write. While a view is open, `write.lua` preserves each field before its first change.
//!
//! A table is read in two passes: its present fields, each replaced by what has been preserved of it, and then those that have been deleted.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::{Arc, LazyLock},
    time::Duration,
};

use async_trait::async_trait;
use bytes::Bytes;
use marchland_clock::Time;
use redis::{RedisResult, Script, cmd};
use tokio::time::Instant;

use super::{FROZEN, Link, hscan, time_of};
use crate::{Fields, Frozen, Page, StoreError};

const LIFETIME: Duration = Duration::from_secs(60);
/// No size is known beforehand, so a page asks for more than the last only if that was small.
const SMALL_PAGE_BYTES: usize = 256 << 10;
const MAX_PAGE_FIELDS: usize = 1024;
/// Begins a cursor of the second pass.
const DELETED: &str = "deleted ";

static SCRIPT: LazyLock<Script> =
    LazyLock::new(|| Script::new(concat!(include_str!("common.lua"), include_str!("freeze.lua"))));

pub struct View {
    /// A cursor means nothing to another server.
    link: Arc<Link>,
    /// Of the world's keys.
    prefix: String,
    token: String,
    time: Time,
    renewed_at: Instant,
    page_fields: usize,
    /// Hashes of the present table's fields so far.
    seen: HashSet<u128>,
    hasher: RandomState,
}

impl View {
    pub async fn open(link: Arc<Link>, prefix: String, families: &[&str]) -> RedisResult<Option<Self>> {
        let (hasher, time, renewed_at) = (RandomState::new(), Time::default(), Instant::now());
        let token = hasher.hash_one(()).to_string();
        let view =
            Self { link, prefix, token, time, renewed_at, page_fields: 1, seen: HashSet::new(), hasher };
        Ok(view.run("open", families).await?.map(|time| Self { time, ..view }))
    }

    async fn run(&self, verb: &str, families: &[&str]) -> RedisResult<Option<Time>> {
        let mut call = SCRIPT.key(self.prefix.clone() + FROZEN);
        call.arg(verb).arg(&self.token).arg(LIFETIME.as_secs()).arg(families);
        let time: Option<_> = call.invoke_async(&mut self.link.connection.clone()).await?;
        Ok(time.map(time_of))
    }

    /// `None` if the view has ended.
    async fn try_scan(&mut self, table: &str, cursor: &str) -> RedisResult<Option<Page>> {
        let (key, mut connection) = (self.prefix.clone() + table, self.link.connection.clone());
        let before = format!("{}before:{table}", self.prefix);
        if cursor.is_empty() {
            (self.seen, self.page_fields) = (HashSet::new(), 1);
        }
        let (scanned, cursor) =
            cursor.strip_prefix(DELETED).map_or((&key, cursor), |cursor| (&before, cursor));
        let Page { fields, next } = hscan(&mut connection, scanned, cursor, self.page_fields).await?;
        self.page_fields = match fields.iter().map(|(_, value)| value.len()).sum::<usize>() < SMALL_PAGE_BYTES
        {
            true => MAX_PAGE_FIELDS.min(4 * self.page_fields),
            false => self.page_fields.div_ceil(2),
        };
        let (mut fields, next) = if *scanned == before {
            let fields = fields.into_iter().filter_map(|(field, image)| Some((field, value_in(image)?)));
            (Fields::from_iter(fields), next.map(|cursor| DELETED.to_owned() + &cursor))
        } else {
            let mut lookup = cmd("HMGET");
            fields.iter().fold(lookup.arg(&before), |lookup, (field, _)| lookup.arg(field));
            let images: Vec<Option<Vec<u8>>> =
                if fields.is_empty() { Vec::new() } else { lookup.query_async(&mut connection).await? };
            let as_it_was = |((field, present), image): ((String, Bytes), Option<Vec<u8>>)| {
                Some((field, image.map_or(Some(present), |image| value_in(image.into()))?))
            };
            (fields.into_iter().zip(images).filter_map(as_it_was).collect(), next.or(Some(DELETED.into())))
        };
        let hash = |field: &str| {
            (0..2).fold(0, |hash, half| hash << 64 | u128::from(self.hasher.hash_one((half, field))))
        };
        fields.retain(|(field, _)| self.seen.insert(hash(field)));

        // Afterwards, since only a view that is still open has preserved all that changed meanwhile.
        let is_open = if self.renewed_at.elapsed() < LIFETIME / 10 {
            let token: Option<String> = cmd("HGET")
                .arg(self.prefix.clone() + FROZEN)
                .arg("token")
                .query_async(&mut connection)
                .await?;
            token.as_ref() == Some(&self.token)
        } else {
            self.renewed_at = Instant::now();
            self.run("renew", &[]).await?.is_some()
        };
        Ok(is_open.then_some(Page { fields, next }))
    }
}

fn value_in(image: Bytes) -> Option<Bytes> {
    image.starts_with(b"+").then(|| image.slice(1..))
}

#[async_trait]
impl Frozen for View {
    fn time(&self) -> Time {
        self.time
    }

    async fn scan(&mut self, table: &str, cursor: &str) -> Result<Page, StoreError> {
        let page = self.try_scan(table, cursor).await.map_err(|cause| self.link.complaint(cause))?;
        page.ok_or_else(|| {
            self.link.complaint(
                "it has given up a view that was not read for a minute, or that an import has ended",
            )
        })
    }

    /// If this fails, the view lapses.
    async fn close(self: Box<Self>) {
        let _ = self.run("close", &[]).await;
    }
}
