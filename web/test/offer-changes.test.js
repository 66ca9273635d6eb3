import assert from 'node:assert/strict';
import { test } from 'node:test';

import { OfferChanges } from '../page/hud/offer-changes.js';

const wine = (metadata) => ({ item: 'wine', quantity: 2, instance: '', metadata });

test('a stack that is swapped for one that differs only in metadata is a change', () => {
  const vintage = wine({ year: '1201', vineyard: 'Abbey' });
  const changes = new OfferChanges([vintage]);
  assert.equal(changes.follow([wine({ vineyard: 'Abbey', year: '1201' })], 0), false);
  assert.equal(changes.follow([wine({})], 0), true);
  assert.deepEqual([[...changes.added], changes.withdrawn, changes.isRecent(0)], [[0], [vintage], true]);
});
