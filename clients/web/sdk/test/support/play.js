// Players on a real server, in a small game.

import WebSocket from 'ws';

import { connect } from '../../src/index.js';

/** Everyone starts within a metre of (-12, 10), beside a wall and near the region border at x = 0. */
export const yard = (tickRate) => `
name = "Yard"
tick_rate = ${tickRate}
view.distance = 1
harvest.heartbeat_timeout = 2
chat = { burst = 100 }
players = { starting_items = { berries = 90 } }
items = { wood = {}, berries.restores.energy = 1 }

[objects]
tree = { per_chunk = [0, 0], resource = "wood", yields = [3, 3], harvest_time = 2.5, respawn_time = 600 }
oak = { per_chunk = [0, 0], resource = "wood", yields = [9, 9], harvest_time = 600, respawn_time = 600 }

[zones.overworld]
bounds.size = [256, 256]
chunk_size = 32
region_chunks = 2
terrain = { amplitude = 3, wavelength = 80 }
spawn = { centre = [-12, 10], size = [1, 1] }
placed.tree = { object = "tree", at = [-12, 8] }
placed.oak = { object = "oak", at = [-14, 10] }
placed.far = { object = "oak", at = [-30, 30] }
solids.wall = { at = [-7, 15], yaw = 5, shape = { width = 12, depth = 1, height = 5 } }
portals.hatch = { at = [-12, 4], to = "cellar" }

[zones.cellar]
bounds.size = [64, 64]
chunk_size = 32
spawn = { centre = [5, 5], size = [1, 1] }
`;

/** Everyone starts within reach of everyone, with berries in slot 0, coins in slot 1, and one slot free. */
export const market = `
name = "Market"
tick_rate = 20
view.distance = 1
trade = { slots = 2, timeout = 600 }
players = { inventory_slots = 3, starting_items = { berries = 10, coin = 50 } }

[items]
berries = { name = "Berries", restores.energy = 1 }
coin = { name = "Coin", max_stack = 999, currency = true }
sword = { name = "Sword", max_stack = 1 }

[zones.overworld]
bounds = { centre = [25, 25], size = [40, 40] }
terrain.amplitude = 0
spawn = { centre = [25, 25], size = [2, 2] }
`;

/** A client that is ready, and leaves when the test ends. Names are unique, so by default it gives none. */
export async function join(test, url, options = {}) {
  const client = await connect(url, { WebSocket, ...options });
  test.after(() => client.leave());
  await client.ready();
  return client;
}

export const nameOf = (client) => client.replica.entities.get(client.character).name;

/** The first argument of each such event from now on. */
export function record(client, name) {
  const values = [];
  client.on(name, (value) => values.push(value));
  return values;
}

export function held(client, item) {
  const stacks = [...client.inventory.values()].filter((stack) => stack.item === item);
  return stacks.reduce((sum, { quantity }) => sum + quantity, 0);
}

export const amounts = (stacks) => stacks.map(({ quantity, item }) => `${quantity} ${item}`);

export function nearest(client, type) {
  return client.replica.objectsNear(client.own.position, 100).find((object) => object.type.id === type);
}
