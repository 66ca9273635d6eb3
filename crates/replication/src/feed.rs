//! Frames in transit: cut into pages by a region, and put back in order by a gateway.

use bytes::Bytes;
use marchland_cluster_proto::{Frame, FramePage};
use prost::Message;

/// Well under the bus's limit on a message.
const PAGE_BYTES: usize = 256 << 10;
/// Bounds the memory of a frame that is being put together.
const MAX_PAGES: u32 = 1024;

pub fn paginate(frame: &Frame, epoch: u64, sequence: u64) -> impl Iterator<Item = FramePage> + use<> {
    let mut rest = Bytes::from(frame.encode_to_vec());
    let pages = rest.len().div_ceil(PAGE_BYTES).max(1) as u32;
    (0..pages).map(move |page| FramePage {
        epoch,
        sequence,
        page,
        pages,
        data: rest.split_to(rest.len().min(PAGE_BYTES)),
    })
}

/// One region's frames. It passes on only those that can be applied: a keyframe, or the frame that
/// directly follows the last one passed on.
#[derive(Default)]
pub(crate) struct Feed {
    epoch: u64,
    /// Of the last whole frame.
    sequence: u64,
    in_step: bool,
    /// The first pages of a frame.
    partial: Vec<FramePage>,
}

impl Feed {
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn is_in_step(&self) -> bool {
        self.in_step
    }

    pub fn receive(&mut self, page: FramePage) -> Option<Frame> {
        if (page.epoch, page.sequence) <= (self.epoch, self.sequence) {
            return None;
        }
        if page.epoch > self.epoch {
            *self = Self { epoch: page.epoch, ..Self::default() };
        }
        let sequence = page.sequence;
        // From a slice, or each id that is kept would keep its whole frame.
        let frame = Frame::decode(&self.assemble(page)?[..]).ok()?;
        self.in_step = frame.keyframe || (self.in_step && sequence == self.sequence + 1);
        self.sequence = sequence;
        self.in_step.then_some(frame)
    }

    fn assemble(&mut self, page: FramePage) -> Option<Bytes> {
        if page.pages == 1 {
            self.partial.clear();
            return Some(page.data);
        }
        self.partial.retain(|earlier| earlier.sequence == page.sequence);
        let pages = page.pages;
        if page.page as usize == self.partial.len() && page.page < MAX_PAGES {
            self.partial.push(page);
        }
        let whole = self.partial.len() == pages as usize;
        whole.then(|| Vec::from_iter(self.partial.drain(..).map(|page| page.data)).concat().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(keyframe: bool, bytes: usize) -> Frame {
        Frame { keyframe, despawns: vec![vec![7; bytes].into()], ..Frame::default() }
    }

    fn passes(feed: &mut Feed, epoch: u64, sequence: u64, keyframe: bool) -> bool {
        paginate(&frame(keyframe, 1), epoch, sequence).any(|page| feed.receive(page).is_some())
    }

    #[test]
    fn after_a_gap_or_a_new_epoch_only_a_keyframe_passes() {
        let feed = &mut Feed::default();
        assert!(!passes(feed, 1, 1, false));
        assert!(passes(feed, 1, 2, true) && passes(feed, 1, 3, false));
        assert!(!passes(feed, 1, 5, false) && !passes(feed, 1, 6, false) && passes(feed, 1, 7, true));
        assert!(!passes(feed, 2, 8, false) && passes(feed, 2, 9, true));
    }

    #[test]
    fn repeats_and_older_epochs_are_ignored() {
        let feed = &mut Feed::default();
        assert!(passes(feed, 2, 1, true));
        assert!(!passes(feed, 2, 1, true) && !passes(feed, 1, 900, true));
        assert!(passes(feed, 2, 2, false));
    }

    #[test]
    fn sequence_numbers_pass_two_to_the_sixteen_and_thirty_two() {
        for edge in [1 << 16, 1 << 32] {
            let feed = &mut Feed::default();
            assert!((edge - 2..edge + 2).all(|sequence| passes(feed, 1, sequence, sequence == edge - 2)));
        }
    }

    #[test]
    fn what_is_kept_of_a_frame_does_not_keep_its_bytes() {
        let page = paginate(&frame(true, 16), 1, 1).next().unwrap();
        let passed = Feed::default().receive(page.clone()).unwrap();
        assert!(!page.data.as_ptr_range().contains(&passed.despawns[0].as_ptr()));
    }

    #[test]
    fn a_frame_of_many_pages_passes_whole_or_not_at_all() {
        let (mut feed, large) = (Feed::default(), frame(true, 3_000_000));
        assert!(
            paginate(&large, 1, 1).filter(|page| page.page != 4).all(|page| feed.receive(page).is_none())
        );
        let passed: Vec<_> = paginate(&large, 1, 2).filter_map(|page| feed.receive(page)).collect();
        assert!(passed == [large]);
    }
}
