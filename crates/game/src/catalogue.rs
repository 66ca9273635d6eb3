//! What clients are told about a game.

use std::collections::BTreeMap;

use marchland_protocol::{
    self as protocol, BodyType, Catalogue, ClassType, ItemType, MovementRules, ObjectType, Rules, SkillType,
    Volume,
};
use marchland_space::{Layout, Solid};

use crate::{Game, Skill, SolidShape, Zone};

impl Game {
    /// Its lists are in the order of the game's own tables, so indices into either agree. Classes follow `players.classes`.
    pub fn catalogue(&self) -> Catalogue {
        let items = self.items.iter().map(|(id, item)| ItemType {
            id: id.clone(),
            name: item.name.as_ref().unwrap_or(id).clone(),
            max_stack: item.max_stack,
            usable: item.is_usable(),
            currency: item.currency,
        });
        let objects = self.objects.iter().map(|(id, object)| ObjectType {
            id: id.clone(),
            asset: object.asset.as_ref().unwrap_or(id).clone(),
            resource: object.resource.clone(),
            harvest_seconds: object.harvest_time,
            solid: object.solid.and_then(SolidShape::solid).map(Into::into),
        });
        let classes = self.players.classes.iter().map(|id| ClassType {
            id: id.clone(),
            attack: Some(skill_type(&self.classes[id].attack)),
            ability: self.classes[id].ability.as_ref().map(skill_type),
        });
        let bodies = self
            .bodies
            .iter()
            .map(|(id, body)| BodyType { id: id.clone(), shape: body.shape.solid().map(Into::into) });
        Catalogue {
            items: items.collect(),
            bodies: bodies.collect(),
            objects: objects.collect(),
            classes: classes.collect(),
            biomes: self.biomes.keys().cloned().collect(),
            inventory_slots: self.players.inventory_slots,
            trade_slots: self.trade.slots,
            reach: self.players.reach,
            max_mana: self.players.mana.max,
            max_energy: self.players.energy.max,
            ground_item_lifetime: self.ground_items.lifetime,
        }
    }

    pub fn rules(&self) -> Rules {
        Rules {
            view_distance: self.view.distance,
            movement: Some(self.movement_rules()),
            catalogue: Some(self.catalogue()),
        }
    }

    /// Whether clients would be sent the same zones and chunks.
    pub fn has_the_ground_of(&self, other: &Self) -> bool {
        let visible =
            |zone: &Zone| Zone { spawners: BTreeMap::new(), waypoints: BTreeMap::new(), ..zone.clone() };
        (&self.objects, &self.biomes) == (&other.objects, &other.biomes)
            && self.zones.values().map(visible).eq(other.zones.values().map(visible))
    }

    pub fn describe_zone(&self, layout: Layout) -> protocol::Zone {
        let zone = self.known_zone(layout.zone);
        protocol::Zone {
            portals: zone.portals.iter().map(|(id, it)| volume(id, &it.name, it.volume())).collect(),
            triggers: zone.triggers.iter().map(|(id, it)| volume(id, &it.name, it.volume())).collect(),
            ..layout.into()
        }
    }

    pub fn movement_rules(&self) -> MovementRules {
        let movement = &self.movement;
        MovementRules {
            step_seconds: self.tick_seconds(),
            sprint_multiplier: movement.sprint_multiplier,
            sprint_cost: movement.sprint_cost,
            gravity: movement.gravity,
            jump_speed: movement.jump_speed,
            jump_cooldown: movement.jump_cooldown,
            air_jumps: movement.air_jumps,
            max_gradient: movement.max_slope.to_radians().tan(),
            radius: movement.radius,
            height: movement.height,
            step_height: movement.step_height,
        }
    }
}

fn skill_type(skill: &Skill) -> SkillType {
    let &Skill { range, cooldown, cost, .. } = skill;
    SkillType { name: skill.name.clone(), range, cooldown, cost, needs_target: skill.needs_target() }
}

fn volume(id: &str, name: &Option<String>, shape: Solid) -> Volume {
    Volume { id: id.into(), name: name.as_deref().unwrap_or(id).into(), shape: Some(shape.into()) }
}
