use marchland_protocol::{self as protocol, ChunkEvents, ChunkSnapshot, ChunkStatic, Occupant, View};
use marchland_space::Random;

use super::*;

fn id() -> EntityId {
    EntityId::random(&mut Random::new(1))
}

fn occupant(slot: u32) -> Vec<Occupant> {
    vec![Occupant { slot, entity: Some(protocol::Entity { id: id().into(), ..Default::default() }) }]
}

/// Chunks with the keys 0 and 1, and an entity in slot 5 of the first.
fn replica() -> Replica {
    let bounds = Rect::around(Vec2::ZERO, 100.0);
    let layout = Layout { zone: "yard".parse().unwrap(), bounds, chunk_size: 50.0, region_chunks: 1 };
    let mut replica = Replica::new(layout, Vec::new());
    let statics =
        [0, 1].map(|key| ChunkStatic { key, x: key as i32, heights: vec![0; 4], ..Default::default() });
    let snapshots = vec![ChunkSnapshot { key: 0, occupants: occupant(5), depleted: vec![] }];
    assert_eq!(
        replica.apply(View { statics: statics.into(), snapshots, ..View::default() }).unwrap().entered,
        [id()]
    );
    replica
}

fn arrival() -> ChunkEvents {
    ChunkEvents { key: 1, arrivals: occupant(0), ..Default::default() }
}

#[test]
fn an_entity_that_changes_chunk_has_only_moved_whatever_the_order_of_blocks() {
    let leave = ChunkEvents { key: 0, leaves: vec![5], ..Default::default() };
    for view in [
        View { events: vec![arrival(), leave], ..View::default() },
        View { events: vec![arrival()], dropped: vec![0], ..View::default() },
        View { events: vec![arrival()], snapshots: vec![ChunkSnapshot::default()], ..View::default() },
    ] {
        let changes = replica().apply(view).unwrap();
        assert_eq!((changes.entered, changes.updated, changes.left), (vec![], vec![id()], vec![]));
    }
}

#[test]
fn a_view_that_does_not_fit_the_replica_is_an_error() {
    let error = |view| replica().apply(view).unwrap_err();
    assert_eq!(error(View { events: vec![arrival()], ..View::default() }), BadMessage::Doubled(id()));
    assert_eq!(error(View { dropped: vec![9], ..View::default() }), BadMessage::UnknownChunk(9));
    assert_eq!(
        error(View { motion: vec![1, 0b10, 0], ..View::default() }),
        BadMessage::Slot { key: 1, slot: 0 }
    );
    assert_eq!(error(View { motion: vec![0], ..View::default() }), BadMessage::TruncatedMotion);
    assert!(matches!(
        error(View { statics: vec![ChunkStatic::default()], ..View::default() }),
        BadMessage::Chunk(_)
    ));
}
