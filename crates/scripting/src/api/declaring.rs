//! What scripts register while they load.

use std::collections::{BTreeMap, btree_map::Entry};

use marchland_value::Shape;
use mlua::{Function, Result, Table};
use smol_str::{SmolStr, format_smolstr};

use super::{
    Api,
    arguments::{List, entry},
    check_keys, invalid,
    search::Given,
    within,
};
use crate::{
    Audience, Moment, PLAYER_PREFIX, Query, Shapes,
    runtime::{
        convert::Name,
        declarations::{Behaviour, Migration, Observer, System, Watch},
    },
};

pub fn install(api: &Api) -> Result<()> {
    for (path, prefix) in [("Entity.declare", ""), ("Player.declare", PLAYER_PREFIX)] {
        api.declaring(
            path,
            move |declared, (Name(name), visibility, shape): (Name, String, Option<String>)| {
                add_shape(&mut declared.shapes.values, format_smolstr!("{prefix}{name}"), shape)?;
                let visibility = match visibility.as_str() {
                    "public" => Audience::Everyone,
                    "private" => Audience::Owner,
                    "local" => Audience::Nobody,
                    other => {
                        return Err(invalid(format!("a value is public, private or local, not `{other}`")));
                    }
                };
                match *declared.audiences.entry(format_smolstr!("{prefix}{name}")).or_insert(visibility) {
                    earlier if earlier == visibility => Ok(()),
                    _ => Err(invalid(format!("`{name}` has been declared with another visibility"))),
                }
            },
        )?;
    }

    api.declaring("System.add", |declared, (Name(name), given, function): (Name, Given, Function)| {
        let handler = declared.add_handler(function, format!("the system `{name}`"));
        let query = declared.add_query(Query { awake: true, ..Query::clone(&given.query) });
        declared.systems.push(System { name, handler, query });
        Ok(())
    })?;
    api.declaring("System.watch", |declared, (Name(name), given, hooks): (Name, Given, Table)| {
        check_keys("a watch", &hooks, &["enter", "leave"])?;
        if declared.watches.iter().any(|watch| watch.name == name) {
            return Err(invalid(format!("there is a watch `{name}` already")));
        }
        let mut hook = |key| {
            let function = entry::<Option<Function>>(&hooks, key)?;
            Result::Ok(
                function
                    .map(|function| declared.add_handler(function, format!("`{key}` of the watch `{name}`"))),
            )
        };
        let (enter, leave) = (hook("enter")?, hook("leave")?);
        declared.watches.push(Watch { name, query: Query::clone(&given.query), enter, leave });
        Ok(())
    })?;

    api.declaring(
        "Behaviour.on",
        |declared, (Name(action), given, function, priority): (Name, Given, Function, Option<f64>)| {
            let priority = within("the priority", priority.unwrap_or(0.0), -1e9..=1e9)?;
            let handler = declared.add_handler(function, format!("a behaviour for `{action}`"));
            let behaviours = declared.behaviours.entry(action).or_default();
            let place = behaviours.partition_point(|earlier| earlier.priority >= priority);
            behaviours.insert(place, Behaviour { handler, query: Query::clone(&given.query), priority });
            Ok(())
        },
    )?;

    api.declaring("Migration.add", |declared, (number, given, function): (f64, Given, Function)| {
        let whole = within("the number", number, 1.0..=u32::MAX.into())? as u32;
        match declared.migrations.binary_search_by_key(&whole, |it| it.number) {
            _ if f64::from(whole) != number => Err(invalid("the number is not a whole one")),
            Ok(_) => Err(invalid(format!("there is a migration {number} already"))),
            Err(place) => {
                let (handler, query) = (
                    declared.add_handler(function, format!("migration {number}")),
                    Query::clone(&given.query),
                );
                declared.migrations.insert(place, Migration { number: whole, query, handler });
                Ok(())
            }
        }
    })?;

    api.declaring("Entity.onChange", |declared, (Name(name), function)| {
        let handler = declared.add_handler(function, format!("a change callback of `{name}`"));
        declared.observers.push(Observer { handler, interest: vec![name], is_change_callback: true });
        Ok(())
    })?;
    api.declaring("Scope.observe", |declared, (List(names), function): (List<Name>, Function)| {
        let interest = Vec::from_iter(names.into_iter().map(|Name(name)| name));
        let handler = declared.add_handler(function, format!("an observer of `{}`", interest.join("`, `")));
        declared.observers.push(Observer { handler, interest, is_change_callback: false });
        Ok(())
    })?;

    api.declaring("Events.on", |declared, (Name(name), function)| {
        let handler = declared.add_handler(function, format!("a listener for `{name}`"));
        declared.listeners.entry(name).or_default().push(handler);
        Ok(())
    })?;
    api.declaring("Events.declare", |declared, (Name(name), types): (Name, Table)| {
        check_keys("an event's types", &types, &["fromClient", "reply", "toClient"])?;
        let Shapes { from_client, replies, to_client, .. } = &mut declared.shapes;
        [("fromClient", from_client), ("reply", replies), ("toClient", to_client)]
            .into_iter()
            .try_for_each(|(key, shapes)| add_shape(shapes, name.clone(), entry(&types, key)?))
    })?;
    api.declaring("Events.onClient", |declared, (Name(name), function)| {
        let handler = declared.add_handler(function, format!("the client event `{name}`"));
        add_only(&mut declared.client_events, name, handler)
    })?;
    api.declaring("Timer.on", |declared, (Name(name), function)| {
        let handler = declared.add_handler(function, format!("the timer `{name}`"));
        add_only(&mut declared.timers, name, handler)
    })?;
    for (path, moment) in [
        ("Player.onJoined", Moment::Joined),
        ("Player.onReady", Moment::Ready),
        ("Player.onLeft", Moment::Left),
        ("Player.onDeleted", Moment::Deleted),
    ] {
        api.declaring(path, move |declared, function| {
            let handler = declared.add_handler(function, path.into());
            declared.moments.entry(moment).or_default().push(handler);
            Ok(())
        })?;
    }
    Ok(())
}

fn add_only(handlers: &mut BTreeMap<SmolStr, usize>, name: SmolStr, handler: usize) -> Result<()> {
    match handlers.entry(name) {
        Entry::Vacant(vacant) => Ok(_ = vacant.insert(handler)),
        Entry::Occupied(taken) => Err(invalid(format!("`{}` has a handler already", taken.key()))),
    }
}

fn add_shape(shapes: &mut BTreeMap<SmolStr, Shape>, name: SmolStr, text: Option<String>) -> Result<()> {
    let Some(text) = text else { return Ok(()) };
    let shape: Shape = text.parse().map_err(|cause| invalid(format!("in the type of `{name}`: {cause}")))?;
    match *shapes.entry(name.clone()).or_insert(shape.clone()) == shape {
        true => Ok(()),
        false => Err(invalid(format!("`{name}` has been declared with another type"))),
    }
}
