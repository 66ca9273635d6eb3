import { poseAt } from './art-mesh.js';
import { Program } from './program.js';
import { ART, ART_SHADOW } from './shaders.js';

/** @import { ArtMesh, Sculpture, Texture } from './art-mesh.js' */
/** @import { Buffers } from './buffers.js' */
/** @import { Frame } from './frame.js' */

/** The shadow map has unit 0. */
const [POSES_UNIT, PAINT_UNIT] = [1, 2];
/** Of all copies of one model. Further copies are left out, or a forest of scans would freeze the browser. */
const MAX_TRIANGLES = { sparing: 2_000_000, otherwise: 20_000_000 };

/** Draws a game's own models. A game that has none never makes one, and so compiles none of its shaders. */
export class ArtPass {
  #gl;
  #buffers;
  #blank = { image: new ImageData(new Uint8ClampedArray(4).fill(255), 1) };

  /** @param {WebGL2RenderingContext} gl @param {boolean} rich @param {Buffers} buffers */
  constructor(gl, rich, buffers) {
    this.#gl = gl;
    this.#buffers = buffers;
    this.lit = new Program(gl, ART, rich);
    this.shadow = rich ? new Program(gl, ART_SHADOW, true) : undefined;
  }

  /** @param {Program} program the one in use @param {ArtMesh[]} meshes @param {Frame} frame */
  draw(program, meshes, { time, quality }) {
    const gl = this.#gl;
    gl.uniform1i(program.uniform('poses'), POSES_UNIT);
    gl.uniform1i(program.uniform('paint'), PAINT_UNIT);
    for (const mesh of meshes) {
      const { sculpture } = mesh;
      const budget = MAX_TRIANGLES[quality.sparing ? 'sparing' : 'otherwise'];
      const copies = Math.min(mesh.count, Math.floor((3 * budget) / sculpture.indices.length));
      const idle = poseAt(sculpture.clips.get('idle'), time, true);
      gl.uniform3f(program.uniform('idle'), Math.floor(idle), Math.ceil(idle), idle % 1);
      gl.uniform1i(program.uniform('hasBones'), Number(sculpture.bones > 1));
      gl.activeTexture(gl.TEXTURE0 + POSES_UNIT);
      if (this.#buffers.bindTexture(mesh, sculpture)) this.#sendPoses(sculpture);
      gl.activeTexture(gl.TEXTURE0 + PAINT_UNIT);
      for (const part of sculpture.parts) {
        const { texture = this.#blank } = part;
        if (this.#buffers.bindTexture(mesh, texture)) this.#sendImage(texture);
        gl.uniform1f(program.uniform('cutoff'), part.cutoff);
        gl.uniform3fv(program.uniform('glow'), part.glow);
        gl[part.twoSided ? 'disable' : 'enable'](gl.CULL_FACE);
        this.#buffers.drawPart(mesh, part, copies);
      }
    }
    gl.activeTexture(gl.TEXTURE0);
  }

  /** @param {Sculpture} sculpture */
  #sendPoses({ poses, bones }) {
    const gl = this.#gl;
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.RGBA32F,
      3 * bones,
      poses.length / (12 * bones),
      0,
      gl.RGBA,
      gl.FLOAT,
      poses,
    );
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  }

  /**
   * glTF's samplers use WebGL's numbers.
   * @param {Omit<Texture, 'image'> & {image: TexImageSource}} texture
   */
  #sendImage({ image, magFilter, wrapS, wrapT }) {
    const gl = this.#gl;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, Number(magFilter ?? gl.LINEAR));
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, Number(wrapS ?? gl.REPEAT));
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, Number(wrapT ?? gl.REPEAT));
  }
}
