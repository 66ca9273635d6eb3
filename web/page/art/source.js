// A glTF file with its buffers, and the numbers in them.

/** @import { Gltf, Numbers } from './schema.js' */
/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {(path: string) => Promise<Bytes>} Download By a path in `assets/`. */

/** 'glTF', which begins a .glb. */
const MAGIC = 0x46546c67;
/** Without these a model looks plainer, but is whole. */
const HARMLESS_EXTENSIONS = /^KHR_(materials_|lights_|texture_|mesh_quantization$)|^EXT_texture_/;
/** An accessor can claim any length in a few bytes. This allows for the largest model that is drawn. */
const MAX_NUMBERS = 40_000_000;

/** @type {Record<string, number>} */
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };
/** @typedef {`get${'Int' | 'Uint'}${8 | 16 | 32}` | 'getFloat32'} Getter */
/** @type {Record<number, [getter: Getter, bytes: number, one: number]>} */
const COMPONENTS = {
  5120: ['getInt8', 1, 127],
  5121: ['getUint8', 1, 255],
  5122: ['getInt16', 2, 32767],
  5123: ['getUint16', 2, 65535],
  5125: ['getUint32', 4, 1],
  5126: ['getFloat32', 4, 1],
};

/** Why a model cannot be drawn, in words for whoever made it. Any other error means a damaged file. */
export class Unusable extends Error {}

/** @type {(count: number, most: number, things: string) => void} */
export function limit(count, most, things) {
  if (count > most) throw new Unusable(`it has over ${most.toLocaleString('en')} ${things}`);
}

export class Source {
  #path;
  #download;
  /** @type {Bytes[]} */
  #buffers = [];
  /** @type {Map<number, Float32Array>} */
  #accessors = new Map();
  #numbersRead = 0;

  /** @param {string} path @param {Download} download */
  static async open(path, download) {
    const { gltf, binary } = unpack(await download(path));
    if (!gltf.asset.version.startsWith('2.')) throw new Unusable('it is not glTF 2');
    const needed = gltf.extensionsRequired?.find((name) => !HARMLESS_EXTENSIONS.test(name));
    if (needed) throw new Unusable(`it requires the extension ${needed}`);
    const source = new Source(gltf, path, download);
    for (const { uri } of gltf.buffers ?? []) source.#buffers.push(uri ? await source.bytesAt(uri) : binary);
    return source;
  }

  /** @param {Gltf} gltf @param {string} path @param {Download} download */
  constructor(gltf, path, download) {
    this.gltf = gltf;
    this.#path = path;
    this.#download = download;
  }

  /** @param {string} uri */
  async bytesAt(uri) {
    // The page's content security policy does not let `fetch` read these.
    if (uri.startsWith('data:')) return fromBase64(uri.slice(uri.indexOf(',') + 1));
    const steps = this.#path.split('/').slice(0, -1);
    for (const step of percentDecoded(uri).split(/[/\\]/)) {
      if (step === '..' && steps.length > 0 && steps.at(-1) !== '..') steps.pop();
      else if (step !== '.') steps.push(step);
    }
    return this.#download(steps.join('/').normalize());
  }

  /** @param {number} index of a buffer view */
  view(index) {
    const { buffer, byteOffset = 0, byteLength } = this.gltf.bufferViews[index];
    const bytes = this.#buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
    if (bytes.length < byteLength) throw new Unusable('it is cut short');
    return bytes;
  }

  /** An accessor's elements, one after another. @param {number} index */
  numbers(index) {
    const numbers = this.#accessors.get(index) ?? this.#readAccessor(index);
    this.#accessors.set(index, numbers);
    return numbers;
  }

  /** @param {number} index */
  #readAccessor(index) {
    const accessor = this.gltf.accessors[index];
    const { count, sparse } = accessor;
    const width = WIDTHS[accessor.type];
    const numbers = this.#read(accessor, count, width);
    if (!sparse) return numbers;
    const values = this.#read({ ...accessor, byteOffset: 0, ...sparse.values }, sparse.count, width);
    for (const [at, element] of this.#read(sparse.indices, sparse.count, 1).entries())
      numbers.set(values.subarray(at * width, (at + 1) * width), element * width);
    return numbers;
  }

  /** @type {(where: Numbers, count: number, width: number) => Float32Array} */
  #read({ bufferView, byteOffset = 0, componentType, normalized }, count, width) {
    limit((this.#numbersRead += count * width), MAX_NUMBERS, 'numbers');
    const numbers = new Float32Array(count * width);
    if (bufferView === undefined) return numbers;
    const [getter, size, one] = COMPONENTS[componentType];
    const data = dataOf(this.view(bufferView));
    const stride = this.gltf.bufferViews[bufferView].byteStride || size * width;
    for (let at = 0; at < numbers.length; at++) {
      const number = data[getter](byteOffset + Math.floor(at / width) * stride + (at % width) * size, true);
      numbers[at] = normalized ? Math.max(number / one, -1) : number;
    }
    return numbers;
  }
}

/** @param {Bytes} bytes */
const dataOf = ({ buffer, byteOffset, byteLength }) => new DataView(buffer, byteOffset, byteLength);

/** @type {(file: Bytes) => {gltf: Gltf, binary: Bytes}} */
function unpack(file) {
  const parse = (/** @type {Bytes} */ json) => JSON.parse(new TextDecoder().decode(json));
  const data = dataOf(file);
  if (data.getUint32(0, true) !== MAGIC) return { gltf: parse(file), binary: new Uint8Array() };
  if (data.getUint32(8, true) > file.length) throw new Unusable('it is cut short');
  // The file's header is 12 bytes long, and each chunk's is 8.
  const jsonEnd = 20 + data.getUint32(12, true);
  return { gltf: parse(file.subarray(20, jsonEnd)), binary: file.subarray(jsonEnd + 8) };
}

/** @param {string} text */
function fromBase64(text) {
  const characters = atob(text);
  return new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
}

/** Some exporters leave a name such as `100%.png` as it is. @param {string} uri */
const percentDecoded = (uri) => uri.replace(/(%[\da-f]{2})+/gi, decodeURIComponent);
