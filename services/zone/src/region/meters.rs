//! One region's share of the node's metrics.

use marchland_simulation::Census;
use metrics::{Counter, Gauge, Histogram, counter, gauge, histogram};

pub struct Meters {
    pub tick_seconds: Histogram,
    pub skipped_ticks: Counter,
    pub handoffs: Counter,
    pub keyframes: Counter,
    pub physics_answers: Counter,
    pub physics_misses: Counter,
    entities: Vec<Share>,
    _region: Share,
}

impl Meters {
    pub fn new(census: &Census) -> Self {
        let mut region = Share::of(gauge!("marchland_regions"));
        region.set(1);
        Self {
            tick_seconds: histogram!("marchland_tick_seconds"),
            skipped_ticks: counter!("marchland_skipped_ticks_total"),
            handoffs: counter!("marchland_handoffs_total"),
            keyframes: counter!("marchland_keyframes_total"),
            physics_answers: counter!("marchland_physics_requests_total", "outcome" => "answered"),
            physics_misses: counter!("marchland_physics_requests_total", "outcome" => "missed"),
            entities: census
                .iter()
                .map(|&(kind, _)| Share::of(gauge!("marchland_entities", "kind" => kind)))
                .collect(),
            _region: region,
        }
    }

    pub fn count_entities(&mut self, census: &Census) {
        self.entities.iter_mut().zip(census).for_each(|(share, &(_, count))| share.set(count));
    }
}

/// Part of a gauge that many regions add up to. It is taken back however the region ends.
struct Share {
    gauge: Gauge,
    value: usize,
}

impl Share {
    fn of(gauge: Gauge) -> Self {
        Self { gauge, value: 0 }
    }

    fn set(&mut self, value: usize) {
        self.gauge.increment(value as f64 - self.value as f64);
        self.value = value;
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
    }
}
