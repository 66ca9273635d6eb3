use std::sync::Arc;

use marchland_cluster_proto::{Frame, Spawn, poses};
use marchland_game::{Game, Schema};
use marchland_protocol::{Entity, Update};
use marchland_space::{EntityId, Vec2, Vec3, wire};

use crate::{Eye, Grid, MessageWriter, PersonalView, Table, Viewer, paginate};

const WARM_UP_TICKS: u64 = 64;
/// A whole cycle of the rate tiers.
const TICKS: u64 = 8;

/// From frames in which all entities move, to each client's bytes. Returns the allocations, and the bytes.
fn steady_ticks(entities: u32, clients: usize) -> (u64, usize) {
    let files = [("game.toml".into(), "zones.overworld.bounds.size = [1000, 1000]".into())];
    let game = Arc::new(Game::from_files(&files.into(), &Schema::default()).unwrap());
    let eye = Eye { layout: game.start_zone().1, point: Vec2::splat(100.0) };
    let (region, character) = (eye.layout.region_at(eye.point), EntityId::from_bytes([0xff; 16]));
    let (mut table, mut grid) = (Table::new(1, game.tick_rate), Grid::new(game));
    let mut views = Vec::from_iter((0..clients).map(|_| (Viewer::default(), PersonalView::default())));
    let (mut writer, mut out, mut totals) = (MessageWriter::default(), Vec::new(), (0, 0));
    table.watch(region);

    for tick in 1..=WARM_UP_TICKS + TICKS {
        let pose =
            |slot| wire::pose(Vec3::new(slot as f32 / 2.0, 0.0, 110.0 + (tick % 16) as f32 / 4.0), 0.0);
        let spawn = |slot: u32| {
            let id = EntityId::from_bytes(u128::from(slot + 1).to_be_bytes()).into();
            Spawn {
                slot,
                entity: Some(Entity { id, pose: Some(pose(slot)), ..Entity::default() }),
                ..Spawn::default()
            }
        };
        let (spawns, mut packed) = ((0..entities).filter(|_| tick == 1).map(spawn).collect(), Vec::new());
        (0..entities).for_each(|slot| poses::pack(&mut packed, slot, &pose(slot)));
        let mut frame = Frame { tick, keyframe: tick == 1, spawns, poses: packed.into(), ..Frame::default() };
        let pages = paginate(&mut frame, 1, tick);

        out.clear();
        let counted = allocation_counter::measure(|| {
            pages.into_iter().for_each(|(_, page)| table.receive(tick, region, page));
            table.settle(tick, &mut grid);
            for (viewer, personal) in &mut views {
                viewer.compose(&mut grid, &eye, &mut writer);
                personal.compose(character, (&table, &grid), &eye, &mut writer);
                writer.finish(&Update::default(), &mut out);
            }
            grid.advance();
        });
        if tick > WARM_UP_TICKS {
            totals = (totals.0 + counted.count_total, totals.1 + out.len());
        }
    }
    totals
}

#[test]
fn a_steady_tick_allocates_nothing_for_an_entity_or_a_client() {
    let ((for_one, _), (for_many, bytes)) = (steady_ticks(1, 1), steady_ticks(500, 50));
    assert!(bytes > 500 * 50 * TICKS as usize, "the clients were sent only {bytes} bytes");
    assert_eq!(for_many, for_one);
}
