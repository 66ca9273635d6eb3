//! Finds everything that is wrong with a game, so that the rest of the code need not doubt it.

use std::{collections::BTreeMap, fmt::Display, ops::RangeInclusive};

use marchland_space::{Label, Rect, Vec2};

use crate::{Area, GHOST_MARGIN_METRES, Game, Gauge, HANDOFF_MARGIN_METRES, ObjectKind, Span, Zone};

/// Beyond this, `f32` positions step by more than 2 mm.
const MAX_COORDINATE: f32 = 32_000.0;
const YEAR: f32 = 365.0 * 24.0 * 3600.0;
const MAX_AMOUNT: f32 = 1e6;

pub(crate) fn problems(game: &Game) -> Vec<String> {
    let mut check = Checker { game, section: String::new(), problems: Vec::new() };
    check.within("tick_rate", game.tick_rate, 5..=120);
    check.within("view.distance", game.view.distance, 1..=16);
    check.within("harvest.max_drift", game.harvest.max_drift, 0.01..=100.0);
    check.within("harvest.heartbeat_timeout", game.harvest.heartbeat_timeout, 0.1..=YEAR);
    check.within("ground_items.lifetime", game.ground_items.lifetime, 1.0..=YEAR);
    check.players();
    check.movement();
    check.items();
    check.biomes();
    check.npcs();
    game.objects.iter().for_each(|(id, object)| check.object(id, object));
    game.zones.iter().for_each(|(name, zone)| check.zone(name, zone));
    check.problems
}

struct Checker<'a> {
    game: &'a Game,
    /// Goes before each key.
    section: String,
    problems: Vec<String>,
}

impl Checker<'_> {
    fn players(&mut self) {
        let (game, players) = (self.game, &self.game.players);
        self.section = "players.".into();
        self.names("start_zone", &players.start_zone, "zones", &game.zones);
        self.require("classes", !players.classes.is_empty(), "is empty");
        self.gauge("health", players.health);
        self.gauge("mana", players.mana);
        self.gauge("energy", players.energy);
        self.within("inventory_slots", players.inventory_slots, 1..=256);
        // A character a little past its border must still find what it reaches among the ghosts.
        self.within("reach", players.reach, 0.5..=GHOST_MARGIN_METRES - 2.0 * HANDOFF_MARGIN_METRES);
        // Above the two seconds between an idle SDK's messages.
        self.within("stale_timeout", players.stale_timeout, 5.0..=YEAR);
        self.within("linger", players.linger, 0.0..=YEAR);
        let mut slots = 0u32;
        for (item, &quantity) in &players.starting_items {
            self.names("starting_items", item, "items", &game.items);
            slots = slots.saturating_add(quantity.div_ceil(game.max_stack(item).max(1)));
        }
        self.require("starting_items", slots <= players.inventory_slots, "do not fit in the inventory");
    }

    fn movement(&mut self) {
        let movement = &self.game.movement;
        self.section = "movement.".into();
        self.within("speed", movement.speed, 0.0..=50.0);
        self.within("sprint_multiplier", movement.sprint_multiplier, 1.0..=4.0);
        self.within("sprint_cost", movement.sprint_cost, 0.0..=MAX_AMOUNT);
        self.within("gravity", movement.gravity, 0.1..=200.0);
        self.within("jump_speed", movement.jump_speed, 0.0..=100.0);
        self.within("jump_cooldown", movement.jump_cooldown, 0.0..=3600.0);
        self.within("air_jumps", movement.air_jumps, 0..=100);
        self.within("max_slope", movement.max_slope, 1.0..=85.0);
        self.within("radius", movement.radius, 0.1..=2.0);
        self.within("height", movement.height, 0.5..=10.0);
        self.within("step_height", movement.step_height, 0.0..=movement.height / 2.0);
    }

    fn items(&mut self) {
        for (id, item) in &self.game.items {
            self.section = format!("items.{id}.");
            self.within("max_stack", item.max_stack, 1..=1_000_000_000);
            let restores = item.restores.unwrap_or_default();
            self.within("restores.health", restores.health, 0.0..=MAX_AMOUNT);
            self.within("restores.mana", restores.mana, 0.0..=MAX_AMOUNT);
            self.within("restores.energy", restores.energy, 0.0..=MAX_AMOUNT);
        }
    }

    fn biomes(&mut self) {
        for (id, biome) in &self.game.biomes {
            self.section = format!("biomes.{id}.");
            self.within("roughness", biome.roughness, 0.0..=1.0);
            for (object, &favour) in &biome.favours {
                self.names("favours", object, "objects", &self.game.objects);
                self.within(&format!("favours.{object}"), favour, -1.0..=1.0);
            }
        }
    }

    fn npcs(&mut self) {
        for (id, npc) in &self.game.npcs {
            self.section = format!("npcs.{id}.");
            self.gauge("health", npc.health);
            self.within("speed", npc.speed, 0.0..=50.0);
            self.within("leash", npc.leash, 1.0..=f32::INFINITY);
            self.within("turn_every", npc.turn_every, 0.1..=3600.0);
            self.within("rest_share", npc.rest_share, 0.0..=1.0);
        }
    }

    fn object(&mut self, id: &str, object: &ObjectKind) {
        self.section = format!("objects.{id}.");
        self.span("per_chunk", object.per_chunk, 0..=256);
        self.span("scale", object.scale, 0.1..=4.0);
        self.names("resource", &object.resource, "items", &self.game.items);
        // One harvest yields one stack.
        let max_stack = self.game.items.get(&object.resource).map_or(u32::MAX, |item| item.max_stack);
        self.span("yields", object.yields, 1..=max_stack);
        self.within("harvest_time", object.harvest_time, 0.0..=3600.0);
        self.within("respawn_time", object.respawn_time, 0.0..=YEAR);
        if let Some(shape) = object.solid {
            self.require("solid", shape.solid().is_some(), "needs either a radius, or a width and a depth");
            for measure in [Some(shape.height), shape.radius, shape.width, shape.depth].into_iter().flatten()
            {
                self.within("solid", measure, 0.05..=100.0);
            }
        }
    }

    fn zone(&mut self, name: &str, zone: &Zone) {
        let game = self.game;
        self.section = format!("zones.{name}.");
        if let Err(cause) = name.parse::<Label>() {
            self.problems.push(format!("the zone name {cause}"));
        }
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
        for clearing in &zone.clearings {
            self.require("clearings.centre", Vec2::from(clearing.centre).is_finite(), "is not finite");
            self.within("clearings.radius", clearing.radius, 0.0..=MAX_COORDINATE);
        }
        for (id, spawner) in &zone.spawners {
            self.section = format!("zones.{name}.spawners.{id}.");
            self.names("npc", &spawner.npc, "npcs", &game.npcs);
            self.within("count", spawner.count, 0..=1_000_000);
            spawner.area.inspect(|&area| self.area("area", area, zone.bounds.rect()));
        }
    }

    fn require(&mut self, key: &str, holds: bool, complaint: impl Display) {
        if !holds {
            self.problems.push(format!("{}{key} {complaint}", self.section));
        }
    }

    fn within<T: PartialOrd + Display>(&mut self, key: &str, value: T, range: RangeInclusive<T>) {
        let (least, most) = (range.start(), range.end());
        self.require(
            key,
            range.contains(&value),
            format_args!("is {value}, but must be from {least} to {most}"),
        );
    }

    fn span<T: PartialOrd + Display + Copy>(&mut self, key: &str, span: Span<T>, range: RangeInclusive<T>) {
        self.within(key, span.0, range.clone());
        self.within(key, span.1, span.0..=*range.end());
    }

    fn gauge(&mut self, key: &str, gauge: Gauge) {
        self.within(&format!("{key}.max"), gauge.max, 1.0..=MAX_AMOUNT);
        self.within(&format!("{key}.regen"), gauge.regen, 0.0..=MAX_AMOUNT);
    }

    fn area(&mut self, key: &str, area: Area, limit: Rect) {
        let Rect { min, max } = area.rect();
        let fits = limit.min.cmple(min).all() && min.cmple(max).all() && max.cmple(limit.max).all();
        let complaint =
            format_args!("runs from {min} to {max}, but must lie within {} to {}", limit.min, limit.max);
        self.require(key, fits, complaint);
    }

    fn names<T>(&mut self, key: &str, name: &str, table: &str, entries: &BTreeMap<String, T>) {
        self.require(
            key,
            entries.contains_key(name),
            format_args!("names {name:?}, which is not in [{table}]"),
        );
    }
}
