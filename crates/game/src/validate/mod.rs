//! Finds everything that is wrong with a game, so that the rest of the code need not doubt it.

mod zones;

use std::{collections::BTreeMap, fmt::Display, ops::RangeInclusive};

use marchland_protocol::{MAX_VALUE_BYTES, MAX_VALUE_DEPTH, ScriptEvent};
use marchland_space::Rect;

use crate::{
    Area, Game, Gauge, MAX_RANGE, MAX_REACH, MIN_TICK_RATE, ObjectKind, OwnKeys, Renames, SolidShape, Span,
    Zone,
    problem::{MAX_PROBLEMS, advice},
};

pub const YEAR: f32 = 365.0 * 24.0 * 3600.0;
pub const MAX_AMOUNT: f32 = 1e6;
/// Ids and names go to every client, with each entity that has one.
const MAX_ID_BYTES: usize = 64;
pub const MAX_NAME_CHARS: usize = 100;

pub(crate) struct Flaw {
    /// With dots.
    pub key: String,
    pub complaint: String,
    /// The key that it names, and that is not there.
    pub missing: Option<String>,
}

/// Of the engine's own tables.
pub(crate) fn check_game(game: &Game) -> Checker<'_> {
    let mut check = Checker {
        game,
        zone_name: "",
        section: String::new(),
        flaws: Vec::new(),
        renames: Renames::default(),
    };
    check.text("name", Some(&game.name));
    check.ids("items", &game.items);
    check.ids("objects", &game.objects);
    check.ids("biomes", &game.biomes);
    check.ids("models", &game.models);
    if game.view.byte_budget != 0 {
        check.within("view.byte_budget", game.view.byte_budget, 8000..=100_000_000);
    }
    check.within("tick_rate", game.tick_rate, MIN_TICK_RATE..=120);
    check.within("view.distance", game.view.distance, 1..=16);
    check.within("view.leave_factor", game.view.leave_factor, 1.0..=1.5);
    check.within("ledger.days", game.ledger.days, 0.0..=3650.0);
    check.within("ledger.entries", game.ledger.entries, 0..=1_000_000_000);
    check.within("ledger.megabytes", game.ledger.megabytes, 1..=1_000_000);
    check.within("scripts.records", game.scripts.records, 16..=1_000_000);
    check.within("scripts.posts", game.scripts.posts, 1..=16_384);
    check.within("scripts.work", game.scripts.work, 1000..=100_000_000);
    check.within("scripts.memory", game.scripts.memory, 4..=1024);
    check.within("scripts.effects", game.scripts.effects, 16..=1_000_000);
    game.scripts.range.inspect(|&range| check.within("scripts.range", range, 0.0..=MAX_RANGE));
    for (name, table) in &game.own_tables {
        check.require(&format!("tables.{name}"), table.is_finite(), "has a number that is not finite");
    }
    check.players();
    check.movement();
    check.items();
    check.biomes();
    game.objects.iter().for_each(|(id, object)| check.object(id, object));
    for (name, zone) in &game.zones {
        check.check_zone(name, zone);
        check.elsewhere(&format!("zones.{name}"), |check| {
            // Its own name may be among them, if it has taken that back.
            check.was(&zone.was, |it| it != name && game.zones.contains_key(it))
        });
    }
    check
}

/// Gathers what is wrong with a game.
pub struct Checker<'a> {
    pub game: &'a Game,
    /// Of the zone whose table is being checked, if any.
    pub zone_name: &'a str,
    /// Goes before each key.
    pub section: String,
    pub(crate) flaws: Vec<Flaw>,
    pub(crate) renames: Renames,
}

impl<'a> Checker<'a> {
    /// Only in a table of a zone.
    pub fn zone(&self) -> &'a Zone {
        &self.game.zones[self.zone_name]
    }

    /// The keys that `check` reports are those of the table under `key`.
    pub fn nested(&mut self, key: &str, check: impl FnOnce(&mut Self)) {
        let outer = self.section.clone();
        self.section = format!("{outer}{key}.");
        check(self);
        self.section = outer;
    }

    /// Checks the id of each entry, and then the entry.
    pub fn entries<T>(&mut self, entries: &BTreeMap<String, T>, mut check: impl FnMut(&mut Self, &T)) {
        for (id, entry) in entries {
            self.id(id, id);
            self.nested(id, |nested| check(nested, entry));
        }
    }

    /// For the `was` of an entry of a table at the top of the file, which then is among the game's `renames`.
    pub fn was(&mut self, formers: &[String], is_in_use: impl Fn(&str) -> bool) {
        let section = self.section.clone();
        let Some((table, id)) = section.trim_end_matches('.').split_once('.') else { return };
        for former in formers {
            self.id("was", former);
            self.require(
                "was",
                !is_in_use(former),
                format_args!("names `{former}`, which the game still has"),
            );
            let claims = self.renames.0.entry(table.into()).or_default();
            if let Some(other) = claims.insert(former.clone(), id.into()).filter(|other| other != id) {
                self.require("was", false, format_args!("names `{former}`, as `{other}` does"));
            }
        }
    }

    fn players(&mut self) {
        let (game, players) = (self.game, &self.game.players);
        self.section = "players.".into();
        self.names("start_zone", &players.start_zone, "zones", &game.zones);
        let is_instanced = game.zones.get(&players.start_zone).is_some_and(|zone| zone.instances.is_some());
        self.require("start_zone", !is_instanced, "is instanced");
        players.classes.iter().for_each(|class| self.id("classes", class));
        self.require("classes", !players.classes.is_empty(), "is empty");
        self.within("max_characters", players.max_characters, 1..=100);
        self.gauge("health", players.health);
        for (key, gauge) in [("mana", players.mana), ("energy", players.energy)] {
            // 0 is for a game that has no use for it.
            self.gauge(key, Gauge { max: if gauge.max == 0.0 { 1.0 } else { gauge.max }, ..gauge });
        }
        self.within("inventory_slots", players.inventory_slots, 1..=256);

        self.within("reach", players.reach, 0.5..=MAX_REACH);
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
        self.within("swim_multiplier", movement.swim_multiplier, 0.0..=4.0);
        self.within("acceleration", movement.acceleration, 0.1..=1000.0);
        self.within("turn_rate", movement.turn_rate, 1.0..=3600.0);
    }

    fn items(&mut self) {
        let items = &self.game.items;
        for (id, item) in items {
            self.section = format!("items.{id}.");
            self.was(&item.was, |it| items.contains_key(it));
            self.text("name", item.name.as_ref());
            self.within("max_stack", item.max_stack, 1..=1_000_000_000);
            self.require("currency", !item.currency || item.max_stack > 1, "needs a max_stack above 1");
            self.own_keys(&item.data);
        }
    }

    /// They are under `data`, and go to clients as a value does.
    pub fn own_keys(&mut self, keys: &OwnKeys) {
        self.require(
            "data",
            ScriptEvent::new("data", keys.to_value().to_message())
                .check(MAX_VALUE_BYTES, MAX_VALUE_DEPTH)
                .is_ok(),
            format_args!(
                "must have at most {MAX_VALUE_BYTES} bytes, {MAX_VALUE_DEPTH} levels, and finite numbers"
            ),
        );
    }

    /// For keys that are not those of a plugin's own table, but that it reads.
    pub fn elsewhere(&mut self, section: &str, check: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.section, format!("{section}."));
        check(self);
        self.section = outer;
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

    fn object(&mut self, id: &str, object: &ObjectKind) {
        self.section = format!("objects.{id}.");
        self.text("asset", object.asset.as_ref());
        self.span("per_chunk", object.per_chunk, 0..=256);
        self.span("scale", object.scale, 0.1..=4.0);
        self.names("resource", &object.resource, "items", &self.game.items);
        // One harvest yields one stack.
        let max_stack = self.game.items.get(&object.resource).map_or(u32::MAX, |item| item.max_stack);
        self.span("yields", object.yields, 1..=max_stack);
        self.within("harvest_time", object.harvest_time, 0.0..=3600.0);
        self.within("respawn_time", object.respawn_time, 0.0..=YEAR);
        object.solid.inspect(|&shape| self.solid("solid", shape, 0.05..=100.0));
    }

    pub fn shape(&mut self, key: &str, shape: SolidShape, range: RangeInclusive<f32>) {
        self.require(&format!("{key}.ramp"), !shape.ramp, "is only for solids");
        self.solid(key, SolidShape { ramp: false, ..shape }, range);
    }

    fn solid(&mut self, key: &str, shape: SolidShape, range: RangeInclusive<f32>) {
        let SolidShape { height, radius, width, depth, ramp } = shape;
        let needs = if ramp {
            "a width and a depth, as it is a ramp"
        } else {
            "either a radius, or a width and a depth"
        };
        self.require(key, shape.solid().is_some(), format_args!("needs {needs}"));
        for (field, metres) in
            [("height", Some(height)), ("radius", radius), ("width", width), ("depth", depth)]
        {
            metres
                .into_iter()
                .for_each(|metres| self.within(&format!("{key}.{field}"), metres, range.clone()));
        }
    }

    pub fn require(&mut self, key: &str, holds: bool, complaint: impl Display) {
        if !holds && self.flaws.len() < MAX_PROBLEMS {
            self.flaws.push(Flaw {
                key: format!("{}{key}", self.section),
                complaint: complaint.to_string(),
                missing: None,
            });
        }
    }

    fn ids<T>(&mut self, table: &str, entries: &BTreeMap<String, T>) {
        entries.keys().for_each(|id| self.id(&format!("{table}.{id}"), id));
    }

    pub fn id(&mut self, key: &str, id: &str) {
        self.require(
            key,
            (1..=MAX_ID_BYTES).contains(&id.len()) && !id.contains(char::is_control),
            format_args!("will not do: an id has from 1 to {MAX_ID_BYTES} bytes, and no control characters"),
        );
    }

    pub fn text(&mut self, key: &str, text: Option<&String>) {
        let is_fit = text
            .is_none_or(|text| text.chars().count() <= MAX_NAME_CHARS && !text.contains(char::is_control));
        self.require(
            key,
            is_fit,
            format_args!("must have at most {MAX_NAME_CHARS} characters, and no control characters"),
        );
    }

    pub fn within<T: PartialOrd + Display>(&mut self, key: &str, value: T, range: RangeInclusive<T>) {
        let (least, most) = (range.start(), range.end());
        self.require(
            key,
            range.contains(&value),
            format_args!("is {value}, but must be from {least} to {most}"),
        );
    }

    pub fn span<T: PartialOrd + Display + Copy>(
        &mut self,
        key: &str,
        span: Span<T>,
        range: RangeInclusive<T>,
    ) {
        self.within(key, span.0, range.clone());
        self.within(key, span.1, span.0..=*range.end());
    }

    pub fn gauge(&mut self, key: &str, gauge: Gauge) {
        self.within(&format!("{key}.max"), gauge.max, 1.0..=MAX_AMOUNT);
        self.within(&format!("{key}.regen"), gauge.regen, 0.0..=MAX_AMOUNT);
    }

    pub fn area(&mut self, key: &str, area: Area, limit: Rect) {
        let Rect { min, max } = area.rect();
        let fits = limit.min.cmple(min).all() && min.cmple(max).all() && max.cmple(limit.max).all();
        let complaint =
            format_args!("runs from {min} to {max}, but must lie within {} to {}", limit.min, limit.max);
        self.require(key, fits, complaint);
    }

    /// `table` is the whole dotted key of `entries`.
    pub fn names<T>(&mut self, key: &str, name: &str, table: &str, entries: &BTreeMap<String, T>) {
        if !entries.contains_key(name) {
            self.names_one_of(key, name, table, entries.keys().map(String::as_str));
        }
    }

    /// Likewise, where the table implies more names than its entries' ids.
    pub fn names_one_of<'n>(
        &mut self,
        key: &str,
        name: &str,
        table: &str,
        known: impl Iterator<Item = &'n str> + Clone,
    ) {
        if known.clone().all(|it| it != name) && self.flaws.len() < MAX_PROBLEMS {
            let advice = advice(name, "entries there", known);
            self.flaws.push(Flaw {
                key: format!("{}{key}", self.section),
                complaint: format!("names {name:?}, which is not in [{table}]; {advice}"),
                missing: Some(format!("{table}.{name}")),
            });
        }
    }
}
