//! What a game's tests can ask of their world.

use std::mem::take;

use marchland_game::shared;
use marchland_protocol::{
    Attack, CommandResult, HarvestOutcome, ItemStack, PickUp, ScriptEvent, StartHarvest, UseItem,
    command::Action,
};
use marchland_scripting::{
    self as scripting, Operation, Task,
    testing::{Report, Rig},
};
use marchland_space::{EntityId, Vec2, Vec3Swizzles};
use marchland_spawners::Spawners;
use marchland_value::{Field, Value};
use marchland_vitals::{Assailant, Hit};

use crate::stage::{ARRIVAL_METRES, Outcome, Stage};

struct Arguments<'a>(&'a Value);

impl<'a> Arguments<'a> {
    fn optional<T>(
        &self,
        key: &str,
        wanted: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Outcome<Option<T>> {
        self.0
            .get(key)
            .map(|value| read(value).ok_or_else(|| format!("the {key} must be {wanted}")))
            .transpose()
    }

    fn required<T>(&self, key: &str, wanted: &str, read: impl Fn(&'a Value) -> Option<T>) -> Outcome<T> {
        self.optional(key, wanted, read)?.ok_or_else(|| format!("the {key} is missing"))
    }

    fn text(&self, key: &str) -> Outcome<&'a str> {
        self.required(key, "text", Value::text)
    }

    fn amount(&self, key: &str) -> Outcome<f64> {
        self.required(key, "a number from 0 to 1,000,000", |it| {
            it.number().filter(|it| (0.0..=1e6).contains(it))
        })
    }

    fn entity(&self, key: &str) -> Outcome<EntityId> {
        self.required(key, "an entity", Value::entity)
    }

    fn point(&self) -> Outcome<Option<Vec2>> {
        self.optional("position", "a vector", |it| Some(it.vector()?.xz()))
    }

    fn field(&self) -> Outcome<Field> {
        self.required("field", "a field", |it| it.text()?.parse().ok())
    }

    fn event(&self) -> Outcome<ScriptEvent> {
        Ok(ScriptEvent { name: self.text("name")?.into(), data: self.0.get("data").map(Value::to_message) })
    }
}

impl Rig for Stage {
    fn call(&mut self, operation: &str, arguments: &Value) -> Outcome<Option<Value>> {
        let given = Arguments(arguments);
        match given.optional("entity", "an entity", Value::entity)? {
            Some(entity) => self.act_on(entity, operation, &given),
            None => self.act_on_world(operation, &given),
        }
    }

    fn into_report(self: Box<Self>) -> Report {
        Report { faults: self.regions.faults, printed: self.regions.printed }
    }
}

impl Stage {
    fn act_on_world(&mut self, operation: &str, given: &Arguments) -> Outcome<Option<Value>> {
        match operation {
            "join" => {
                let (classes, wanted) =
                    (&self.regions.game.players.classes, given.optional("class", "text", Value::text)?);
                let class =
                    classes.iter().find(|class| wanted.is_none_or(|wanted| wanted == *class)).cloned();
                let class = class.ok_or_else(|| format!("the classes are {}", classes.join(", ")))?;
                return Ok(Some(Value::Entity(self.join(given.text("name")?, &class, given.point()?)?)));
            }
            "find" => return self.find(given.text("class")?).map(Some),
            "record" => {
                return Ok(Some(Value::Entity(shared::id_of(given.text("kind")?, given.text("key")?))));
            }
            "failures" => {
                let faults = take(&mut self.regions.faults);
                return Ok(Some(Value::List(
                    faults.iter().map(|fault| fault.to_string().as_str().into()).collect(),
                )));
            }
            "print" => self.regions.printed.push(given.text("line")?.into()),
            "tick" => self.step(false)?,
            "wait" => (0..self.ticks_in(given)?).try_for_each(|_| self.step(false))?,
            "skip" => self.skip(self.ticks_in(given)?)?,
            // A reload saves all first, and a crash keeps only what has been committed.
            "reload" | "crash" => {
                (operation == "reload").then(|| self.step(true)).transpose()?;
                self.regions.unload();
                self.settle()?;
            }
            _ => return Err("call it on an entity, with `:`".into()),
        }
        Ok(Some(Value::Number(self.now())))
    }

    fn act_on(&mut self, entity: EntityId, operation: &str, given: &Arguments) -> Outcome<Option<Value>> {
        let task = match operation {
            "read" => return self.read(entity, &given.field()?),
            "leave" => return self.leave(entity).map(|()| None),
            "rejoin" => return self.rejoin(entity).map(|()| None),
            "walk" => {
                return self
                    .walk(entity, given.point()?.ok_or("the position is missing")?, ARRIVAL_METRES)
                    .map(|()| None);
            }
            "events" => {
                let describe = |it: ScriptEvent| {
                    Value::table([
                        ("name", Some(it.name.as_str().into())),
                        ("data", it.data.as_ref().and_then(Value::from_message)),
                    ])
                };
                return Ok(Some(Value::List(
                    take(&mut self.player(entity)?.events).into_iter().map(describe).collect(),
                )));
            }
            "write" => Task::Write(given.field()?, Operation::Set(given.0.get("value").cloned())),
            "give" => {
                let item = given.text("item")?;
                self.regions
                    .game
                    .items
                    .get(item)
                    .ok_or_else(|| format!("game.toml has no [items.{item}]"))?;
                Task::Give(ItemStack {
                    item: item.into(),
                    quantity: given.amount("quantity")? as u32,
                    ..ItemStack::default()
                })
            }
            "send" => Task::Act(scripting::Action {
                name: given.text("name")?.into(),
                data: given.0.get("data").cloned(),
                bubbles: false,
            }),
            "damage" => {
                let source = given.optional("source", "an entity", Value::entity)?.map(|id| {
                    let position = self.position(id).unwrap_or_default();
                    Assailant { id, position, is_player: self.player(id).is_ok() }
                });
                Hit { source, damage: given.amount("amount")? as f32, ..Hit::default() }.into()
            }
            "teleport" => Task::Teleport(
                self.zone_for(entity, given)?.parse().map_err(|_| "there is no such zone")?,
                given.optional("position", "a vector", Value::vector)?,
            ),
            "hand_off" => Task::ForceHandoff,
            _ => return self.play(entity, operation, given).map(Some),
        };
        self.order(entity, task).map(|()| None)
    }

    /// What a player's client can ask for.
    fn play(&mut self, player: EntityId, operation: &str, given: &Arguments) -> Outcome<Value> {
        let action = match operation {
            "emit" => Action::Emit(given.event()?),
            "attack" => Action::Attack(Attack { target: given.entity("target")?.into(), seen_micros: 0 }),
            "pick_up" => Action::PickUp(PickUp { target: given.entity("target")?.into() }),
            "harvest" => return self.harvest(player, given.text("object")?),
            _ => {
                let (item, bag) = (
                    given.text("item")?,
                    self.player(player)?.durable.inventory.iter().flat_map(|it| &it.slots),
                );
                let slot = bag
                    .filter(|slot| slot.stack.as_ref().is_some_and(|it| it.item == item))
                    .map(|slot| slot.index)
                    .next();
                Action::UseItem(UseItem { slot: slot.ok_or_else(|| format!("the player has no {item}"))? })
            }
        };
        self.command(player, action).map(describe)
    }

    fn ticks_in(&self, given: &Arguments) -> Outcome<u64> {
        Ok((given.amount("seconds")? * f64::from(self.regions.game.tick_rate)).round() as u64)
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

    /// Those in running regions, after waking where a spawner of the start zone places one.
    fn find(&mut self, class: &str) -> Outcome<Value> {
        let game = self.regions.game.clone();
        let (zone, layout) = game.start_zone();
        let spawners = game.zone_tables[layout.zone.name.as_str()].get::<Spawners>();
        let spawners = spawners
            .into_iter()
            .flat_map(Spawners::values)
            .filter(|spawner| spawner.kinds().iter().any(|kind| kind == class));
        for spawner in spawners {
            let centre = spawner.at.as_ref().map(|at| zone.point(at));
            let centre = centre.or(spawner.area.map(|area| area.centre.into()));
            self.visited.extend(centre.map(|centre| layout.region_at(centre)));
        }
        self.settle()?;
        let members = self.regions.running().flat_map(|region| {
            region
                .entities()
                .filter(|&id| region.read(id, &Field::Class).is_some_and(|it| it.text() == Some(class)))
        });
        Ok(Value::List(members.map(Value::Entity).collect()))
    }

    /// A zone with instances stands for one of them.
    fn zone_for(&mut self, entity: EntityId, given: &Arguments) -> Outcome<String> {
        self.read(entity, &Field::Kind)?;
        match given.optional("zone", "text", Value::text)? {
            None => {
                Ok(self.region_of(entity).ok_or("that entity is not in the world")?.id().zone.to_string())
            }
            Some(name) => {
                let zone = self
                    .regions
                    .game
                    .zones
                    .get(name)
                    .ok_or_else(|| format!("game.toml has no [zones.{name}]"))?;
                Ok(if zone.instances.is_some() { format!("{name}~1") } else { name.into() })
            }
        }
    }
}

fn describe(result: CommandResult) -> Value {
    let refusal = result.refusal.map(|refusal| refusal.message.as_str().into());
    Value::table([("refusal", refusal), ("reply", result.reply.as_ref().and_then(Value::from_message))])
}
