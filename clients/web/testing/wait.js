import { setTimeout as pause } from 'node:timers/promises';

/** Resolves with the first truthy value of `condition`. The timeout only ends a test that has failed. */
export async function until(what, condition, { timeout = 60_000 } = {}) {
  const deadline = performance.now() + timeout;
  do {
    const value = await condition();
    if (value) return value;
    await pause(20);
  } while (performance.now() < deadline);
  throw new Error(`Waited ${timeout / 1000} s until ${what}`);
}
