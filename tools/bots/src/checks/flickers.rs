//! Counts entities that vanish and come back while they should have stayed in view.

use std::collections::BTreeMap;

use marchland_client::{
    Changes, Session,
    space::{EntityId, Land, Vec3, Vec3Swizzles},
};

/// One that is gone for longer has left and returned.
const MEMORY_SECONDS: u64 = 10;

#[derive(Default)]
pub struct Flickers {
    /// With the tick in which each vanished.
    vanished: BTreeMap<EntityId, u64>,
}

impl Flickers {
    /// Returns how many flickers this message completes.
    pub fn observe(&mut self, session: &Session, changes: &Changes) -> u64 {
        let memory = MEMORY_SECONDS * u64::from(session.welcome().tick_rate);
        self.vanished.retain(|_, tick| session.tick().abs_diff(*tick) <= memory);
        for entity in changes.view.left.iter().filter(|entity| is_well_in_view(session, entity.position())) {
            self.vanished.insert(entity.id, session.tick());
        }
        changes.view.entered.iter().filter(|id| self.vanished.remove(id).is_some()).count() as u64
    }
}

/// Within the last chunk of the view, an entity may really have walked out and in.
fn is_well_in_view(session: &Session, position: Vec3) -> bool {
    let distance =
        (session.welcome().view_distance as f32 - 1.0).max(0.5) * session.replica().layout().chunk_size;
    (position - session.position()).xz().abs().max_element() < distance
}

#[cfg(test)]
mod tests {
    use marchland_client::{
        protocol::{ChunkSnapshot, ChunkStatic, Entity, Occupant, ServerMessage, View, Welcome, Zone},
        space::wire,
    };

    use super::*;

    /// Shows a real session an entity `x` metres away in some messages and not in others.
    fn flickers(x: f32, present: &[bool]) -> u64 {
        let zone = Some(Zone { name: "yard".into(), chunk_size: 50.0, ..Zone::default() });
        let welcome = Welcome {
            character: vec![1; 16].into(),
            tick_rate: 10,
            view_distance: 6,
            zone,
            ..Welcome::default()
        };
        let (mut session, mut check) = (Session::new(welcome).unwrap(), Flickers::default());
        let entity =
            Entity { id: vec![2; 16].into(), pose: Some(wire::pose(Vec3::X * x, 0.0)), ..Entity::default() };
        let counts = present.iter().map(|&present| {
            let occupants =
                Vec::from_iter(present.then(|| Occupant { slot: 0, entity: Some(entity.clone()) }));
            let view = View {
                statics: vec![ChunkStatic { heights: vec![0; 4], ..ChunkStatic::default() }],
                snapshots: vec![ChunkSnapshot { occupants, ..ChunkSnapshot::default() }],
                ..View::default()
            };
            let changes =
                session.receive(ServerMessage { view: Some(view), ..ServerMessage::default() }).unwrap();
            check.observe(&session, &changes)
        });
        counts.sum()
    }

    #[test]
    fn a_flicker_is_counted() {
        assert_eq!(flickers(10.0, &[true, false, true, false, false, true]), 2);
    }

    #[test]
    fn arriving_leaving_and_pacing_at_the_edge_of_view_are_not() {
        assert_eq!(flickers(10.0, &[false, true, true, false]), 0);
        assert_eq!(flickers(310.0, &[true, false, true]), 0);
    }
}
