//! The default game's land.

use std::sync::Arc;

use marchland_space::{Chunk, ChunkPos, Random, Rect, Vec2, Vec3Swizzles};
use marchland_worldgen::Generator;

use crate::support::games::built_in;

fn overworld() -> Generator {
    Generator::new(&Arc::new(built_in()), "overworld".parse().unwrap()).unwrap()
}

fn chunks(generator: &Generator, centre: Vec2) -> impl Iterator<Item = Chunk> {
    generator.layout().chunks_in(Rect::around(centre, 200.0)).iter().map(|position| generator.chunk(position))
}

#[test]
fn the_default_world_stays_as_saves_know_it() {
    let chunk = overworld().packed(ChunkPos { x: -3, z: 17 });
    let numbers = chunk.heights.iter().map(|&height| height as u32).chain(
        chunk.objects.iter().flat_map(|object| [object.r#type, object.x, object.z, object.yaw, object.scale]),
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
    let game = built_in();
    let kinds = game.objects.iter().enumerate();
    for (kind, (id, object)) in kinds.filter(|(_, (id, _))| game.zones["overworld"].objects.contains(id)) {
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
        let area = generator.layout().chunk_area(chunk.position);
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
    let biomes: std::collections::BTreeSet<_> = diagonal.map(|chunk| generator.packed(chunk).biome).collect();
    assert_eq!(biomes.len(), built_in().biomes.len());
}
