//! The properties of entities: what each holds, and which kinds of entity let it be set.

use mlua::{FromLua, IntoLua, Result, Value as LuaValue};

use super::{Api, Context, arguments::List, invalid, kinds, within};
use crate::{
    Field, Value,
    runtime::convert::{Point, Subject, expected},
    scope::Handle,
};

/// How far from its parent a child can be: near enough for the parent's region to know the ground.
const MAX_OFFSET_METRES: f64 = 16.0;
const MAX_PLAYERS: usize = 256;
const MAX_TEXT_CHARS: usize = 100;

pub struct Property {
    pub name: &'static str,
    field: Field,
    holds: Holds,
    /// None, if it is read-only.
    kinds: &'static [&'static str],
}

#[derive(Clone, Copy)]
enum Holds {
    Number(f64, f64),
    /// Nil takes it away.
    NumberOrNil(f64, f64),
    Text,
    Vector,
    VectorOrNil,
    /// The field is there if the property is this, and else not.
    Flag(bool),
    Player,
    Players,
}

const fn property(
    name: &'static str,
    field: Field,
    holds: Holds,
    kinds: &'static [&'static str],
) -> Property {
    Property { name, field, holds, kinds }
}

pub static PROPERTIES: [Property; 30] = [
    property("kind", Field::Kind, Holds::Text, &[]),
    property("class", Field::Class, Holds::Text, &[]),
    property("name", Field::Name, Holds::Text, kinds::ALL),
    property("asset", Field::Asset, Holds::Text, kinds::ALL),
    property("position", Field::Position, Holds::Vector, kinds::ALL),
    property("yaw", Field::Yaw, Holds::Number(-1e6, 1e6), kinds::ALL),
    property("velocity", Field::Velocity, Holds::Vector, &[]),
    property("aim", Field::Aim, Holds::Vector, &[]),
    property("mode", Field::Mode, Holds::Text, &[]),
    property("health", Field::Health, Holds::Number(-1e9, 1e9), kinds::LIVING),
    property("maxHealth", Field::MaxHealth, Holds::Number(0.0, 0.0), &[]),
    property("mana", Field::Mana, Holds::Number(-1e9, 1e9), kinds::PLAYER),
    property("energy", Field::Energy, Holds::Number(-1e9, 1e9), kinds::PLAYER),
    property("speed", Field::Speed, Holds::NumberOrNil(0.0, 50.0), kinds::CARRIABLE),
    property("quantity", Field::Quantity, Holds::Number(0.0, 0.0), &[]),
    property("account", Field::Account, Holds::Text, &[]),
    property("session", Field::Session, Holds::Number(0.0, 0.0), &[]),
    property("state", Field::State, Holds::Text, &[]),
    property("roundTrip", Field::RoundTrip, Holds::Number(0.0, 0.0), &[]),
    property("group", Field::Group, Holds::NumberOrNil(1.0, 255.0), kinds::NPC),
    property("owner", Field::Owner, Holds::Player, kinds::ALL),
    property("authority", Field::Authority, Holds::Player, kinds::STEERABLE),
    property("replicated", Field::ServerOnly, Holds::Flag(false), kinds::ALL),
    property("dormant", Field::Dormant, Holds::Flag(true), kinds::MAY_REST),
    property("onlyFor", Field::OnlyFor, Holds::Players, kinds::ALL),
    property("alwaysFor", Field::AlwaysFor, Holds::Players, kinds::ALL),
    property("cullDistance", Field::CullDistance, Holds::NumberOrNil(0.0, 1e5), kinds::ALL),
    property("priority", Field::Priority, Holds::NumberOrNil(0.01, 100.0), kinds::ALL),
    property("offset", Field::Offset, Holds::VectorOrNil, kinds::CARRIABLE),
    property("goal", Field::Goal, Holds::VectorOrNil, kinds::NPC),
];

pub fn install(api: &Api) -> Result<()> {
    for property in &PROPERTIES {
        api.function(&format!(".{}", property.name), |context, entity| property.get(context, entity))?;
        if !property.kinds.is_empty() {
            api.function(&format!("={}", property.name), |context, (entity, value)| {
                property.set(context, entity, value)
            })?;
        }
    }
    api.function(".id", |context, entity| Ok(context.scope.id(entity).to_string()))?;
    api.function(".exists", |context, entity| Ok(context.scope.exists(entity)))?;
    api.function(".parent", |context, entity| Ok(context.scope.parent(context.host, entity)))?;
    api.function(".children", |context, entity| Ok(context.scope.children(context.host, entity)))?;
    api.function(":attach", |context, (child, parent, offset)| attach(context, child, parent, offset))?;
    api.function(":detach", detach)
}

/// The name of each property that is a field as it stands, and the name of that field.
pub fn property_fields() -> impl Iterator<Item = (&'static str, String)> {
    let plain = PROPERTIES
        .iter()
        .filter(|it| !matches!(it.holds, Holds::Flag(false)))
        .map(|it| (it.name, it.field.to_string()));
    plain.chain([("parent", Field::Parent.to_string())])
}

impl Context<'_> {
    /// For a write that has come by letter, from where the entity's kind may not have been known.
    pub fn require_settable(&self, entity: Handle, field: &Field) -> Result<()> {
        match (field, PROPERTIES.iter().find(|it| it.field == *field && it.is_settable())) {
            (_, Some(property)) => self.require_kind(entity, property.kinds, property.name),
            (Field::Parent, _) => self.require_kind(entity, kinds::CARRIABLE, "being attached"),
            (Field::Possessing, _) => self.require_kind(entity, kinds::PLAYER, "`possess`"),
            _ => Ok(()),
        }
    }
}

pub fn attach(context: &mut Context, child: Handle, parent: Handle, offset: Option<Point>) -> Result<()> {
    context.require_kind(child, kinds::CARRIABLE, "being attached")?;
    context.position(parent)?;
    let offset = offset.map(|Point(offset)| checked_offset(Value::Vector(offset))).transpose()?;
    context.set(child, Field::Parent, Some(Value::Entity(context.scope.id(parent))))?;
    context.set(child, Field::Offset, offset)?;
    context.set(child, Field::Possessing, None)
}

pub fn detach(context: &mut Context, child: Handle) -> Result<()> {
    [Field::Parent, Field::Offset, Field::Possessing]
        .into_iter()
        .try_for_each(|field| context.set(child, field, None))
}

fn checked_offset(offset: Value) -> Result<Value> {
    let length = offset.vector().unwrap_or_default().length();
    within("the offset's length", length.into(), 0.0..=MAX_OFFSET_METRES).map(|_| offset)
}

impl Property {
    fn get(&self, context: &mut Context, entity: Handle) -> Result<LuaValue> {
        let (lua, value) = (context.lua, context.read(entity, &self.field));
        let mut player = |value: &Value| Some(Subject::player(context.handle(value.entity()?)));
        match (self.holds, value) {
            (Holds::Flag(when_set), value) => {
                context.scope.exists(entity).then_some(value.is_some() == when_set).into_lua(lua)
            }
            (Holds::Player, value) => value.as_ref().and_then(player).into_lua(lua),
            (Holds::Players, Some(list)) => {
                Vec::from_iter(list.items().iter().filter_map(&mut player)).into_lua(lua)
            }
            (_, value) => context.luau(value.as_ref()),
        }
    }

    pub fn set(&self, context: &mut Context, entity: Handle, given: LuaValue) -> Result<()> {
        if self.kinds.len() < kinds::ALL.len() {
            context.require_kind(entity, self.kinds, self.name)?;
        }
        let value = match (&self.field, self.parse(context, given)?) {
            (Field::Offset, Some(offset)) => Some(checked_offset(offset)?),
            (Field::Position, _) if context.read(entity, &Field::Parent).is_some() => {
                return Err(invalid(
                    "an entity with a parent is where that is: set its `offset`, or detach it",
                ));
            }
            (Field::Health, Some(Value::Number(health))) => {
                let most = context.read(entity, &Field::MaxHealth).and_then(|it| it.number());
                Some(Value::Number(health.min(most.unwrap_or(health)).max(0.0)))
            }
            (Field::Mana, Some(Value::Number(mana))) => {
                Some((mana as f32).clamp(0.0, context.game.players.mana.max).into())
            }
            (Field::Energy, Some(Value::Number(energy))) => {
                Some((energy as f32).clamp(0.0, context.game.players.energy.max).into())
            }
            (_, value) => value,
        };
        context.set(entity, self.field.clone(), value)
    }

    fn parse(&self, context: &Context, given: LuaValue) -> Result<Option<Value>> {
        let lua = context.lua;
        let player = |player: Handle| {
            context
                .require_kind(player, kinds::PLAYER, self.name)
                .map(|()| Value::Entity(context.scope.id(player)))
        };
        Ok(match (self.holds, given) {
            (Holds::NumberOrNil(..) | Holds::VectorOrNil | Holds::Player | Holds::Players, LuaValue::Nil) => {
                None
            }
            (Holds::Number(least, most) | Holds::NumberOrNil(least, most), given) => {
                Some(Value::Number(within(self.name, f64::from_lua(given, lua)?, least..=most)?))
            }
            (Holds::Text, given) => {
                let text = String::from_lua(given, lua)?;
                within("its length", text.chars().count() as f64, 0.0..=MAX_TEXT_CHARS as f64)?;
                if text.contains(char::is_control) {
                    return Err(invalid(format!("{} cannot have control characters", self.name)));
                }
                Some(text.as_str().into())
            }
            (Holds::Vector | Holds::VectorOrNil, given) => {
                Some(Value::Vector(Point::from_lua(given, lua)?.0))
            }
            (Holds::Flag(when_set), LuaValue::Boolean(flag)) => (flag == when_set).then_some(Value::TRUE),
            (Holds::Flag(_), other) => return Err(expected("a boolean", &other)),
            (Holds::Player, given) => Some(player(Handle::from_lua(given, lua)?)?),
            (Holds::Players, given) => {
                let List(players) = List::<Handle>::from_lua(given, lua)?;
                within("the number of players", players.len() as f64, 0.0..=MAX_PLAYERS as f64)?;
                Some(Value::List(players.into_iter().map(player).collect::<Result<_>>()?))
            }
        })
    }

    pub fn is_settable(&self) -> bool {
        !self.kinds.is_empty()
    }
}
