//! What a game's tests can ask of their world.

use std::mem::take;

use marchland_effects::{Application, is_defined};
use marchland_game::shared;
use marchland_kernel::properties::stack;
use marchland_protocol::{ChatChannel, ChatLine, ItemStack, ScriptEvent};
use marchland_scripting::{
    self as scripting, Operation, Task,
    testing::{Report, Rig},
};
use marchland_space::{EntityId, Vec2, Vec3Swizzles};
use marchland_spawners::Spawners;
use marchland_value::{Field, Value, from_value};
use marchland_vitals::{Assailant, Hit};

use crate::stage::{ARRIVAL_METRES, Outcome, Stage};

pub struct Arguments<'a>(pub &'a Value);

impl<'a> Arguments<'a> {
    pub fn optional<T>(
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

    pub fn required<T>(&self, key: &str, wanted: &str, read: impl Fn(&'a Value) -> Option<T>) -> Outcome<T> {
        self.optional(key, wanted, read)?.ok_or_else(|| format!("the {key} is missing"))
    }

    pub fn text(&self, key: &str) -> Outcome<&'a str> {
        self.required(key, "text", Value::text)
    }

    fn amount(&self, key: &str) -> Outcome<f64> {
        self.required(key, "a number from 0 to 1,000,000", |it| {
            it.number().filter(|it| (0.0..=1e6).contains(it))
        })
    }

    pub fn entity(&self, key: &str) -> Outcome<EntityId> {
        self.required(key, "an entity", Value::entity)
    }

    fn point(&self) -> Outcome<Option<Vec2>> {
        self.optional("position", "a vector", |it| Some(it.vector()?.xz()))
    }

    fn field(&self) -> Outcome<Field> {
        self.required("field", "a field", |it| it.text()?.parse().ok())
    }

    pub fn event(&self) -> Outcome<ScriptEvent> {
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
            "crash_in" => self.crash_tick = Some(self.regions.tick + given.amount("ticks")? as u64),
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
            "heard" => {
                let describe = |line: ChatLine| {
                    let built_in =
                        line.channel().as_str_name().trim_start_matches("CHAT_CHANNEL_").to_lowercase();
                    let channel = if line.channel() == ChatChannel::Group { line.group } else { built_in };
                    let fields = [("channel", channel), ("name", line.name), ("text", line.text)];
                    Value::table(fields.map(|(key, text)| (key, Some(text.as_str().into()))))
                };
                return Ok(Some(Value::List(
                    take(&mut self.player(entity)?.lines).into_iter().map(describe).collect(),
                )));
            }
            "abilities" => {
                let known = self.player(entity)?.durable.sheet.iter().flat_map(|sheet| &sheet.abilities);
                return Ok(Some(Value::List(known.map(|id| id.as_str().into()).collect())));
            }
            "entries" => {
                let (home, name) = (
                    shared::home_of(entity).ok_or("only a shared record has collections")?,
                    given.text("name")?,
                );
                let home = self.regions.running().filter(|region| region.id() == home);
                return Ok(Some(Value::List(
                    home.flat_map(|it| marchland_scripts::entries(it.world(), entity, name)).collect(),
                )));
            }
            "add_effect" => match given.text("effect")? {
                effect if is_defined(&self.regions.game, effect) => Application::of(effect, None).into(),
                effect => return Err(format!("game.toml has no [effects.{effect}]")),
            },
            "opened" => {
                let view =
                    self.player(entity)?.durable.inventory.as_ref().and_then(|it| it.container.as_ref());
                return Ok(
                    view.map(|it| Value::List(it.slots.iter().map(|(&slot, it)| stack(slot, it)).collect()))
                );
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
                    metadata: given
                        .optional("metadata", "a table of texts", |it| from_value(Some(it)).ok())?
                        .unwrap_or_default(),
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

    fn ticks_in(&self, given: &Arguments) -> Outcome<u64> {
        Ok((given.amount("seconds")? * f64::from(self.regions.game.tick_rate)).round() as u64)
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
