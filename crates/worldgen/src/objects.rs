//! Where trees, rocks and the like stand.

use fastnoise_lite::FastNoiseLite;
use marchland_game::{Biome, Circle, Game, SolidShape, Span, Zone};
use marchland_protocol::PlacedObject;
use marchland_space::{ChunkPos, Layout, Random, Rect, Vec2, wire};

use crate::relief::noise;

/// The size of groves and boulder fields.
const PATCH_METRES: f32 = 260.0;
/// Kept free around every object, so that a mover fits between any two.
const ELBOW_ROOM_METRES: f32 = 0.6;
/// An object that finds no free spot in this many tries is left out.
const TRIES: usize = 24;

pub(crate) struct Scatter {
    species: Vec<Species>,
    clearings: Vec<Circle>,
}

struct Species {
    id: String,
    catalogue_index: u32,
    seed: u64,
    density: FastNoiseLite,
    per_chunk: Span<u32>,
    scale: Span<f32>,
    /// The radius of its solid at scale 1.
    extent: f32,
}

impl Scatter {
    pub fn new(seed: u64, game: &Game, zone: &Zone) -> Self {
        let grown_here = game.objects.iter().zip(0..).filter(|((id, _), _)| zone.objects.contains(id));
        let species = grown_here.map(|((id, kind), catalogue_index)| Species {
            id: id.clone(),
            catalogue_index,
            seed: Random::named(seed, id).next_u64(),
            density: noise(seed, id, PATCH_METRES),
            per_chunk: kind.per_chunk,
            scale: kind.scale,
            extent: kind.solid.and_then(SolidShape::solid).map_or(0.0, |solid| solid.footprint.extent()),
        });
        Self { species: species.collect(), clearings: zone.clearings.clone() }
    }

    pub fn place(&self, chunk: ChunkPos, layout: &Layout, biome: Option<&Biome>) -> Vec<PlacedObject> {
        let area = layout.chunk_area(chunk);
        let mut taken: Vec<(Vec2, f32)> = Vec::new();
        let mut objects = Vec::new();
        for species in &self.species {
            let mut random = Random::new(species.seed).at(chunk);
            for _ in 0..species.count(area, biome) {
                let scale = random.between(species.scale.0, species.scale.1);
                let radius = species.extent * scale + ELBOW_ROOM_METRES;
                let room = area.intersection(layout.bounds).grown(-radius);
                let is_free =
                    |point: &Vec2| taken.iter().all(|&(other, own)| point.distance(other) > own + radius);
                let point = (0..TRIES).map(|_| random.point_in(room)).find(is_free);
                let Some(point) = point.filter(|&point| !room.is_empty() && !self.is_cleared(point)) else {
                    continue;
                };
                taken.push((point, radius));
                let [x, z] = (point - area.min).to_array().map(|metres| wire::units(metres) as u32);
                let (yaw, scale) = (random.range(0..=255), wire::units(scale) as u32);
                objects.push(PlacedObject { r#type: species.catalogue_index, x, z, yaw, scale });
            }
        }
        objects
    }

    fn is_cleared(&self, point: Vec2) -> bool {
        self.clearings.iter().any(|clearing| clearing.contains(point))
    }
}

impl Species {
    fn count(&self, area: Rect, biome: Option<&Biome>) -> u32 {
        let favour = biome.and_then(|biome| biome.favours.get(&self.id)).unwrap_or(&0.0);
        let density = self.density.get_noise_2d(area.centre().x, area.centre().y) / 2.0 + 0.5 + favour;
        let Span(least, most) = self.per_chunk;
        least + ((most - least) as f32 * density.clamp(0.0, 1.0)).round() as u32
    }
}
