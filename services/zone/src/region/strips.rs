//! Keeps a border strip within one message. Without it, neighbours would have no ghosts at all.

use std::cmp::Reverse;

use bytes::Bytes;
use marchland_cluster_proto::{BorderStrip, ghosts};
use marchland_game::MIN_GHOST_MARGIN_METRES;
use marchland_kernel::sight::Figure;
use marchland_space::{Rect, Vec3, Vec3Swizzles};
use prost::Message;

/// The rest is for its envelope.
const MAX_STRIP_BYTES: usize = marchland_bus::MAX_PAYLOAD - 1000;
/// For all lists of ghosts together. It leaves room in a message for about 7,000 figures.
const MAX_GHOST_BYTES: usize = 700_000;

/// Returns how many ghosts it has left out. The lists share the room evenly, so that none can crowd out another.
/// Those go first that only a long range reaches, deep in the region's `area`.
pub fn trim(strip: &mut BorderStrip, area: Rect) -> usize {
    let (mut lists, mut room, mut left_out) = (Vec::from_iter(strip.ghosts.values_mut()), MAX_GHOST_BYTES, 0);
    lists.sort_by_key(|list| Reverse(list.len()));
    while let Some(list) = lists.pop() {
        left_out += keep_smallest(list, room / (lists.len() + 1), area.grown(-MIN_GHOST_MARGIN_METRES));
        room -= list.len();
    }
    // Neighbours pass over a figure that is cut short.
    let excess = strip.encoded_len().saturating_sub(MAX_STRIP_BYTES);
    strip.figures.truncate(strip.figures.len().saturating_sub(excess));
    left_out + excess.div_ceil(Figure::BYTES)
}

fn keep_smallest(list: &mut Bytes, room: usize, deep: Rect) -> usize {
    if list.len() <= room {
        return 0;
    }
    let (mut all, mut kept) = (Vec::from_iter(ghosts::unpack_all(list)), Vec::with_capacity(room));
    all.sort_by_key(|ghost| (deep.contains(Vec3::from(ghost.position).xz()), ghost.bytes()));
    let left_out = all
        .iter()
        .filter(|ghost| (kept.len() + ghost.bytes() <= room).then(|| ghost.pack(&mut kept)).is_none())
        .count();
    *list = kept.into();
    left_out
}

#[cfg(test)]
mod tests {
    use marchland_cluster_proto::{Envelope, envelope::Body};

    use super::*;

    const AREA: Rect = Rect { min: marchland_space::Vec2::ZERO, max: marchland_space::Vec2::splat(400.0) };

    #[test]
    fn a_crowd_deep_in_the_region_does_not_push_out_one_at_the_border() {
        let (mut list, deep) = (Vec::new(), [100.0, 0.0, 200.0]);
        let ghost = |position, data| ghosts::Packed { id: [0; 16], handoffs: 0, position, data };
        (0..3000).for_each(|_| ghost(deep, &[7; 300]).pack(&mut list));
        ghost([1.0, 0.0, 200.0], &[7; 2000]).pack(&mut list);
        let mut strip =
            BorderStrip { ghosts: [("fields".into(), list.into())].into(), ..BorderStrip::default() };
        assert!(trim(&mut strip, AREA) > 0);
        assert!(ghosts::unpack_all(&strip.ghosts["fields"]).any(|it| it.position != deep));
    }

    #[test]
    fn litter_is_left_out_from_the_largest_down() {
        let list = |sizes: [usize; 2]| {
            let mut list = Vec::new();
            for data in sizes.repeat(2000).into_iter().map(|bytes| vec![7; bytes]) {
                ghosts::Packed { id: [0; 16], handoffs: 0, position: [0.0; 3], data: &data }.pack(&mut list);
            }
            Bytes::from(list)
        };
        let ghosts = [("litter".into(), list([500, 16])), ("few".into(), list([1, 1]))].into();
        let mut strip = BorderStrip { ghosts, ..Default::default() };
        let left_out = trim(&mut strip, AREA);
        let kept = Vec::from_iter(ghosts::unpack_all(&strip.ghosts["litter"]));
        assert_eq!(left_out + kept.len(), 4000);
        assert!(strip.encoded_len() <= MAX_GHOST_BYTES + 100);
        assert_eq!(kept.iter().filter(|it| it.data.len() == 16).count(), 2000);
        assert_eq!(strip.ghosts["few"], list([1, 1]));
    }

    #[test]
    fn a_crowd_is_cut_down_to_what_the_bus_takes() {
        let mut strip = BorderStrip { figures: vec![7; 2_000_000].into(), ..Default::default() };
        trim(&mut strip, AREA);
        let message = Envelope { body: Some(Body::BorderStrip(strip)), ..Envelope::default() };
        assert!((990_000..marchland_bus::MAX_PAYLOAD).contains(&message.encoded_len()));
    }
}
