//! What clients are told about a game.

use std::collections::BTreeMap;

use marchland_protocol::{
    self as protocol, Catalogue, ClassType, ItemDetails, ItemType, MovementRules, ObjectType, Rules,
};
use marchland_space::Layout;

use crate::{Game, SolidShape, Zone};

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
        let details = self.items.iter().map(|(id, item)| {
            let (slots, add, multiply) = (item.slots.clone(), item.add.clone(), item.multiply.clone());
            (id.clone(), ItemDetails { slots, add, multiply, data: item.data.to_message() })
        });
        let objects = self.objects.iter().map(|(id, object)| ObjectType {
            id: id.clone(),
            asset: object.asset.as_ref().unwrap_or(id).clone(),
            resource: object.resource.clone(),
            harvest_seconds: object.harvest_time,
            solid: object.solid.and_then(SolidShape::solid).map(Into::into),
        });
        let classes =
            self.players.classes.iter().map(|id| ClassType { id: id.clone(), ..ClassType::default() });
        let mut catalogue = Catalogue {
            items: items.collect(),
            item_details: details.filter(|(_, it)| *it != ItemDetails::default()).collect(),
            objects: objects.collect(),
            classes: classes.collect(),
            biomes: self.biomes.keys().cloned().collect(),
            inventory_slots: self.players.inventory_slots,
            reach: self.players.reach,
            max_mana: self.players.mana.max,
            max_energy: self.players.energy.max,
            assets: self.art.names.clone(),
            ..Catalogue::default()
        };
        self.tables.describe(&mut catalogue);
        catalogue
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
        let visible = |game: &Self| {
            let zone = |(name, zone): (&String, &Zone)| {
                let described = game.zone_tables[name].describe_zone(protocol::Zone::default());
                (name.clone(), Zone { waypoints: BTreeMap::new(), ..zone.clone() }, described)
            };
            Vec::from_iter(game.zones.iter().map(zone))
        };
        (self.seed, &self.objects, &self.biomes) == (other.seed, &other.objects, &other.biomes)
            && visible(self) == visible(other)
    }

    /// A player may be in a zone that this version has just removed.
    pub fn describe_zone(&self, layout: Layout) -> protocol::Zone {
        self.zone_tables
            .get(layout.zone.name.as_str())
            .map_or(layout.into(), |it| it.describe_zone(layout.into()))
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
            locomotion: protocol::Locomotion::from(movement.locomotion).into(),
            swim_multiplier: movement.swim_multiplier,
            acceleration: movement.acceleration,
            turn_rate: movement.turn_rate.to_radians(),
        }
    }
}
