//! Classes, NPCs and their skills.

use super::{Checker, MAX_AMOUNT, MAX_REACH};
use crate::{Npc, Role, Skill};

/// An NPC's cooldowns are a byte each, in tenths of a second.
const MAX_NPC_COOLDOWN: f32 = 25.5;

impl Checker<'_> {
    pub(super) fn classes(&mut self) {
        for (id, class) in &self.game.classes {
            for (key, skill) in skills(&class.attack, &class.ability) {
                self.section = format!("classes.{id}.{key}.");
                self.skill(skill, 3600.0);
                self.require("cast_time", skill.cast_time == 0.0, "is for the abilities of NPCs");
            }
        }
    }

    pub(super) fn npc(&mut self, id: &str, npc: &Npc) {
        let game = self.game;
        for (key, skill) in skills(&npc.attack, &npc.ability) {
            self.section = format!("npcs.{id}.{key}.");
            self.skill(skill, MAX_NPC_COOLDOWN);
            self.within("cast_time", skill.cast_time, 0.0..=if key == "ability" { 60.0 } else { 0.0 });
            self.require("conceal", skill.conceal == 0.0, "is for players; an NPC can be `stealthy`");
        }
        self.section = format!("npcs.{id}.");
        self.text("name", npc.name.as_ref());
        self.text("asset", npc.asset.as_ref());
        self.require("attack", !npc.attack.is_friendly(), "cannot heal");
        self.gauge("health", npc.health);
        self.within("speed", npc.speed, 0.0..=50.0);
        self.within("chase_speed", npc.chase_speed, 0.0..=50.0);
        self.span("speed_multiplier", npc.speed_multiplier, 0.1..=2.0);
        self.within("drift", npc.drift, 0.0..=10.0);
        self.within("arrival_radius", npc.arrival_radius, 0.05..=10.0);
        self.within("leash", npc.leash, 1.0..=f32::INFINITY);
        npc.roam.inspect(|&roam| self.within("roam", roam, 0.0..=npc.leash));
        self.within("turn_every", npc.turn_every, 0.1..=3600.0);
        self.within("detection_radius", npc.detection_radius, 0.0..=MAX_REACH);
        self.within("memory", npc.memory, 0.0..=3600.0);
        self.require(
            "keep_away",
            (0.0..npc.attack.range).contains(&npc.keep_away),
            "must be less than attack.range",
        );
        self.within("rest_share", npc.rest_share, 0.0..=1.0);
        self.within("call_below", npc.call_below, 0.0..=1.0);
        self.within("flee_below", npc.flee_below, 0.0..=1.0);
        self.within("berserk_below", npc.berserk_below, 0.0..=1.0);
        self.within("harvest_speed", npc.harvest_speed, 0.01..=100.0);
        self.within("carries", npc.carries, 1..=1_000_000);
        self.within("corpse_time", npc.corpse_time, 0.0..=3600.0);
        npc.harvests.iter().for_each(|object| self.names("harvests", object, "objects", &game.objects));

        let heals = npc.ability.as_ref().is_some_and(|ability| ability.heal > 0.0);
        let is_healer = npc.roles.contains(&Role::Healer);
        self.require("roles", heals || !is_healer, "has a healer, which needs an ability that heals");
        self.require("ability", is_healer || !heals, "heals, which needs the role of healer");
        for loot in &npc.loot {
            self.names("loot", &loot.item, "items", &game.items);
            self.span(
                "loot.quantity",
                loot.quantity,
                1..=game.items.get(&loot.item).map_or(u32::MAX, |it| it.max_stack),
            );
            self.within("loot.chance", loot.chance, 0.0..=1.0);
        }
    }

    fn skill(&mut self, skill: &Skill, max_cooldown: f32) {
        self.text("name", Some(&skill.name));
        self.within("cooldown", skill.cooldown, 0.1..=max_cooldown);
        self.within("range", skill.range, 0.5..=MAX_REACH);
        self.within("from_behind", skill.from_behind, 0.0..=100.0);
        self.within("stun", skill.stun, 0.0..=60.0);
        self.within("conceal", skill.conceal, 0.0..=3600.0);
        for (key, amount) in [
            ("cost", skill.cost),
            ("damage", skill.damage()),
            ("heal", skill.heal),
            ("impulse", skill.impulse),
        ] {
            self.within(key, amount, 0.0..=MAX_AMOUNT);
        }
        let harms = skill.damage() > 0.0 || skill.stun > 0.0 || skill.projectile.is_some();
        self.require(
            "heal",
            !(skill.is_friendly() && harms),
            "and conceal go with no damage, stun or projectile",
        );
        if let Some(projectile) = &skill.projectile {
            self.text("projectile.asset", Some(&projectile.asset));
            // One tick's flight must stay among the ghosts.
            self.within("projectile.speed", projectile.speed, 1.0..=100.0);
            self.require("area", !skill.area, "does not go with a projectile");
            self.require("from_behind", skill.from_behind == 1.0, "does not go with a projectile");
        }
    }
}

fn skills<'a>(
    attack: &'a Skill,
    ability: &'a Option<Skill>,
) -> impl Iterator<Item = (&'static str, &'a Skill)> {
    ability.iter().map(|ability| ("ability", ability)).chain([("attack", attack)])
}
