//! What has been said aloud since the last flush, and who hears it.

use marchland_cluster_proto::Speech;
use marchland_protocol::{ChatChannel, ChatLine};
use marchland_replication::Eye;
use marchland_space::{Vec2, Vec3Swizzles, ZoneId, wire};

/// Past this many lines in one tick, the newest are dropped.
const MAX_LINES: usize = 256;

#[derive(Default)]
pub struct Chatter(Vec<(ZoneId, Vec2, ChatLine)>);

impl Chatter {
    pub fn add(&mut self, zone: ZoneId, speech: Speech) {
        match self.0.len() < MAX_LINES {
            true => self.0.extend(speech.line.map(|line| (zone, wire::vec3(speech.position).xz(), line))),
            false => metrics::counter!("marchland_chat_lines_dropped_total").increment(1),
        }
    }

    /// `near` is how far near chat carries.
    pub fn heard_at(&self, eye: &Eye, near: f32) -> Vec<ChatLine> {
        let carries = |point: Vec2, line: &ChatLine| {
            line.channel() == ChatChannel::Zone || point.distance(eye.point) <= near
        };
        let heard =
            self.0.iter().filter(|(zone, point, line)| *zone == eye.layout.zone && carries(*point, line));
        heard.map(|(.., line)| line.clone()).collect()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
