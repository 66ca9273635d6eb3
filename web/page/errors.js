import { MarchlandError } from '../sdk/src/index.js';

/** @type {(error: unknown, ...codes: string[]) => error is MarchlandError} */
export const hasCode = (error, ...codes) => error instanceof MarchlandError && codes.includes(error.code);
