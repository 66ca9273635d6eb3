//! Recordings of the simulated game, whose files begin in the midst of its fights and instances.

use std::{collections::BTreeSet, fs, sync::Arc};

use marchland_protocol::EventKind;
use marchland_replay::{Recorder, replay};
use marchland_space::Random;
use tempfile::TempDir;
use tokio::time::sleep;

use super::{GAME, TICK, actor::Actor};
use crate::support::{
    cluster::VIRTUAL,
    games::{at, with_guilds},
};

#[tokio::test(start_paused = true)]
async fn every_region_replays_tick_for_tick_with_npcs_loot_bodies_and_instances() {
    let (mut cluster, folder) = (VIRTUAL.start(with_guilds(GAME)).await, TempDir::new().unwrap());
    let recorder = Arc::new(Recorder::new(folder.path(), 400 << 10).unwrap());
    cluster.recorder = Some(Arc::clone(&recorder));
    cluster.restart_zone_nodes().await;
    let mut actors = Vec::new();
    for seed in 0..6 {
        actors.push(Actor::new(cluster.join(at(seed as f32, 0.0)).await, Random::new(seed)));
    }
    for _ in 0..600 {
        actors.iter_mut().for_each(|actor| actor.tick(&cluster, true));
        sleep(TICK).await;
    }
    let events = BTreeSet::from_iter(
        actors.iter().flat_map(|it| it.player.history(|it| it.events.clone())).map(|it| it.kind()),
    );
    assert!(
        events.is_superset(&[EventKind::Died, EventKind::UsedAbility, EventKind::Teleported].into()),
        "{events:?}"
    );
    assert!(actors.iter().any(|actor| actor.player.count("feather") > 0));

    cluster.recorder = None;
    cluster.restart_zone_nodes().await;
    // The last to let go of it waits until all is written.
    drop(Arc::into_inner(recorder).unwrap());
    let files = Vec::from_iter(fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()));
    let replayed =
        Vec::from_iter(files.iter().map(|file| {
            replay(&crate::support::games::ENGINE, fs::read(file).unwrap().into(), None).unwrap()
        }));
    assert!(
        replayed.iter().any(|it| it.region.zone.instance != 0 && it.ticks > 20) && replayed.len() > 8,
        "{replayed:?}"
    );
}
