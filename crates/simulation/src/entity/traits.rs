//! What scripts have set on an entity, and what each such field means to the rest of the World.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_protocol as protocol;
use marchland_scripting::{Field, Fields, Value, Visibility};
use marchland_space::{EntityId, Vec3};

use super::{NetId, Parts, authority, family};
use crate::{
    movement::Movement,
    npcs::{Mind, Npc},
    output::{audience, frame, saving},
    quota,
    scripts::{
        self,
        dossiers::{self, DormantDossiers, Filed},
        index,
    },
    setting::Setting,
};

/// Absent until a script has set something. Write it only with [`set`].
#[derive(Component, Default)]
pub struct Traits(pub Fields);

/// It hides the entity from every query that does not name it, so that no system spends anything on it.
#[derive(Component)]
pub struct Dormant;

/// Its parent, an authority or a possessor moves it, and neither its own mind nor its own player does.
#[derive(Component)]
pub struct Passive;

/// It goes wherever its parent does.
#[derive(Component)]
pub struct Carried;

impl Traits {
    pub const NONE: &Self = &Self(Fields::new());

    pub fn of(entity: EntityRef<'_>) -> &Self {
        entity.get().unwrap_or(Self::NONE)
    }

    pub fn has(&self, field: &Field) -> bool {
        self.0.contains_key(field)
    }

    pub fn entity(&self, field: &Field) -> Option<EntityId> {
        self.0.get(field)?.entity()
    }

    pub fn number(&self, field: &Field) -> Option<f32> {
        self.0.get(field)?.number().map(|number| number as f32)
    }

    pub fn vector(&self, field: &Field) -> Option<Vec3> {
        self.0.get(field)?.vector()
    }

    pub fn text(&self, field: &Field) -> Option<&str> {
        self.0.get(field)?.text()
    }

    /// The entity that a character's inputs move in its place.
    pub fn possessed(&self) -> Option<EntityId> {
        self.entity(&Field::Parent).filter(|_| self.has(&Field::Possessing))
    }
}

pub fn to_messages(fields: &Fields) -> BTreeMap<String, protocol::Value> {
    fields.iter().map(|(field, value)| (field.to_string(), value.to_message())).collect()
}

pub fn from_messages(messages: &BTreeMap<String, protocol::Value>) -> Fields {
    messages
        .iter()
        .filter_map(|(field, value)| Some((field.parse().ok()?, Value::from_message(value)?)))
        .collect()
}

/// Call once it is in the World.
pub fn enrol(world: &mut World, entity: Entity) {
    list(world, entity, true);
    audience::enrol(world, entity);
    review(world, entity);
}

pub fn withdraw(world: &mut World, entity: Entity) {
    list(world, entity, false);
    note_change(world, entity);
}

pub fn set(world: &mut World, entity: Entity, field: Field, value: Option<Value>) {
    let mut parts = world.entity_mut(entity);
    if value.is_some() && !parts.contains::<Traits>() {
        parts.insert(Traits::default());
    }
    let Some(mut traits) = parts.get_mut::<Traits>() else { return };
    let before = match (traits.bypass_change_detection().0.get_mut(&field), &value) {
        (Some(held), Some(value)) => Some(std::mem::replace(held, value.clone())),
        (None, Some(value)) => traits.0.insert(field.clone(), value.clone()),
        (Some(_), None) => traits.0.remove(&field),
        (None, None) => None,
    };
    if before == value {
        return;
    }
    traits.set_changed();
    parts.get_mut::<Filed>().into_iter().for_each(|mut filed| filed.outdate());
    if parts.contains::<Dormant>() {
        note_change(world, entity);
    }
    relist(world, entity, &field, before.as_ref(), value.as_ref());
    quota::note_field(world, entity, field.weight_with(before.as_ref()), field.weight_with(value.as_ref()));
    if matches!(field, Field::Owner | Field::Authority) {
        audience::note_new_tie(world, entity, value.is_some());
    }
    match &field {
        Field::Value(name) if scripts::declared(world).visibility(name) == Visibility::Local => {}
        Field::Tag(_) | Field::Timer(_) | Field::Watch(_) | Field::Offset | Field::Astray => {}
        Field::Goal => world.get_mut::<Mind>(entity).into_iter().for_each(|mut mind| mind.startle()),
        Field::Parent | Field::Possessing | Field::Authority | Field::Dormant | Field::Speed => {
            review(world, entity);
            family::note_new_tie(world, entity, &field);
            frame::restate(world, entity);
        }
        Field::Value(_) => frame::restate(world, entity),
        _ => audience::note_new_rule(world, entity, &field, before.as_ref()),
    }
    if before.is_some() != value.is_some() && field.shapes_queries() {
        index::review(world, entity);
    }
}

/// No system sees the dormant, so whatever changes one calls this.
pub fn note_change(world: &mut World, entity: Entity) {
    if world.entity(entity).contains::<Dormant>() {
        world.resource_mut::<DormantDossiers>().0.take();
        saving::touch(world, entity);
        frame::restate(world, entity);
    }
}

/// Gives it the markers and the speed that follow from its fields, and from its children's.
pub fn review(world: &mut World, entity: Entity) {
    let (parts, game) = (world.entity(entity), &world.resource::<Setting>().game);
    let (traits, is_possessed) =
        (Traits::of(parts), family::possessor(world, parts.part::<NetId>().0).is_some());
    let (is_carried, has_authority) = (traits.has(&Field::Parent), traits.has(&Field::Authority));
    let is_passive = is_carried || has_authority || is_possessed;
    let is_dormant = traits.has(&Field::Dormant) && !is_passive;
    let own_speed = parts
        .get::<Npc>()
        .map(|npc| if is_passive { npc.calling.kind.chase_speed } else { npc.calling.kind.speed });
    let speed = traits.number(&Field::Speed).or(own_speed).unwrap_or(game.movement.speed);

    if let Some(mut movement) = world.get_mut::<Movement>(entity) {
        movement.speed = speed;
    }
    dossiers::refile(world, entity);
    mark(world, entity, Carried, is_carried);
    mark(world, entity, Passive, is_passive);
    mark(world, entity, Dormant, is_dormant);
    authority::review(world, entity, has_authority);
    note_change(world, entity);
}

pub fn mark<Marker: Component>(world: &mut World, entity: Entity, marker: Marker, holds: bool) {
    match (world.entity(entity).contains::<Marker>(), holds) {
        (false, true) => _ = world.entity_mut(entity).insert(marker),
        (true, false) => _ = world.entity_mut(entity).remove::<Marker>(),
        _ => {}
    }
}

fn list(world: &mut World, entity: Entity, is_here: bool) {
    let listed = Traits::of(world.entity(entity))
        .0
        .iter()
        .filter(|(field, _)| matches!(field, Field::Timer(_) | Field::Parent));
    for (field, value) in Vec::from_iter(listed.map(|(field, value)| (field.clone(), value.clone()))) {
        relist(world, entity, &field, (!is_here).then_some(&value), is_here.then_some(&value));
    }
}

fn relist(world: &mut World, entity: Entity, field: &Field, before: Option<&Value>, after: Option<&Value>) {
    let id = |world: &World| world.entity(entity).part::<NetId>().0;
    match field {
        Field::Timer(name) => index::note_timer(world, id(world), name, before, after),
        Field::Parent => {
            family::relink(world, id(world), before.and_then(Value::entity), after.and_then(Value::entity))
        }
        _ => {}
    }
}
