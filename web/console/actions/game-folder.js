// Picks a game's files out of a folder that the operator has chosen.

import { Refusal } from '../api/client.js';
import { size } from '../ui/format.js';

const MANIFEST = 'game.toml';
const PASSED_OVER = ['node_modules', 'lost+found'];
/** `.lua` too, so that the server can say that such a script is misnamed. */
const SCRIPT = /\.luau?$/i;
/** Which of these the game includes is for the server to say. */
const TABLES = /\.(toml|csv)$/i;
/** The server takes 64 MiB, and base64 adds a third. */
const MAX_BYTES = 48 << 20;

/** @param {string} message */
const refusal = (message) => new Refusal({ code: 'INVALID_GAME', message, field: 'files' });

/**
 * The tables, the scripts, whatever the tables name, such as heightmaps, and the buffers of their models.
 * The rest stays here: the folder may also hold art, or a world's data.
 * @param {File[]} chosen
 * @returns {Promise<[path: string, file: File][]>}
 */
export async function gameFiles(chosen) {
  /** @type {Map<string, File>} */
  const visible = new Map();
  for (const file of chosen) {
    const parts = file.webkitRelativePath.normalize().split('/').slice(1);
    const isHidden = parts.some((part) => part.startsWith('.') || PASSED_OVER.includes(part));
    if (!isHidden) visible.set(parts.join('/'), file);
  }
  if (!visible.has(MANIFEST)) throw refusal(`that folder has no ${MANIFEST}`);
  const tables = [...visible].filter(([path]) => TABLES.test(path));
  checkSize(tables);
  const text = (await Promise.all(tables.map(([, file]) => file.text()))).join('\n').normalize();
  const named = [...visible].filter(
    ([path, { name }]) => TABLES.test(path) || SCRIPT.test(path) || text.includes(name.normalize()),
  );
  const paths = new Set((await Promise.all(named.map(withBuffers))).flat());
  const files = [...visible].filter(([path]) => paths.has(path));
  checkSize(files);
  return files;
}

/** @param {[string, File][]} files */
function checkSize(files) {
  const bytes = sizeOf(files);
  if (bytes > MAX_BYTES) throw refusal(`the game has ${size(bytes)}, and the most is ${size(MAX_BYTES)}`);
}

/**
 * A file's path, and those of the buffers that it names if it is a `.gltf`.
 * @param {[path: string, file: File]} entry
 */
async function withBuffers([path, file]) {
  if (!/\.gltf$/i.test(path)) return [path];
  try {
    /** @type {{buffers: {uri: string}[]}} */
    const { buffers } = JSON.parse(await file.text());
    const base = `file:///${path.split('/').map(encodeURIComponent).join('/')}`;
    const urls = buffers.map(({ uri }) => new URL(uri, base)).filter(({ protocol }) => protocol === 'file:');
    return [path, ...urls.map(({ pathname }) => decodeURIComponent(pathname.slice(1)).normalize())];
  } catch {
    // The server says what is wrong with it.
    return [path];
  }
}

/** @param {[string, File][]} files */
export const sizeOf = (files) => files.reduce((sum, [, file]) => sum + file.size, 0);

/** In base64, by path. @param {[string, File][]} files */
export async function encode(files) {
  return Object.fromEntries(await Promise.all(files.map(async ([path, file]) => [path, await base64(file)])));
}

/** @param {File} file @returns {Promise<string>} */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    // Browsers refuse a file that has changed since it was chosen.
    reader.onerror = () => reject(refusal(`cannot read ${file.name}; choose the folder again`));
    reader.readAsDataURL(file);
  });
}
