//! What has been said aloud, or sent to many by scripts, since the last flush, and who hears it.

use marchland_cluster_proto::Speech;
use marchland_protocol::{ChatLine, ScriptEvent, Sheet};
use marchland_replication::Eye;
use marchland_space::{Vec3Swizzles, ZoneId, wire};
use prost::Message;

/// Past these, of either in one tick, the newest are dropped. They are several times what one region's scripts can send.
const MAX_SPEECHES: usize = 4096;
const MAX_BYTES: usize = 2 << 20;
/// And past this, of either for one client.
const MAX_BYTES_HEARD: usize = 32 << 10;

/// Lines and events are apart, so that no script can drown the chat.
#[derive(Default)]
pub struct Broadcasts {
    lines: Speeches,
    events: Speeches,
}

#[derive(Default)]
struct Speeches {
    list: Vec<(Option<ZoneId>, Speech, usize)>,
    bytes: usize,
}

impl Speeches {
    fn heard_at(&self, eye: &Eye, is_meant: impl Fn(&Speech) -> bool) -> impl Iterator<Item = &Speech> {
        let heard = self.list.iter().filter(move |(zone, speech, _)| {
            zone.is_none_or(|zone| zone == eye.layout.zone)
                && is_meant(speech)
                && speech
                    .radius
                    .is_none_or(|radius| wire::vec3(speech.position).xz().distance(eye.point) <= radius)
        });
        heard.scan(0, |total, (_, speech, bytes)| {
            *total += bytes;
            (*total <= MAX_BYTES_HEARD).then_some(speech).or_else(|| {
                count_drop();
                None
            })
        })
    }
}

impl Broadcasts {
    /// With no zone, it is for all.
    pub fn add(&mut self, zone: Option<ZoneId>, speech: Speech) {
        let kept = if speech.event.is_some() { &mut self.events } else { &mut self.lines };
        if kept.list.len() >= MAX_SPEECHES || kept.bytes >= MAX_BYTES {
            return count_drop();
        }
        let bytes = speech.encoded_len();
        kept.bytes += bytes;
        kept.list.push((zone, speech, bytes));
    }

    /// `sheet` says which groups the listener is in.
    pub fn lines_at(&self, eye: &Eye, sheet: Option<&Sheet>) -> Vec<ChatLine> {
        let is_meant = |speech: &Speech| {
            let own_key = || sheet?.groups.get(&speech.line.as_ref()?.group);
            speech.group_key.is_empty() || own_key() == Some(&speech.group_key)
        };
        self.lines.heard_at(eye, is_meant).filter_map(|it| it.line.clone()).collect()
    }

    pub fn events_at(&self, eye: &Eye) -> Vec<ScriptEvent> {
        self.events.heard_at(eye, |_| true).filter_map(|it| it.event.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.list.is_empty() && self.events.list.is_empty()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

fn count_drop() {
    metrics::counter!("marchland_chat_lines_dropped_total").increment(1);
}
