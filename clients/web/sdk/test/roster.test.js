import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import WebSocket from 'ws';

import { BOTH_ARGS, JWT_ARGS, mint } from '../../testing/jwt.js';
import { startProxy } from '../../testing/proxy.js';
import { startServer } from '../../testing/server.js';
import { codec } from '../binary/index.js';
import { attachIdentity, connect, createCharacter, createGuest, deleteCharacter } from '../src/index.js';
import { listCharacters, serverInfo } from '../src/index.js';
import { startImpostor } from './support/impostor.js';
import { sentId, uuid } from './support/messages.js';
import { join, nameOf, yard } from './support/play.js';

const GAME = yard(10).replace('players = { ', 'players = { max_characters = 2, ');
const namesIn = ({ characters }) => characters.map(({ name }) => name);
const endOf = (client) => client.until(() => false);

for (const [encoding, more] of Object.entries({ JSON: {}, protobuf: { codec } })) {
  const options = { WebSocket, ...more };

  describe(`guests in ${encoding}`, { timeout: 120_000 }, () => {
    let server;
    before(async () => (server = await startServer({ game: GAME })));
    after(() => server.stop());
    const create = (given) => createCharacter(server.url, { ...options, ...given });

    test('have a token before they have a character', async () => {
      const { token, characters } = await createGuest(server.url, options);
      assert.deepEqual(characters, []);
      await create({ token, name: 'Early' });
      assert.deepEqual(namesIn(await listCharacters(server.url, { ...options, token })), ['Early']);
      assert.notEqual((await serverInfo(server.url)).world, '');
    });

    test('make, list, choose and delete characters, and play one at a time', async (t) => {
      assert.equal((await serverInfo(server.url)).auth, 'guest');
      const { token } = await create({ name: 'Ada', class: 'Mage' });
      const roster = await create({ token, name: 'Bea' });
      const [ada, bea] = roster.characters;
      assert.deepEqual([ada.name, ada.class, bea.name, roster.maxCharacters], ['Ada', 'Mage', 'Bea', 2]);
      assert.deepEqual((await listCharacters(server.url, { ...options, token })).characters, [ada, bea]);
      await assert.rejects(create({ token, name: 'Cat' }), { code: 'ROSTER_FULL', retryable: false });

      const first = await join(t, server.url, { ...options, token, character: bea.id });
      assert.deepEqual([first.character, nameOf(first)], [bea.id, 'Bea']);
      const second = await join(t, server.url, { ...options, token, character: ada.id });
      await assert.rejects(endOf(first), { code: 'REPLACED' });

      const doomed = { ...options, token, character: ada.id };
      assert.deepEqual(namesIn(await deleteCharacter(server.url, doomed)), ['Bea']);
      await assert.rejects(endOf(second), { code: 'REPLACED' });
      await assert.rejects(deleteCharacter(server.url, doomed), { code: 'NO_SUCH_CHARACTER' });
      await assert.rejects(connect(server.url, doomed), { code: 'NO_SUCH_CHARACTER' });
      assert.deepEqual(namesIn(await create({ name: 'Ada' })), ['Ada']);
    });

    test('cannot attach a JWT where the server takes none', async () => {
      const request = { ...options, token: (await create({})).token, jwt: mint('ada') };
      await assert.rejects(attachIdentity(server.url, request), { code: 'UNSUPPORTED' });
    });

    test('cannot share a name, and get one if they give none', async () => {
      await create({ name: 'Zo\u00eb' });
      await assert.rejects(create({ name: 'ZOE\u0308' }), { code: 'NAME_TAKEN', retryable: false });
      await assert.rejects(connect(server.url, { ...options, name: 'zo\u00eb' }), { code: 'NAME_TAKEN' });
      await assert.rejects(create({ class: 'Bard' }), { code: 'INVALID_CLASS' });
      assert.match(namesIn(await create({}))[0], /^Guest \w+$/);
    });
  });

  describe(`JWTs in ${encoding}`, { timeout: 120_000 }, () => {
    let server;
    before(async () => (server = await startServer({ game: GAME, args: JWT_ARGS })));
    after(() => server.stop());
    const list = (token) => listCharacters(server.url, { ...options, token });

    test('of one subject share its characters, and stay the token through a resume', async (t) => {
      assert.equal((await serverInfo(server.url)).auth, 'jwt');
      const token = mint('ada');
      assert.deepEqual(await list(token), { token, characters: [], maxCharacters: 2 });
      await createCharacter(server.url, { ...options, token, name: 'Ada' });
      assert.deepEqual(namesIn(await list(mint('ada', { seconds: 600 }))), ['Ada']);
      assert.deepEqual(namesIn(await list(mint('bob'))), []);

      const proxy = await startProxy(server.port);
      t.after(() => proxy.stop());
      const ada = await join(t, proxy.url, { ...options, token });
      proxy.cut();
      await ada.until(() => ada.status === 'resuming');
      await ada.ready();
      assert.deepEqual([nameOf(ada), ada.token], ['Ada', token]);
    });

    test('that are wrong, old or absent are refused, and not quoted', async () => {
      const refusals = [
        [mint('ada', { secret: 'another' }), 'INVALID_TOKEN'],
        [mint('ada', { seconds: -3600 }), 'TOKEN_EXPIRED'],
      ];
      for (const [token, code] of refusals) {
        const isDiscreet = (error) =>
          error.code === code && !token.split('.').some((it) => error.stack.includes(it));
        await assert.rejects(list(token), isDiscreet);
        await assert.rejects(connect(server.url, { ...options, token }), isDiscreet);
      }
      await assert.rejects(connect(server.url, options), { code: 'INVALID_TOKEN' });
    });
  });

  describe(`guests and JWTs together in ${encoding}`, { timeout: 120_000 }, () => {
    let server;
    before(async () => (server = await startServer({ game: GAME, args: BOTH_ARGS })));
    after(() => server.stop());
    const create = (given) => createCharacter(server.url, { ...options, ...given });
    const list = (token) => listCharacters(server.url, { ...options, token });
    const attach = (token, jwt) => attachIdentity(server.url, { ...options, token, jwt });

    test('a guest attaches a JWT, and keeps its character', async (t) => {
      assert.equal((await serverInfo(server.url)).auth, 'both');
      const [guest, jwt] = [await join(t, server.url, { ...options, name: 'Ada' }), mint('ada')];
      await create({ token: jwt, name: 'Bea' });
      const roster = await attach(guest.token, jwt);
      assert.deepEqual([roster.token, namesIn(roster)], [jwt, ['Bea', 'Ada']]);
      await assert.rejects(endOf(guest), { code: 'INVALID_TOKEN' });
      await assert.rejects(list(guest.token), { code: 'INVALID_TOKEN' });
      const ada = await join(t, server.url, { ...options, token: roster.token, character: guest.character });
      assert.equal(nameOf(ada), 'Ada');
    });

    test('a guest whose JWT is refused stays a guest', async () => {
      const [{ token }, full] = [await create({ name: 'Cy' }), mint('full')];
      for (const name of ['Di', 'Ed']) await create({ token: full, name });
      await assert.rejects(attach(token, full), { code: 'ROSTER_FULL' });
      await assert.rejects(attach(token, mint('cy', { seconds: -3600 })), { code: 'TOKEN_EXPIRED' });
      for (const jwt of ['', mint('cy', { secret: 'another' })]) {
        await assert.rejects(attach(token, jwt), { code: 'INVALID_TOKEN' });
      }
      await assert.rejects(attach(token), /jwt must be a string/);
      assert.deepEqual(namesIn(await list(token)), ['Cy']);
    });
  });
}

describe('a roster request to several gateways', { timeout: 120_000 }, () => {
  const goodbye = (code) => (_, send) => send({ goodbye: { code: `ERROR_CODE_${code}`, retryable: true } });
  const hangUp = (_, __, socket) => socket.terminate();
  const answer = (_, send) => send({ roster: { characters: [{ id: sentId(1), name: 'Ada' }] } });
  const options = { WebSocket, token: 'secret', character: uuid(1), jwt: 'a.b.c' };

  async function gateways(t, greet) {
    return [(await startImpostor(t, { greet })).url, (await startImpostor(t, { greet: answer })).url];
  }

  test('goes on to the next if nothing can have changed', async (t) => {
    for (const greet of [undefined, goodbye('FULL'), goodbye('LIMIT_EXCEEDED')]) {
      assert.deepEqual(namesIn(await createCharacter(await gateways(t, greet), options)), ['Ada']);
    }
    assert.deepEqual(namesIn(await listCharacters(await gateways(t, hangUp), options)), ['Ada']);
  });

  test('is not repeated if it may have made a change', async (t) => {
    for (const greet of [hangUp, goodbye('UNAVAILABLE')]) {
      for (const change of [createCharacter, deleteCharacter, attachIdentity]) {
        const failure = { retryable: false, message: /may or may not/ };
        await assert.rejects(change(await gateways(t, greet), options), failure);
      }
    }
  });

  test('names a bad argument, and does not quote what may be a token', async (t) => {
    const urls = await gateways(t, answer);
    await assert.rejects(listCharacters(urls), /token must be a string/);
    const swapped = { WebSocket, token: uuid(1), character: 'secret' };
    await assert.rejects(deleteCharacter(urls, swapped), /character must be .* UUID string$/);
  });
});
