//! Zones, and all that is placed in them.

use marchland_space::{Label, Rect, Vec2};

use super::{Checker, YEAR};
use crate::{Circle, MIN_GHOST_MARGIN_METRES, Named, PlacedSolid, Zone, shared};

/// Beyond this, `f32` positions step by more than 2 mm.
const MAX_COORDINATE: f32 = 32_000.0;
/// Above or below the ground, or zero.
const MAX_ELEVATION: f32 = 4000.0;

impl Checker<'_> {
    pub(super) fn check_zone(&mut self, name: &str, zone: &Zone) {
        let game = self.game;
        self.section = "zones.".into();
        self.require(name, name != shared::ZONE_NAME, "will not do: that name is kept for shared records");
        if let Err(cause) = name.parse::<Label>() {
            self.require(name, false, format_args!("will not do: the name {cause}"));
        }
        self.section = format!("zones.{name}.");
        self.ids("placed", &zone.placed);
        self.ids("models", &zone.models);
        self.ids("water.volumes", &zone.water.volumes);
        self.ids("solids", &zone.solids);
        self.area("bounds", zone.bounds, Rect::around(Vec2::ZERO, MAX_COORDINATE));
        self.require(
            "bounds",
            zone.bounds.size.iter().all(|&side| side >= 8.0),
            "must be at least 8 m across",
        );
        self.within("chunk_size", zone.chunk_size, 8.0..=256.0);
        self.within("region_chunks", zone.region_chunks, 1..=64);
        // Otherwise its entities could stray beyond its neighbours.
        let wide_enough = zone.chunk_size * zone.region_chunks as f32 >= 2.0 * MIN_GHOST_MARGIN_METRES;
        self.require("region_chunks", wide_enough, "times chunk_size must be at least 64 m");
        // A view then spans at most about ten regions each way.
        let long_enough = zone.region_chunks >= game.view.distance.div_ceil(4);
        self.require("region_chunks", long_enough, "must be at least a quarter of view.distance");
        self.within("terrain.amplitude", zone.terrain.amplitude, 0.0..=2000.0);
        self.within("terrain.wavelength", zone.terrain.wavelength, 4.0..=1e5);
        self.within("terrain.octaves", zone.terrain.octaves, 1..=10);
        self.within("terrain.biome_size", zone.terrain.biome_size, 4.0..=1e5);
        self.within("terrain.resolution", zone.terrain.resolution, 1..=64);
        zone.terrain.holes.iter().for_each(|&hole| self.area("terrain.holes", hole, zone.bounds.rect()));
        zone.water.level.inspect(|&level| self.within("water.level", level, -MAX_ELEVATION..=MAX_ELEVATION));
        match &zone.spawn {
            Some(Named::Given(area)) => self.area("spawn", *area, zone.bounds.rect()),
            Some(Named::Waypoint(waypoint)) => self.waypoint("spawn", waypoint, name),
            None => {}
        }
        zone.biomes.iter().for_each(|biome| self.names("biomes", biome, "biomes", &game.biomes));
        zone.objects.iter().for_each(|object| self.names("objects", object, "objects", &game.objects));
        zone.clearings.iter().for_each(|&clearing| self.circle("clearings", clearing));
        self.span("terrain.heights", zone.terrain.heights, -2000.0..=2000.0);
        if let Some(instances) = zone.instances {
            let is_small = zone.bounds.size.iter().all(|&side| side <= 64.0 * zone.chunk_size);
            self.require(
                "bounds",
                is_small,
                "must be at most 64 chunks across, as an instance is one region",
            );
            self.require("spawn", zone.spawn.is_some(), "is missing, and an instance needs one");
            self.within("instances.gather_time", instances.gather_time, 0.0..=YEAR);
            self.within("instances.party_size", instances.party_size, 1..=1000);
            self.within("instances.close_after", instances.close_after, 0.0..=3600.0);
            self.within("instances.limit", instances.limit, 1..=10_000);
        }
        self.authored(name, zone);
    }

    fn authored(&mut self, name: &str, zone: &Zone) {
        for (id, placed) in &zone.placed {
            self.section = format!("zones.{name}.placed.{id}.");
            self.names("object", &placed.object, "objects", &self.game.objects);
            self.place(zone, placed.at, placed.yaw);
            self.within("scale", placed.scale, 0.1..=4.0);
        }
        for (id, solid) in &zone.solids {
            self.section = format!("zones.{name}.solids.{id}.");
            self.placed_solid(zone, solid);
            self.solid("shape", solid.shape, 0.05..=1000.0);
        }
        for (id, volume) in &zone.water.volumes {
            self.section = format!("zones.{name}.water.volumes.{id}.");
            self.placed_solid(zone, volume);
            self.shape("shape", volume.shape, 0.05..=4000.0);
        }
        for (id, placed) in &zone.models {
            self.section = format!("zones.{name}.models.{id}.");
            self.place(zone, placed.at, placed.yaw);
            self.elevation(placed.elevation);
            self.within("scale", placed.scale, 0.001..=1000.0);
            let extent = placed.model.as_ref().map_or(0.0, |model| model.extent * placed.scale);
            let complaint =
                format_args!("reaches {extent} m from its origin; if it is not in metres, give it a scale");
            self.require("file", extent <= MAX_COORDINATE, complaint);
        }
        for (id, waypoint) in zone.waypoints.iter().filter(|(_, it)| it.anchor.is_none()) {
            self.section = format!("zones.{name}.waypoints.");
            self.id(id, id);
            self.section = format!("zones.{name}.waypoints.{id}.");
            self.point("at", waypoint.at, zone);
            self.elevation(waypoint.elevation);
            waypoint.links.iter().for_each(|link| self.waypoint("links", link, name));
        }
    }

    fn placed_solid(&mut self, zone: &Zone, solid: &PlacedSolid) {
        self.place(zone, solid.at, solid.yaw);
        self.elevation(solid.elevation.unwrap_or(0.0));
        self.text("asset", solid.asset.as_ref());
    }

    pub fn elevation(&mut self, metres: f32) {
        self.within("elevation", metres, -MAX_ELEVATION..=MAX_ELEVATION);
    }

    pub fn waypoint(&mut self, key: &str, name: &str, zone: &str) {
        // It may be an empty of a model that is a problem itself.
        if self.game.zones[zone].models.values().all(|placed| placed.model.is_some()) {
            self.names(key, name, &format!("zones.{zone}.waypoints"), &self.game.zones[zone].waypoints);
        }
    }

    pub fn named_point(&mut self, key: &str, place: &Named<[f32; 2]>, zone: &str) {
        match place {
            Named::Given(point) => self.point(key, *point, &self.game.zones[zone]),
            Named::Waypoint(name) => self.waypoint(key, name, zone),
        }
    }

    pub fn place(&mut self, zone: &Zone, at: [f32; 2], yaw: f32) {
        self.point("at", at, zone);
        self.within("yaw", yaw, -360.0..=360.0);
    }

    pub fn point(&mut self, key: &str, point: [f32; 2], zone: &Zone) {
        let (point, bounds) = (Vec2::from(point), zone.bounds.rect());
        let complaint = format_args!("is {point}, but must lie within {} to {}", bounds.min, bounds.max);
        self.require(key, bounds.contains(point), complaint);
    }

    pub fn circle(&mut self, key: &str, circle: Circle) {
        self.require(&format!("{key}.centre"), Vec2::from(circle.centre).is_finite(), "is not finite");
        self.within(&format!("{key}.radius"), circle.radius, 0.0..=MAX_COORDINATE);
    }
}
