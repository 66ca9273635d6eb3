//! Queries, and finding entities.

use std::sync::Arc;

use marchland_space::{Rect, Vec2, Vec3, Vec3Swizzles};
use mlua::{FromLua, Lua, Result, Table, UserData, Value as LuaValue};

use super::{
    Api, Context,
    arguments::{List, entry},
    check_keys, invalid, kinds, within,
};
use crate::{
    Query,
    runtime::convert::{Class, Name, Point, expected},
    scope::Handle,
};

/// In each of a query's lists. Every entity that is looked at is asked about them all.
const MAX_TERMS: f64 = 256.0;
/// In steps.
const REACH_WORK: usize = 40;

/// A query as a script gives it: declared, as a table, or nil for all.
#[derive(Clone, Default)]
pub struct Given {
    pub query: Arc<Query>,
    pub declared: Option<usize>,
}

impl UserData for Given {}

impl FromLua for Given {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        match value {
            LuaValue::Nil => Ok(Self::default()),
            LuaValue::UserData(declared) => Ok(declared.borrow::<Self>()?.clone()),
            LuaValue::Table(table) => parse(&table).map(Self::from),
            other => Err(expected("a query", &other)),
        }
    }
}

impl From<Query> for Given {
    fn from(query: Query) -> Self {
        Self { query: Arc::new(query), declared: None }
    }
}

pub fn install(api: &Api) -> Result<()> {
    api.declaring("Entity.query", |declarations, given: Given| {
        Ok(Given { declared: Some(declarations.add_query(Query::clone(&given.query))), ..given })
    })?;
    api.function("Entity.find", |context, id: String| {
        let found = id.parse().ok().map(|id| context.handle(id));
        Ok(found.filter(|&entity| context.scope.exists(entity)))
    })?;
    for path in ["Entity.all", "Zone.entities"] {
        api.function(path, |context, given| Ok(all(context, &given)))?;
    }
    api.function("Entity.ofClass", |context, Class(class)| {
        Ok(all(context, &Query { class: Some(class), ..Query::default() }.into()))
    })?;
    api.function("Entity.withTag", |context, Name(tag)| {
        let mut found = all(context, &Query { every: vec![tag.clone().into()], ..Query::default() }.into());
        found.retain(|&entity| context.read(entity, &crate::Field::Tag(tag.clone())).is_some());
        Ok(found)
    })?;
    api.function("Entity.near", |context, (centre, radius, given)| near(context, centre, radius, &given))?;
    api.function("Entity.nearest", |context, (Point(centre), radius, given): (Point, f64, Given)| {
        let (circle, mut best) = (circle(context, centre, radius)?, None::<(f32, Handle)>);
        context.scope.near(context.host, circle, &given.query, given.declared, |scope, entity, distance| {
            let is_nearer = |(least, other)| {
                distance < least || (distance == least && scope.id(entity) < scope.id(other))
            };
            if best.is_none_or(is_nearer) {
                best = Some((distance, entity));
            }
            Some(distance)
        });
        Ok(best.map(|(_, entity)| entity))
    })?;
    api.function(":matches", |context, (entity, given): (Handle, Given)| {
        Ok(context.scope.matches(context.host, entity, &given.query))
    })?;
    api.function(":reaches", |context, (entity, other, metres): (Handle, Handle, Option<f64>)| {
        let metres = within(
            "the reach",
            metres.unwrap_or(context.game.players.reach.into()),
            0.0..=context.game.sight().into(),
        )?;
        context.budget.charge(REACH_WORK)?;
        let both = context.position(entity).ok().zip(context.position(other).ok());
        Ok(both
            .is_some_and(|(from, to)| from.distance(to) <= metres as f32 && context.host.reaches(from, to)))
    })?;
    api.function(":distanceTo", |context, (entity, other)| {
        let both = context.position(entity).ok().zip(context.position(other).ok());
        Ok(both.map_or(f32::INFINITY, |(from, to)| from.distance(to)))
    })
}

pub fn all(context: &mut Context, given: &Given) -> Vec<Handle> {
    context.scope.all(context.host, &given.query, given.declared)
}

/// Nearest first.
pub fn near(context: &mut Context, Point(centre): Point, radius: f64, given: &Given) -> Result<Vec<Handle>> {
    let (circle, mut found) = (circle(context, centre, radius)?, Vec::new());
    context.scope.near(context.host, circle, &given.query, given.declared, |scope, entity, distance| {
        found.push((distance, scope.id(entity), entity));
        None
    });
    found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    context.budget.charge(found.len()).map(|()| found.into_iter().map(|(.., entity)| entity).collect())
}

fn circle(context: &mut Context, centre: Vec3, radius: f64) -> Result<(Vec2, f32)> {
    let radius = within("the radius", radius, 0.0..=1e5)? as f32;
    context.warn_unless_known(Rect::around(centre.xz(), radius));
    Ok((centre.xz(), radius))
}

fn parse(table: &Table) -> Result<Query> {
    check_keys("a query", table, &["kind", "class", "every", "some", "none"])?;
    let terms = |key| {
        let names = entry::<Option<List<Name>>>(table, key)?.map_or(Vec::new(), |list| list.0);
        within("the number of names", names.len() as f64, 0.0..=MAX_TERMS)?;
        Result::Ok(names.into_iter().map(|Name(name)| name.into()).collect())
    };
    let kind = entry::<Option<Name>>(table, "kind")?.map(|it| it.0);
    if let Some(kind) = kind.as_ref().filter(|kind| !kinds::ALL.contains(&kind.as_str())) {
        return Err(invalid(format!("there is no kind `{kind}`; the kinds are {}", kinds::ALL.join(", "))));
    }
    Ok(Query {
        kind,
        class: entry::<Option<Class>>(table, "class")?.map(|it| it.0),
        every: terms("every")?,
        some: terms("some")?,
        none: terms("none")?,
        awake: false,
    })
}
