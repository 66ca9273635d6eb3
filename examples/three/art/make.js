// Writes the game's models, icons and heightmap, and checks each model with Khronos's validator.

import { mkdir, writeFile } from 'node:fs/promises';

// @ts-expect-error: it has no type declarations.
import { validateBytes } from 'gltf-validator';
import { Scene } from 'three';
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js';

import { ICONS } from './icons.js';
import { island } from './island.js';
import { explorer, miller } from './people.js';
import { bareBush, bush, cellar, cottage, stump, tree, windmill } from './scenery.js';
import { sheep } from './sheep.js';

/** @import { Model } from './kit.js' */

/** @type {Record<string, () => Model>} */
const MODELS = {
  'assets/Explorer': explorer,
  'assets/miller': miller,
  'assets/sheep': sheep,
  'assets/tree': tree,
  'assets/tree-depleted': stump,
  'assets/bush': bush,
  'assets/bush-depleted': bareBush,
  'assets/cottage': cottage,
  'assets/windmill': windmill,
  'models/cellar': cellar,
};

/** As much of the browser's `FileReader` as the exporter uses. */
class FileReader {
  onloadend = () => {};

  /** @param {Blob} blob */
  async readAsArrayBuffer(blob) {
    this.result = await blob.arrayBuffer();
    this.onloadend();
  }
}
Object.assign(globalThis, { FileReader });

/** @param {string} path in the game's folder @param {string | Uint8Array} content */
async function save(path, content) {
  const file = new URL(`../game/${path}`, import.meta.url);
  await mkdir(new URL('.', file), { recursive: true });
  await writeFile(file, content);
}

for (const [name, make] of Object.entries(MODELS)) {
  const { nodes, animations = [] } = make();
  const file = await new GLTFExporter().parseAsync(new Scene().add(...nodes), { binary: true, animations });
  const bytes = new Uint8Array(/** @type {ArrayBuffer} */ (file));
  const { issues } = await validateBytes(bytes);
  if (issues.numErrors + issues.numWarnings > 0)
    throw new Error(`${name}: ${JSON.stringify(issues.messages, null, 2)}`);
  await save(`${name}.glb`, bytes);
}
for (const [item, icon] of Object.entries(ICONS)) await save(`assets/icons/${item}.svg`, icon);
await save('maps/island.png', island());
