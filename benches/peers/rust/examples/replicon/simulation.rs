//! The world's bodies, and which of them each client sees.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use bevy_replicon::{
    prelude::*,
    server::visibility::{
        client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry,
    },
    shared::replication::registry::ReplicationRegistry,
};
use peers::{Heading, Random};

use crate::{
    body::{Body, NPC_STRIDE_METRES, PLAYER_STRIDE_METRES},
    protocol::{Appearance, Input},
};

const MAX_MESSAGE_BYTES: usize = 1200;

#[derive(Clone, Copy)]
pub struct Workload {
    pub players: usize,
    pub npcs: usize,
    pub side_metres: f32,
    pub view_chunks: i32,
}

impl Workload {
    fn all_see_all(&self) -> bool {
        self.view_chunks == 0
    }

    fn in_view(&self, chunk: IVec2, other_chunk: IVec2) -> bool {
        self.all_see_all() || (chunk - other_chunk).abs().max_element() <= self.view_chunks
    }
}

#[derive(Resource)]
pub struct Simulation {
    workload: Workload,
    /// Players first, in the order of `clients`.
    bodies: Vec<Body>,
    range_filter: FilterBit,
    random: Random,
    pub clients: Vec<Entity>,
    pub index_of_client: EntityHashMap<usize>,
    /// The sizes of all clients' views, added up.
    pub visible_pairs: usize,
    pub inputs: usize,
}

impl Simulation {
    /// Spawns every body, and a connected client for each player.
    pub fn populate(world: &mut World, workload: Workload) -> Self {
        let range_filter = register_range_filter(world);
        let mut random = Random::new(1);
        let mut bodies = Vec::new();
        for _ in 0..workload.players + workload.npcs {
            let entity = world.spawn((Replicated, Appearance::default())).id();
            bodies.push(Body::scattered(entity, workload.side_metres, &mut random));
        }

        let mut clients = Vec::new();
        let mut visible_pairs = 0;
        for player in &bodies[..workload.players] {
            let mut view = ClientVisibility::default();
            for other in &bodies {
                if workload.in_view(player.chunk, other.chunk) {
                    visible_pairs += 1;
                } else {
                    view.set(other.entity, range_filter, false);
                }
            }
            clients.push(world.spawn((ConnectedClient { max_size: MAX_MESSAGE_BYTES }, view)).id());
        }

        let index_of_client = clients.iter().copied().zip(0..).collect();
        Self { workload, bodies, range_filter, random, clients, index_of_client, visible_pairs, inputs: 0 }
    }

    pub fn seen_by_first_player(&self) -> EntityHashSet {
        let centre = self.bodies[0].chunk;
        let seen = self.bodies.iter().filter(|body| self.workload.in_view(centre, body.chunk));
        seen.map(|body| body.entity).collect()
    }

    /// For a body that has changed chunk. Touches only the pairs whose visibility flips.
    fn update_views(
        &mut self,
        mover_index: usize,
        old_chunk: IVec2,
        views: &mut Query<&mut ClientVisibility>,
    ) {
        let mover = &self.bodies[mover_index];
        let is_player = mover_index < self.workload.players;
        let others = if is_player { &self.bodies[..] } else { &self.bodies[..self.workload.players] };
        for (other_index, other) in others.iter().enumerate() {
            let visible = self.workload.in_view(mover.chunk, other.chunk);
            let was_visible = self.workload.in_view(old_chunk, other.chunk);
            if other_index == mover_index || visible == was_visible {
                continue;
            }
            for (viewer_index, seen) in [(mover_index, other.entity), (other_index, mover.entity)] {
                let Some(&client) = self.clients.get(viewer_index) else { continue };
                let mut view = views.get_mut(client).expect("clients never leave");
                view.set(seen, self.range_filter, visible);
                if visible {
                    self.visible_pairs += 1;
                } else {
                    self.visible_pairs -= 1;
                }
            }
        }
    }
}

fn register_range_filter(world: &mut World) -> FilterBit {
    world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
        })
    })
}

pub fn steer_players(simulation: ResMut<Simulation>, mut inputs: MessageReader<FromClient<Input>>) {
    let simulation = simulation.into_inner();
    for input in inputs.read() {
        let client = input.client_id.entity().expect("the server sends no inputs");
        let index = simulation.index_of_client[&client];
        simulation.bodies[index].steer(Heading::from_bytes(input.message.heading));
        simulation.inputs += 1;
    }
}

pub fn move_bodies(
    simulation: ResMut<Simulation>,
    mut appearances: Query<&mut Appearance>,
    mut views: Query<&mut ClientVisibility>,
) {
    let simulation = simulation.into_inner();
    let workload = simulation.workload;
    for index in 0..workload.players + workload.npcs {
        let body = &mut simulation.bodies[index];
        let old_chunk = body.chunk;
        if index < workload.players {
            body.walk(PLAYER_STRIDE_METRES, workload.side_metres);
        } else {
            body.wander(&mut simulation.random);
            body.walk(NPC_STRIDE_METRES, workload.side_metres);
        }

        let mut appearance = appearances.get_mut(body.entity).expect("bodies are never despawned");
        appearance.pose = body.pose(workload.side_metres);
        if !workload.all_see_all() && body.chunk != old_chunk {
            simulation.update_views(index, old_chunk, &mut views);
        }
    }
}
