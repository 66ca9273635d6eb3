import { ArtMesh } from './art-mesh.js';
import { ArtPass } from './art-pass.js';
import { SUN } from './atmosphere.js';
import { Buffers } from './buffers.js';
import { Program } from './program.js';
import { EFFECT, MODEL, SHADOW, SKY, WATER } from './shaders.js';
import { ShadowMap } from './shadow-map.js';

/** @import { Atmosphere } from './atmosphere.js' */
/** @import { Frame } from './frame.js' */
/** @import { Mesh } from './mesh.js' */

/** What this browser would draw WebGL2 with. */
export function probeGraphics() {
  const gl = document.createElement('canvas').getContext('webgl2');
  if (!gl) return 'none';
  const names = gl.getExtension('WEBGL_debug_renderer_info');
  const name = gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return /swiftshader|llvmpipe|software|basic render/i.test(name) ? 'software' : 'hardware';
}

/** All that goes with a lost context, and is made again for the next. */
class Pipeline {
  /** Made when it is first needed. @type {ArtPass | undefined} */
  art;

  /** @param {WebGL2RenderingContext} gl @param {boolean} rich @param {Buffers} buffers */
  constructor(gl, rich, buffers) {
    this.rich = rich;
    this.buffers = buffers;
    this.model = new Program(gl, MODEL, rich);
    this.effect = new Program(gl, EFFECT, false);
    this.water = new Program(gl, WATER, false);
    this.sky = new Program(gl, SKY, rich);
    this.shadow = rich ? { program: new Program(gl, SHADOW, true), map: new ShadowMap(gl) } : undefined;
  }
}

/** Draws frames on a canvas, with one instanced call for each mesh. */
export class Renderer {
  #canvas;
  #gl;
  /** @type {Pipeline | undefined} */
  #pipeline;

  /** @param {HTMLCanvasElement} canvas @param {boolean} antialias */
  constructor(canvas, antialias) {
    const gl = canvas.getContext('webgl2', { antialias, alpha: false, powerPreference: 'high-performance' });
    if (!gl) throw new Error('the browser gave no WebGL2 context');
    this.#canvas = canvas;
    this.#gl = gl;
    canvas.addEventListener('webglcontextlost', (event) => {
      // This asks the browser to restore it.
      event.preventDefault();
      this.#pipeline = undefined;
    });
    canvas.addEventListener('webglcontextrestored', () => (this.#pipeline = undefined));
  }

  get lost() {
    return this.#gl.isContextLost();
  }

  /** @param {Frame} frame @param {Atmosphere} atmosphere */
  draw(frame, atmosphere) {
    if (this.lost) return;
    const gl = this.#gl;
    if (this.#pipeline?.rich !== frame.quality.rich) {
      this.#pipeline = new Pipeline(gl, frame.quality.rich, this.#pipeline?.buffers ?? new Buffers(gl));
    }
    const { buffers, model, effect, water, sky, shadow } = this.#pipeline;
    const sculpted = frame.meshes.filter((mesh) => mesh instanceof ArtMesh);
    if (sculpted.length > 0) this.#pipeline.art ??= new ArtPass(gl, frame.quality.rich, buffers);
    const { art } = this.#pipeline;
    this.#fit(frame);
    buffers.upload(frame.meshes);
    gl.enable(gl.DEPTH_TEST);
    gl.disable(gl.BLEND);
    gl.depthFunc(gl.LEQUAL);
    gl.depthMask(true);

    if (shadow) {
      shadow.map.begin(frame.camera.focus);
      this.#use(shadow.program, frame, atmosphere);
      for (const mesh of frame.meshes) if (mesh.castsShadow) this.#drawSolid(buffers, mesh);
      if (art?.shadow) art.draw(this.#use(art.shadow, frame, atmosphere), sculpted, frame);
    }

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.#use(model, frame, atmosphere);
    for (const mesh of frame.meshes) if (mesh.blend === 'solid') this.#drawSolid(buffers, mesh);
    art?.draw(this.#use(art.lit, frame, atmosphere), sculpted, frame);

    gl.depthMask(false);
    gl.disable(gl.CULL_FACE);
    this.#use(sky, frame, atmosphere);
    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLES, 0, 3);

    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    this.#use(water, frame, atmosphere);
    for (const mesh of frame.meshes) if (mesh.blend === 'water') buffers.draw(mesh);
    this.#use(effect, frame, atmosphere);
    for (const mesh of frame.meshes) if (mesh.blend === 'veil') buffers.draw(mesh);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE);
    for (const mesh of frame.meshes) if (mesh.blend === 'light') buffers.draw(mesh);
  }

  /** @param {Buffers} buffers @param {Mesh} mesh */
  #drawSolid(buffers, mesh) {
    this.#gl[mesh.twoSided ? 'disable' : 'enable'](this.#gl.CULL_FACE);
    buffers.draw(mesh);
  }

  /** @param {Frame} frame */
  #fit({ camera, quality }) {
    const scale = Math.min(devicePixelRatio, Math.sqrt(quality.pixels / (camera.width * camera.height)));
    const width = Math.ceil(camera.width * scale);
    const height = Math.ceil(camera.height * scale);
    if (this.#canvas.width !== width) this.#canvas.width = width;
    if (this.#canvas.height !== height) this.#canvas.height = height;
  }

  /** @param {Program} program @param {Frame} frame @param {Atmosphere} atmosphere */
  #use(program, frame, atmosphere) {
    const gl = this.#gl;
    const { camera } = frame;
    const shadowMap = this.#pipeline?.shadow?.map;
    program.use();
    gl.uniformMatrix4fv(program.uniform('viewProjection'), false, camera.viewProjection);
    if (shadowMap) gl.uniformMatrix4fv(program.uniform('shadowProjection'), false, shadowMap.projection);
    gl.uniformMatrix3fv(program.uniform('axes'), false, camera.axes);
    gl.uniform2fv(program.uniform('spread'), camera.spread);
    gl.uniform3fv(program.uniform('eye'), camera.eye);
    gl.uniform3fv(program.uniform('focus'), camera.focus);
    gl.uniform3fv(program.uniform('sun'), SUN);
    gl.uniform1f(program.uniform('time'), frame.time);
    gl.uniform1f(program.uniform('reach'), frame.reach);
    gl.uniform1f(program.uniform('outdoors'), Number(atmosphere.outdoors));
    gl.uniform1f(program.uniform('lamps'), atmosphere.lamps);
    gl.uniform1i(
      program.uniform('lampCount'),
      atmosphere.outdoors && !frame.quality.rich ? 0 : frame.lampCount,
    );
    gl.uniform4fv(program.uniform('lampPlaces'), frame.lampPlaces);
    gl.uniform3fv(program.uniform('lampColours'), frame.lampColours);
    program.setColour('zenith', atmosphere.zenith);
    program.setColour('horizon', atmosphere.horizon);
    program.setColour('sunlight', atmosphere.sunlight);
    program.setColour('skylight', atmosphere.skylight);
    program.setColour('bounce', atmosphere.bounce);
    return program;
  }
}
