//! Terrain and objects from a game's seed, the same on every node. Internal: no stable API.
//!
//! Saved worlds name objects by their place in a chunk, so what this crate generates for a given
//! game must never change. It uses no trigonometry, whose results differ between platforms.

mod authored;
mod fingerprint;
mod objects;
mod relief;

use std::sync::Arc;

use marchland_game::{Game, Zone};
use marchland_protocol::{ChunkStatic, ObjectType};
use marchland_space::{Chunk, ChunkPos, Layout, ObjectId, Random, ZoneId};

pub use crate::fingerprint::fingerprint;
use crate::{objects::Scatter, relief::Relief};

/// Generates the chunks of one zone.
pub struct Generator {
    game: Arc<Game>,
    layout: Layout,
    object_types: Vec<ObjectType>,
    relief: Relief,
    scatter: Scatter,
}

impl Generator {
    pub fn new(game: &Arc<Game>, zone: ZoneId) -> Option<Self> {
        let (settings, layout) = game.zone(zone)?;
        // Every instance of a zone has the same ground.
        let seed = Random::named(game.seed, zone.name.as_str()).next_u64();
        Some(Self {
            game: Arc::clone(game),
            layout,
            object_types: game.catalogue().objects,
            relief: Relief::new(seed, game, settings),
            scatter: Scatter::new(seed, game, settings),
        })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    fn zone(&self) -> &Zone {
        self.game.known_zone(self.layout.zone)
    }

    /// The chunk as clients receive it, with no key yet.
    pub fn packed(&self, position: ChunkPos) -> ChunkStatic {
        let area = self.layout.chunk_area(position);
        let biome = self.relief.biome_at(area.centre()).and_then(|place| self.zone().biomes.get(place));
        let mut chunk = ChunkStatic {
            personal: false,
            key: 0,
            structures: Vec::new(),
            x: position.x,
            z: position.z,
            heights: self.relief.height_changes(position, self.layout.chunk_size),
            biome: self.game.biomes.keys().position(|id| Some(id) == biome).unwrap_or(0) as u32,
            objects: self.scatter.place(position, &self.layout, biome.map(|id| &self.game.biomes[id])),
        };
        authored::furnish(&mut chunk, &self.game, self.zone(), &self.layout, &self.relief);
        chunk
    }

    /// The objects of `chunk` that were placed by hand, with their ids in `game.toml`.
    pub fn placed(&self, chunk: &Chunk) -> impl Iterator<Item = (ObjectId, &String)> {
        let ids = Vec::from_iter(authored::placed_in(self.zone(), &self.layout, chunk.position));
        let (first, position) = ((chunk.objects.len() - ids.len()) as u32, chunk.position);
        (first..).map(move |index| ObjectId { chunk: position, index }).zip(ids)
    }

    pub fn chunk(&self, position: ChunkPos) -> Chunk {
        Chunk::unpack(&self.packed(position), &self.layout, &self.object_types)
            .expect("generated chunks are valid")
    }
}

#[cfg(test)]
mod tests {
    use marchland_space::{Rect, Vec2, Vec3Swizzles};

    use super::*;

    fn overworld() -> Generator {
        Generator::new(&Arc::new(Game::built_in()), "overworld".parse().unwrap()).unwrap()
    }

    fn chunks(generator: &Generator, centre: Vec2) -> impl Iterator<Item = Chunk> {
        generator
            .layout
            .chunks_in(Rect::around(centre, 200.0))
            .iter()
            .map(|position| generator.chunk(position))
    }

    #[test]
    fn the_default_world_stays_as_saves_know_it() {
        let chunk = overworld().packed(ChunkPos { x: -3, z: 17 });
        let numbers = chunk.heights.iter().map(|&height| height as u32).chain(
            chunk
                .objects
                .iter()
                .flat_map(|object| [object.r#type, object.x, object.z, object.yaw, object.scale]),
        );
        let digest = numbers.fold(Random::new(0), |digest, number| digest.with(number.into())).next_u64();
        assert_eq!(digest, 7_164_389_160_509_336_810);
    }

    #[test]
    fn neighbouring_chunks_meet_without_a_seam() {
        let generator = overworld();
        let (west, east) =
            (generator.chunk(ChunkPos { x: -1, z: -5 }), generator.chunk(ChunkPos { x: 0, z: -5 }));
        for step in 0..=100 {
            let point = Vec2::new(0.0, -250.0 + step as f32 / 2.0);
            assert!((west.ground.height_at(point) - east.ground.height_at(point)).abs() < 1e-3);
        }
    }

    #[test]
    fn object_counts_vary_within_their_ranges() {
        let generator = overworld();
        let chunks: Vec<_> = chunks(&generator, Vec2::new(-900.0, 700.0)).collect();
        let kinds = generator.game.objects.iter().enumerate();
        for (kind, (id, object)) in kinds.filter(|(_, (id, _))| generator.zone().objects.contains(id)) {
            let counts =
                chunks.iter().map(|chunk| chunk.objects.iter().filter(|o| o.kind == kind).count() as u32);
            let (least, most) = (counts.clone().min().unwrap(), counts.max().unwrap());
            assert!(object.per_chunk.0 <= least && least < most && most <= object.per_chunk.1, "{id}");
        }
    }

    #[test]
    fn generated_solids_stay_inside_their_chunk_and_out_of_the_town() {
        let generator = overworld();
        for chunk in chunks(&generator, Vec2::ZERO) {
            let area = generator.layout.chunk_area(chunk.position);
            for solid in chunk.solids.iter().skip(chunk.structures.len()) {
                assert!(area.grown(-solid.footprint.extent()).contains(solid.base.xz()));
                assert!(solid.base.xz().length() > 22.0);
            }
        }
    }

    #[test]
    fn every_biome_occurs() {
        let generator = overworld();
        let diagonal = (-40..40).flat_map(|x| [ChunkPos { x, z: x }, ChunkPos { x, z: -x }]);
        let biomes: std::collections::BTreeSet<_> =
            diagonal.map(|chunk| generator.packed(chunk).biome).collect();
        assert_eq!(biomes.len(), generator.game.biomes.len());
    }
}
