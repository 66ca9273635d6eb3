// The parts of glTF 2 that the page reads. A damaged file need not fit these types: reading it then throws.

/**
 * @typedef {object} Gltf
 * @property {{version: string}} asset
 * @property {string[]} [extensionsRequired]
 * @property {number} [scene]
 * @property {{nodes?: number[]}[]} [scenes]
 * @property {GltfNode[]} nodes
 * @property {{primitives: Primitive[]}[]} meshes
 * @property {{joints: number[], inverseBindMatrices?: number}[]} skins
 * @property {GltfAnimation[]} [animations]
 * @property {Material[]} materials
 * @property {GltfTexture[]} textures
 * @property {Sampler[]} samplers
 * @property {{uri?: string, bufferView: number}[]} images
 * @property {Accessor[]} accessors
 * @property {{buffer: number, byteOffset?: number, byteLength: number, byteStride?: number}[]} bufferViews
 * @property {{uri?: string}[]} [buffers]
 */

/**
 * @typedef {object} GltfNode
 * @property {string} [name]
 * @property {number[]} [children]
 * @property {number} [mesh]
 * @property {number} [skin]
 * @property {number[]} [matrix]
 * @property {number[]} [translation]
 * @property {number[]} [rotation]
 * @property {number[]} [scale]
 */

/**
 * @typedef {object} Primitive
 * @property {Record<string, number>} attributes
 * @property {number} [indices]
 * @property {number} [material]
 * @property {number} [mode]
 */

/**
 * @typedef {object} GltfAnimation
 * @property {string} [name]
 * @property {{sampler: number, target: {node?: number, path: string}}[]} channels
 * @property {{input: number, output: number, interpolation?: string}[]} samplers
 */

/**
 * @typedef {object} Material
 * @property {{baseColorFactor?: number[], baseColorTexture?: TextureUse}} [pbrMetallicRoughness]
 * @property {number[]} [emissiveFactor]
 * @property {object} [emissiveTexture]
 * @property {string} [alphaMode]
 * @property {number} [alphaCutoff]
 * @property {boolean} [doubleSided]
 */

/** @typedef {{offset?: number[], rotation?: number, scale?: number[]}} TextureTransform */

/**
 * @typedef {object} TextureUse
 * @property {number} index
 * @property {number} [texCoord]
 * @property {{KHR_texture_transform?: TextureTransform}} [extensions]
 */

/**
 * @typedef {object} GltfTexture
 * @property {number} [source]
 * @property {number} [sampler]
 * @property {{EXT_texture_webp?: {source: number}}} [extensions]
 */

/** @typedef {{magFilter?: number, wrapS?: number, wrapT?: number}} Sampler */

/**
 * @typedef {object} Numbers
 * @property {number} [bufferView]
 * @property {number} [byteOffset]
 * @property {number} componentType
 * @property {boolean} [normalized]
 */

/** @typedef {{count: number, indices: Numbers, values: {bufferView: number, byteOffset?: number}}} Sparse */
/** @typedef {Numbers & {type: string, count: number, sparse?: Sparse}} Accessor */

export {};
