import { vector } from './vector.js';

/** @import { Vector3 } from '../types.js' */

/** Each node of the hierarchy bounds so many neighbours in the level below. */
const FAN_OUT = 4;
const HEADER_BYTES = 12;
/** A box is its least x, y and z, and then its greatest. */
const BOX_FLOATS = 6;

/** A model's `Geometry`, with a bounding volume hierarchy over the triangles that collide. */
export class Mesh {
  /** @type {Float32Array[]} Boxes, from the leaves to the root. */
  #levels = [];

  /** @param {ArrayBuffer} bytes As a gateway serves them. Throws if they are no geometry. */
  constructor(bytes) {
    const [vertices, colliding, scenery] = new Uint32Array(bytes, 0, 3);
    this.vertices = new Float32Array(bytes, HEADER_BYTES, 3 * vertices);
    this.triangles = new Uint32Array(bytes, HEADER_BYTES + 12 * vertices, 4 * (colliding + scenery));
    this.colliding = colliding;
    if (this.triangles.some((corner, at) => at % 4 < 3 && corner >= vertices)) {
      throw new RangeError('a triangle names a vertex that the geometry lacks');
    }
    const cornerAt = (/** @type {number} */ index) => this.triangles[index + Math.floor(index / 3)];
    let level = boxesAround(this.vertices, 3 * colliding, 3 * FAN_OUT, cornerAt);
    for (this.#levels.push(level); level.length > BOX_FLOATS; this.#levels.push(level)) {
      level = boxesAround(level, level.length / 3, 2 * FAN_OUT, (index) => index);
    }
  }

  /**
   * In order, the corners of the colliding triangles that may come within `margin` of a line.
   * @param {Vector3} from
   * @param {Vector3} way
   * @param {Vector3} margin Along each axis.
   */
  trianglesAlong(from, way, margin) {
    const line = [from, way, margin].map(({ x, y, z }) => [x, y, z]);
    /** @type {Vector3[][]} */
    const found = [];
    /** @type {(depth: number, node: number) => void} Into a node that has `depth` levels below it. */
    const descend = (depth, node) => {
      const level = this.#levels[depth - 1];
      const end = Math.min(FAN_OUT * (node + 1), level ? level.length / BOX_FLOATS : this.colliding);
      for (let child = FAN_OUT * node; child < end; child++) {
        if (level) {
          if (meets(level, BOX_FLOATS * child, line)) descend(depth - 1, child);
          continue;
        }
        const corners = [0, 1, 2].map((corner) => this.triangles[4 * child + corner]);
        const box = boxesAround(this.vertices, 3, 3, (corner) => corners[corner]);
        if (meets(box, 0, line)) found.push(corners.map((corner) => this.#vertex(corner)));
      }
    };
    descend(this.#levels.length, 0);
    return found;
  }

  /** @param {number} index */
  #vertex(index) {
    return vector(this.vertices[3 * index], this.vertices[3 * index + 1], this.vertices[3 * index + 2]);
  }
}

/**
 * A box around each `group` of `count` points.
 * @type {(points: Float32Array, count: number, group: number, pointAt: (index: number) => number)
 *   => Float32Array}
 */
function boxesAround(points, count, group, pointAt) {
  const boxes = new Float32Array(BOX_FLOATS * Math.ceil(count / group));
  for (let index = 0; index < count; index++) {
    const [box, point] = [BOX_FLOATS * Math.floor(index / group), 3 * pointAt(index)];
    for (let axis = 0; axis < 3; axis++) {
      const value = points[point + axis];
      if (index % group === 0 || value < boxes[box + axis]) boxes[box + axis] = value;
      if (index % group === 0 || value > boxes[box + axis + 3]) boxes[box + axis + 3] = value;
    }
  }
  return boxes;
}

/** @type {(boxes: Float32Array, box: number, line: number[][]) => boolean} */
function meets(boxes, box, [from, way, margin]) {
  let [first, last] = [0, 1];
  for (let axis = 0; axis < 3; axis++) {
    // With no way along the axis, these are infinities, which compare as they should.
    const near = (boxes[box + axis] - margin[axis] - from[axis]) / way[axis];
    const far = (boxes[box + axis + 3] + margin[axis] - from[axis]) / way[axis];
    first = Math.max(first, Math.min(near, far));
    last = Math.min(last, Math.max(near, far));
  }
  return first <= last;
}
