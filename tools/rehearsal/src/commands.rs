//! What a test can have a player's client ask for.

use marchland_protocol::{
    Attack, Cast, ChatChannel, CommandResult, Equip, HarvestOutcome, ItemStack, OpenContainer, PickUp,
    PutInContainer, Say, SayInGroup, SlotItems, StartHarvest, TakeFromContainer, Unequip, UseItem,
    command::Action,
};
use marchland_space::{EntityId, Vec3Swizzles, wire};
use marchland_value::{Field, Value};

use crate::{
    operations::Arguments,
    stage::{Outcome, Stage},
};

impl Stage {
    pub(crate) fn play(&mut self, player: EntityId, operation: &str, given: &Arguments) -> Outcome<Value> {
        let inventory = self.player(player)?.durable.inventory.clone().unwrap_or_default();
        let in_bag =
            || choose(inventory.slots.iter().filter_map(|it| Some((it.index, it.stack.as_ref()?))), given);
        let optional_text = |key| given.optional(key, "text", Value::text);
        let action = match operation {
            "emit" => Action::Emit(given.event()?),
            "attack" => Action::Attack(Attack { target: given.entity("target")?.into(), seen_micros: 0 }),
            "pick_up" => Action::PickUp(PickUp { target: given.entity("target")?.into() }),
            "harvest" => return self.harvest(player, given.text("object")?),
            "equip" => Action::Equip(Equip {
                items: Some(in_bag()?),
                slot: optional_text("slot")?.unwrap_or("").into(),
            }),
            "unequip" => Action::Unequip(Unequip { slot: given.text("slot")?.into() }),
            "open" => Action::OpenContainer(OpenContainer { target: given.entity("target")?.into() }),
            "put_in" => Action::PutInContainer(PutInContainer { items: Some(in_bag()?) }),
            "take_out" => {
                let items = inventory
                    .container
                    .as_ref()
                    .map(|it| choose(it.slots.iter().map(|(&slot, it)| (slot, it)), given));
                Action::TakeFromContainer(TakeFromContainer { items: items.transpose()? })
            }
            "cast" => {
                let aim = given.optional("aim", "an entity or a vector", |it| {
                    it.entity().map(|_| it).or(it.vector().map(|_| it))
                })?;
                let (target, vector) =
                    (aim.and_then(Value::entity), aim.and_then(Value::vector).and_then(wire::vector3));
                let (ability, target) =
                    (given.text("ability")?.into(), target.map(Into::into).unwrap_or_default());
                Action::Cast(Cast { ability, target, point: vector, direction: vector, seen_micros: 0 })
            }
            "say" => match (optional_text("channel")?.unwrap_or("near"), given.text("text")?.into()) {
                ("near", text) => Action::Say(Say { text, ..Say::default() }),
                ("zone", text) => {
                    Action::Say(Say { text, channel: ChatChannel::Zone.into(), ..Say::default() })
                }
                (group, text) => Action::SayInGroup(SayInGroup { group: group.into(), text }),
            },
            _ => Action::UseItem(UseItem { slot: in_bag()?.slot }),
        };
        self.command(player, action).map(describe)
    }

    /// Walks to the nearest object of this kind that has not been harvested.
    fn harvest(&mut self, player: EntityId, kind: &str) -> Outcome<Value> {
        let here = self
            .read(player, &Field::Position)?
            .and_then(|it| it.vector())
            .ok_or("the player is not in the world")?;
        let found = self
            .region_of(player)
            .and_then(|region| marchland_harvest::nearest(region.world(), here.xz(), kind));
        let (object, position) = found.ok_or_else(|| format!("there is no {kind} near the player"))?;
        self.walk(player, position.xz(), self.regions.game.players.reach / 2.0)?;
        self.player(player)?.harvest = None;
        let result =
            self.command(player, Action::StartHarvest(StartHarvest { object: Some(object.into()) }))?;
        if result.refusal.is_some() {
            return Ok(describe(result));
        }
        self.until("the end of a harvest", |stage| {
            stage.player(player).is_ok_and(|it| it.harvest.is_some())
        })?;
        self.settle()?;
        let outcome = self.player(player)?.harvest.take().unwrap_or_default().outcome();
        let refusal = (outcome != HarvestOutcome::Completed).then(|| outcome.as_str_name().into());
        Ok(Value::table([("refusal", refusal)]))
    }
}

/// The first stack of an item, or one that the test has read.
fn choose<'a>(
    mut slots: impl Iterator<Item = (u32, &'a ItemStack)>,
    given: &Arguments,
) -> Outcome<SlotItems> {
    let (item, slot) = given.required("item", "an item's id or a stack", |it| match it.text() {
        Some(item) => Some((item, None)),
        None => Some((it.get("item")?.text()?, Some(it.get("slot")?.number()? as u32))),
    })?;
    let found = slots.find(|(place, stack)| stack.item == item && slot.is_none_or(|slot| slot == *place));
    let (slot, stack) = found.ok_or_else(|| format!("the player has no {item}"))?;
    let quantity =
        given.optional("quantity", "a number", Value::number)?.map_or(stack.quantity, |it| it as u32);
    Ok(SlotItems { quantity, ..SlotItems::of(slot, stack) })
}

fn describe(CommandResult { refusal, reply, .. }: CommandResult) -> Value {
    Value::table([
        ("code", refusal.as_ref().map(|it| it.code().as_str_name().trim_start_matches("ERROR_CODE_").into())),
        ("refusal", refusal.map(|it| it.message.as_str().into())),
        ("reply", reply.as_ref().and_then(Value::from_message)),
    ])
}
