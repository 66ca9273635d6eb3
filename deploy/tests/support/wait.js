import { setTimeout as pause } from 'node:timers/promises';

/** Thrown by a condition that can no longer come true, so that nobody waits for it. */
export class Hopeless extends Error {}

/** Resolves to the first truthy value of `condition`. An error counts as "not yet", and the last is reported. */
export async function until(what, condition, { timeout = 60_000 } = {}) {
  const deadline = performance.now() + timeout;
  let cause;
  do {
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      if (error instanceof Hopeless) throw error;
      cause = error;
    }
    await pause(200);
  } while (performance.now() < deadline);
  throw new Error(`Waited ${timeout / 1000} s until ${what}${cause ? `: ${cause.message}` : ''}`, { cause });
}
