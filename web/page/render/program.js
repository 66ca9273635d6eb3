import { blue, green, red } from './colour.js';

/** A linked pair of shaders. */
export class Program {
  #gl;
  #program;
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #uniforms = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{vertex: string, fragment: string}} source
   * @param {boolean} rich
   */
  constructor(gl, source, rich) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    const header = `#version 300 es\nprecision highp float;\n${rich ? '#define RICH' : ''}\n`;
    const shaders = [
      this.#attach(gl.VERTEX_SHADER, header + source.vertex),
      this.#attach(gl.FRAGMENT_SHADER, header + source.fragment),
    ];
    gl.linkProgram(this.#program);
    if (gl.getProgramParameter(this.#program, gl.LINK_STATUS) || gl.isContextLost()) return;
    const logs = shaders.map((shader) => shader && gl.getShaderInfoLog(shader));
    throw new Error(`a shader did not compile: ${logs.join('')}${gl.getProgramInfoLog(this.#program)}`);
  }

  use() {
    this.#gl.useProgram(this.#program);
  }

  /** Null if the program has no use for it; setting that does nothing. @param {string} name */
  uniform(name) {
    if (!this.#uniforms.has(name)) this.#uniforms.set(name, this.#gl.getUniformLocation(this.#program, name));
    return this.#uniforms.get(name) ?? null;
  }

  /** @param {string} name @param {number} colour */
  setColour(name, colour) {
    this.#gl.uniform3f(this.uniform(name), red(colour), green(colour), blue(colour));
  }

  /** @param {number} type @param {string} source */
  #attach(type, source) {
    const shader = this.#gl.createShader(type);
    if (!shader) return undefined;
    this.#gl.shaderSource(shader, source);
    this.#gl.compileShader(shader);
    this.#gl.attachShader(this.#program, shader);
    return shader;
  }
}
