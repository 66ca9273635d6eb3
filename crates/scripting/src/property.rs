//! Describes the properties of entities, and what `Entity.spawn` can make. Plugins bring their own of both.

use marchland_game::Game;
use marchland_value::{Field, Value};

use crate::Host;

/// A field, as scripts read and write it by `entity.name`.
#[derive(Clone)]
pub struct Property {
    pub(crate) name: &'static str,
    pub(crate) field: Field,
    pub(crate) holds: Holds,
    /// The kinds of entity on which it can be set.
    pub(crate) kinds: &'static [&'static str],
    /// What reading it gives, if that is more than its field.
    pub(crate) derived: Option<Derive>,
}

type Derive = fn(&dyn Host, Read) -> Option<f32>;

/// Reads another field of the same entity.
pub type Read<'a> = &'a dyn Fn(&Field) -> Option<Value>;

#[derive(Clone, Copy)]
pub enum Holds {
    Number(f64, f64),
    /// Nil takes it away.
    NumberOrNil(f64, f64),
    /// A number, which is clamped between 0 and this. A new entity starts with the most.
    UpTo(Derive),
    Text,
    Vector,
    VectorOrNil,
    /// The field is there if the property is this, and else not.
    Flag(bool),
    Player,
    Players,
    /// Any value or nil that the function takes. It says what is wrong with another.
    Checked(fn(&Game, &Value) -> Result<(), String>),
}

impl Property {
    pub const fn new(name: &'static str, field: Field, holds: Holds, kinds: &'static [&'static str]) -> Self {
        Self { name, field, holds, kinds, derived: None }
    }

    #[must_use]
    pub fn read_as(self, derive: Derive) -> Self {
        Self { derived: Some(derive), ..self }
    }

    pub const fn read_only(name: &'static str, field: Field) -> Self {
        Self::new(name, field, Holds::Text, &[])
    }

    pub(crate) fn is_settable(&self) -> bool {
        !self.kinds.is_empty()
    }
}

type Identity = mlua::Result<Vec<(Field, Value)>>;

#[derive(Clone, Copy)]
pub struct Spawnable {
    /// The key of `Entity.spawn` that names a class of it.
    pub key: &'static str,
    pub has_quantity: bool,
    /// From the class and the quantity: its kind, and what else a scope can read back before it exists.
    pub fields: fn(&Game, &str, f64) -> Identity,
}
