import { ART_FLOATS, ART_VERTEX, ArtMesh } from './art-mesh.js';
import { INSTANCE, INSTANCE_FLOATS, VERTEX, VERTEX_FLOATS } from './mesh.js';

/** @import { Part } from './art-mesh.js' */
/** @import { Mesh } from './mesh.js' */

/**
 * @typedef {object} Copy
 * @property {WebGLVertexArrayObject} array
 * @property {WebGLBuffer} vertices
 * @property {WebGLBuffer} instances
 * @property {WebGLBuffer | null} indices
 * @property {Map<object, WebGLTexture>} textures by what each is made from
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

  /** @param {ArtMesh} mesh @param {Part} part @param {number} copies */
  drawPart(mesh, { first, count }, copies) {
    const gl = this.#gl;
    gl.bindVertexArray(this.#copies.get(mesh)?.array ?? null);
    gl.drawElementsInstanced(gl.TRIANGLES, count, gl.UNSIGNED_INT, 4 * first, copies);
  }

  /**
   * Binds a texture that lasts as long as the mesh's buffers, and says whether it is new and so empty.
   * @param {ArtMesh} mesh
   * @param {object} source
   */
  bindTexture(mesh, source) {
    const gl = this.#gl;
    const textures = this.#copies.get(mesh)?.textures;
    const known = textures?.get(source);
    const texture = known ?? gl.createTexture();
    textures?.set(source, texture);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    return !known;
  }

  /** @param {Mesh} mesh */
  #copy(mesh) {
    const gl = this.#gl;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    const art = mesh instanceof ArtMesh ? mesh.sculpture : undefined;
    const layout = art ? ART_VERTEX : VERTEX;
    const vertices = this.#feed(layout, art ? ART_FLOATS : VERTEX_FLOATS, 0, 0);
    gl.bufferData(gl.ARRAY_BUFFER, (art ?? mesh).vertices, gl.STATIC_DRAW);
    const instances = this.#feed(INSTANCE, INSTANCE_FLOATS, Object.keys(layout).length, 1);
    const indices = art ? gl.createBuffer() : null;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, indices);
    if (art) gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, art.indices, gl.STATIC_DRAW);
    const copy = { array, vertices, instances, indices, textures: new Map(), used: 0 };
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
      for (const buffer of [copy.vertices, copy.instances, copy.indices]) this.#gl.deleteBuffer(buffer);
      for (const texture of copy.textures.values()) this.#gl.deleteTexture(texture);
      this.#copies.delete(mesh);
    }
  }
}
