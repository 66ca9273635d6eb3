// Picks a game's files out of a folder that the operator has chosen.

import { Refusal } from '../api/client.js';
import { hex, size } from '../ui/format.js';

const MANIFEST = 'game.toml';
const ART_FOLDER = 'assets/';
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
 * The tables, the scripts, the art, whatever the tables name, such as heightmaps, and the buffers of their
 * models. The rest stays here: the folder may also hold a world's data.
 * @param {File[]} chosen
 * @param {Record<string, string>} deployedArt As `GET /game/assets` lists it.
 * @returns {Promise<{files: [path: string, file: File][], unchanged: string[]}>}
 */
export async function gameFiles(chosen, deployedArt) {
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
  const text = (await Promise.all(tables.map(([, file]) => read(file, 'readAsText')))).join('\n').normalize();
  const named = [...visible].filter(
    ([path, { name }]) => TABLES.test(path) || SCRIPT.test(path) || text.includes(name.normalize()),
  );
  const paths = new Set((await Promise.all(named.map(withBuffers))).flat());
  /** @type {[string, File][]} */
  const files = [];
  const unchanged = [];
  for (const [path, file] of visible) {
    const isArt = path.startsWith(ART_FOLDER);
    if (isArt && (await hasHash(file, deployedArt[path.slice(ART_FOLDER.length)]))) unchanged.push(path);
    else if (isArt || paths.has(path)) files.push([path, file]);
  }
  checkSize(files);
  return { files, unchanged };
}

/**
 * Browsers offer no SHA-256 on plain HTTP to another machine, so there all the art is sent.
 * @param {File} file
 * @param {unknown} name The start of a hash, and an ending.
 */
async function hasHash(file, name) {
  if (typeof name !== 'string' || !isSecureContext) return false;
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()));
  return hex(hash).startsWith(name.split('.')[0]);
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
  const base64 = async (/** @type {File} */ file) => (await read(file, 'readAsDataURL')).split(',')[1] ?? '';
  return Object.fromEntries(await Promise.all(files.map(async ([path, file]) => [path, await base64(file)])));
}

/**
 * Unlike `File.text`, `readAsText` takes UTF-16, as the server does.
 * @type {(file: File, method: 'readAsText' | 'readAsDataURL') => Promise<string>}
 */
function read(file, method) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    // Browsers refuse a file that has changed since it was chosen.
    reader.onerror = () => reject(refusal(`cannot read ${file.name}; choose the folder again`));
    reader[method](file);
  });
}
