/**
 * The files of a model whose buffer lies beside it. Each node, by its name, is `{ colour, quads }`: a linear
 * colour, and four corners for each face.
 */
export function gltfFiles(name, nodes) {
  const meshes = Object.values(nodes).map(({ quads }) => quads.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]));
  const buffer = Buffer.from(Float32Array.from(meshes.flat(2)).buffer);
  const bound = (corners, pick) => [0, 1, 2].map((axis) => pick(...corners.map((corner) => corner[axis])));
  const gltf = {
    asset: { version: '2.0' },
    scene: 0,
    scenes: [{ nodes: [...meshes.keys()] }],
    nodes: Object.keys(nodes).map((node, mesh) => ({ name: node, mesh })),
    meshes: meshes.map((_, at) => ({ primitives: [{ attributes: { POSITION: at }, material: at }] })),
    materials: Object.values(nodes).map(({ colour }) => ({
      pbrMetallicRoughness: { baseColorFactor: [...colour, 1] },
    })),
    accessors: meshes.map((corners, at) => ({
      bufferView: 0,
      byteOffset: 12 * meshes.slice(0, at).flat().length,
      componentType: 5126,
      type: 'VEC3',
      count: corners.length,
      min: bound(corners, Math.min),
      max: bound(corners, Math.max),
    })),
    bufferViews: [{ buffer: 0, byteLength: buffer.length }],
    buffers: [{ uri: encodeURIComponent(`${name} data.bin`), byteLength: buffer.length }],
  };
  return { [`models/${name}.gltf`]: JSON.stringify(gltf), [`models/${name} data.bin`]: buffer };
}

/** Red, and 6 m wide. Going east from its origin, it rises 2 m in 4, is level for 4, and comes down again. */
export const HUMP = gltfFiles('hump', {
  deck: {
    colour: [1, 0, 0],
    quads: [[0, 0, 4, 2], [4, 2, 8, 2], [8, 2, 12, 0]].map(([west, from, east, to]) => [
      [west, from, -3], [west, from, 3], [east, to, 3], [east, to, -3],
    ]),
  },
});
