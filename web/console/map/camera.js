/** @import { Area, Point } from '../api/types.js' */

/** In pixels a metre. At the most, players who stand a step apart can be told apart. */
const [MIN_SCALE, MAX_SCALE] = [0.005, 60];
const FIT_MARGIN_PIXELS = 28;

/** Looks straight down, with north (towards -z) at the top. */
export class Camera {
  centre = { x: 0, z: 0 };
  /** Pixels a metre. */
  scale = 1;
  width = 1;
  height = 1;

  get isClosest() {
    return this.scale === MAX_SCALE;
  }

  /** @param {Point} point */
  toScreen({ x, z }) {
    const { centre, scale } = this;
    return { x: (x - centre.x) * scale + this.width / 2, y: (z - centre.z) * scale + this.height / 2 };
  }

  /** @param {number} x @param {number} y @returns {Point} */
  toWorld(x, y) {
    const { centre, scale } = this;
    return { x: (x - this.width / 2) / scale + centre.x, z: (y - this.height / 2) / scale + centre.z };
  }

  /** @param {Area} area */
  boxOf({ min, max }) {
    return {
      ...this.toScreen(min),
      width: (max.x - min.x) * this.scale,
      height: (max.z - min.z) * this.scale,
    };
  }

  /** @param {Point} point @param {number} [margin] In pixels beyond the edge. */
  sees(point, margin = 0) {
    const { x, y } = this.toScreen(point);
    return x >= -margin && y >= -margin && x <= this.width + margin && y <= this.height + margin;
  }

  /** @param {Area} area */
  overlaps(area) {
    const { x, y, width, height } = this.boxOf(area);
    return x < this.width && y < this.height && x + width > 0 && y + height > 0;
  }

  /** Drags the world by so many pixels. @param {number} x @param {number} y */
  pan(x, y) {
    this.centre = { x: this.centre.x - x / this.scale, z: this.centre.z - y / this.scale };
  }

  /** What is at that pixel stays there. @param {number} factor */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const anchor = this.toWorld(x, y);
    this.scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, this.scale * factor));
    const strayed = this.toScreen(anchor);
    this.pan(x - strayed.x, y - strayed.y);
  }

  /** @param {Area} area */
  fit(area) {
    const { width, height } = this.boxOf(area);
    const margins = 2 * FIT_MARGIN_PIXELS;
    this.zoom(Math.min((this.width - margins) / width, (this.height - margins) / height));
    this.centre = middleOf(area);
  }
}

/** @param {Area} area @returns {Point} */
export const middleOf = ({ min, max }) => ({ x: (min.x + max.x) / 2, z: (min.z + max.z) / 2 });

/** @param {Area} area @param {Point} point */
export const contains = ({ min, max }, { x, z }) => x >= min.x && x < max.x && z >= min.z && z < max.z;

/** @param {Area} a @param {Area} b */
export const intersect = (a, b) =>
  a.min.x < b.max.x && b.min.x < a.max.x && a.min.z < b.max.z && b.min.z < a.max.z;

/** @param {Area[]} areas At least one. */
export function hullOf(areas) {
  return areas.reduce((a, b) => ({
    min: { x: Math.min(a.min.x, b.min.x), z: Math.min(a.min.z, b.min.z) },
    max: { x: Math.max(a.max.x, b.max.x), z: Math.max(a.max.z, b.max.z) },
  }));
}
