import { Library } from '../art/library.js';
import { RING } from '../models/effects.js';
import { UNDERWATER, atmosphereOf } from '../render/atmosphere.js';
import { Actors } from './actors.js';
import { Flourishes } from './flourishes.js';
import { placeOnFloor } from './ground.js';
import { Landmarks } from './landmarks.js';
import { Landscape } from './landscape.js';
import { Orbit } from './orbit.js';
import { Sightlines } from './sightlines.js';
import { Solids } from './solids.js';

/** @import { Client, Point, Vector3 } from '../../sdk/src/index.js' */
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
    /** Where the camera is. */
    this.atmosphere = atmosphereOf(client.zone);
    this.sightlines = new Sightlines(client.replica);
    this.orbit = new Orbit(this.sightlines);
    const art = new Library(client);
    this.actors = new Actors(client, art);
    this.#layers = [
      this.actors,
      new Landmarks(client),
      new Landscape(client, art),
      new Solids(client, art),
      new Flourishes(client, this.actors),
    ];
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { zone, viewDistance, replica, character, own, movement } = this.#client;
    const { position } = this.#client.ownPose(frame.now);
    const parent = replica.entities.get(character)?.parent ?? '';
    if (parent !== this.#parent) this.orbit.glideTo(position);
    this.#parent = parent;
    this.orbit.follow(frame, position, own.movement ?? movement);
    const [x, y, z] = frame.camera.eye;
    this.atmosphere = y < (replica.waterAt({ x, y, z }) ?? -Infinity) ? UNDERWATER : atmosphereOf(zone);
    const { outdoors, visibility } = this.atmosphere;
    const reach = Math.min(frame.quality.distance, visibility, (viewDistance - 0.4) * zone.chunkSize);
    frame.reach = reach + this.orbit.distance / 2;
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
   * Rings the floor under a spot.
   * @type {(frame: Frame, spot: Vector3, radius: number, colour: number) => void}
   */
  mark(frame, spot, radius, colour) {
    const ring = placeOnFloor(this.#client.replica, spot, 0.1).scaled(
      radius * (1 + 0.04 * Math.sin(frame.time * 5)),
    );
    frame.add(RING, ring.tinted(colour, 0.85));
  }
}
