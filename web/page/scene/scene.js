import { RING } from '../models/effects.js';
import { atmosphereOf } from '../render/atmosphere.js';
import { Actors } from './actors.js';
import { Flourishes } from './flourishes.js';
import { placeOnGround } from './ground.js';
import { Landmarks } from './landmarks.js';
import { Landscape } from './landscape.js';
import { Orbit } from './orbit.js';
import { Sightlines } from './sightlines.js';

/** @import { Client, Point } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */

const LANTERN = 0xc4b08e;
const GAZE_METRES = 100;

/** Turns a client's replica into frames. */
export class Scene {
  #client;
  #layers;
  /** What carried the character in the last frame. */
  #parent = '';
  #hasOpened = false;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.sightlines = new Sightlines(client.replica);
    this.orbit = new Orbit(this.sightlines);
    this.actors = new Actors(client);
    this.#layers = [
      this.actors,
      new Landmarks(client),
      new Landscape(client),
      new Flourishes(client, this.actors),
    ];
    client.on('tick', (tick) => tick % 4 === 0 && this.sightlines.survey(client.own.position));
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { zone, viewDistance, replica, character } = this.#client;
    const { outdoors, visibility } = atmosphereOf(zone);
    const { position } = this.#client.ownPose(frame.now);
    const parent = replica.entities.get(character)?.parent ?? '';
    if (parent !== this.#parent) this.orbit.glideTo(position);
    this.#parent = parent;
    const reach = Math.min(frame.quality.distance, visibility, (viewDistance - 0.4) * zone.chunkSize);
    frame.reach = reach + this.orbit.distance / 2;
    this.orbit.follow(frame, position);
    if (!this.#hasOpened) this.#openFromBehind(position);
    if (!outdoors) frame.addLamp(position.x, position.y + 3.2, position.z, 14, LANTERN);
    for (const layer of this.#layers) layer.draw(frame);
  }

  /**
   * Only walking turns a body, so until then the character is drawn looking where the camera does.
   * @param {Point} feet
   */
  #openFromBehind({ x, z }) {
    const own = this.actors.get(this.#client.character);
    if (!own) return;
    this.#hasOpened = true;
    const { yaw } = this.orbit;
    own.facing = { x: x + GAZE_METRES * Math.sin(yaw), z: z + GAZE_METRES * Math.cos(yaw) };
  }

  /**
   * Rings a spot on the ground.
   * @type {(frame: Frame, spot: Point, radius: number, colour: number) => void}
   */
  mark(frame, { x, z }, radius, colour) {
    const ring = placeOnGround(this.#client.replica, x, z, 0.1).scaled(
      radius * (1 + 0.04 * Math.sin(frame.time * 5)),
    );
    frame.add(RING, ring.tinted(colour, 0.85));
  }
}
