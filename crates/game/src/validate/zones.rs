//! Zones, and all that is placed in them.

use marchland_space::{Label, Rect, Vec2};

use super::{Checker, MAX_AMOUNT, YEAR};
use crate::{
    Circle, GHOST_MARGIN_METRES, HANDOFF_MARGIN_METRES, MAX_CHAT_CHARS, Portal, Routine, Spawner, Step, Zone,
    shared,
};

/// Beyond this, `f32` positions step by more than 2 mm.
const MAX_COORDINATE: f32 = 32_000.0;
/// An NPC counts its way through a route in one byte.
const MAX_STOPS: usize = 255;

impl Checker<'_> {
    pub(super) fn zone(&mut self, name: &str, zone: &Zone) {
        let game = self.game;
        self.section = "zones.".into();
        self.require(name, name != shared::ZONE_NAME, "will not do: that name is kept for shared records");
        if let Err(cause) = name.parse::<Label>() {
            self.require(name, false, format_args!("will not do: the name {cause}"));
        }
        self.section = format!("zones.{name}.");
        self.ids("spawners", &zone.spawners);
        self.ids("placed", &zone.placed);
        self.ids("waypoints", &zone.waypoints);
        self.ids("solids", &zone.solids);
        self.ids("portals", &zone.portals);
        self.ids("triggers", &zone.triggers);
        self.area("bounds", zone.bounds, Rect::around(Vec2::ZERO, MAX_COORDINATE));
        self.require(
            "bounds",
            zone.bounds.size.iter().all(|&side| side >= 8.0),
            "must be at least 8 m across",
        );
        self.within("chunk_size", zone.chunk_size, 8.0..=256.0);
        self.within("region_chunks", zone.region_chunks, 1..=64);
        // Otherwise a region would need ghosts from beyond its neighbours.
        let wide_enough = zone.chunk_size * zone.region_chunks as f32 >= 2.0 * GHOST_MARGIN_METRES;
        self.require("region_chunks", wide_enough, "times chunk_size must be at least 64 m");
        // A view then spans at most about ten regions each way.
        let long_enough = zone.region_chunks >= game.view.distance.div_ceil(4);
        self.require("region_chunks", long_enough, "must be at least a quarter of view.distance");
        self.within("terrain.amplitude", zone.terrain.amplitude, 0.0..=2000.0);
        self.within("terrain.wavelength", zone.terrain.wavelength, 4.0..=1e5);
        self.within("terrain.octaves", zone.terrain.octaves, 1..=10);
        self.within("terrain.biome_size", zone.terrain.biome_size, 4.0..=1e5);
        self.within("terrain.resolution", zone.terrain.resolution, 1..=64);
        zone.spawn.inspect(|&spawn| self.area("spawn", spawn, zone.bounds.rect()));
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
        for (id, portal) in &zone.portals {
            self.section = format!("zones.{name}.portals.{id}.");
            self.portal(name, zone, portal);
        }
        for (id, spawner) in &zone.spawners {
            self.section = format!("zones.{name}.spawners.{id}.");
            self.spawner(zone, spawner);
            self.duties(name, zone, spawner);
        }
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
            self.place(zone, solid.at, solid.yaw);
            self.text("asset", solid.asset.as_ref());
            self.shape("shape", solid.shape, 0.05..=1000.0);
        }
        for (id, waypoint) in &zone.waypoints {
            self.section = format!("zones.{name}.waypoints.{id}.");
            self.point("at", waypoint.at, zone);
            waypoint.links.iter().for_each(|link| {
                self.names("links", link, &format!("zones.{name}.waypoints"), &zone.waypoints)
            });
        }
        for (id, trigger) in &zone.triggers {
            self.section = format!("zones.{name}.triggers.{id}.");
            self.place(zone, trigger.at, trigger.yaw);
            self.text("name", trigger.name.as_ref());
            self.shape("shape", trigger.shape, 0.05..=1000.0);
            self.within("damage", trigger.damage, 0.0..=MAX_AMOUNT);
            self.within("heal", trigger.heal, 0.0..=MAX_AMOUNT);
        }
    }

    fn portal(&mut self, name: &str, zone: &Zone, portal: &Portal) {
        self.text("name", portal.name.as_ref());
        self.point("at", portal.at, zone);
        // Whoever stands in it is then near enough to be kept by the region that has its centre.
        self.within("radius", portal.radius, 0.5..=HANDOFF_MARGIN_METRES - 1.0);
        let Some(to) = &portal.to else {
            self.require("arrive_at", portal.arrive_at.is_none(), "needs a `to`");
            return self.require(
                "to",
                zone.instances.is_some(),
                "is missing, and only an instance has a way back",
            );
        };
        self.names("to", to, "zones", &self.game.zones);
        let Some(destination) = self.game.zones.get(to) else { return };
        portal.arrive_at.inspect(|&point| self.point("arrive_at", point, destination));
        let nests = zone.instances.is_some() && destination.instances.is_some() && to != name;
        self.require("to", !nests, "leads from one instanced zone to another");
    }

    fn spawner(&mut self, zone: &Zone, spawner: &Spawner) {
        let game = self.game;
        let given = [
            spawner.npc.is_some(),
            !spawner.group.is_empty(),
            spawner.body.is_some(),
            spawner.prop.is_some(),
        ];
        self.require(
            "npc",
            given.iter().filter(|&&it| it).count() == 1,
            "or group, body or prop: give exactly one of them",
        );
        spawner.npc.iter().for_each(|npc| self.names("npc", npc, "npcs", &game.npcs));
        spawner.group.iter().for_each(|npc| self.names("group", npc, "npcs", &game.npcs));
        spawner.body.iter().for_each(|body| self.names("body", body, "bodies", &game.bodies));
        self.text("prop", spawner.prop.as_ref());
        let most = if spawner.body.is_some() { 10_000 } else { 1_000_000 };
        self.within("count", spawner.count, 0..=most / spawner.group.len().max(1) as u32);
        self.require("at", spawner.at.is_none() || spawner.area.is_none(), "does not go with an area");
        spawner.at.inspect(|&at| self.point("at", at, zone));
        spawner.area.inspect(|&area| self.area("area", area, zone.bounds.rect()));
        spawner.keep_out.inspect(|&circle| self.circle("keep_out", circle));
        self.within("yaw", spawner.yaw, -360.0..=360.0);
        self.within("respawn_time", spawner.respawn_time, 0.0..=f32::INFINITY);
    }

    fn duties(&mut self, name: &str, zone: &Zone, spawner: &Spawner) {
        let waypoints = &format!("zones.{name}.waypoints");
        spawner.home.iter().for_each(|home| self.names("home", home, waypoints, &zone.waypoints));
        spawner.route.iter().for_each(|stop| self.names("route", stop, waypoints, &zone.waypoints));
        self.require(
            "route",
            spawner.route.len() <= MAX_STOPS,
            format_args!("has over {MAX_STOPS} waypoints"),
        );
        self.require("steps", spawner.steps.len() <= MAX_STOPS, format_args!("are over {MAX_STOPS}"));
        for step in &spawner.steps {
            match step {
                Step::Go(waypoint) => self.names("steps.go", waypoint, waypoints, &zone.waypoints),
                Step::Wait(seconds) => self.within("steps.wait", *seconds, 0.0..=YEAR),
                Step::Say(text) => {
                    let is_fit = (1..=MAX_CHAT_CHARS).contains(&text.chars().count())
                        && !text.contains(char::is_control);
                    self.require(
                        "steps.say",
                        is_fit,
                        format_args!(
                            "must have from 1 to {MAX_CHAT_CHARS} characters, and no control characters"
                        ),
                    );
                }
            }
        }
        for id in spawner.npc.iter().chain(&spawner.group) {
            let Some(npc) = self.game.npcs.get(id) else { continue };
            match spawner.routine().unwrap_or(npc.behaviour) {
                Routine::Patrol => self.require(
                    "route",
                    !spawner.route.is_empty(),
                    format_args!("is empty, but {id} patrols"),
                ),
                Routine::Harvest => {
                    self.require("npc", !npc.harvests.is_empty(), format_args!("{id} harvests nothing"))
                }
                _ => {}
            }
        }
    }

    fn place(&mut self, zone: &Zone, at: [f32; 2], yaw: f32) {
        self.point("at", at, zone);
        self.within("yaw", yaw, -360.0..=360.0);
    }

    fn point(&mut self, key: &str, point: [f32; 2], zone: &Zone) {
        let (point, bounds) = (Vec2::from(point), zone.bounds.rect());
        let complaint = format_args!("is {point}, but must lie within {} to {}", bounds.min, bounds.max);
        self.require(key, bounds.contains(point), complaint);
    }

    fn circle(&mut self, key: &str, circle: Circle) {
        self.require(&format!("{key}.centre"), Vec2::from(circle.centre).is_finite(), "is not finite");
        self.within(&format!("{key}.radius"), circle.radius, 0.0..=MAX_COORDINATE);
    }
}
