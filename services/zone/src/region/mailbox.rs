//! Puts a region's letters in order, from copies on the bus and fetches from the store.

use std::{collections::BTreeMap, ops::RangeInclusive};

use marchland_cluster_proto::Mail;

/// The most letters held in memory, and so applied in one tick. The rest wait in the store.
const WINDOW: u64 = 4096;

pub struct Mailbox {
    /// The number of the last letter handed to the region.
    cursor: u64,
    /// The highest number known to have been posted.
    head: u64,
    waiting: BTreeMap<u64, Mail>,
}

impl Mailbox {
    pub fn new(cursor: u64, head: u64) -> Self {
        Self { cursor, head, waiting: BTreeMap::new() }
    }

    pub fn cursor(&self) -> u64 {
        self.cursor
    }

    pub fn learn_head(&mut self, head: u64) {
        self.head = self.head.max(head);
    }

    pub fn receive(&mut self, mail: Mail) {
        self.learn_head(mail.number);
        if (self.cursor + 1..=self.cursor + WINDOW).contains(&mail.number) {
            self.waiting.insert(mail.number, mail);
        }
    }

    /// The letters to fetch, from the first that is known to exist but has not come.
    pub fn missing(&self) -> Option<RangeInclusive<u64>> {
        let last = self.head.min(self.cursor + WINDOW);
        (self.cursor + 1..=last).find(|number| !self.waiting.contains_key(number)).map(|first| first..=last)
    }

    /// At most `limit` of the letters that follow the cursor without a gap.
    pub fn take_next(&mut self, limit: usize) -> Vec<Mail> {
        let next: Vec<_> =
            (self.cursor + 1..).take(limit).map_while(|number| self.waiting.remove(&number)).collect();
        self.cursor += next.len() as u64;
        next
    }

    /// How many letters are posted and not yet handed over.
    pub fn depth(&self) -> u64 {
        self.head.saturating_sub(self.cursor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deliver(mailbox: &mut Mailbox, numbers: &[u64]) -> Vec<u64> {
        numbers.iter().for_each(|&number| mailbox.receive(Mail { number, letter: None }));
        mailbox.take_next(usize::MAX).iter().map(|mail| mail.number).collect()
    }

    #[test]
    fn letters_come_out_once_and_in_order_and_gaps_are_fetched() {
        let mailbox = &mut Mailbox::new(10, 10);
        assert_eq!(deliver(mailbox, &[10, 12, 11, 11, 14]), [11, 12]);
        assert_eq!(mailbox.missing(), Some(13..=14));
        assert_eq!(deliver(mailbox, &[12, 13, 14]), [13, 14]);
        assert_eq!(mailbox.missing(), None);
        mailbox.learn_head(1_000_000);
        assert_eq!(mailbox.missing(), Some(15..=14 + WINDOW));
    }
}
