//! What has been said aloud, or sent to many by scripts, since the last flush, and who hears it.

use marchland_cluster_proto::Speech;
use marchland_protocol::{ChatChannel, ChatLine, ScriptEvent};
use marchland_replication::Eye;
use marchland_space::{Vec3Swizzles, ZoneId, wire};

/// Past this many of either in one tick, the newest are dropped.
const MAX_SPEECHES: usize = 256;

/// Each with its zone, unless it is for all. They are apart, so that no script can drown the chat.
#[derive(Default)]
pub struct Chatter {
    lines: Vec<(Option<ZoneId>, Speech)>,
    events: Vec<(Option<ZoneId>, Speech)>,
}

impl Chatter {
    pub fn add(&mut self, zone: Option<ZoneId>, speech: Speech) {
        let kept = if speech.event.is_some() { &mut self.events } else { &mut self.lines };
        match kept.len() < MAX_SPEECHES {
            true => kept.push((zone, speech)),
            false => metrics::counter!("marchland_chat_lines_dropped_total").increment(1),
        }
    }

    /// `near` is how far near chat carries.
    pub fn lines_at(&self, eye: &Eye, near: f32) -> Vec<ChatLine> {
        let radius = |speech: &Speech| {
            speech.line.as_ref().filter(|line| line.channel() == ChatChannel::Near).map(|_| near)
        };
        self.lines
            .iter()
            .filter(|it| reaches(it, radius(&it.1), eye))
            .filter_map(|(_, it)| it.line.clone())
            .collect()
    }

    pub fn events_at(&self, eye: &Eye) -> Vec<ScriptEvent> {
        self.events
            .iter()
            .filter(|it| reaches(it, it.1.radius, eye))
            .filter_map(|(_, it)| it.event.clone())
            .collect()
    }

    pub fn clear(&mut self) {
        self.lines.clear();
        self.events.clear();
    }
}

fn reaches((zone, speech): &(Option<ZoneId>, Speech), radius: Option<f32>, eye: &Eye) -> bool {
    zone.is_none_or(|zone| zone == eye.layout.zone)
        && radius.is_none_or(|radius| wire::vec3(speech.position).xz().distance(eye.point) <= radius)
}
