//! usage: replicon CLIENTS NPCS SIDE_METRES VIEW_CHUNKS
//!
//! A bevy_replicon server with no transport. With VIEW_CHUNKS 0, everyone sees everything.

mod body;
mod protocol;
mod simulation;
mod transport;

use std::{thread, time::Instant};

use bevy::{ecs::entity::EntityHashSet, prelude::*, state::app::StatesPlugin, time::TimePlugin};
use bevy_replicon::prelude::*;
use peers::{LIFETIME, Progress, TICK, argument};

use crate::{
    protocol::{Appearance, Input},
    simulation::{Simulation, Workload, move_bodies, steer_players},
    transport::Transport,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result {
    let workload = Workload {
        players: argument(1, "CLIENTS"),
        npcs: argument(2, "NPCS"),
        side_metres: argument(3, "SIDE_METRES"),
        view_chunks: argument(4, "VIEW_CHUNKS"),
    };
    let mut app = running_server();
    let populated = Simulation::populate(app.world_mut(), workload);
    let mut transport = Transport::new(app.world(), &populated);
    app.insert_resource(populated);

    let mut progress = Progress::default();
    let mut seen_before = EntityHashSet::new();
    let start = Instant::now();
    let mut next_tick = start;
    while start.elapsed() < LIFETIME {
        app.update();
        let delivery = transport.exchange(&mut app.world_mut().resource_mut::<ServerMessages>())?;

        // An entity that has just come into view arrives as an insertion, not as a mutation.
        let simulation = app.world().resource::<Simulation>();
        let seen = simulation.seen_by_first_player();
        let still_seen: EntityHashSet = seen.intersection(&seen_before).copied().collect();
        assert!(delivery.mutated_for_first_client == still_seen, "the first client got the wrong entities");
        seen_before = seen;

        progress.frames += workload.players;
        progress.updates += simulation.visible_pairs;
        progress.inputs = simulation.inputs;
        progress.bytes += delivery.bytes;
        println!("{progress}");

        next_tick = (next_tick + TICK).max(Instant::now());
        thread::sleep(next_tick.saturating_duration_since(Instant::now()));
    }
    Ok(())
}

fn running_server() -> App {
    let replicon = RepliconPlugins
        .set(RepliconSharedPlugin { auth_method: AuthMethod::None })
        .set(ServerPlugin::new(PostUpdate));
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, replicon))
        .replicate::<Appearance>()
        .add_client_message::<Input>(Channel::Ordered)
        .add_systems(Update, (steer_players, move_bodies).chain())
        .finish();
    app.world_mut().resource_mut::<NextState<ServerState>>().set(ServerState::Running);
    app
}
