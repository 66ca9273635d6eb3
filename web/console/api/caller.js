// Whose token this tab has. The server enforces its role: the console only leaves out what would be refused.

import { get } from './client.js';

/** @type {{ name: string, role: string }} */
export const caller = { name: '', role: '' };

/** @param {AbortSignal} signal */
export async function identifyCaller(signal) {
  Object.assign(caller, await get(['token'], { signal }));
}

export const isOperator = () => caller.role === 'operator';

/** To kick, ban, mute, teleport and announce. */
export const mayModerate = () => isOperator() || caller.role === 'support';
