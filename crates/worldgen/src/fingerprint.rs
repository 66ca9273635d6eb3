use std::collections::BTreeMap;

use marchland_game::{Area, Game, SolidShape, Span, Terrain, Zone};

/// Goes up whenever the same game would generate another world.
const GENERATOR_VERSION: u32 = 1;

/// All that decides where the ground, the objects and the borders are, by the key of `game.toml` that
/// sets it. It is stored, so its wording must not change. What is placed by hand is left out: it has ids.
pub fn fingerprint(game: &Game) -> BTreeMap<String, String> {
    let world = [("seed".into(), game.seed.to_string()), ("generator".into(), GENERATOR_VERSION.to_string())];
    let zones = game.zones.iter().flat_map(|(name, zone)| {
        zone_parts(game, zone).map(move |(key, value)| (format!("zones.{name}.{key}"), value))
    });
    world.into_iter().chain(zones).collect()
}

fn zone_parts(game: &Game, zone: &Zone) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let Area { centre: [x, z], size: [width, depth] } = zone.bounds;
    let Terrain {
        amplitude, wavelength, octaves, biome_size, resolution, heights: Span(black, white), ..
    } = zone.terrain;
    let heightmap = zone
        .heightmap
        .as_ref()
        .map_or("none".into(), |map| format!("{:016x} from {black} to {white} m", map.digest()));
    let biomes = zone.biomes.iter().map(|id| {
        let favours = game.biomes[id].favours.iter().filter(|(object, _)| zone.objects.contains(object));
        let favours = list(favours.map(|(object, favour)| format!("{object} {favour}")));
        format!("{id} (roughness {}, favours {favours})", game.biomes[id].roughness)
    });
    let objects = game.objects.iter().filter(|(id, _)| zone.objects.contains(id)).map(|(id, kind)| {
        let (Span(least, most), Span(small, large)) = (kind.per_chunk, kind.scale);
        let extent = kind.solid.and_then(SolidShape::solid).map_or(0.0, |solid| solid.footprint.extent());
        format!("{id} ({least} to {most} per chunk, scale {small} to {large}, extent {extent:.3})")
    });
    let clearings =
        zone.clearings.iter().map(|it| format!("{} m at ({}, {})", it.radius, it.centre[0], it.centre[1]));
    [
        ("bounds", format!("{width} by {depth} m at ({x}, {z})")),
        ("chunk_size", zone.chunk_size.to_string()),
        ("region_chunks", zone.region_chunks.to_string()),
        ("instances", if zone.instances.is_some() { "some" } else { "none" }.into()),
        ("terrain.heightmap", heightmap),
        ("terrain.amplitude", amplitude.to_string()),
        ("terrain.wavelength", wavelength.to_string()),
        ("terrain.octaves", octaves.to_string()),
        ("terrain.biome_size", biome_size.to_string()),
        ("terrain.resolution", resolution.to_string()),
        ("biomes", list(biomes)),
        ("objects", list(objects)),
        ("clearings", list(clearings)),
    ]
    .into_iter()
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}
