//! The shape of the ground, and which biome covers it.

use fastnoise_lite::{FastNoiseLite, FractalType};
use marchland_game::{Game, Heightmap, Span, Zone};
use marchland_space::{ChunkPos, HeightGrid, Random, Rect, Vec2, wire};

pub(crate) struct Relief {
    hills: FastNoiseLite,
    climate: FastNoiseLite,
    amplitude: f32,
    resolution: i32,
    /// Of each of the zone's biomes.
    roughness: Vec<f32>,
    /// In place of the hills: with the heights of black and white, and the area that it covers.
    map: Option<(Heightmap, Span<f32>, Rect)>,
}

/// Noise from -1 to 1 whose features are about `wavelength` across.
pub(crate) fn noise(seed: u64, name: &str, wavelength: f32) -> FastNoiseLite {
    let mut noise = FastNoiseLite::with_seed(Random::named(seed, name).next_u64() as i32);
    noise.set_frequency(Some(1.0 / wavelength));
    noise
}

impl Relief {
    pub fn new(seed: u64, game: &Game, zone: &Zone) -> Self {
        let mut hills = noise(seed, "hills", zone.terrain.wavelength);
        hills.set_fractal_type(Some(FractalType::FBm));
        hills.set_fractal_octaves(Some(zone.terrain.octaves as i32));
        Self {
            hills,
            climate: noise(seed, "climate", zone.terrain.biome_size),
            amplitude: zone.terrain.amplitude,
            resolution: zone.terrain.resolution as i32,
            roughness: zone.biomes.iter().map(|id| game.biomes[id].roughness).collect(),
            map: zone.heightmap.clone().map(|map| (map, zone.terrain.heights, zone.bounds.rect())),
        }
    }

    /// A place in the zone's list of biomes, if it has any.
    pub fn biome_at(&self, point: Vec2) -> Option<usize> {
        self.climate_at(point).map(|climate| climate.round() as usize)
    }

    /// A chunk's height grid, each height as the change from the one before.
    pub fn height_changes(&self, chunk: ChunkPos, chunk_size: f32) -> Vec<i32> {
        // Counted in cells across the whole zone, so that neighbours sample the very same points.
        let line = |chunk: i32| {
            let cell = chunk_size / self.resolution as f32;
            (0..=self.resolution).map(move |index| (chunk * self.resolution + index) as f32 * cell)
        };
        let mut previous = 0;
        let points = line(chunk.z).flat_map(|z| line(chunk.x).map(move |x| Vec2::new(x, z)));
        let heights = points.map(|point| wire::units(self.height_at(point)));
        heights.map(|height| height - std::mem::replace(&mut previous, height)).collect()
    }

    /// What the grid of the point's chunk says, for the price of one cell.
    pub fn ground_at(&self, point: Vec2, chunk_size: f32) -> f32 {
        let cell = chunk_size / self.resolution as f32;
        let corners =
            [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| ((point / cell).floor() + corner) * cell);
        let heights = corners.map(|corner| wire::units(self.height_at(corner)));
        HeightGrid::new(Rect { min: corners[0], max: corners[3] }, heights.into())
            .map_or(0.0, |grid| grid.height_at(point))
    }

    /// The grid of a chunk samples this.
    pub fn height_at(&self, point: Vec2) -> f32 {
        if let Some((map, Span(black, white), area)) = &self.map {
            return black + (white - black) * map.level_at((point - area.min) / (area.max - area.min));
        }
        // Blended between biomes, so that their borders make no cliffs.
        let roughness = self.climate_at(point).map_or(1.0, |climate| {
            let (low, high) =
                (self.roughness[climate.floor() as usize], self.roughness[climate.ceil() as usize]);
            low + (high - low) * climate.fract()
        });
        self.hills.get_noise_2d(point.x, point.y) * self.amplitude * roughness
    }

    /// A fractional place in the zone's list of biomes.
    fn climate_at(&self, point: Vec2) -> Option<f32> {
        let last = self.roughness.len().checked_sub(1)? as f32;
        let share = self.climate.get_noise_2d(point.x, point.y) / 2.0 + 0.5;
        Some((share * (last + 1.0) - 0.5).clamp(0.0, last))
    }
}
