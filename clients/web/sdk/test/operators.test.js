import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { startServer } from '../../testing/server.js';
import { until } from '../../testing/wait.js';
import { codec } from '../binary/index.js';
import { operatorOf } from './support/operator.js';
import { amounts, held, join, market, record } from './support/play.js';

for (const [encoding, options] of Object.entries({ JSON: {}, protobuf: { codec } })) {
  describe(`what operators do, in ${encoding}`, { concurrency: true, timeout: 120_000 }, () => {
    let server, operator;
    before(async () => {
      server = await startServer({ game: market });
      operator = operatorOf(server);
    });
    after(() => server.stop());
    const play = (t, more) => join(t, server.url, { ...options, ...more });

    test('a grant waits for room in the bag', async (t) => {
      const ada = await play(t);
      const [notices, waiting] = [record(ada, 'notice'), record(ada, 'waitingItems')];
      await operator.grant(ada.character, { sword: 2 });
      const { type, items } = await ada.until(() => notices[0]);
      assert.deepEqual([type, amounts(items)], ['granted', ['2 sword']]);
      assert.deepEqual([held(ada, 'sword'), amounts(ada.waitingItems)], [1, ['1 sword']]);

      await ada.dropItems(0, 10);
      await ada.until(() => held(ada, 'sword') === 2);
      assert.deepEqual(waiting.map(amounts), [['1 sword'], []]);
    });

    test('an announcement is a line of chat with no speaker', async (t) => {
      const ada = await play(t);
      const lines = record(ada, 'chat');
      await operator.announce('Back soon');
      // The players of the other tests may be heard too.
      const line = await ada.until(() => lines.find(({ text }) => text === 'Back soon'));
      const blank = { speaker: '', name: '', group: '' };
      assert.deepEqual(line, { channel: 'announcement', text: 'Back soon', ...blank });
      await assert.rejects(ada.say('Me too', 'announcement'), TypeError);
    });

    test('a muted player is told why', async (t) => {
      const ada = await play(t);
      await operator.mute(ada.character, 'shouting');
      await until('the mute arrives', () => ada.say('HEY').then(() => false, ({ code }) => code === 'MUTED'));
      await assert.rejects(ada.say('HELLO'), { code: 'MUTED', message: /shouting/ });
    });

    test('a ban closes the client with no try at resuming, and refuses a login', async (t) => {
      const ada = await play(t);
      const statuses = record(ada, 'status');
      const ban = { code: 'BANNED', retryable: false, message: /cheating/ };
      const closed = assert.rejects(ada.until(() => false), ban);
      await Promise.all([closed, operator.ban(ada.character, 'cheating')]);
      assert.deepEqual(statuses, ['closed']);
      await assert.rejects(play(t, { token: ada.token }), ban);
    });
  });
}
