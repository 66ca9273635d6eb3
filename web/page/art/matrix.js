/** @typedef {number[]} Matrix An affine transform: three rows of four. */
/** @typedef {ArrayLike<number>} Vector */

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];

/** From glTF's four columns of four. @param {Vector} columns */
export const fromColumns = (columns) => IDENTITY.map((_, at) => columns[4 * (at % 4) + (at >> 2)]);

/** @type {(parts: {translation?: number[], rotation?: number[], scale?: number[]}) => Matrix} */
export function compose({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  const [x, y, z, w] = rotation;
  const [across, up, along] = scale;
  // This makes the quaternion 1 long.
  const s = 2 / (x * x + y * y + z * z + w * w);
  return [
    across * (1 - s * (y * y + z * z)), up * s * (x * y - z * w), along * s * (x * z + y * w), translation[0],
    across * s * (x * y + z * w), up * (1 - s * (x * x + z * z)), along * s * (y * z - x * w), translation[1],
    across * s * (x * z - y * w), up * s * (y * z + x * w), along * (1 - s * (x * x + y * y)), translation[2],
  ];
}

/** @type {(outer: Matrix, inner: Matrix) => Matrix} */
export function multiply(outer, inner) {
  return IDENTITY.map((_, at) => {
    const column = at % 4;
    return dot(outer, at - column, inner[column], inner[4 + column], inner[8 + column], Number(column === 3));
  });
}

/**
 * One coordinate of a transformed point, whose `w` is 1, or direction. The matrix's row begins at `row`.
 * @type {(matrix: Vector, row: number, x: number, y: number, z: number, w: number) => number}
 */
export const dot = (matrix, row, x, y, z, w) =>
  matrix[row] * x + matrix[row + 1] * y + matrix[row + 2] * z + matrix[row + 3] * w;

/** What transforms normals, but for their length, and whether the matrix mirrors. @param {Matrix} matrix */
export function normalsOf(matrix) {
  /** @type {(row: number, column: number) => number} */
  const get = (row, column) => matrix[4 * (row % 3) + (column % 3)];
  const cofactors = IDENTITY.map((_, at) => {
    const [row, column] = [(at >> 2) + 1, (at % 4) + 1];
    return get(row, column) * get(row + 1, column + 1) - get(row, column + 1) * get(row + 1, column);
  });
  const mirrors = dot(cofactors, 0, matrix[0], matrix[1], matrix[2], 0) < 0;
  return { normals: mirrors ? cofactors.map((it) => -it) : cofactors, mirrors };
}
