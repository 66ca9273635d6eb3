// What the renderer draws: flat-shaded triangles, and placements of them.

import { WHITE, blue, green, red } from './colour.js';

/** The name and length of each shader input that a vertex holds, in order. */
export const VERTEX = { position: 3, normal: 3, colour: 4, joint: 4, surface: 1 };
export const VERTEX_FLOATS = 15;

/** Likewise for a placement. */
export const INSTANCE = { place: 4, turn: 3, scale: 3, tint: 4, limbs: 4 };
export const INSTANCE_FLOATS = 18;

/** `dyed` and `leafy` take the placement's tint, and `leafy` sways. `glowing` needs no light. */
export const SURFACE = { matte: 0, masonry: 1, planks: 2, glowing: 3, dyed: 4, leafy: 5 };

/** Parts that swing about a pivot. The two legs swing in opposite ways. */
export const LIMB = { none: 0, leftLeg: 1, rightLeg: 2, leftArm: 3, rightArm: 4, head: 5 };

export class Mesh {
  /** A cheaper mesh that looks the same from afar. @type {Mesh} */
  far = this;
  height = 0;
  radius = 0;
  castsShadow = true;
  twoSided = false;
  /** Solid meshes and art hide what is behind them, water and then veils colour it, and light adds to it. */
  blend = /** @type {'solid' | 'art' | 'water' | 'veil' | 'light'} */ ('solid');

  /** This frame's placements. */
  instances = new Float32Array(INSTANCE_FLOATS);
  count = 0;

  /** @param {Float32Array} vertices */
  constructor(vertices) {
    this.vertices = vertices;
    for (let at = 0; at < vertices.length; at += VERTEX_FLOATS) {
      this.height = Math.max(this.height, vertices[at + 1]);
      this.radius = Math.max(this.radius, Math.abs(vertices[at]), Math.abs(vertices[at + 2]));
    }
  }

  /**
   * Makes room for more placements, and returns where they go in `instances`.
   * @param {number} more
   */
  reserve(more) {
    const at = this.count * INSTANCE_FLOATS;
    this.count += more;
    if (this.count * INSTANCE_FLOATS > this.instances.length) {
      const grown = new Float32Array(2 * this.count * INSTANCE_FLOATS);
      grown.set(this.instances);
      this.instances = grown;
    }
    return at;
  }
}

/** Where and how one copy of a mesh is drawn. */
export class Placement {
  x = 0;
  y = 0;
  z = 0;
  yaw = 0;
  pitch = 0;
  roll = 0;
  width = 1;
  height = 1;
  depth = 1;
  tint = WHITE;
  opacity = 1;
  /** From 0 to 1: how brightly it shows a hit. */
  flash = 0;
  /** In radians, forwards and up. */
  stride = 0;
  leftArm = 0;
  rightArm = 0;
  head = 0;

  /** @type {(width: number, height?: number, depth?: number) => this} */
  scaled(width, height = width, depth = width) {
    this.width = width;
    this.height = height;
    this.depth = depth;
    return this;
  }

  /** @type {(yaw: number, pitch?: number, roll?: number) => this} */
  turned(yaw, pitch = 0, roll = 0) {
    this.yaw = yaw;
    this.pitch = pitch;
    this.roll = roll;
    return this;
  }

  /** @type {(tint: number, opacity?: number) => this} */
  tinted(tint, opacity = 1) {
    this.tint = tint;
    this.opacity = opacity;
    return this;
  }

  /**
   * An `ArtMesh` has no limbs. In their place, it is so much of the way from one of its poses to another.
   * @type {(from: number, to: number, share: number) => void}
   */
  posed(from, to, share) {
    this.stride = from;
    this.leftArm = to;
    this.rightArm = share;
  }

  /** Has the top of an `ArtMesh` dissolve near the camera, as leaves do. */
  leafy() {
    this.head = 1;
    return this;
  }

  /** @param {Float32Array} floats @param {number} at */
  write(floats, at) {
    floats[at++] = this.x;
    floats[at++] = this.y;
    floats[at++] = this.z;
    floats[at++] = this.flash;
    floats[at++] = this.yaw;
    floats[at++] = this.pitch;
    floats[at++] = this.roll;
    floats[at++] = this.width;
    floats[at++] = this.height;
    floats[at++] = this.depth;
    floats[at++] = red(this.tint);
    floats[at++] = green(this.tint);
    floats[at++] = blue(this.tint);
    floats[at++] = this.opacity;
    floats[at++] = this.stride;
    floats[at++] = this.leftArm;
    floats[at++] = this.rightArm;
    floats[at] = this.head;
  }
}

const scratch = new Placement();

/**
 * A plain placement at a point. It is the same object every time, so use it before asking again.
 * @type {(x: number, y: number, z: number) => Placement}
 */
export function place(x, y, z) {
  scratch.x = x;
  scratch.y = y;
  scratch.z = z;
  scratch.flash = scratch.stride = scratch.leftArm = scratch.rightArm = scratch.head = 0;
  return scratch.turned(0).scaled(1).tinted(WHITE);
}
