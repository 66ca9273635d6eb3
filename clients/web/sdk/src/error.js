export const SERVER_CODES = /** @type {const} */ ([
  'UNSPECIFIED', 'MALFORMED', 'OUT_OF_ORDER', 'INVALID_TOKEN', 'INVALID_NAME', 'INVALID_CLASS', 'UNAVAILABLE',
  'REPLACED', 'STALE', 'TOO_SLOW', 'LIMIT_EXCEEDED', 'SHUTTING_DOWN', 'FULL', 'UNSUPPORTED', 'NO_SUCH_TARGET',
  'TOO_FAR', 'DEAD', 'INVALID_SLOT', 'INVALID_QUANTITY', 'BAG_FULL', 'NOT_USABLE', 'DEPLETED',
  'NOT_HARVESTING', 'BUSY', 'COOLING_DOWN', 'NOT_ENOUGH_MANA', 'NO_LINE_OF_SIGHT', 'STUNNED',
  'INVALID_TARGET', 'INVALID_TEXT', 'KICKED', 'REFUSED', 'SCRIPT_FAILED', 'INVALID_VALUE', 'NAME_TAKEN',
  'NO_SUCH_CHARACTER', 'ROSTER_FULL', 'TOKEN_EXPIRED', 'BANNED', 'MUTED', 'NOT_TRADING', 'TRADE_CHANGED',
  'TRADE_FULL', 'UNKNOWN_ABILITY', 'NOT_ENOUGH_RESOURCE', 'INTERRUPTED', 'NOT_CASTING',
  'NOT_EQUIPPABLE', 'NOT_OPEN', 'CONTAINER_FULL', 'NOT_IN_GROUP',
]);

/** @typedef {'UNREACHABLE' | 'WRONG_VERSION' | 'ORIGIN_REFUSED' | 'BAD_MESSAGE' | 'CLOSED'} ClientErrorCode */
/** @typedef {typeof SERVER_CODES[number] | ClientErrorCode} ErrorCode */

/** Why a command was refused, or a connection ended or could not be made. */
export class MarchlandError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   * @param {{retryable?: boolean, retryAfter?: number, cause?: unknown}} [details]
   */
  constructor(code, message, { retryable = false, retryAfter = 0, cause } = {}) {
    super(message, cause === undefined ? {} : { cause });
    this.name = 'MarchlandError';
    /** Stable, unlike the message. */
    this.code = code;
    /** The same request may succeed later with nothing changed. */
    this.retryable = retryable;
    /** Seconds to wait before that; 0 if the server has no advice. */
    this.retryAfter = retryAfter;
  }
}

/** @param {unknown} cause What went wrong while a message was read or applied. */
export function badMessage(cause) {
  const reason = cause instanceof Error ? cause.message : cause;
  return new MarchlandError('BAD_MESSAGE', `the server broke the protocol: ${reason}`, { cause });
}

/**
 * @param {string} message
 * @param {unknown} [cause]
 */
export function unreachable(message, cause) {
  return new MarchlandError('UNREACHABLE', message, { retryable: true, cause });
}
