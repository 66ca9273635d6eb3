const NEAR = 0.3;
const FAR = 600;
/** The tangent of half the field of view along the window's shorter side. */
const SPREAD = Math.tan((55 / 2) * (Math.PI / 180));

/** A perspective view of a point. */
export class Camera {
  eye = new Float32Array(3);
  focus = new Float32Array(3);
  /** The unit vectors right, up and forward. */
  axes = new Float32Array(9);
  /** The tangents of half the field of view, across and up. */
  spread = new Float32Array([SPREAD, SPREAD]);
  viewProjection = new Float32Array(16);
  yaw = 0;
  /** How far it looks down. */
  pitch = 0;
  /** Of the window, in CSS pixels. */
  width = 1;
  height = 1;
  /** Where the last `project` landed, and how many pixels a metre covers there. */
  projected = { x: 0, y: 0, scale: 0 };

  /** @param {number} width @param {number} height */
  resize(width, height) {
    this.width = Math.max(width, 1);
    this.height = Math.max(height, 1);
    const shorter = Math.min(this.width, this.height);
    this.spread[0] = (SPREAD * this.width) / shorter;
    this.spread[1] = (SPREAD * this.height) / shorter;
  }

  /** @param {number} yaw @param {number} pitch */
  turn(yaw, pitch) {
    const { axes } = this;
    this.yaw = yaw;
    this.pitch = pitch;
    axes[0] = -Math.cos(yaw);
    axes[2] = Math.sin(yaw);
    axes[3] = Math.sin(yaw) * Math.sin(pitch);
    axes[4] = Math.cos(pitch);
    axes[5] = Math.cos(yaw) * Math.sin(pitch);
    axes[6] = Math.sin(yaw) * Math.cos(pitch);
    axes[7] = -Math.sin(pitch);
    axes[8] = Math.cos(yaw) * Math.cos(pitch);
  }

  /**
   * Stands `distance` back from a point.
   * @type {(x: number, y: number, z: number, distance: number) => void}
   */
  lookAt(x, y, z, distance) {
    const { axes, eye, focus, spread, viewProjection: matrix } = this;
    focus[0] = x;
    focus[1] = y;
    focus[2] = z;
    for (let axis = 0; axis < 3; axis++) eye[axis] = focus[axis] - axes[6 + axis] * distance;
    for (let column = 0; column < 4; column++) {
      const forward = this.#term(2, column);
      matrix[4 * column] = this.#term(0, column) / spread[0];
      matrix[4 * column + 1] = this.#term(1, column) / spread[1];
      matrix[4 * column + 2] = (forward * (FAR + NEAR) - (column === 3 ? 2 * FAR * NEAR : 0)) / (FAR - NEAR);
      matrix[4 * column + 3] = forward;
    }
  }

  /**
   * Whether some of a ball may be in the picture, and within `reach`.
   * @type {(x: number, y: number, z: number, radius: number, reach: number) => boolean}
   */
  sees(x, y, z, radius, reach) {
    const { eye, spread } = this;
    if ((x - eye[0]) ** 2 + (z - eye[2]) ** 2 > (reach + radius) ** 2) return false;
    const depth = this.#along(2, x, y, z) + radius;
    return (
      depth > 0 &&
      Math.abs(this.#along(0, x, y, z)) - radius < depth * spread[0] &&
      Math.abs(this.#along(1, x, y, z)) - radius < depth * spread[1]
    );
  }

  /**
   * Sets `projected`, unless the point is behind the camera.
   * @type {(x: number, y: number, z: number) => boolean}
   */
  project(x, y, z) {
    const depth = this.#along(2, x, y, z);
    if (depth < NEAR) return false;
    const scale = this.height / 2 / (depth * this.spread[1]);
    this.projected.x = this.width / 2 + this.#along(0, x, y, z) * scale;
    this.projected.y = this.height / 2 - this.#along(1, x, y, z) * scale;
    this.projected.scale = scale;
    return true;
  }

  /**
   * What lies at a point of the window, `depth` ahead of the camera.
   * @type {(x: number, y: number, depth: number) => {x: number, y: number, z: number}}
   */
  unproject(x, y, depth) {
    const { axes, eye, spread } = this;
    const right = ((2 * x) / this.width - 1) * spread[0];
    const up = (1 - (2 * y) / this.height) * spread[1];
    /** @param {number} axis */
    const part = (axis) => eye[axis] + depth * (right * axes[axis] + up * axes[3 + axis] + axes[6 + axis]);
    return { x: part(0), y: part(1), z: part(2) };
  }

  /** @type {(axis: number, x: number, y: number, z: number) => number} */
  #along(axis, x, y, z) {
    const { axes, eye } = this;
    return (
      axes[3 * axis] * (x - eye[0]) + axes[3 * axis + 1] * (y - eye[1]) + axes[3 * axis + 2] * (z - eye[2])
    );
  }

  /** An element of the view matrix. @type {(axis: number, column: number) => number} */
  #term(axis, column) {
    return column < 3 ? this.axes[3 * axis + column] : this.#along(axis, 0, 0, 0);
  }
}
