use marchland_kernel::{
    game::SolidShape,
    prelude::*,
    space::{BuiltSolids, Solid},
    value::{Value, from_value},
};
use serde::{Deserialize, Serialize};

const MIN_METRES: f32 = 0.01;
/// Across. Neighbours are told of a solid by how far it reaches, and clients by where its middle is.
const MAX_METRES: f32 = 64.0;
const MAX_HEIGHT_METRES: f32 = 1000.0;

/// The shape of a prop's solid: a box, a ramp, a cylinder, or one of the game's `[models]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shape {
    width: Option<f32>,
    depth: Option<f32>,
    height: Option<f32>,
    radius: Option<f32>,
    ramp: Option<bool>,
    model: Option<String>,
    scale: Option<f32>,
}

impl Shape {
    pub fn block(width: f32, depth: f32, height: f32) -> Self {
        Self { width: Some(width), depth: Some(depth), height: Some(height), ..Self::default() }
    }

    /// It rises in the direction that its prop faces.
    pub fn ramp(width: f32, depth: f32, height: f32) -> Self {
        Self { ramp: Some(true), ..Self::block(width, depth, height) }
    }

    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self { radius: Some(radius), height: Some(height), ..Self::default() }
    }

    pub fn model(id: &str, scale: f32) -> Self {
        Self { model: Some(id.into()), scale: Some(scale), ..Self::default() }
    }

    pub(crate) fn solid_of(game: &Game, value: &Value) -> Result<Solid, String> {
        from_value::<Self>(Some(value)).map_err(|cause| cause.to_string())?.solid(game)
    }

    /// At the origin.
    pub(crate) fn solid(&self, game: &Game) -> Result<Solid, String> {
        let &Self { width, depth, height, radius, ramp, scale, .. } = self;
        if let Some(id) = &self.model {
            let model = game.models.get(id).and_then(|it| it.model.as_ref());
            let solid =
                model.ok_or_else(|| format!("game.toml has no [models.{id}]"))?.solid(scale.unwrap_or(1.0));
            within("its scale", scale, 0.001, 1000.0)?;
            within(
                "its reach from its origin",
                Some(solid.footprint.extent()),
                0.0,
                BuiltSolids::MAX_EXTENT_METRES,
            )?;
            let is_bare = [width, depth, height, radius] == [None; 4] && ramp.is_none();
            return is_bare.then_some(solid).ok_or_else(|| "a model takes only a scale".into());
        }
        within("its width", width, MIN_METRES, MAX_METRES)?;
        within("its depth", depth, MIN_METRES, MAX_METRES)?;
        within("its radius", radius, MIN_METRES, MAX_METRES / 2.0)?;
        within("its height", height, MIN_METRES, MAX_HEIGHT_METRES)?;
        let shape =
            height.map(|height| SolidShape { height, radius, width, depth, ramp: ramp.unwrap_or(false) });
        let needs = "it needs a width, a depth and a height, with or without `ramp`; or a radius and a height; or a model";
        shape.filter(|_| scale.is_none()).and_then(SolidShape::solid).ok_or_else(|| needs.into())
    }
}

fn within(what: &str, number: Option<f32>, least: f32, most: f32) -> Result<(), String> {
    match number.filter(|number| !(least..=most).contains(number)) {
        Some(number) => Err(format!("{what} is {number}, and must be from {least} to {most}")),
        None => Ok(()),
    }
}
