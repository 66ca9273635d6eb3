export { connect } from './connect.js';
export { MarchlandError } from './error.js';
export { serverInfo } from './net/info.js';
export { attachIdentity, createCharacter, createGuest, deleteCharacter, listCharacters } from './roster.js';
export { EntityRef, Vector } from './values.js';
export * from './types.js';

/** @typedef {import('./client.js').Client} Client */
/** @typedef {import('./error.js').ErrorCode} ErrorCode */
