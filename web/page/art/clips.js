// Which of a file's animations the page plays, and what they say at a given time.

import { clamp, lerp } from '../maths.js';
import { limit } from './source.js';

/** @import { GltfAnimation } from './schema.js' */
/** @import { Source } from './source.js' */

/** @typedef {{node: number, path: string, times: Float32Array, at: (time: number) => number[]}} Track */
/** @typedef {{name: string, start: number, seconds: number, tracks: Track[]}} Take */

/** The page's clips, each with the words that a file may have for it, the best first. */
const WORDS = {
  idle: ['idle', 'stand', 'standing'],
  walk: ['walk', 'walking'],
  run: ['run', 'running', 'sprint', 'gallop'],
  air: ['air', 'jump', 'jumping', 'fall', 'falling'],
  swim: ['swim', 'swimming'],
  fly: ['fly', 'flying'],
  sneak: ['sneak', 'sneaking'],
  harvest: ['harvest', 'harvesting', 'gather'],
  attack: ['attack', 'attacking'],
  cast: ['cast', 'casting'],
  defend: ['defend', 'block', 'blocking'],
  stunned: ['stunned', 'stun'],
  dead: ['dead', 'death', 'die', 'dying'],
  ride: ['ride', 'riding', 'sit', 'sitting'],
  open: ['open', 'opening'],
};

/** @type {Record<string, number | undefined>} */
const WIDTHS = { translation: 3, rotation: 4, scale: 3 };
const MAX_CHANNELS = 10_000;

/** `Armature|mixamo.com|FastRun.001` has `fast` and `run` among them. @param {GltfAnimation} animation */
const wordsOf = ({ name = '' }) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);

/** @param {Source} source @returns {Take[]} */
export function takesOf(source) {
  const named = (source.gltf.animations ?? []).map((animation) => ({ animation, words: wordsOf(animation) }));
  const chosen = Object.entries(WORDS).flatMap(([name, wanted]) => {
    const matches = wanted.flatMap((word) => named.filter(({ words }) => words.includes(word)));
    // So `Walking` comes before `Walk_Backwards`.
    const [found] = matches.sort((a, b) => a.words.length - b.words.length);
    return found ? [takeOf(source, name, found.animation)] : [];
  });
  return chosen.length === 0 && named.length === 1 ? [takeOf(source, 'idle', named[0].animation)] : chosen;
}

/** @type {(source: Source, name: string, animation: GltfAnimation) => Take} */
function takeOf(source, name, { channels, samplers }) {
  limit(channels.length, MAX_CHANNELS, 'channels in a clip');
  const tracks = channels.flatMap(({ sampler, target: { node, path } }) => {
    const width = WIDTHS[path];
    if (node === undefined || !width) return [];
    const { input, output, interpolation } = samplers[sampler];
    const times = source.numbers(input);
    return [{ node, path, times, at: curve(times, source.numbers(output), width, interpolation) }];
  });
  const start = tracks.reduce((least, { times }) => Math.min(least, times[0]), Infinity);
  const end = tracks.reduce((most, { times }) => Math.max(most, times[times.length - 1]), 0);
  return { name, start, seconds: Math.max(end - start, 0), tracks };
}

/**
 * @type {(times: Float32Array, values: Float32Array, width: number, interpolation?: string)
 *   => Track['at']}
 */
function curve(times, values, width, interpolation) {
  /** @param {number} index */
  const value = (index) => [...values.subarray(index * width, (index + 1) * width)];
  return (time) => {
    let [key, next] = [0, times.length - 1];
    while (next - key > 1) {
      const middle = (key + next) >> 1;
      if (times[middle] <= time) key = middle;
      else next = middle;
    }
    const span = times[next] - times[key];
    const share = span > 0 ? clamp((time - times[key]) / span, 0, 1) : 0;
    if (interpolation === 'STEP') return value(share < 1 ? key : next);
    // A spline's key is three values: the tangent in, the value and the tangent out.
    if (interpolation === 'CUBICSPLINE')
      return hermite([3 * key + 1, 3 * key + 2, 3 * next, 3 * next + 1].map(value), span, share);
    const [from, to] = [value(key), value(next)];
    return width === 4 ? slerp(from, to, share) : from.map((it, axis) => lerp(it, to[axis], share));
  };
}

/** @type {(points: number[][], span: number, share: number) => number[]} */
const hermite = ([from, leaving, arriving, to], span, t) =>
  from.map(
    (it, axis) =>
      lerp(it, to[axis], t * t * (3 - 2 * t)) +
      span * t * (1 - t) * ((1 - t) * leaving[axis] - t * arriving[axis]),
  );

/**
 * The shorter way round. The result need not be 1 long.
 * @type {(from: number[], to: number[], share: number) => number[]}
 */
function slerp(from, to, share) {
  const cosine = from.reduce((sum, it, axis) => sum + it * to[axis], 0);
  const angle = Math.acos(Math.min(Math.abs(cosine), 0.99999));
  const [kept, taken] = [Math.sin((1 - share) * angle), Math.sin(share * angle) * (cosine < 0 ? -1 : 1)];
  return from.map((it, axis) => kept * it + taken * to[axis]);
}
