//! A player who runs about where four regions meet, trades, banks, goes to market, harvests, fights, chats, and resumes whenever it must.

use std::collections::BTreeMap;

use marchland_bots::{Books, guild};
use marchland_client::Session;
use marchland_protocol::{
    AddToTrade, Attack, CancelTrade, ConfirmTrade, DropItems, EntityKind, GiveItems, ItemStack, MoveItems,
    Notice, OpenTrade, PickUp, Say, StartHarvest, TakeFromTrade, Trade, TradeOutcome, UseAbility,
    command::Action, notice::Body,
};
use marchland_space::{Intent, Random, Rect, Vec2, Vec3Swizzles};
use marchland_value::Value;

use super::{is_off_the_books, market};
use crate::support::{cluster::Cluster, player::Player};

/// With no message for this many ticks, it tries another gateway.
const SILENCE_TICKS: u32 = 40;

/// Sides of completed trades, grants, payments from a guild's bank, auctions that found a buyer, and commands that equip,
/// take from a container and cast. And changes of gateway.
pub const BUSINESSES: usize = 8;

pub struct Actor {
    pub player: Player,
    random: Random,
    goal: Vec2,
    starting_bag: Vec<ItemStack>,
    commands: BTreeMap<u64, Action>,
    /// How many messages it had when it last looked, and for how many ticks that has not changed.
    silence: (usize, u32),
}

impl Actor {
    pub fn new(player: Player, random: Random) -> Self {
        player.accept_redirects();
        let starting_bag = player.bag().into_values().filter(|it| !is_off_the_books(it)).collect();
        Self { player, random, goal: Vec2::ZERO, starting_bag, commands: BTreeMap::new(), silence: (0, 0) }
    }

    pub fn tick(&mut self, cluster: &Cluster, is_playing: bool) {
        let (messages, has_ended) = self.player.history(|history| {
            // Nobody else logs in as this character, so there is never a reason to give up.
            assert!(history.ended.as_ref().is_none_or(|ending| ending.is_resumable()), "{:?}", history.ended);
            (history.messages.len(), history.ended.is_some())
        });
        self.silence = (messages, if messages == self.silence.0 { self.silence.1 + 1 } else { 0 });
        if self.silence.1 > SILENCE_TICKS || (has_ended && self.random.unit() < 0.3) {
            self.silence.1 = 0;
            cluster.resume(&mut self.player);
        }
        if is_playing {
            cluster.follow_redirect(&mut self.player);
            let (random, goal, commands) = (&mut self.random, &mut self.goal, &mut self.commands);
            self.player.session(|session| {
                if random.unit() < 0.1 {
                    *goal = random.point_in(Rect::around(Vec2::ZERO, 9.0));
                }
                session.step(Intent::walk(*goal - session.position().xz()));
                if let Some(action) = deed(session, random).filter(|_| session.pending_commands() < 6) {
                    commands.insert(session.command(action.clone()), action);
                }
            });
        }
    }

    pub fn is_settled(&self) -> bool {
        let is_idle = |session: &mut Session| {
            session.pending_commands() == 0
                && !session.is_catching_up()
                && session.own().harvest_progress.is_none()
                && session.own().respawn_in.is_none()
                && session.trade().is_none()
                && session.is_ready()
        };
        self.silence.1 <= 1
            && self.player.history(|history| history.is_welcomed)
            && self.player.session(is_idle)
    }

    /// How much it has been told was granted to it.
    pub fn granted(&self) -> u32 {
        let quantity = |notice: &Body| if let Body::Granted(it) = notice { it.items[0].quantity } else { 0 };
        self.player.history(|history| history.notices.iter().map(quantity).sum())
    }

    /// A helm's instance id, for each time that it has been told that it has engraved that helm.
    pub fn engravings(&self) -> Vec<String> {
        let helm = |notice: &Body| match notice {
            Body::Result(it) if matches!(&self.commands[&it.command], Action::Emit(event) if event.name == "engrave") => {
                Value::from_message(it.reply.as_ref()?)?.text().map(Into::into)
            }
            _ => None,
        };
        self.player.history(|history| history.notices.iter().filter_map(helm).collect())
    }

    pub fn business(&self) -> [usize; BUSINESSES] {
        let mut counts = [0; BUSINESSES];
        counts[7] = self.player.history(|history| history.moves as usize);
        for notice in self.player.history(|history| history.notices.clone()) {
            match notice {
                Body::TradeEnded(it) if it.outcome() == TradeOutcome::Completed => counts[0] += 1,
                Body::Granted(_) => counts[1] += 1,
                Body::ScriptEvent(event) if guild::payment(&event).is_some() => counts[2] += 1,
                Body::ScriptEvent(event) if event.name == "sold" => counts[3] += 1,
                Body::Result(it) if it.refusal.is_none() => match self.commands[&it.command] {
                    Action::Equip(_) => counts[4] += 1,
                    Action::TakeFromContainer(_) => counts[5] += 1,
                    Action::Cast(_) => counts[6] += 1,
                    _ => {}
                },
                _ => {}
            }
        }
        counts
    }

    /// Also checks that every command has had exactly one result.
    pub fn enter_in(&self, books: &mut Books) {
        let (id, mut unanswered) = (self.player.id(), self.commands.clone());
        books.open(id, self.starting_bag.iter());
        for (mut body, number) in self.player.history(|history| history.notices.clone()).into_iter().zip(1..)
        {
            if let Body::TradeEnded(trade) = &mut body {
                [&mut trade.given, &mut trade.received]
                    .into_iter()
                    .for_each(|side| side.retain(|it| !is_off_the_books(it)));
            }
            let action = match &body {
                Body::Result(result) => {
                    Some(unanswered.remove(&result.command).expect("a command was answered twice"))
                }
                _ => None,
            };
            let items = match &body {
                Body::Result(it) => &it.items,
                Body::Received(it) => &it.items,
                Body::Spilled(it) => &it.items,
                _ => &None,
            };
            if !items.as_ref().is_some_and(is_off_the_books) {
                books.record(id, &Notice { number, body: Some(body) }, action.as_ref(), u64::MAX);
            }
        }
        assert!(unanswered.is_empty(), "never answered: {unanswered:?}");
    }
}

fn deed(session: &Session, random: &mut Random) -> Option<Action> {
    if let Some(trade) = session.trade().filter(|_| random.unit() < 0.6) {
        return haggle(trade, random);
    }
    let here = session.position();
    let mut one_near = |kind| {
        let near =
            session.replica().entities().filter(|it| it.kind() == kind && it.position().distance(here) < 7.0);
        near.map(|it| (random.next_u64(), it.id)).min().map(|(_, id)| id.into())
    };
    let [player, ground_item, npc] =
        [EntityKind::Player, EntityKind::GroundItem, EntityKind::Npc].map(&mut one_near);
    let seen_micros = session.tick_micros();
    let (slot, quantity) = (random.range(0..=5), random.range(1..=3));
    let ware = ["wood", "sword"][usize::from(slot == 0)];
    Some(match random.range(0..=24) {
        0 => Action::DropItems(DropItems { slot, quantity }),
        1 | 2 => Action::PickUp(PickUp { target: ground_item? }),
        3 | 4 => Action::GiveItems(GiveItems { slot, quantity, target: player? }),
        5 => Action::MoveItems(MoveItems { from: slot, to: quantity }),
        6 => {
            let (bush, _) = session
                .replica()
                .objects_near(here.xz(), 6.0)
                .find(|(id, _)| !session.replica().is_depleted(*id))?;
            Action::StartHarvest(StartHarvest { object: Some(bush.into()) })
        }
        7 => Action::Attack(Attack { target: npc?, seen_micros }),
        8 => Action::UseAbility(UseAbility { target: npc?, seen_micros }),
        9 => Action::Say(Say { channel: random.range(1..=3) as i32, text: "Hello".into(), target: player? }),
        10 => Action::OpenTrade(OpenTrade { target: player? }),
        11..=13 if session.replica().value(session.character(), "guild").is_none() => guild::join("Wardens"),
        11 => guild::deposit(ware, quantity),
        12 => guild::withdraw(ware, quantity),
        14..=22 => market::deed(session, random)?,
        _ => return None,
    })
}

fn haggle(trade: &Trade, random: &mut Random) -> Option<Action> {
    Some(match random.range(0..=39) {
        0 => Action::CancelTrade(CancelTrade {}),
        1 => Action::TakeFromTrade(TakeFromTrade { index: 0 }),
        2..=24 if trade.own.is_empty() => {
            Action::AddToTrade(AddToTrade { slot: random.range(0..=3), quantity: 1 })
        }
        2..=29 if !trade.confirmed => Action::ConfirmTrade(ConfirmTrade { revision: trade.revision }),
        _ => return None,
    })
}
