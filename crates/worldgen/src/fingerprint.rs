//! What a stored world's ground follows from, and how a game departs from that.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use marchland_game::{Area, Game, SolidShape, Span, Terrain, Zone};

/// Goes up whenever the same game would generate another world.
const GENERATOR_VERSION: u32 = 1;

pub type Fingerprint = BTreeMap<String, String>;

/// A setting in which a game's ground is not that of a stored world. A zone that only one has goes by its bounds.
#[derive(Clone, Debug)]
pub struct Difference {
    pub key: String,
    pub stored: Option<String>,
    pub wanted: Option<String>,
}

impl Difference {
    pub fn adds_zone(&self) -> bool {
        self.key.ends_with(".bounds") && self.stored.is_none()
    }

    pub fn removes_zone(&self) -> bool {
        self.key.ends_with(".bounds") && self.wanted.is_none()
    }

    /// The zone whose regions it gives other borders, if it does.
    pub fn moves_borders_of(&self) -> Option<&str> {
        zone_and_part(&self.key)
            .filter(|(_, part)| ["chunk_size", "region_chunks"].contains(part))
            .map(|it| it.0)
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, zone) = (&self.key, zone_and_part(&self.key).unwrap_or_default().0);
        match [&self.stored, &self.wanted].map(|it| it.as_deref().unwrap_or("none")) {
            _ if self.adds_zone() => write!(f, "this game adds the zone `{zone}`"),
            _ if self.removes_zone() => {
                write!(f, "this game lacks the zone `{zone}`, which the stored world has")
            }
            [stored, wanted] => {
                write!(f, "the stored world was made with {key} = {stored}, and this game has {wanted}")
            }
        }
    }
}

/// A zone's new name is no difference.
pub fn differences(stored: &Fingerprint, game: &Game) -> Vec<Difference> {
    let (stored, wanted) = (with_present_names(stored.clone(), game), fingerprint(game));
    let is_telling = |key: &&String| {
        zone_and_part(key).is_none_or(|(zone, part)| {
            part == "bounds" || (has_zone(&stored, zone) && has_zone(&wanted, zone))
        })
    };
    let keys = BTreeSet::from_iter(stored.keys().chain(wanted.keys())).into_iter().filter(is_telling);
    keys.map(|key| Difference {
        key: key.clone(),
        stored: stored.get(key).cloned(),
        wanted: wanted.get(key).cloned(),
    })
    .filter(|it| it.stored != it.wanted)
    .collect()
}

fn with_present_names(mut stored: Fingerprint, game: &Game) -> Fingerprint {
    for (name, zone) in &game.zones {
        let former = zone.was.iter().find(|former| has_zone(&stored, former) && !has_zone(&stored, name));
        let Some(former) = former else { continue };
        let parts = stored.extract_if(.., |key, _| zone_and_part(key).is_some_and(|it| it.0 == former));
        let renamed = Vec::from_iter(parts.map(|(key, value)| {
            (format!("zones.{name}.{}", zone_and_part(&key).unwrap_or_default().1), value)
        }));
        stored.insert(format!("zones.{name}.was"), former.clone());
        stored.extend(renamed);
    }
    stored
}

fn has_zone(fingerprint: &Fingerprint, zone: &str) -> bool {
    fingerprint.contains_key(&format!("zones.{zone}.bounds"))
}

fn zone_and_part(key: &str) -> Option<(&str, &str)> {
    key.strip_prefix("zones.")?.split_once('.')
}

/// All that decides where the ground, the objects and the borders are, by the key of `game.toml` that
/// sets it. It is stored, so its wording must not change. What is placed by hand is left out: it has ids.
pub fn fingerprint(game: &Game) -> Fingerprint {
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
    .chain(zone.was.first().map(|first| ("was", first.clone())))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}
