use crate::{Error, ErrorCode, ItemStack, SlotItems};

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
