//! Ownership, commits and mail, above either store.

use std::sync::Arc;

use marchland_cluster_proto::{
    Commit, FORMAT, Lease, Letter, Load, Login, Posting, Record, RecordChange, letter::Body,
};
use marchland_durability::{Fenced, Reshape, Tenure, WorldStore};
use marchland_game::Game;
use marchland_space::RegionId;
use marchland_store::{Batch, Cell, Store};
use prost::Message;

use crate::{
    on_both_stores,
    support::faults::{Fate, Faults, Faulty},
};

fn region(x: i32) -> RegionId {
    format!("overworld.{x}.0").parse().unwrap()
}

async fn claim(world: &WorldStore, region: RegionId, node: &str) -> Option<Tenure> {
    world.renew_lease(&node.into(), &Lease { format: FORMAT, ..Lease::default() }).await.unwrap();
    world.claim(region, &node.into(), 7, String::new()).await.unwrap().map(|(tenure, _)| tenure)
}

async fn wake_and_claim(world: &WorldStore, region: RegionId, node: &str) -> Tenure {
    world.wake(&[region]).await.unwrap();
    claim(world, region, node).await.unwrap()
}

/// Saves a record named `key`, and posts one letter to region 1.
fn commit(key: &str) -> Commit {
    let letter = Some(Letter::to_region(Body::Login(Login::default())));
    Commit {
        records: vec![RecordChange {
            key: key.into(),
            content: Some(marchland_cluster_proto::record_change::Content::Record(
                Record::of(Vec::new()).encode_to_vec().into(),
            )),
        }],
        postings: vec![Posting { region: region(1).to_string(), letter }],
        ..Commit::default()
    }
}

/// The keys of region 0, and how many letters region 1 has been sent.
async fn outcome(world: &WorldStore) -> (Vec<String>, u64) {
    let keys = world.saved(region(0)).await.unwrap().records.into_iter().map(|(key, _)| key);
    (keys.collect(), world.saved(region(1)).await.unwrap().mail_head)
}

async fn a_region_changes_hands_only_when_its_owner_has_no_lease(store: Arc<dyn Store>) {
    let world = WorldStore::new(store);
    assert!(claim(&world, region(0), "old").await.is_none(), "it is asleep");
    let mut old = wake_and_claim(&world, region(0), "old").await;
    assert!(claim(&world, region(0), "new").await.is_none());

    let lease = world.survey().await.unwrap().leases["old"].clone();
    let outdated = Lease { capacity: 2, ..lease.clone() };
    assert!(
        !world.evict(&"old".into(), &outdated).await.unwrap()
            && world.evict(&"old".into(), &lease).await.unwrap()
    );
    let mut new = claim(&world, region(0), "new").await.unwrap();
    assert_eq!((old.load.epoch, new.load.epoch), (1, 2));

    assert_eq!(world.commit(&mut old, commit("old")).await.unwrap_err(), Fenced);
    assert!(!world.sign_over(&old, &"third".into()).await.unwrap());
    world.commit(&mut new, commit("new")).await.unwrap();
    assert_eq!(outcome(&world).await, (vec!["new".into()], 1));
}

async fn a_commit_whose_answer_is_lost_happens_once(store: Arc<dyn Store>) {
    let faults = Arc::new(Faults::default());
    let world =
        WorldStore::new(Arc::new(Faulty { inner: store, faults: Arc::clone(&faults), wire: Arc::default() }));
    let mut tenure = wake_and_claim(&world, region(0), "node").await;
    let mut fates = vec![Fate::Repeat, Fate::Repeat, Fate::Lose];
    faults.on_commits(move |_| fates.pop().unwrap_or(Fate::Deliver));

    world.commit(&mut tenure, commit("a")).await.unwrap();
    assert_eq!(world.commit(&mut tenure, commit("b")).await.unwrap().posted[0].mail.number, 2);
    assert_eq!(outcome(&world).await, (vec!["a".into(), "b".into()], 2));
}

async fn mail_wakes_a_region_and_keeps_it_awake_until_it_is_applied(store: Arc<dyn Store>) {
    let world = WorldStore::new(store);
    world.commit(&mut wake_and_claim(&world, region(0), "node").await, commit("a")).await.unwrap();
    let receiver = claim(&world, region(1), "node").await.expect("the letter has woken it");
    let mut receiver = world.sleep(receiver).await.expect("the letter waits");

    assert_eq!(world.fetch_mail(region(1), 1..=3).await.unwrap().len(), 1);
    world.commit(&mut receiver, Commit { mail_cursor: 1, ..Commit::default() }).await.unwrap();
    assert_eq!(world.fetch_mail(region(1), 1..=3).await.unwrap(), []);
    assert!(world.sleep(receiver).await.is_none());
    assert_eq!(world.survey().await.unwrap().awake, [region(0)]);
    assert_eq!(wake_and_claim(&world, region(1), "other").await.load.epoch, 2);
}

async fn a_store_that_goes_back_in_time_fences_out_everything_that_runs(store: Arc<dyn Store>) {
    let world = WorldStore::new(Arc::clone(&store));
    let incarnation = world.found_or_join(&Game::default(), Reshape::Refused, 1).await.unwrap();
    let mut tenure = wake_and_claim(&world, region(0), "node").await;
    for key in ["a", "b"] {
        world.commit(&mut tenure, commit(key)).await.unwrap();
    }
    store.write(Batch::default().put(Cell::new("commit-counts", region(0)), "1")).await.unwrap();
    assert_eq!(world.commit(&mut tenure, commit("c")).await.unwrap_err(), Fenced);
    assert_ne!(world.identity().await.unwrap().unwrap().incarnation, incarnation);
}

async fn an_epoch_that_is_given_out_twice_shows_that_the_store_has_gone_back(store: Arc<dyn Store>) {
    let world = WorldStore::new(Arc::clone(&store));
    let incarnation = world.found_or_join(&Game::default(), Reshape::Refused, 1).await.unwrap();
    let mut tenure = wake_and_claim(&world, region(0), "node").await;
    let rival = Load { token: tenure.load.token + 1, ..tenure.load.clone() };
    store.write(Batch::default().put(Cell::new("loads", region(0)), rival.encode_to_vec())).await.unwrap();
    assert_eq!(world.commit(&mut tenure, commit("a")).await.unwrap_err(), Fenced);
    assert_ne!(world.identity().await.unwrap().unwrap().incarnation, incarnation);
}

on_both_stores!(
    an_epoch_that_is_given_out_twice_shows_that_the_store_has_gone_back,
    a_region_changes_hands_only_when_its_owner_has_no_lease,
    a_commit_whose_answer_is_lost_happens_once,
    mail_wakes_a_region_and_keeps_it_awake_until_it_is_applied,
    a_store_that_goes_back_in_time_fences_out_everything_that_runs,
);
