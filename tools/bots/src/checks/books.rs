//! Keeps account of every item that the server has acknowledged, and at the end compares that with
//! what the bots find. Each bag, ground item and pair of traders has an account of its own, so a loss
//! in one place cannot hide a duplicate in another.

use std::collections::{BTreeMap, BTreeSet};

use marchland_client::protocol::{CommandResult, ItemStack, Notice, command::Action, notice::Body};
use marchland_space::EntityId;

use crate::guild;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Account {
    Bag(EntityId),
    Ground(EntityId),
    /// What the first was told that it gave, less what the second was told that it got.
    Gifts(EntityId, EntityId),
    /// The default game's guild banks. No bot can count them, but they cannot pay out more than they were given.
    Banks,
}

#[derive(Default)]
pub struct Books {
    /// By old id.
    pub(crate) renamed: BTreeMap<String, String>,
    /// By account and item: what should be there, less what has been found there.
    balances: BTreeMap<(Account, String), i64>,
    /// When each ground item that the bots made will expire, by the server's tick.
    expiries: BTreeMap<EntityId, u64>,
    last_notices: BTreeMap<EntityId, u64>,
    /// Ground items that are counted already.
    found_on_ground: BTreeSet<EntityId>,
    acknowledged: u64,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Audit {
    pub acknowledged: u64,
    pub lost: u64,
    pub duplicated: u64,
}

impl Books {
    /// Enters what a new character starts with.
    pub fn open<'a>(&mut self, character: EntityId, bag: impl Iterator<Item = &'a ItemStack>) {
        self.last_notices.insert(character, 0);
        bag.for_each(|items| self.create(character, items));
    }

    pub fn is_bot(&self, character: EntityId) -> bool {
        self.last_notices.contains_key(&character)
    }

    pub fn is_made_by_a_bot(&self, ground_item: EntityId) -> bool {
        self.expiries.contains_key(&ground_item)
    }

    /// `action` is the command that the notice answers, if it answers one. `expiry` is the tick at which
    /// an item dropped just now will expire. Returns whether the notice is new: a login repeats the latest.
    pub fn record(
        &mut self,
        character: EntityId,
        notice: &Notice,
        action: Option<&Action>,
        expiry: u64,
    ) -> bool {
        let last = self.last_notices.entry(character).or_default();
        if notice.number <= *last {
            return false;
        }
        *last = notice.number;

        let bag = Account::Bag(character);
        match &notice.body {
            Some(Body::HarvestEnded(ended)) => {
                ended.items.iter().for_each(|items| self.create(character, items))
            }
            Some(Body::Received(gift)) => {
                let from = EntityId::try_from(&gift.from).map(|from| Account::Gifts(from, character));
                self.transfer(from.ok(), Some(bag), &gift.items);
            }
            Some(Body::Granted(grant)) => grant.items.iter().for_each(|items| self.create(character, items)),
            Some(Body::TradeEnded(trade)) => {
                let partner = EntityId::try_from(&trade.partner).ok();
                for items in trade.given.iter().cloned() {
                    self.transfer(
                        Some(bag.clone()),
                        partner.map(|to| Account::Gifts(character, to)),
                        &Some(items),
                    );
                }
                for items in trade.received.iter().cloned() {
                    self.transfer(
                        partner.map(|from| Account::Gifts(from, character)),
                        Some(bag.clone()),
                        &Some(items),
                    );
                }
            }
            Some(Body::ScriptEvent(event)) => {
                self.transfer(Some(Account::Banks), Some(bag), &guild::payment(event))
            }
            Some(Body::Result(CommandResult { refusal: None, items, ground_item, .. })) => {
                let ground_item = EntityId::try_from(ground_item).ok();
                match action {
                    Some(Action::DropItems(_)) => self.put_down(bag, ground_item, items, expiry),
                    Some(Action::PickUp(_)) => {
                        self.transfer(ground_item.map(Account::Ground), Some(bag), items)
                    }
                    Some(Action::Emit(event)) => {
                        self.transfer(Some(bag), Some(Account::Banks), &guild::deposited(event))
                    }
                    Some(Action::UseItem(_)) => self.transfer(Some(bag), None, items),
                    Some(Action::GiveItems(give)) => {
                        let to = EntityId::try_from(&give.target).map(|to| Account::Gifts(character, to));
                        self.transfer(Some(bag), to.ok(), items);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        true
    }

    /// Enters what a character has after logging in again.
    pub fn count_bag<'a>(&mut self, character: EntityId, bag: impl Iterator<Item = &'a ItemStack>) {
        bag.for_each(|items| self.add(Account::Bag(character), &items.item, -i64::from(items.quantity)));
    }

    /// Enters a ground item that a bot has left, and one sees at the end. Any number of bots may report the same one.
    pub fn count_ground_item(&mut self, id: EntityId, item: &str, quantity: u32) {
        if self.found_on_ground.insert(id) {
            self.add(Account::Ground(id), item, -i64::from(quantity));
        }
    }

    pub fn audit(&self, tick: u64) -> Audit {
        let mut audit = Audit { acknowledged: self.acknowledged, ..Audit::default() };
        for ((account, _), &balance) in &self.balances {
            let expired =
                matches!(account, Account::Ground(id) if self.expiries.get(id).is_some_and(|&at| at <= tick));
            match balance {
                ..0 => audit.duplicated += balance.unsigned_abs(),
                _ if expired || *account == Account::Banks => {}
                _ => audit.lost += balance.unsigned_abs(),
            }
        }
        audit
    }

    fn create(&mut self, character: EntityId, items: &ItemStack) {
        self.acknowledged += u64::from(items.quantity);
        self.add(Account::Bag(character), &items.item, items.quantity.into());
    }

    fn put_down(
        &mut self,
        bag: Account,
        ground_item: Option<EntityId>,
        items: &Option<ItemStack>,
        expiry: u64,
    ) {
        self.expiries.extend(ground_item.map(|id| (id, expiry)));
        self.transfer(Some(bag), ground_item.map(Account::Ground), items);
    }

    fn transfer(&mut self, from: Option<Account>, to: Option<Account>, items: &Option<ItemStack>) {
        let Some(ItemStack { item, quantity, .. }) = items else { return };
        from.into_iter().for_each(|from| self.add(from, item, -i64::from(*quantity)));
        to.into_iter().for_each(|to| self.add(to, item, i64::from(*quantity)));
    }

    fn add(&mut self, account: Account, item: &str, amount: i64) {
        let item = self.renamed.get(item).map_or(item, String::as_str);
        *self.balances.entry((account, item.to_owned())).or_default() += amount;
    }
}

#[cfg(test)]
mod tests {
    use marchland_client::protocol::{DropItems, GiveItems, ItemsReceived, PickUp};
    use marchland_space::Random;

    use super::*;

    const EXPIRY: u64 = 6000;

    fn wood(quantity: u32) -> ItemStack {
        ItemStack { item: "wood".into(), quantity, ..ItemStack::default() }
    }

    /// Ada starts with 10 wood and has dropped 3 of it. Bo starts with nothing.
    struct Story {
        books: Books,
        ada: EntityId,
        bo: EntityId,
        pile: EntityId,
        notices: u64,
    }

    impl Story {
        fn new() -> Self {
            let [ada, bo, pile] = [1, 2, 3].map(|seed| EntityId::random(&mut Random::new(seed)));
            let mut story = Self { books: Books::default(), ada, bo, pile, notices: 0 };
            story.books.open(ada, [wood(10)].iter());
            story.books.open(bo, [].iter());
            story.succeed(ada, Action::DropItems(DropItems::default()));
            story
        }

        fn tell(&mut self, who: EntityId, body: Body, action: Option<Action>) {
            self.notices += 1;
            let notice = Notice { number: self.notices, body: Some(body) };
            // Twice, as after a new login.
            assert_eq!(
                [(); 2].map(|()| self.books.record(who, &notice, action.as_ref(), EXPIRY)),
                [true, false]
            );
        }

        fn succeed(&mut self, who: EntityId, action: Action) {
            let result = CommandResult {
                items: Some(wood(3)),
                ground_item: self.pile.into(),
                ..CommandResult::default()
            };
            self.tell(who, Body::Result(result), Some(action));
        }

        /// What was lost and duplicated, given the wood found with Ada, with Bo and on the ground.
        fn end(mut self, [ada, bo, ground]: [u32; 3], tick: u64) -> (u64, u64) {
            self.books.count_bag(self.ada, [wood(ada)].iter());
            self.books.count_bag(self.bo, [wood(bo)].iter());
            (0..2).for_each(|_| self.books.count_ground_item(self.pile, "wood", ground));
            let audit = self.books.audit(tick);
            assert_eq!(audit.acknowledged, 10);
            (audit.lost, audit.duplicated)
        }
    }

    #[test]
    fn honest_books_balance() {
        assert_eq!(Story::new().end([7, 0, 3], 0), (0, 0));
        assert_eq!(Story::new().end([7, 0, 0], EXPIRY), (0, 0));
    }

    #[test]
    fn a_lost_item_is_counted() {
        assert_eq!(Story::new().end([6, 0, 3], 0), (1, 0));
        assert_eq!(Story::new().end([7, 0, 0], 0), (3, 0));
    }

    #[test]
    fn a_duplicate_is_counted_even_beside_an_equal_loss() {
        assert_eq!(Story::new().end([10, 0, 3], 0), (0, 3));
        assert_eq!(Story::new().end([6, 1, 3], 0), (1, 1));
    }

    #[test]
    fn one_ground_item_picked_up_twice_is_a_duplicate() {
        let mut story = Story::new();
        story.succeed(story.ada, Action::PickUp(PickUp::default()));
        story.succeed(story.bo, Action::PickUp(PickUp::default()));
        assert_eq!(story.end([10, 3, 0], 0), (0, 3));
    }

    #[test]
    fn a_ground_item_that_nobody_was_told_of_is_a_duplicate() {
        let mut story = Story::new();
        let copy = EntityId::random(&mut Random::new(5));
        story.books.count_ground_item(copy, "wood", 3);
        assert_eq!(story.end([7, 0, 3], 0), (0, 3));
    }

    #[test]
    fn a_gift_must_arrive_once() {
        for (arrivals, expected) in [(0, (3, 0)), (1, (0, 0)), (2, (0, 3))] {
            let mut story = Story::new();
            story.succeed(
                story.ada,
                Action::GiveItems(GiveItems { target: story.bo.into(), ..GiveItems::default() }),
            );
            for _ in 0..arrivals {
                story.tell(
                    story.bo,
                    Body::Received(ItemsReceived { from: story.ada.into(), items: Some(wood(3)) }),
                    None,
                );
            }
            assert_eq!(story.end([4, 3 * arrivals, 3], 0), expected);
        }
    }
}
