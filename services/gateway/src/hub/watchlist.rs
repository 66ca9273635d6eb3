//! The regions that this gateway listens to, and what it says to each before a tick.

use std::{
    collections::BTreeMap,
    mem::{replace, take},
    time::Duration,
};

use marchland_clock::Time;
use marchland_cluster_proto::{AuthorityReport, InputBatch, PlayerInput};
use marchland_game::Game;
use marchland_replication::Table;
use marchland_space::RegionId;
use prost::Message;

use super::Effect;
use crate::store_requests::StoreRequest;

/// A region stays watched this long after it was last wanted, so that pacing costs no keyframes.
const LINGER: Duration = Duration::from_secs(5);
/// How often a region is told that it is watched, if there is nothing else to tell it.
const GREETING_INTERVAL: Duration = Duration::from_secs(1);
/// A running region answers within this; a silent one is woken, and again this often.
const WAKE_AFTER: Duration = Duration::from_millis(250);
/// For how long batches answer a recall. The region's first tick takes all that have come, so one would do if none were lost.
const RECALL: Duration = Duration::from_millis(300);
/// Well under the bus's limit on a message.
const BATCH_BYTES: usize = 256 << 10;
const REPORTS_PER_BATCH: usize = BATCH_BYTES / 64;

#[derive(Default)]
pub struct Watchlist(BTreeMap<RegionId, Watch>);

#[derive(Default)]
struct Watch {
    subscribed: bool,
    wanted_at: Time,
    greeted_at: Time,
    /// When it was last known to be running, or last woken.
    awake_at: Time,
    recalled_until: Time,
    inputs: Vec<PlayerInput>,
    reports: Vec<AuthorityReport>,
}

impl Watchlist {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn want(&mut self, now: Time, region: RegionId, input: Option<PlayerInput>) {
        let watch = self.0.entry(region).or_insert_with(|| Watch { awake_at: now, ..Watch::default() });
        watch.wanted_at = now;
        watch.inputs.extend(input);
    }

    pub fn recall(&mut self, next_batch: Time, region: RegionId) {
        self.0.entry(region).and_modify(|watch| watch.recalled_until = next_batch + RECALL);
    }

    pub fn is_recalled(&self, now: Time, region: RegionId) -> bool {
        self.0.get(&region).is_some_and(|watch| now < watch.recalled_until)
    }

    pub fn report(&mut self, now: Time, region: RegionId, report: AuthorityReport) {
        self.want(now, region, None);
        self.0.entry(region).or_default().reports.push(report);
    }

    /// A region that a reshape has retired sends no word of where its entities have gone. Without their rows, its
    /// players' characters are looked up.
    pub fn drop_unwanted(&mut self, now: Time, game: &Game, table: &mut Table, effects: &mut Vec<Effect>) {
        let is_unwanted = |&region: &RegionId, watch: &mut Watch| {
            now - watch.wanted_at > LINGER || !game.has_region(region)
        };
        for (region, _) in self.0.extract_if(.., is_unwanted).filter(|(_, watch)| watch.subscribed) {
            table.unwatch(region);
            effects.push(Effect::Unsubscribe(region));
        }
    }

    pub fn send_batches(&mut self, now: Time, tick: u64, table: &mut Table, effects: &mut Vec<Effect>) {
        let mut silent = Vec::new();
        for (&region, watch) in &mut self.0 {
            if !replace(&mut watch.subscribed, true) {
                table.watch(region);
                effects.push(Effect::Subscribe(region));
            }
            let live = table.is_live(region, tick);
            if live || now - watch.awake_at >= WAKE_AFTER {
                watch.awake_at = now;
                silent.extend((!live).then_some(region));
            }
            if !live || !watch.inputs.is_empty() || now - watch.greeted_at >= GREETING_INTERVAL {
                watch.greeted_at = now;
                let room = Vec::with_capacity(watch.inputs.len());
                let batches = split(replace(&mut watch.inputs, room)).into_iter();
                effects.extend(batches.map(|players| {
                    let wants_keyframe = table.needs_keyframe(region);
                    let is_recalled = now < watch.recalled_until;
                    Effect::Send(
                        region,
                        InputBatch { wants_keyframe, players, is_recalled, reports: Vec::new() },
                    )
                }));
            }
            for reports in take(&mut watch.reports).chunks(REPORTS_PER_BATCH) {
                effects.push(Effect::Send(
                    region,
                    InputBatch { reports: reports.into(), ..InputBatch::default() },
                ));
            }
        }
        if !silent.is_empty() {
            effects.push(Effect::StoreRequest(StoreRequest::Wake(silent)));
        }
    }
}

/// One batch, even an empty one, unless the inputs are too many for one message.
fn split(mut inputs: Vec<PlayerInput>) -> Vec<Vec<PlayerInput>> {
    if inputs.len() < 2 || inputs.iter().map(Message::encoded_len).sum::<usize>() <= BATCH_BYTES {
        return vec![inputs];
    }
    let second_half = inputs.split_off(inputs.len() / 2);
    split(inputs).into_iter().chain(split(second_half)).collect()
}
