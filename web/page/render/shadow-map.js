import { SUN } from './atmosphere.js';

const SIDE = 2048;
/** Half the width and half the depth of what it covers, in metres. */
const RADIUS = 60;
const DEPTH = 150;

const LEVEL = Math.hypot(SUN[0], SUN[2]);
/** The sun's view: right, up and forward, each scaled to the map. */
const AXES = [
  [SUN[2] / LEVEL, 0, -SUN[0] / LEVEL].map((part) => part / RADIUS),
  [(-SUN[0] * SUN[1]) / LEVEL, LEVEL, (-SUN[2] * SUN[1]) / LEVEL].map((part) => part / RADIUS),
  [...SUN].map((part) => -part / DEPTH),
];

/** The depths of what the sun sees around a point. */
export class ShadowMap {
  projection = new Float32Array(16);
  #gl;
  #target;

  /** Leaves its texture bound to unit 0 for good. @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SIDE, SIDE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.#target = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
    AXES.forEach((axis, row) => axis.forEach((part, column) => (this.projection[4 * column + row] = part)));
    this.projection[15] = 1;
  }

  /** Clears the map, and makes it the target of drawing. @param {Float32Array} centre */
  begin(centre) {
    const gl = this.#gl;
    for (let row = 0; row < 3; row++) {
      const along = AXES[row][0] * centre[0] + AXES[row][1] * centre[1] + AXES[row][2] * centre[2];
      // Moving by whole texels keeps the edges of shadows still.
      this.projection[12 + row] = -Math.round((along * SIDE) / 2) / (SIDE / 2);
    }
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#target);
    gl.viewport(0, 0, SIDE, SIDE);
    gl.clear(gl.DEPTH_BUFFER_BIT);
  }
}
