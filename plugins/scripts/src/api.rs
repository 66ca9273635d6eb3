//! How other plugins add to what scripts can do.

use std::{any::Any, sync::Arc};

use marchland_kernel::{
    prelude::*,
    registry::Data,
    value::{codec::Packet, to_value},
};
use marchland_scripting::{
    Host, Property, Spawnable, Task,
    api::{self, Api, Extensions, Handle, LuaValue, invalid},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::state::Lent;

/// What a call of a plugin's function costs a script, in steps.
const CALL_WORK: usize = 50;

#[derive(Resource, Default)]
pub struct Additions {
    extensions: Extensions,
    /// How many entities of a kind scripts can bring a region to, and what those are called.
    pub limits: Vec<(EntityKind, usize, &'static str)>,
}

/// A script has spawned an entity. The plugin whose kind it is makes it, at or near the position.
pub struct Blueprint {
    pub new: NewEntity,
    pub quantity: u32,
}

pub trait ScriptApi {
    /// A function that reads the region, such as `Arena.score`. It takes one argument or none. An `Err` fails the script.
    fn script_function<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        path: &'static str,
        read: fn(&World, A) -> Result<R, String>,
    );

    /// `entity:name(argument)`, and a letter of that name. It reaches the entity, wherever that is, once the script has
    /// succeeded.
    fn script_method<T: Data>(&mut self, name: &'static str, receive: fn(&mut Actor, T));

    #[doc(hidden)]
    fn script_api(&mut self, install: impl Fn(&Api) -> api::Result<()> + Send + Sync + 'static);

    #[doc(hidden)]
    fn script_property(&mut self, property: Property);

    /// Its plugin listens for a [`Blueprint`].
    #[doc(hidden)]
    fn script_spawnable(&mut self, spawnable: Spawnable);

    #[doc(hidden)]
    fn limit_spawns(&mut self, kind: EntityKind, most: usize, plural: &'static str);
}

impl ScriptApi for RegionBuilder {
    fn script_function<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        path: &'static str,
        read: fn(&World, A) -> Result<R, String>,
    ) {
        if !path.split_once('.').is_some_and(|(table, _)| table.starts_with(char::is_uppercase)) {
            self.fail(format_args!("names a script function `{path}`; write it as `Table.name`"));
        }
        self.claim("script function", &path.replace('.', "-"));
        self.script_api(move |api| {
            api.function(path, move |context, argument: LuaValue| {
                context.budget.charge(CALL_WORK)?;
                let result = read(lent_world(context.host), context.typed(argument)?).map_err(invalid)?;
                context.luau(to_value(&result).as_ref())
            })
        });
    }

    fn script_method<T: Data>(&mut self, name: &'static str, receive: fn(&mut Actor, T)) {
        self.letter(name, receive);
        self.script_api(move |api| {
            api.function(&format!(":{name}"), move |context, (entity, argument): (Handle, LuaValue)| {
                let message: T = context.typed(argument)?;
                context.order(entity, Task::Letter(Packet::of(name, &message)))
            })
        });
    }

    fn script_api(&mut self, install: impl Fn(&Api) -> api::Result<()> + Send + Sync + 'static) {
        additions(self).extensions.installers.push(Arc::new(install));
    }

    fn script_property(&mut self, property: Property) {
        additions(self).extensions.properties.push(property);
    }

    fn script_spawnable(&mut self, spawnable: Spawnable) {
        additions(self).extensions.spawnables.push(spawnable);
    }

    fn limit_spawns(&mut self, kind: EntityKind, most: usize, plural: &'static str) {
        additions(self).limits.push((kind, most, plural));
    }
}

/// As it was before the scope that is running.
pub fn lent_world(host: &dyn Host) -> &World {
    &(host as &dyn Any).downcast_ref::<Lent>().expect("this plugin lends the host").world
}

fn additions(region: &mut RegionBuilder) -> &mut Additions {
    region.world_mut().get_resource_or_init::<Additions>().into_inner()
}

/// All that plugins have added.
pub fn extensions(world: &World) -> Extensions {
    world.get_resource::<Additions>().map(|it| it.extensions.clone()).unwrap_or_default()
}
