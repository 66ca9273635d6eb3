// The island's heightmap, as a 16-bit grey PNG.

import { crc32, deflateSync } from 'node:zlib';

import { MathUtils } from 'three';

const { sin, cos, exp, hypot } = Math;
const { smoothstep, lerp, inverseLerp } = MathUtils;

/** As in game.toml. */
const METRES = 384;
const [LOWEST, HIGHEST] = [-8, 24];
const SIDE = METRES / 2 + 1;
const VILLAGE_HEIGHT = 4;

/** @type {(x: number, z: number) => number} */
function heightAt(x, z) {
  /** @type {(east: number, south: number, radius: number) => number} */
  const mound = (east, south, radius) => exp(-((hypot(x - east, z - south) / radius) ** 2));
  const hills = 14 * mound(-32, -50, 22) + 7 * mound(-50, 10, 20) + 0.7 * sin(x / 7) * cos(z / 9);
  const land = VILLAGE_HEIGHT + hills - 11 * mound(38, -26, 24);
  const offshore = smoothstep(hypot(x + 14, z + 8) + 7 * sin(x / 17) * cos(z / 21), 55, 100);
  const wild = smoothstep(hypot(x + 6, z + 4), 18, 32);
  return lerp(VILLAGE_HEIGHT, lerp(land, -7, offshore), wild);
}

/** @param {string} type @param {Buffer} data */
function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

export function island() {
  const rows = Array.from({ length: SIDE }, (_, row) => {
    // A row begins with the number of its filter, and 0 is none.
    const bytes = Buffer.alloc(1 + 2 * SIDE);
    for (let column = 0; column < SIDE; column++) {
      const height = heightAt(2 * column - METRES / 2, 2 * row - METRES / 2);
      bytes.writeUInt16BE(Math.round(0xffff * inverseLerp(LOWEST, HIGHEST, height)), 1 + 2 * column);
    }
    return bytes;
  });
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.from([0, 0, SIDE >> 8, SIDE, 0, 0, SIDE >> 8, SIDE, 16, 0, 0, 0, 0])),
    chunk('IDAT', deflateSync(Buffer.concat(rows))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
