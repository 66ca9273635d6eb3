//! Backups of a world in play.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use futures_util::future::join_all;
use marchland_client::Login;
use marchland_cluster_proto::{Backup, Letter, names};
use marchland_durability::Reshape;
use marchland_game::Game;
use marchland_protocol::ErrorCode;
use marchland_store::{Query, Write};
use prost::Message;

use super::{TWO_REGIONS, drop_items, give};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, Service, VIRTUAL},
        eventually,
        games::{at, plain_with, stack},
    },
};

const PAIRS: usize = 4;
const WOOD: u32 = 60;

fn game() -> Game {
    plain_with("", TWO_REGIONS)
}

async fn restore(rig: Rig, backup: &Bytes) -> Cluster {
    let cluster = rig.start(game()).await;
    cluster.import(backup, Reshape::Refused).await.unwrap();
    cluster
}

/// Reads the file as the manual describes it.
fn has_a_gift_in_flight(file: &Bytes) -> bool {
    let body = file.strip_prefix(b"Marchland backup\n\0\0\0\x02").unwrap();
    let tables = Backup::decode(&body[..body.len() - 32]).unwrap().tables;
    let mut letters = tables
        .into_iter()
        .filter(|it| it.table.starts_with("mailbox:"))
        .flat_map(|it| it.cells.unwrap().fields);
    letters.any(|(_, letter)| names::letter(&Letter::decode(letter).unwrap()) == "gift")
}

async fn a_backup_taken_while_gifts_cross_a_border_has_every_item_once(rig: Rig) {
    let (cluster, mut pairs) = (rig.start(game()).await, Vec::new());
    for z in (1..=PAIRS).map(|pair| 20.0 * pair as f32) {
        pairs.push((
            cluster.join(at(-1.0, z).carrying([stack("wood", WOOD)])).await,
            cluster.join(at(1.0, z)).await,
        ));
    }
    let trade = join_all(pairs.iter().map(async |(giver, taker)| {
        while giver.count("wood") > 0 {
            giver.command(give(0, 1, taker.id())).await.unwrap();
        }
    }));
    let take_backup = eventually("a gift in flight", async || {
        let acknowledged = Vec::from_iter(pairs.iter().map(|(_, taker)| taker.count("wood")));
        let backup = Bytes::from(cluster.export().await);
        (acknowledged.iter().all(|&count| count >= 3) && has_a_gift_in_flight(&backup))
            .then_some((backup, acknowledged))
    });
    let (backup, acknowledged) = tokio::select! {
        taken = take_backup => taken,
        _ = trade => panic!("the wood ran out"),
    };

    let restored = restore(rig, &backup).await;
    for ((giver, taker), acknowledged) in pairs.iter().zip(acknowledged) {
        let (giver, taker) = (
            restored.log_in(Login::token(giver.token())).await,
            restored.log_in(Login::token(taker.token())).await,
        );
        eventually("all the wood", async || {
            (giver.count("wood") + taker.count("wood") >= WOOD).then_some(())
        })
        .await;
        giver.command(give(0, 1, taker.id())).await.unwrap();
        taker.ticks(5).await;
        eventually("one whole", async || (giver.count("wood") + taker.count("wood") == WOOD).then_some(()))
            .await;
        assert!(taker.count("wood") > acknowledged);
    }
    restored.assert_a_clean_audit().await;
}

on_both_rigs!(a_backup_taken_while_gifts_cross_a_border_has_every_item_once);

#[tokio::test(start_paused = true)]
async fn a_backup_holds_every_table_but_history_and_those_that_say_who_runs_what() {
    let (cluster, written) = (VIRTUAL.start(game()).await, Arc::<Mutex<BTreeSet<String>>>::default());
    let noted = Arc::clone(&written);
    cluster.faults.witness(move |_, batch, _| {
        noted.lock().unwrap().extend(batch.writes.iter().flat_map(|write| match write {
            Write::Put(cell, _)
            | Write::Delete(cell)
            | Write::Add(cell, _)
            | Write::MarkUnless { cell, .. } => vec![cell.table.clone()],
            Write::Append { counter, table, .. } => vec![counter.table.clone(), table.clone()],
            Write::Clear(table) | Write::Rename { to: table, .. } => vec![table.clone()],
        }));
    });
    let ada = cluster.join(at(-1.0, 20.0).carrying([stack("wood", 5)])).await;
    ada.command(drop_items(0, 1)).await.unwrap();
    ada.walk_to(9.0, 20.0).await;
    let id = ada.id();
    ada.leave();
    cluster.offline_record(id).await;
    cluster.until_every_region_sleeps().await;

    let restored = restore(VIRTUAL, &cluster.export().await.into()).await;
    let tables = written.lock().unwrap().clone();
    let mut differing = Vec::new();
    let is_history = |table: &String| table.starts_with("ledger") || table.starts_with("history:");
    for table in tables.into_iter().filter(|table| !is_history(table)) {
        let query = [Query::Table(table.clone())];
        if cluster.store.read(&query).await.unwrap().answers
            != restored.store.read(&query).await.unwrap().answers
        {
            differing.push(table);
        }
    }
    // Accounts differ by the right to resume, and the world by its heartbeats and its clock's anchor.
    assert_eq!(differing, ["accounts", "commit-counts", "leases", "region-counts", "world"]);
}

#[tokio::test(start_paused = true)]
async fn a_session_cannot_resume_into_the_past() {
    let cluster = VIRTUAL.start(game()).await;
    let mut ada = cluster.join(at(-1.0, 20.0).carrying([stack("wood", 5)])).await;
    let backup = cluster.export().await.into();
    ada.command(drop_items(0, 1)).await.unwrap();
    cluster.running(Service::Gateway).into_iter().for_each(|gateway| cluster.stop(gateway));
    assert_eq!(ada.goodbye().await, ErrorCode::ShuttingDown);

    let restored = restore(VIRTUAL, &backup).await;
    restored.resume(&mut ada);
    assert_eq!(ada.goodbye().await, ErrorCode::Replaced);
    assert_eq!(restored.log_in(Login::token(ada.token())).await.count("wood"), 5);
}
