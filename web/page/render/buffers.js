import { INSTANCE, INSTANCE_FLOATS, VERTEX, VERTEX_FLOATS } from './mesh.js';

/** @import { Mesh } from './mesh.js' */

/**
 * @typedef {object} Copy
 * @property {WebGLVertexArrayObject} array
 * @property {WebGLBuffer} vertices
 * @property {WebGLBuffer} instances
 * @property {number} used the frame in which it last was
 */

/** A mesh that has not been drawn for so many frames gives up its buffers. */
const IDLE_FRAMES = 600;

/** The graphics processor's copies of meshes. They come and go by use, so the scene never deals with them. */
export class Buffers {
  #gl;
  #frame = 0;
  /** @type {Map<Mesh, Copy>} */
  #copies = new Map();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
  }

  /** Sends this frame's placements. @param {Mesh[]} meshes */
  upload(meshes) {
    const gl = this.#gl;
    this.#frame++;
    for (const mesh of meshes) {
      const copy = this.#copies.get(mesh) ?? this.#copy(mesh);
      copy.used = this.#frame;
      gl.bindBuffer(gl.ARRAY_BUFFER, copy.instances);
      gl.bufferData(gl.ARRAY_BUFFER, mesh.instances, gl.DYNAMIC_DRAW, 0, mesh.count * INSTANCE_FLOATS);
    }
    if (this.#frame % 60 === 0) this.#sweep();
  }

  /** @param {Mesh} mesh */
  draw(mesh) {
    const gl = this.#gl;
    gl.bindVertexArray(this.#copies.get(mesh)?.array ?? null);
    gl.drawArraysInstanced(gl.TRIANGLES, 0, mesh.vertices.length / VERTEX_FLOATS, mesh.count);
  }

  /** @param {Mesh} mesh */
  #copy(mesh) {
    const gl = this.#gl;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    const vertices = this.#feed(VERTEX, VERTEX_FLOATS, 0, 0);
    gl.bufferData(gl.ARRAY_BUFFER, mesh.vertices, gl.STATIC_DRAW);
    const instances = this.#feed(INSTANCE, INSTANCE_FLOATS, Object.keys(VERTEX).length, 1);
    const copy = { array, vertices, instances, used: 0 };
    this.#copies.set(mesh, copy);
    return copy;
  }

  /**
   * Binds a new buffer to the shader inputs from `location` on.
   * @type {(layout: Record<string, number>, floats: number, location: number, divisor: number)
   *   => WebGLBuffer}
   */
  #feed(layout, floats, location, divisor) {
    const gl = this.#gl;
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    let offset = 0;
    for (const size of Object.values(layout)) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 4 * floats, 4 * offset);
      gl.vertexAttribDivisor(location++, divisor);
      offset += size;
    }
    return buffer;
  }

  #sweep() {
    for (const [mesh, copy] of this.#copies) {
      if (this.#frame - copy.used < IDLE_FRAMES) continue;
      this.#gl.deleteVertexArray(copy.array);
      this.#gl.deleteBuffer(copy.vertices);
      this.#gl.deleteBuffer(copy.instances);
      this.#copies.delete(mesh);
    }
  }
}
