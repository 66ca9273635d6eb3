//! Volumes that notice players, NPCs and bodies coming and going, and may hurt or heal players.

use std::collections::BTreeMap;

use bevy_ecs::world::FromWorld;
use marchland_kernel::{
    departures::Despawning,
    dirty::{self, event},
    entity::{self, Departure},
    game::{MAX_AMOUNT, SolidShape},
    prelude::*,
    protocol::{self, Event, EventKind, Volume},
    sight::{SpatialIndex, marks},
    space::{Land, Solid},
};
use marchland_movement::{Footprints, MovementPlugin};
use marchland_vitals::{CombatRules, Hit, take_hit};
use serde::{Deserialize, Serialize};

/// The name of the cooldown until a trigger can hurt or heal a character again.
const COOLDOWN: &str = "trigger";

pub struct TriggersPlugin;

impl Plugin for TriggersPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.requires::<MovementPlugin>();
        region.zone_table::<Triggers>("triggers");
        region.component::<Inside>("triggers").saved(Save::Incidentally);
        region.init_resource::<Volumes>();
        region.listen(forget_in_other_zones);
        region.system(Phase::PostUpdate, cross_triggers);
    }
}

type Triggers = BTreeMap<String, Trigger>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Trigger {
    /// Defaults to the trigger's id.
    name: Option<String>,
    at: [f32; 2],
    #[serde(default)]
    elevation: f32,
    shape: SolidShape,
    #[serde(default)]
    yaw: f32,
    /// To each player in it, once a second.
    #[serde(default)]
    damage: f32,
    #[serde(default)]
    heal: f32,
}

impl Trigger {
    /// The height of its base counts from the ground.
    fn volume(&self) -> Solid {
        let solid = self.shape.placed(self.at, self.yaw);
        Solid { base: solid.base.with_y(self.elevation), ..solid }
    }
}

impl Table for Trigger {
    fn check(&self, check: &mut Checker) {
        check.place(check.zone(), self.at, self.yaw);
        check.elevation(self.elevation);
        check.text("name", self.name.as_ref());
        check.shape("shape", self.shape, 0.05..=1000.0);
        for (key, amount) in [("damage", self.damage), ("heal", self.heal)] {
            check.within(key, amount, 0.0..=MAX_AMOUNT);
            let has_vitals = check.game.tables.get::<CombatRules>().is_some();
            check.require(key, amount == 0.0 || has_vitals, "needs VitalsPlugin, which is left out");
        }
    }

    fn describe_zone(&self, id: &str, zone: &mut protocol::Zone) {
        let name = self.name.as_deref().unwrap_or(id).into();
        zone.triggers.push(Volume { id: id.into(), name, shape: Some(self.volume().into()) });
    }
}

/// The ids of the triggers that an entity is in, in order. It travels with the entity, so one that is
/// handed off inside a trigger neither leaves nor enters it.
#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct Inside(Vec<String>);

/// Those that reach into the region or its margin.
#[derive(Resource)]
struct Volumes(Vec<(String, Solid)>);

impl FromWorld for Volumes {
    fn from_world(world: &mut World) -> Self {
        let (triggers, terrain) = (world.resource::<Config<Triggers>>(), world.resource::<Terrain>());
        let volumes = triggers.iter().map(|(id, trigger)| (id, trigger.volume()));
        let near =
            volumes.filter(|(_, it)| terrain.bounds().grown(it.footprint.extent()).contains(it.base.xz()));
        Self(near.map(|(id, it)| (id.clone(), it)).collect())
    }
}

fn forget_in_other_zones(world: &mut World, &mut Despawning { entity, departure }: &mut Despawning) {
    if matches!(departure, Departure::Teleport(to, _) if to.zone != world.resource::<RegionInfo>().id.zone) {
        world.entity_mut(entity).remove::<Inside>();
    }
}

fn cross_triggers(world: &mut World, were_inside: &mut QueryState<&NetId, With<Inside>>) {
    let mut occupants: BTreeMap<EntityId, Vec<String>> =
        were_inside.iter(world).map(|id| (id.0, Vec::new())).collect();
    for (name, volume) in &world.resource::<Volumes>().0 {
        // The index is from before NPCs and bodies moved.
        let near = world.resource::<SpatialIndex>().around(
            volume.base.xz(),
            volume.footprint.extent() + 10.0,
            marks::ANY,
        );
        let positions = near
            .filter_map(|figure| Some((figure.id, world.entity(entity::find(world, figure.id)?).position())));
        for (id, position) in positions.chain(world.resource::<Footprints>().0.iter().copied()) {
            if world.resource::<Terrain>().is_in_volume(volume, position) {
                let names = occupants.entry(id).or_default();
                names.extend((names.last() != Some(name)).then(|| name.clone()));
            }
        }
    }
    for (id, now) in occupants {
        Actor::find(world, id).into_iter().for_each(|mut actor| visit(&mut actor, &now));
    }
}

fn visit(actor: &mut Actor, now: &[String]) {
    let (before, entity) = (actor.get::<Inside>().map_or(&[][..], |inside| &inside.0), actor.entity);
    let only_in = |these: &[String], those: &[String]| {
        Vec::from_iter(these.iter().filter(|it| !those.contains(it)).cloned())
    };
    let crossings = [
        (EventKind::Left, "leave", only_in(before, now)),
        (EventKind::Entered, "enter", only_in(now, before)),
    ];
    if now.is_empty() {
        actor.world.entity_mut(entity).remove::<Inside>();
    } else if before != now {
        actor.insert(Inside(now.to_vec()));
    }
    for (kind, _, names) in &crossings {
        names.iter().for_each(|name| {
            dirty::show_event(actor.world, entity, Event { name: name.clone(), ..event(*kind, None) })
        });
    }
    for (_, action, names) in &crossings {
        for name in names {
            marchland_scripts::tell(actor.world, entity, action, || {
                [("trigger", Some(name.as_str().into()))]
            });
        }
    }

    let is_due = actor.get::<Character>().is_some() && !actor.expect::<Cooldowns>().is_running(COOLDOWN);
    let triggers = now.iter().map(|name| &actor.world.resource::<Config<Triggers>>()[name]);
    let (damage, heal) = triggers.fold((0.0, 0.0), |(damage, heal), it| (damage + it.damage, heal + it.heal));
    if is_due && damage + heal > 0.0 && can_save(actor.world) {
        actor.expect_mut::<Cooldowns>().set(COOLDOWN, 1.0);
        take_hit(actor.world, entity, Hit { damage, heal, ..Hit::default() }, None);
    }
}
