//! What clients are told has happened, beside what it has changed.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::PlacedEvent;
use marchland_protocol::{Event, EventKind};
use marchland_space::{EntityId, Vec3};

use super::frame::Draft;
use crate::{
    entity::{NetId, Parts},
    movement::Placement,
};

pub fn event(kind: EventKind, other: Option<EntityId>) -> Event {
    Event { kind: kind.into(), other: other.map(Into::into).unwrap_or_default(), ..Event::default() }
}

impl Draft {
    pub fn announce(&mut self, subject: EntityId, position: Vec3, event: Event) {
        let event = Some(Event { subject: subject.into(), ..event });
        self.frame.events.push(PlacedEvent { x: position.x, z: position.z, event });
    }
}

pub fn announce(world: &mut World, subject: Entity, event: Event) {
    let subject = world.entity(subject);
    let (id, position) = (subject.part::<NetId>().0, subject.part::<Placement>().position);
    world.resource_mut::<Draft>().announce(id, position, event);
}
