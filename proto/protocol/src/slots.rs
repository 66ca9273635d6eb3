//! Commands that say what they expect in a slot.

use crate::{Error, ErrorCode, IfHeld, ItemStack, SlotItems, command::Action, if_held};

macro_rules! slot_commands {
    ($($command:ident.$slot:ident),*) => {
        impl Action {
            /// Makes a command on a slot of the bag an [`IfHeld`], if `seen` knows what that slot holds.
            #[must_use]
            pub fn expecting<'a>(self, seen: impl FnOnce(u32) -> Option<&'a ItemStack>) -> Self {
                let (slot, action) = match &self {
                    $(Self::$command(it) => (it.$slot, if_held::Action::$command(it.to_owned())),)*
                    _ => return self,
                };
                seen(slot).map_or(self, |stack| {
                    let (item, instance) = (stack.item.clone(), stack.instance.clone());
                    Self::IfHeld(IfHeld { item, instance, action: Some(action) })
                })
            }

        }

        impl IfHeld {
            /// What it expects, and the command itself.
            pub fn open(&self) -> Option<(SlotItems, Action)> {
                let (slot, action) = match self.action.clone()? {
                    $(if_held::Action::$command(it) => (it.$slot, Action::$command(it)),)*
                };
                let (item, instance) = (self.item.clone(), self.instance.clone());
                Some((SlotItems { slot, quantity: 0, item, instance }, action))
            }
        }
    };
}

slot_commands!(
    MoveItems.from,
    SplitItems.from,
    MergeItems.from,
    UseItem.slot,
    DropItems.slot,
    GiveItems.slot,
    AddToTrade.slot
);

impl SlotItems {
    /// All of a stack, as it is seen in this slot.
    pub fn of(slot: u32, stack: &ItemStack) -> Self {
        Self { slot, quantity: stack.quantity, item: stack.item.clone(), instance: stack.instance.clone() }
    }

    /// The items that it means, of what its slot holds now.
    #[doc(hidden)]
    pub fn part_of(&self, held: Option<&ItemStack>) -> Result<ItemStack, Error> {
        let is_expected = |it: &&ItemStack| {
            (self.item.is_empty() || self.item == it.item)
                && (self.instance.is_empty() || self.instance == it.instance)
        };
        let held = held.filter(is_expected).ok_or_else(|| {
            Error::new(ErrorCode::InvalidSlot, format!("slot {} does not hold those items", self.slot))
        })?;
        match self.quantity {
            0 => Ok(held.clone()),
            quantity if quantity <= held.quantity => Ok(ItemStack { quantity, ..held.clone() }),
            _ => Err(Error::new(ErrorCode::InvalidQuantity, format!("there are only {}", held.quantity))),
        }
    }
}
