//! Keeps a border strip within one message. Without it, neighbours would have no ghosts at all.

use marchland_cluster_proto::{BorderStrip, Dossiers};
use prost::Message;

/// The rest is for its envelope.
const MAX_STRIP_BYTES: usize = marchland_bus::MAX_PAYLOAD - 1000;
/// These two leave room in a message for about 8,000 figures.
const MAX_DOSSIER_BYTES: usize = 600_000;
const MAX_ITEM_BYTES: usize = 100_000;
/// What an entry takes in a list, apart from its own bytes.
const FRAMING_BYTES: usize = 4;

/// Returns how many dossiers and ground items it has left out.
pub fn trim(strip: &mut BorderStrip) -> usize {
    let mut left_out = keep_smallest(&mut strip.items, MAX_ITEM_BYTES);
    if strip.dossiers.len() > MAX_DOSSIER_BYTES {
        let mut all = Dossiers::decode(strip.dossiers.clone()).unwrap_or_default();
        left_out += keep_smallest(&mut all.dossiers, MAX_DOSSIER_BYTES);
        strip.dossiers = all.encode_to_vec().into();
    }
    // Neighbours pass over a figure that is cut short.
    strip
        .figures
        .truncate(strip.figures.len().saturating_sub(strip.encoded_len().saturating_sub(MAX_STRIP_BYTES)));
    left_out
}

fn keep_smallest<T: Message>(list: &mut Vec<T>, mut room: usize) -> usize {
    let size = |entry: &T| entry.encoded_len() + FRAMING_BYTES;
    if list.iter().map(size).sum::<usize>() <= room {
        return 0;
    }
    list.sort_by_cached_key(size);
    let fitting =
        list.iter().map_while(|entry| room.checked_sub(size(entry)).map(|left| room = left)).count();
    list.drain(fitting..).count()
}

#[cfg(test)]
mod tests {
    use marchland_cluster_proto::{Envelope, GhostItem, envelope::Body};

    use super::*;

    #[test]
    fn litter_is_left_out_from_the_largest_down() {
        let item = |bytes| GhostItem { id: vec![7; bytes].into(), ..GhostItem::default() };
        let mut strip = BorderStrip {
            items: [500, 16].repeat(2000).into_iter().map(item).collect(),
            ..Default::default()
        };
        assert_eq!(trim(&mut strip) + strip.items.len(), 4000);
        assert!(strip.encoded_len() <= MAX_ITEM_BYTES);
        assert_eq!(strip.items.iter().filter(|it| it.id.len() == 16).count(), 2000);
    }

    #[test]
    fn a_crowd_is_cut_down_to_what_the_bus_takes() {
        let mut strip = BorderStrip { figures: vec![7; 2_000_000].into(), ..Default::default() };
        trim(&mut strip);
        let message = Envelope { body: Some(Body::BorderStrip(strip)), ..Envelope::default() };
        assert!((990_000..marchland_bus::MAX_PAYLOAD).contains(&message.encoded_len()));
    }
}
