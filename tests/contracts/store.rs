use std::{sync::Arc, time::SystemTime};

use bytes::Bytes;
use futures_util::future::join_all;
use marchland_space::Random;
use marchland_store::{Batch, Cell, Fields, Outcome, Query, Store};

use crate::{
    on_both_stores,
    support::{
        eventually,
        servers::{Server, free_ports, redis_store},
    },
};

fn cell(field: &str) -> Cell {
    Cell::new("table", field)
}

async fn table(store: &dyn Store, name: &str) -> Fields {
    store.read(&[Query::Table(name.into())]).await.unwrap().answers.remove(0)
}

fn fields<const N: usize>(pairs: [(&str, &'static [u8]); N]) -> Fields {
    pairs.map(|(field, value)| (field.to_owned(), Bytes::from(value))).into()
}

async fn what_is_put_is_read_back_in_order_and_byte_for_byte(store: Arc<dyn Store>) {
    assert_eq!(table(&*store, "table").await, []);
    let mut batch = Batch::default();
    batch
        .put(cell("é *"), &b"\0\xff\r\n"[..])
        .put(cell("a"), "old")
        .put(cell("a"), "")
        .put(cell("gone"), "x");
    batch.delete(cell("gone")).delete(cell("never there")).put(Cell::new("table2", "b"), "elsewhere");
    assert_eq!(store.write(&batch).await.unwrap(), Outcome::Written(vec![]));

    assert_eq!(table(&*store, "table").await, fields([("a", b""), ("é *", b"\0\xff\r\n")]));
    let answers = store.read(&[Query::Cell(cell("gone")), Query::Cell(cell("a"))]).await.unwrap().answers;
    assert_eq!(answers, [fields([]), fields([("a", b"")])]);
}

async fn a_mark_is_made_only_while_another_cell_is_absent(store: Arc<dyn Store>) {
    let (mut batch, guard) = (Batch::default(), Cell::new("guards", "it"));
    batch.mark_unless(cell("a"), guard.clone()).put(guard.clone(), "").mark_unless(cell("b"), guard);
    store.write(&batch).await.unwrap();
    assert_eq!(table(&*store, "table").await, fields([("a", b"")]));
}

async fn a_failed_condition_is_named_and_nothing_is_written(store: Arc<dyn Store>) {
    store.write(Batch::default().put(cell("empty"), "").put(cell("full"), "1")).await.unwrap();
    for (field, expected) in [("empty", None), ("full", None), ("full", Some("2")), ("absent", Some(""))] {
        let mut batch = Batch::default();
        batch
            .expect(cell("full"), Some("1".into()))
            .expect(cell("absent"), None)
            .expect(cell(field), expected.map(Bytes::from));
        batch.put(cell("new"), "x").delete(cell("full")).append(cell("count"), "log".into(), "x");
        assert_eq!(store.write(&batch).await.unwrap(), Outcome::Refused(2), "{field}");
    }
    assert_eq!(table(&*store, "table").await, fields([("empty", b""), ("full", b"1")]));
    assert_eq!(table(&*store, "log").await, []);
}

async fn a_frozen_table_reads_as_it_was_whatever_is_written_meanwhile(store: Arc<dyn Store>) {
    let (mut batch, mut random) = (Batch::default(), Random::new(1));
    let field = |number: u32| Cell::new("kept:a", number);
    (0..6000).for_each(|number| _ = batch.put(field(number), number.to_string()));
    store.write(batch.put(Cell::new("kept:b", "empty"), "")).await.unwrap();
    let before = [table(&*store, "kept:a").await, table(&*store, "kept:b").await];

    let mut frozen = store.freeze(&["kept"]).await.unwrap().unwrap();
    for (name, before) in ["kept:a", "kept:b"].into_iter().zip(before) {
        let (mut found, mut next) = (Fields::new(), Some(String::new()));
        while let Some(cursor) = next {
            let mut batch = Batch::default();
            for _ in 0..300 {
                batch.delete(field(random.range(0..=9000))).put(field(random.range(0..=20_000)), "7");
            }
            batch
                .add(field(1), 1)
                .append(field(2), "kept:b".into(), "new")
                .delete(Cell::new("kept:b", "empty"));
            store.write(&batch).await.unwrap();
            let page = frozen.scan(name, &cursor).await.unwrap();
            found.extend(page.fields);
            next = page.next;
        }
        found.sort();
        assert!(found == before, "{name} has {} fields, and had {}", found.len(), before.len());
    }
    frozen.close().await;
    let mut again = store.freeze(&["kept"]).await.unwrap().unwrap();
    assert!(again.scan("kept:b", "").await.unwrap().fields.iter().all(|(_, value)| value == "new"));
}

async fn a_table_is_renamed_or_cleared_whole(store: Arc<dyn Store>) {
    store
        .write(Batch::default().put(Cell::new("from", "a"), "1").put(Cell::new("old", "b"), "2"))
        .await
        .unwrap();
    let mut batch = Batch::default();
    batch
        .rename("from".into(), "to".into())
        .rename("absent".into(), "other".into())
        .clear("old")
        .clear("absent");
    store.write(&batch).await.unwrap();
    let tables = join_all(["from", "to", "old"].map(|name| table(&*store, name))).await;
    assert_eq!(tables, [fields([]), fields([("a", b"1")]), fields([])]);
}

#[tokio::test]
async fn redis_has_one_frozen_view_at_a_time_and_one_that_is_left_lapses() {
    let server = Server::redis(free_ports(1)).await;
    // As a user with the rights that the manual names.
    let rights = "~{test}:* +@hash +@transaction +@scripting +@connection +time +info +unlink +rename +config|get +acl|dryrun";
    server.command(&format!("ACL SETUSER ada on >pass {rights}")).await;
    let store = redis_store(&server.url.replace("//", "//ada:pass@"), "test");
    store.write(Batch::default().put(cell("a"), "1")).await.unwrap();
    let mut left = store.freeze(&["table"]).await.unwrap().unwrap();
    store.write(Batch::default().put(cell("a"), "2")).await.unwrap();
    assert!(store.freeze(&["table"]).await.unwrap().is_none());

    server.command("HSET {test}:frozen lapses 0").await;
    store.write(Batch::default().put(cell("a"), "3")).await.unwrap();
    assert!(left.scan("table", "").await.is_err());
    assert!(!server.command("KEYS *").await.contains("before"));
    assert!(store.freeze(&["table"]).await.unwrap().is_some());
}

async fn a_batch_that_cannot_be_finished_is_not_begun(store: Arc<dyn Store>) {
    store.write(Batch::default().put(cell("count"), "many")).await.unwrap();
    let outcome =
        store.write(Batch::default().put(cell("first"), "x").append(cell("count"), "log".into(), "x")).await;
    assert!(outcome.unwrap_err().to_string().contains("not a number"));
    assert_eq!(table(&*store, "table").await, fields([("count", b"many")]));
}

async fn appends_are_numbered_without_gaps_however_large_the_numbers(store: Arc<dyn Store>) {
    for start in [0, (1u64 << 16) - 1, (1 << 32) - 1, 1 << 50] {
        let (counter, log) = (cell(&format!("from {start}")), format!("log {start}"));
        if start > 0 {
            store.write(Batch::default().put(counter.clone(), start.to_string())).await.unwrap();
        }
        let outcome = store
            .write(Batch::default().append(counter.clone(), log.clone(), "a").append(
                counter,
                log.clone(),
                "b",
            ))
            .await;
        assert_eq!(outcome.unwrap(), Outcome::Written(vec![start + 1, start + 2]));
        assert_eq!(
            table(&*store, &log).await,
            fields([(&(start + 1).to_string(), b"a"), (&(start + 2).to_string(), b"b")])
        );
    }
}

async fn counters_add_up_exactly_and_only_with_their_batch(store: Arc<dyn Store>) {
    let large = (1i64 << 53) + 1;
    store.write(Batch::default().add(cell("a"), 2).add(cell("a"), large).put(cell("b"), "x")).await.unwrap();
    assert!(store.write(Batch::default().add(cell("a"), 1).add(cell("b"), 1)).await.is_err());
    let refused = store.write(Batch::default().expect(cell("b"), None).add(cell("a"), 1)).await;
    assert_eq!(refused.unwrap(), Outcome::Refused(0));
    assert_eq!(table(&*store, "table").await, fields([("a", b"9007199254740995"), ("b", b"x")]));
}

async fn of_many_racing_writers_one_wins(store: Arc<dyn Store>) {
    let race = (0..50).map(async |writer| {
        let outcome = store
            .write(Batch::default().expect(cell("prize"), None).put(cell("prize"), writer.to_string()))
            .await;
        matches!(outcome.unwrap(), Outcome::Written(_)).then_some(writer)
    });
    let winners = Vec::from_iter(join_all(race).await.into_iter().flatten());
    assert_eq!(winners.len(), 1);
    assert_eq!(table(&*store, "table").await[0].1, winners[0].to_string());
}

async fn a_batch_can_require_that_a_table_is_empty(store: Arc<dyn Store>) {
    store.write(Batch::default().put(Cell::new("table 2", "a"), "x")).await.unwrap();
    let mut batch = Batch::default();
    batch.expect_empty("tab").expect_empty("table").put(cell("a"), "x");
    assert_eq!(store.write(&batch).await.unwrap(), Outcome::Written(vec![]));
    assert_eq!(store.write(&batch).await.unwrap(), Outcome::Refused(1));
}

async fn a_batch_may_be_huge(store: Arc<dyn Store>) {
    let mut batch = Batch::default();
    (0..10_000).for_each(|field| _ = batch.put(Cell::new("table", field), "x"));
    store.write(batch.put(cell("large"), vec![7; 2 << 20])).await.unwrap();
    assert_eq!(table(&*store, "table").await.len(), 10_001);
}

async fn the_store_tells_the_time(store: Arc<dyn Store>) {
    let seconds = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let (before, time, after) = (seconds(), store.read(&[]).await.unwrap().time, seconds());
    assert!((before - 1..=after + 1).contains(&(time.millis() / 1000)));
}

on_both_stores!(
    a_frozen_table_reads_as_it_was_whatever_is_written_meanwhile,
    a_table_is_renamed_or_cleared_whole,
    what_is_put_is_read_back_in_order_and_byte_for_byte,
    a_mark_is_made_only_while_another_cell_is_absent,
    a_failed_condition_is_named_and_nothing_is_written,
    a_batch_that_cannot_be_finished_is_not_begun,
    appends_are_numbered_without_gaps_however_large_the_numbers,
    counters_add_up_exactly_and_only_with_their_batch,
    of_many_racing_writers_one_wins,
    a_batch_can_require_that_a_table_is_empty,
    a_batch_may_be_huge,
    the_store_tells_the_time,
);

#[tokio::test]
async fn worlds_on_one_redis_do_not_see_each_other() {
    let server = Server::redis(free_ports(1)).await;
    let [east, west] = ["east", "west"].map(|world| redis_store(&server.url, world));
    east.write(Batch::default().put(cell("a"), "x")).await.unwrap();
    assert_eq!((table(&east, "table").await.len(), table(&west, "table").await.len()), (1, 0));
}

#[tokio::test]
async fn a_read_does_not_fail_because_redis_has_closed_an_idle_connection() {
    let mut server = Server::redis(free_ports(1)).await;
    let store = redis_store(&server.url, "test");
    store.write(Batch::default().put(cell("a"), "x")).await.unwrap();
    server.kill().await;
    server.restart().await;
    let other = redis_store(&server.url, "test");
    eventually("Redis to load", async || other.read(&[Query::Cell(cell("a"))]).await.ok()).await;
    assert_eq!(table(&store, "table").await.len(), 1);
}

#[tokio::test]
async fn many_callers_at_once_open_one_connection() {
    let server = Server::redis(free_ports(1)).await;
    let store = redis_store(&server.url, "test");
    let before = server.figure("total_connections_received").await;
    join_all([(); 50].map(|()| table(&store, "table"))).await;
    // The other is the one that asks.
    assert_eq!(server.figure("total_connections_received").await - before, 2);
}

#[tokio::test]
async fn a_key_that_is_no_table_fails_a_batch_before_any_of_it_is_written() {
    let server = Server::redis(free_ports(1)).await;
    let (store, foreign) = (redis_store(&server.url, "test"), || Cell::new("foreign", "a"));
    server.command("SET {test}:foreign text").await;
    let mut batches = [(); 5].map(|()| Batch::default().put(cell("first"), "").clone());
    batches[0].put(foreign(), "");
    batches[1].add(foreign(), 1);
    batches[2].append(cell("count"), "foreign".into(), "");
    batches[3].mark_unless(foreign(), cell("absent"));
    batches[4].mark_unless(cell("mark"), foreign());
    for batch in batches {
        assert!(store.write(&batch).await.unwrap_err().0.contains("WRONGTYPE"));
        assert_eq!(table(&store, "table").await, []);
    }
}
