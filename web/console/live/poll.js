import { Refusal } from '../api/client.js';

const alarms = new EventTarget();
/** Counts calls of `pollNow`, so that one which comes during a request is not lost. */
let nudges = 0;

document.addEventListener('visibilitychange', pollNow);

/** Has every poll go again as soon as it can, as after an action. */
export function pollNow() {
  nudges++;
  alarms.dispatchEvent(new Event('ring'));
}

/**
 * Starts `work` every `intervalMs`, but never twice at once, and not while the page is hidden.
 * @param {AbortSignal} signal
 * @param {number} intervalMs
 * @param {() => Promise<void>} work
 * @param {(refusal: Refusal) => void} onFailure
 */
export async function poll(signal, intervalMs, work, onFailure) {
  while (!signal.aborted) {
    const [due, nudgesBefore] = [performance.now() + intervalMs, nudges];
    if (!document.hidden) await work().catch((cause) => signal.aborted || onFailure(Refusal.from(cause)));
    if (nudges === nudgesBefore) await rest(due - performance.now());
  }
}

/** @param {number} ms @returns {Promise<void>} */
function rest(ms) {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, ms);
    alarms.addEventListener('ring', wake);
    function wake() {
      clearTimeout(timer);
      alarms.removeEventListener('ring', wake);
      resolve();
    }
  });
}
