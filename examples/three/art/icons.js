/** @param {string[]} shapes */
const svg = (...shapes) =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">${shapes.join('')}</svg>\n`;

/** @type {(x: number, y: number, radius: number, fill: string) => string} */
const disc = (x, y, radius, fill) => `<circle cx="${x}" cy="${y}" r="${radius}" fill="${fill}"/>`;

const HEAP = [
  [9, 22],
  [23, 22],
  [16, 11],
];

/** By item. */
export const ICONS = {
  wood: svg(
    ...HEAP.flatMap(([x, y]) => [
      disc(x, y, 7, '#7a5233'),
      disc(x, y, 5, '#e5c08a'),
      disc(x, y, 2, '#c89b5e'),
    ]),
  ),
  berries: svg(
    '<path d="M16 9Q17 0 28 2Q27 10 16 9" fill="#66b34c"/>',
    ...HEAP.flatMap(([x, y]) => [disc(x, y + 2, 6.5, '#e0344b'), disc(x - 2, y, 1.6, '#ffb3bd')]),
  ),
};
