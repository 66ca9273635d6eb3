//! The `[bodies.*]` sections of `game.toml`.

use std::collections::BTreeMap;

use marchland_kernel::{
    game::SolidShape,
    prelude::*,
    protocol::{BodyType, Catalogue},
};
use serde::Deserialize;

pub type Bodies = BTreeMap<String, BodyKind>;

/// A rigid body, such as a crate.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BodyKind {
    /// Defaults to the body's id.
    pub name: Option<String>,
    pub shape: SolidShape,
    /// In kilograms.
    pub mass: f32,
    pub friction: f32,
    pub bounce: f32,
}

impl Default for BodyKind {
    fn default() -> Self {
        let shape = SolidShape { height: 1.0, width: Some(1.0), depth: Some(1.0), ..SolidShape::default() };
        Self { name: None, shape, mass: 30.0, friction: 0.5, bounce: 0.0 }
    }
}

impl BodyKind {
    /// How far above the ground its centre is when it is put down.
    pub fn clearance(&self) -> f32 {
        self.shape.height / 2.0 + 0.05
    }
}

impl Table for BodyKind {
    fn check(&self, check: &mut Checker) {
        check.text("name", self.name.as_ref());
        check.shape("shape", self.shape, 0.2..=4.0);
        check.within("mass", self.mass, 0.1..=1e4);
        check.within("friction", self.friction, 0.0..=2.0);
        check.within("bounce", self.bounce, 0.0..=0.9);
    }

    fn describe(&self, id: &str, catalogue: &mut Catalogue) {
        catalogue.bodies.push(BodyType { id: id.into(), shape: self.shape.solid().map(Into::into) });
    }
}
