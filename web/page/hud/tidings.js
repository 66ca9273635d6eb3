// Where the player is, and what is amiss: the connection, saving, a stun, death.

import { byId, setShown, setText } from '../dom.js';
import { settlementsOf } from '../scene/ground.js';
import { distanceBetween } from '../maths.js';
import { asTable, asText } from '../values.js';
import { titleOf } from '../words.js';
import { showBanner } from './banner.js';

/** @import { Client } from '../../sdk/src/index.js' */

/** Moving to another gateway takes less than this. */
const BRIEF_OUTAGE_MS = 4000;

export class Tidings {
  #client;
  #place = '';
  #killer = '';
  #statusSince = 0;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    client.on('status', () => (this.#statusSince = performance.now()));
    client.on('scriptEvent', ({ name, data }) => {
      if (name === 'banner') showBanner(asText(asTable(data)?.text));
    });
    client.on('event', ({ kind, subject, other }) => {
      if (kind === 'died' && subject === client.character)
        this.#killer = client.replica.entities.get(other)?.name ?? '';
    });
  }

  /** @param {boolean} isBlind the picture cannot be drawn */
  refresh(isBlind) {
    const { status, own, replica, character } = this.#client;
    document.body.dataset.status = status;
    const warning = this.#warning(isBlind);
    setShown(byId('status'), warning !== '');
    setText(byId('status'), warning);
    // The far chunks may take a while yet, and arrive behind the fog.
    const hasArrived = status !== 'loading' || replica.entities.has(character);
    byId('curtain').classList.toggle('raised', hasArrived);
    if (hasArrived) this.#announcePlace();
    setShown(byId('death'), own.respawnIn !== undefined);
    if (own.respawnIn === undefined) return;
    setText(byId('killer'), this.#killer && `Slain by ${this.#killer}.`);
    setText(byId('respawn'), `You rise again in ${Math.ceil(own.respawnIn)} s, with all that you carry.`);
  }

  /** @param {boolean} isBlind */
  #warning(isBlind) {
    const { status, own } = this.#client;
    if (status === 'resuming') {
      const isOverdue = performance.now() - this.#statusSince > BRIEF_OUTAGE_MS;
      return isOverdue ? 'The server seems to be down. Reconnecting…' : 'Reconnecting…';
    }
    if (own.savingPaused) return 'Saving paused. You can move, but not act, until the world can save again.';
    if (isBlind) return 'The browser has reset its graphics. Waiting for them to come back…';
    return own.stunnedFor > 0 ? 'Stunned' : '';
  }

  #announcePlace() {
    const { zone, own } = this.#client;
    const settlement = settlementsOf(zone).find(
      ({ shape }) => distanceBetween(shape.base, own.position) < shape.radius,
    );
    const place = settlement?.name || titleOf(zone.name);
    if (place === this.#place) return;
    this.#place = place;
    setText(byId('place'), place);
    // A zone has only an id.
    if (settlement?.name) showBanner(place);
  }
}
