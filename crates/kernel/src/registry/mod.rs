//! One declaration makes a component saved, handed over, replayed and inspectable. A call more shows it to
//! clients, to neighbours or to scripts.

mod stored;

use std::{any::type_name, marker::PhantomData, mem::take};

use bevy_ecs::{prelude::*, query::Allow};
use marchland_value::{
    Audience, Field, Value,
    codec::{self, Keys},
    from_value, to_value,
};
use serde::{Serialize, de::DeserializeOwned};

use self::stored::{Decoder, Entry};
pub(crate) use self::stored::{Registry, UnknownResources};
use crate::{
    dirty::{RecordKey, Unsaved},
    entity::{Dormant, NetId},
    fields::{self, Audiences},
    plugin::RegionBuilder,
    schedule::Group,
    sight,
};

/// When a change is saved. Whenever an entity is, all its components are.
#[derive(Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Save {
    /// With the next commit, and so together with whatever else its tick has done. This is the default.
    AtOnce,
    /// Within a second, for what changes in every tick. A crash can undo that second.
    EachSecond,
    /// Only when something else has its entity, or the region's resources, saved.
    Incidentally,
}

pub trait Data: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// Options for a component or a resource. It is registered when this is dropped.
pub struct Registration<'a, T: Component + Data> {
    region: &'a mut RegionBuilder,
    entry: Option<Entry>,
    save: Save,
    is_value: bool,
    is_scriptable: bool,
    is_required: bool,
    data: PhantomData<T>,
}

impl RegionBuilder {
    /// `name` is stored, so it must not change.
    pub fn component<T: Component + Data>(&mut self, name: &'static str) -> Registration<'_, T> {
        self.claim("component", name);
        self.register(name, false)
    }

    /// A resource that is saved with the region. A new region has its default.
    pub fn resource<T: Resource + Data + Default>(&mut self, name: &'static str) -> Registration<'_, T> {
        self.claim("resource", name);
        self.init_resource::<T>();
        self.register(name, true)
    }

    fn register<T: Component + Data>(
        &mut self,
        name: &'static str,
        is_resource: bool,
    ) -> Registration<'_, T> {
        let entry = Entry::new::<T>(name, self.world.register_component::<T>(), is_resource);
        if let Some(other) = self.world.get_resource_or_init::<Registry>().name_of(entry.id) {
            self.fail(format_args!("adds {} as `{name}`, which is `{other}` already", type_name::<T>()));
        }
        Registration {
            region: self,
            entry: Some(entry),
            save: Save::AtOnce,
            is_value: false,
            is_scriptable: false,
            is_required: false,
            data: PhantomData,
        }
    }
}

impl<T: Component + Data> Registration<'_, T> {
    pub fn saved(mut self, save: Save) -> Self {
        self.save = save;
        self
    }

    /// Stores a struct's fields by position, which is smaller and faster. Any change to them then needs an `upgrade`.
    pub fn compact(mut self) -> Self {
        self.entry().keys = Keys::Positional;
        self
    }

    /// For a resource that a load starts afresh, but that a replay needs.
    #[doc(hidden)]
    pub fn transient(mut self) -> Self {
        self.entry().is_transient = true;
        self.saved(Save::Incidentally)
    }

    /// Reads what was stored at `version`, which starts at 1. The present version is one more than the highest given.
    /// A new field needs none of this, only `#[serde(default)]`.
    pub fn upgrade<Old: DeserializeOwned + 'static>(mut self, version: u32, upgrade: fn(Old) -> T) -> Self {
        let decoder: Decoder =
            Box::new(move |entity, bytes| Ok(_ = entity.insert(upgrade(codec::decode(bytes)?))));
        self.entry().add_upgrade(version, decoder);
        self
    }

    /// Every entity that has a `C` gets the default, unless it has one stored.
    pub fn required_by<C: Component>(mut self) -> Self
    where
        T: Default,
    {
        self.is_required = true;
        if let Err(cause) = self.region.world.try_register_required_components::<C, T>() {
            self.region.fail(cause);
        }
        self
    }

    /// Clients get it among the entity's values, under its name. Scripts can read it as such.
    pub fn visible_to(mut self, audience: Audience) -> Self {
        let name = self.entry().name.into();
        self.region.world.get_resource_or_init::<Audiences>().0.insert(name, audience);
        self.as_value();
        self
    }

    /// Scripts read and write it as a value of its name.
    pub fn scriptable(mut self) -> Self {
        self.is_scriptable = true;
        self.as_value().writable(|world, entity, value| match value.map(|it| from_value::<T>(Some(&it))) {
            Some(Ok(component)) => _ = world.entity_mut(entity).insert(component),
            Some(Err(_)) => {}
            None => _ = world.entity_mut(entity).remove::<T>(),
        });
        self
    }

    /// Neighbours can read it near the border, through `Nearby<T>`.
    pub fn ghosted(mut self) -> Self {
        let (name, keys) = (self.entry().name, self.entry().keys);
        sight::add_ghosted::<T>(&mut self.region.world, name, keys);
        self
    }

    fn as_value(&mut self) -> &mut crate::properties::Accessor {
        self.is_value = true;
        let field = Field::Value(self.entry().name.into());
        self.region.field(field, |entity| to_value(entity.get::<T>()?))
    }

    fn entry(&mut self) -> &mut Entry {
        self.entry.as_mut().expect("only dropping takes it")
    }
}

fn is_a<T: Data>(value: &Value) -> Result<(), String> {
    from_value::<T>(Some(value)).map(drop).map_err(|cause| cause.to_string())
}

type ChangedHere<T> = (Changed<T>, With<NetId>, Allow<Dormant>);

impl<T: Component + Data> Drop for Registration<'_, T> {
    fn drop(&mut self) {
        if self.is_scriptable {
            self.as_value().check = Some(match self.is_required {
                true => |value| is_a::<T>(value.ok_or("it is required, so it cannot be nil")?),
                false => |value| value.map_or(Ok(()), is_a::<T>),
            });
        }
        let (Some(entry), world) = (take(&mut self.entry), &mut self.region.world) else { return };
        let group = match self.save {
            Save::AtOnce => Some(Group::SavedAtOnce),
            Save::EachSecond => Some(Group::SavedEachSecond),
            Save::Incidentally => None,
        };
        match group {
            Some(group) if entry.is_resource => group.add(world, save_resource::<T>),
            Some(group) => group.add(world, save_changed::<T>),
            None => {}
        }
        if self.is_value {
            let name = entry.name;
            Group::Values.add(
                world,
                move |world: &mut World, changed: &mut QueryState<(Entity, Ref<T>), ChangedHere<T>>| {
                    let removed = world.removed::<T>().filter(|&entity| world.get::<NetId>(entity).is_some());
                    let changed = changed.iter(world).map(|(entity, it)| (entity, it.is_added()));
                    for (entity, came_or_went) in
                        Vec::from_iter(changed.chain(removed.map(|entity| (entity, true))))
                    {
                        fields::note_value_change(world, entity, name.into(), came_or_went);
                    }
                },
            );
        }
        world.resource_mut::<Registry>().add(entry);
    }
}

fn save_changed<T: Component>(mut unsaved: ResMut<Unsaved>, changed: Query<&RecordKey, ChangedHere<T>>) {
    unsaved.add(changed.iter().copied());
}

fn save_resource<T: Component>(mut unsaved: ResMut<Unsaved>, changed: Query<(), Changed<T>>) {
    unsaved.records.extend((!changed.is_empty()).then_some(RecordKey::Region));
}
