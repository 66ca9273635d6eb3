//! The properties of entities: what each holds, and which kinds of entity let it be set.

use mlua::{FromLua, IntoLua, Result, Value as LuaValue};

use super::{Api, Context, arguments::List, invalid, kinds, within};
use crate::{
    Field, Holds, Property, Value,
    runtime::{
        convert::{Point, Subject, expected},
        shortcuts::{Argument, Plain, Returned},
    },
    scope::Handle,
};

/// How far from its parent a child can be: near enough for the parent's region to know the ground.
const MAX_OFFSET_METRES: f64 = 16.0;
/// In metres per second.
const MAX_SPEED: f64 = 200.0;
const MAX_PLAYERS: usize = 256;
const MAX_TEXT_CHARS: usize = 100;

/// Plugins add others.
pub const PROPERTIES: [Property; 20] = [
    Property::read_only("kind", Field::Kind),
    Property::read_only("class", Field::Class),
    Property::new("name", Field::Name, Holds::Text, kinds::ALL),
    Property::new("asset", Field::Asset, Holds::Text, kinds::ALL),
    Property::new("position", Field::Position, Holds::Vector, kinds::ALL),
    Property::new("yaw", Field::Yaw, Holds::Number(-1e6, 1e6), kinds::ALL),
    Property::new("velocity", Field::Velocity, Holds::Vector, kinds::MOVING),
    Property::read_only("account", Field::Account),
    Property::read_only("session", Field::Session),
    Property::read_only("state", Field::State),
    Property::read_only("roundTrip", Field::RoundTrip),
    Property::new("owner", Field::Owner, Holds::Player, kinds::ALL),
    Property::new("authority", Field::Authority, Holds::Player, kinds::STEERABLE),
    Property::new("replicated", Field::ServerOnly, Holds::Flag(false), kinds::ALL),
    Property::new("dormant", Field::Dormant, Holds::Flag(true), kinds::MAY_REST),
    Property::new("onlyFor", Field::OnlyFor, Holds::Players, kinds::ALL),
    Property::new("alwaysFor", Field::AlwaysFor, Holds::Players, kinds::ALL),
    Property::new("cullDistance", Field::CullDistance, Holds::NumberOrNil(0.0, 1e5), kinds::ALL),
    Property::new("priority", Field::Priority, Holds::NumberOrNil(0.01, 100.0), kinds::ALL),
    Property::new("offset", Field::Offset, Holds::VectorOrNil, kinds::CARRIABLE),
];

pub fn install(api: &Api) -> Result<()> {
    for property in api.shared.properties.iter().cloned() {
        let (name, setter) = (property.name, property.is_settable().then(|| property.clone()));
        api.function(&format!(".{name}"), move |context, entity| property.get(context, entity))?;
        if let Some(it) = setter {
            api.function(&format!("={name}"), move |context, (entity, value)| {
                it.set(context, entity, value)
            })?;
        }
    }
    let is_plain = |it: &&Property| matches!(it.holds, Holds::Number(..) | Holds::UpTo(_) | Holds::Vector);
    api.shared.properties.iter().filter(is_plain).try_for_each(|it| add_shortcuts(api, it))?;
    api.function(".id", |context, entity| Ok(context.scope.id(entity).to_string()))?;
    api.function(".exists", |context, entity| Ok(context.scope.exists(entity)))?;
    api.function(".parent", |context, entity| Ok(context.scope.parent(context.host, entity)))?;
    api.function(".children", |context, entity| Ok(context.scope.children(context.host, entity)))?;
    api.function(":attach", |context, (child, parent, offset)| attach(context, child, parent, offset))?;
    api.function(":detach", detach)
}

fn add_shortcuts(api: &Api, property: &Property) -> Result<()> {
    let (getter, setter) = (property.clone(), property.clone());
    api.shortcut(&format!(".{}", property.name), move |context: &mut Context, arguments: &[Argument]| {
        let [Argument::Entity(subject)] = *arguments else { return None };
        Plain::of(getter.read(context, subject.handle)).map(Returned::One)
    })?;
    if !property.is_settable() {
        return Ok(());
    }
    api.shortcut(&format!("={}", property.name), move |context: &mut Context, arguments: &[Argument]| {
        let [Argument::Entity(subject), Argument::Plain(plain)] = *arguments else { return None };
        let given = match plain {
            Plain::Number(number) => LuaValue::Number(number),
            Plain::Vector(vector) => Point(vector).into_lua(context.lua).ok()?,
            _ => return None,
        };
        setter.set(context, subject.handle, given).ok().map(|()| Returned::Nothing)
    })
}

/// The name of each property that is a field as it stands, and the name of that field.
pub(crate) fn property_fields(properties: &[Property]) -> impl Iterator<Item = (&'static str, String)> {
    let plain = properties
        .iter()
        .filter(|it| !matches!(it.holds, Holds::Flag(false)))
        .map(|it| (it.name, it.field.to_string()));
    plain.chain([("parent", Field::Parent.to_string())])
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
    fn read(&self, context: &Context, entity: Handle) -> Option<Value> {
        let read = |field: &Field| context.read(entity, field);
        self.derived.map_or_else(|| read(&self.field), |it| it(context.host, &read).map(Value::from))
    }

    fn get(&self, context: &mut Context, entity: Handle) -> Result<LuaValue> {
        let (lua, value) = (context.lua, self.read(context, entity));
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

    pub(super) fn set(&self, context: &mut Context, entity: Handle, given: LuaValue) -> Result<()> {
        if self.kinds.len() < kinds::ALL.len() {
            context.require_kind(entity, self.kinds, self.name)?;
        }
        let value = match (&self.field, self.parse(context, entity, given)?) {
            (Field::Offset, Some(offset)) => Some(checked_offset(offset)?),
            (Field::Velocity, Some(Value::Vector(velocity))) => {
                within("the velocity's length", velocity.length().into(), 0.0..=MAX_SPEED)?;
                Some(Value::Vector(velocity))
            }
            (Field::Position, _) if context.read(entity, &Field::Parent).is_some() => {
                return Err(invalid(
                    "an entity with a parent is where that is: set its `offset`, or detach it",
                ));
            }
            (_, value) => value,
        };
        context.set(entity, self.field.clone(), value)
    }

    fn parse(&self, context: &Context, entity: Handle, given: LuaValue) -> Result<Option<Value>> {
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
            (Holds::UpTo(most), given) => {
                let number = within(self.name, f64::from_lua(given, lua)?, -1e9..=1e9)? as f32;
                let most = most(context.host, &|field| context.read(entity, field)).unwrap_or(f32::MAX);
                Some(number.min(most).max(0.0).into())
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
            (Holds::Checked(check), given) => {
                let value = context.value(given)?;
                value.iter().try_for_each(|it| check(context.game, it)).map_err(invalid)?;
                value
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
}
