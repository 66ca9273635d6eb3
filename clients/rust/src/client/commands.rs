//! Commands as futures. Each is sent when it is called, in order, whether or not it is awaited.

use std::{
    pin::Pin,
    task::{Context, Poll},
    time::Instant,
};

use marchland_protocol::{
    AddToTrade, Attack, CancelCast, CancelHarvest, CancelTrade, Cast, ChatChannel, CloseContainer,
    CommandResult, ConfirmTrade, DropItems, Equip, Error, FindPlayer, GiveItems, HarvestEnded, MergeItems,
    MoveItems, OpenContainer, OpenTrade, PickUp, PutInContainer, Say, SayInGroup, ScriptEvent, SlotItems,
    SplitItems, TakeFromContainer, TakeFromTrade, Unequip, UseAbility, UseItem, Value, command::Action,
};
use marchland_space::{EntityId, ObjectId, Vec3, wire};
use tokio::sync::{mpsc::error::TrySendError, oneshot, watch};

use super::{
    Client, Status, cause_in,
    task::{Answer, Request, too_many},
};
use crate::ClientError;

/// What an ability is used on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// On the character itself, or where the last input aimed.
    None,
    Target(EntityId),
    Point(Vec3),
    Direction(Vec3),
}

/// The outcome of a command, once it is saved. A refusal is a [`ClientError::Refused`].
pub struct Pending<T = CommandResult> {
    /// `None` if too many were waiting.
    answer: Option<oneshot::Receiver<Result<T, Error>>>,
    status: watch::Receiver<Status>,
}

impl<T> Future for Pending<T> {
    type Output = Result<T, ClientError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        let Some(answer) = &mut self.answer else {
            return Poll::Ready(Err(ClientError::Refused(too_many())));
        };
        Pin::new(answer).poll(context).map(|answer| match answer {
            Ok(outcome) => outcome.map_err(ClientError::Refused),
            Err(_) => Err(cause_in(&self.status)),
        })
    }
}

impl Client {
    pub fn command(&self, action: Action) -> Pending {
        self.request(|answer| Request::Command(action, answer))
    }

    /// Keeps up the heartbeat until the harvest ends, or the future is dropped.
    #[must_use = "a harvest that is not awaited ends for want of a heartbeat"]
    pub fn harvest(&self, object: ObjectId) -> Pending<HarvestEnded> {
        self.request(|answer| Request::Harvest(object, answer))
    }

    pub fn cancel_harvest(&self) -> Pending {
        self.command(Action::CancelHarvest(CancelHarvest {}))
    }

    pub fn move_items(&self, from: u32, to: u32) -> Pending {
        self.command(Action::MoveItems(MoveItems { from, to }))
    }

    pub fn split_items(&self, from: u32, to: u32, quantity: u32) -> Pending {
        self.command(Action::SplitItems(SplitItems { from, to, quantity }))
    }

    pub fn merge_items(&self, from: u32, to: u32) -> Pending {
        self.command(Action::MergeItems(MergeItems { from, to }))
    }

    pub fn use_item(&self, slot: u32) -> Pending {
        self.command(Action::UseItem(UseItem { slot }))
    }

    pub fn drop_items(&self, slot: u32, quantity: u32) -> Pending {
        self.command(Action::DropItems(DropItems { slot, quantity }))
    }

    pub fn pick_up(&self, ground_item: EntityId) -> Pending {
        self.command(Action::PickUp(PickUp { target: ground_item.into() }))
    }

    pub fn give_items(&self, slot: u32, quantity: u32, to: EntityId) -> Pending {
        self.command(Action::GiveItems(GiveItems { slot, quantity, target: to.into() }))
    }

    /// From the bag. With no `slot`, into the first of the item's that is free.
    pub fn equip(&self, items: SlotItems, slot: Option<&str>) -> Pending {
        self.command(Action::Equip(Equip { items: Some(items), slot: slot.unwrap_or_default().into() }))
    }

    pub fn unequip(&self, slot: impl Into<String>) -> Pending {
        self.command(Action::Unequip(Unequip { slot: slot.into() }))
    }

    /// [`Session::container`](crate::Session::container) then shows it, and follows what others do with it.
    pub fn open_container(&self, container: EntityId) -> Pending {
        self.command(Action::OpenContainer(OpenContainer { target: container.into() }))
    }

    pub fn close_container(&self) -> Pending {
        self.command(Action::CloseContainer(CloseContainer {}))
    }

    pub fn put_in_container(&self, items: SlotItems) -> Pending {
        self.command(Action::PutInContainer(PutInContainer { items: Some(items) }))
    }

    pub fn take_from_container(&self, items: SlotItems) -> Pending {
        self.command(Action::TakeFromContainer(TakeFromContainer { items: Some(items) }))
    }

    /// Opens a trade for both players. [`Session::trade`](crate::Session::trade) shows it.
    pub fn open_trade(&self, with: EntityId) -> Pending {
        self.command(Action::OpenTrade(OpenTrade { target: with.into() }))
    }

    /// The items leave the bag, and come back unless the trade is completed.
    pub fn add_to_trade(&self, slot: u32, quantity: u32) -> Pending {
        self.command(Action::AddToTrade(AddToTrade { slot, quantity }))
    }

    /// `index` is the stack's place in the player's own offer.
    pub fn take_from_trade(&self, index: u32) -> Pending {
        self.command(Action::TakeFromTrade(TakeFromTrade { index }))
    }

    /// `revision` is that of the trade which the player was shown. It is refused if an offer has changed since.
    pub fn confirm_trade(&self, revision: u64) -> Pending {
        self.command(Action::ConfirmTrade(ConfirmTrade { revision }))
    }

    pub fn cancel_trade(&self) -> Pending {
        self.command(Action::CancelTrade(CancelTrade {}))
    }

    /// The target is judged to be where it is being shown.
    pub fn attack(&self, target: EntityId) -> Pending {
        self.as_seen(Action::Attack(Attack { target: target.into(), seen_micros: 0 }))
    }

    pub fn use_ability(&self, target: Option<EntityId>) -> Pending {
        self.as_seen(Action::UseAbility(UseAbility {
            target: target.map(Into::into).unwrap_or_default(),
            seen_micros: 0,
        }))
    }

    /// Uses an ability that the character knows. If that has a cast time, the outcome comes at its end.
    pub fn cast(&self, ability: impl Into<String>, aim: Aim) -> Pending {
        let mut cast = Cast { ability: ability.into(), ..Cast::default() };
        match aim {
            Aim::None => {}
            Aim::Target(target) => cast.target = target.into(),
            Aim::Point(point) => cast.point = wire::vector3(point),
            Aim::Direction(direction) => cast.direction = wire::vector3(direction),
        }
        self.as_seen(Action::Cast(cast))
    }

    pub fn cancel_cast(&self) -> Pending {
        self.command(Action::CancelCast(CancelCast {}))
    }

    /// To the character's party, guild or other group that the game's scripts have put it in.
    pub fn say_in_group(&self, group: impl Into<String>, text: impl Into<String>) -> Pending {
        self.command(Action::SayInGroup(SayInGroup { group: group.into(), text: text.into() }))
    }

    /// The result has the `player` of that name, online or not.
    pub fn find_player(&self, name: impl Into<String>) -> Pending {
        self.command(Action::FindPlayer(FindPlayer { name: name.into() }))
    }

    /// To those near, or to the zone.
    pub fn say(&self, channel: ChatChannel, text: impl Into<String>) -> Pending {
        self.command(Action::Say(Say { channel: channel.into(), text: text.into(), ..Say::default() }))
    }

    pub fn whisper(&self, to: EntityId, text: impl Into<String>) -> Pending {
        let channel = ChatChannel::Whisper.into();
        self.command(Action::Say(Say { channel, text: text.into(), target: to.into() }))
    }

    /// Sends an event to the game's scripts. The result has their `reply`.
    pub fn emit(&self, name: impl Into<String>, data: impl Into<Value>) -> Pending {
        self.command(Action::Emit(ScriptEvent::new(name, data)))
    }

    fn as_seen(&self, action: Action) -> Pending {
        self.command(self.read(|scene| scene.as_seen(Instant::now(), action)))
    }

    fn request<T>(&self, request: impl FnOnce(Answer<T>) -> Request) -> Pending<T> {
        let (sender, answer) = oneshot::channel();
        let is_full = matches!(self.requests.try_send(request(sender)), Err(TrySendError::Full(_)));
        Pending { answer: (!is_full).then_some(answer), status: self.status.clone() }
    }
}
