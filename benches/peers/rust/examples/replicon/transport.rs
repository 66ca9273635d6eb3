//! Stands in for the network and the clients: takes all that the server sent, and answers at once.

use std::ops::Range;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use bevy_replicon::{
    postcard_utils::{entity_from_buf, from_buf},
    prelude::*,
    shared::backend::channels::{ClientChannel, ServerChannel},
};
use peers::Steering;

use crate::simulation::Simulation;

/// How a mutate message starts: a byte of flags, the index to acknowledge, and two ticks.
type MutateHeader = ([u8; 3], u32, u32);
const MUTATE_INDEX: Range<usize> = 1..3;

pub struct Transport {
    clients: Vec<Entity>,
    index_of_client: EntityHashMap<usize>,
    steering: Vec<Steering>,
    input_channel: usize,
}

/// What the server sent in one tick.
pub struct Delivery {
    pub bytes: usize,
    pub mutated_for_first_client: EntityHashSet,
}

impl Transport {
    pub fn new(world: &World, simulation: &Simulation) -> Self {
        Self {
            clients: simulation.clients.clone(),
            index_of_client: simulation.index_of_client.clone(),
            steering: (0..simulation.clients.len()).map(Steering::new).collect(),
            // It was the last to be registered.
            input_channel: world.resource::<RepliconChannels>().client_channels().len() - 1,
        }
    }

    /// Each client answers with an input, and with one message that acknowledges all its mutate messages.
    pub fn exchange(&mut self, messages: &mut ServerMessages) -> Result<Delivery> {
        let mut delivery = Delivery { bytes: 0, mutated_for_first_client: EntityHashSet::new() };
        let mut acknowledgements: Vec<Vec<u8>> = vec![Vec::new(); self.clients.len()];
        for (client, channel, mut message) in messages.drain_sent() {
            delivery.bytes += message.len();
            if channel != usize::from(ServerChannel::Mutations) {
                continue;
            }
            let index = self.index_of_client[&client];
            acknowledgements[index].extend_from_slice(&message[MUTATE_INDEX]);
            if index == 0 {
                from_buf::<MutateHeader, _>(&mut message)?;
                while !message.is_empty() {
                    delivery.mutated_for_first_client.insert(entity_from_buf(&mut message)?);
                    let component_bytes: usize = from_buf(&mut message)?;
                    message = message.split_off(component_bytes);
                }
            }
        }

        for (index, acknowledgement) in acknowledgements.into_iter().enumerate() {
            let client = self.clients[index];
            if !acknowledgement.is_empty() {
                messages.insert_received(client, ClientChannel::MutationAcks, acknowledgement);
            }
            let input = self.steering[index].next_heading().to_bytes().to_vec();
            messages.insert_received(client, self.input_channel, input);
        }
        Ok(delivery)
    }
}
