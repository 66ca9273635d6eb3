import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import WebSocket from 'ws';

import { startProxy } from '../../testing/proxy.js';
import { startServer } from '../../testing/server.js';
import { connect, serverInfo } from '../src/index.js';
import { addressOf } from '../src/net/address.js';
import { startImpostor } from './support/impostor.js';
import { flatChunk, WELCOME } from './support/messages.js';
import { join, record, yard } from './support/play.js';

const logIn = (url, options) => connect(url, { WebSocket, resumeFor: 0, ...options });
const welcomeWith = (message) => (_, send) => [{ welcome: WELCOME }, message].forEach(send);

describe('connecting', { timeout: 120_000 }, () => {
  test('a real server that is down, of another version or full says so', async (t) => {
    const server = await startServer({ game: yard(10), args: ['--max-connections', '1'] });
    t.after(() => server.stop());
    const down = await startProxy(server.port);
    t.after(() => down.stop());
    down.refuse(true);

    await assert.rejects(logIn(down.url), { code: 'UNREACHABLE', retryable: true });
    await assert.rejects(serverInfo(down.url), { code: 'UNREACHABLE' });
    const newer = { subprotocol: 'marchland.v2', encode: JSON.stringify, decode: JSON.parse };
    await assert.rejects(logIn(server.url, { codec: newer }), { code: 'WRONG_VERSION', retryable: false });
    await join(t, [down.url, server.url]);
    await assert.rejects(logIn(server.url), { code: 'FULL', retryable: true, retryAfter: 5 });
  });

  test('a bad login is refused with its code', async (t) => {
    const server = await startServer({ game: yard(10) });
    t.after(() => server.stop());
    await assert.rejects(logIn(server.url, { name: 'A'.repeat(200) }), { code: 'INVALID_NAME' });
    await assert.rejects(logIn(server.url, { class: 'Bard' }), { code: 'INVALID_CLASS' });
    await assert.rejects(logIn(server.url, { token: 'forged' }), { code: 'INVALID_TOKEN', retryable: false });
  });

  test('a gateway that takes no WebSocket is asked why', async (t) => {
    const answers = {
      WRONG_VERSION: { subprotocols: ['marchland.v2.json'], ready: true },
      ORIGIN_REFUSED: { subprotocols: ['marchland.v1.json'], originRefused: true },
      UNAVAILABLE: { subprotocols: ['marchland.v1.json'] },
      UNREACHABLE: undefined,
    };
    for (const [code, info] of Object.entries(answers)) {
      await assert.rejects(logIn((await startImpostor(t, { info })).url), { code });
    }
  });

  test('what comes with the welcome reaches listeners that are added after connecting', async (t) => {
    const first = { update: { tick: '1', ready: true }, view: { statics: [flatChunk(1)] } };
    const { url } = await startImpostor(t, { greet: welcomeWith(first) });
    const client = await logIn(url);
    const chunks = record(client, 'chunkEnter');
    await client.ready();
    await client.leave();
    assert.equal(chunks.length, 1);
  });

  test('a message that breaks the protocol closes the client with BAD_MESSAGE', async (t) => {
    const broken = [
      '{', '[]', Buffer.from('{}'), { update: { tick: 'soon' } }, { welcome: WELCOME },
      { update: {}, view: { dropped: [1] } },
    ];
    for (const message of broken) {
      const { url } = await startImpostor(t, { greet: welcomeWith(message) });
      await assert.rejects((await logIn(url)).ready(), { code: 'BAD_MESSAGE' });
    }
    for (const message of [{ update: {} }, { welcome: { ...WELCOME, tickRate: 0 } }]) {
      const { url } = await startImpostor(t, { greet: (_, send) => send(message) });
      await assert.rejects(logIn(url), { code: 'BAD_MESSAGE' });
    }
  });

  test('a resume waits for as long as the goodbye asks', async (t) => {
    const hellos = [];
    const goodbye = { code: 'ERROR_CODE_SHUTTING_DOWN', retryable: true, retryAfter: 0.4 };
    function greet({ resumeToken }, send) {
      hellos.push({ resumeToken, at: performance.now() });
      send({ welcome: WELCOME });
      send(resumeToken ? { update: { ready: true } } : { goodbye });
    }
    await join(t, (await startImpostor(t, { greet })).url);
    assert.equal(hellos[1].resumeToken, 'resume');
    assert.ok(hellos[1].at - hellos[0].at > 390);
  });

  test('a session that has outlived its resume token closes with TOKEN_EXPIRED', async (t) => {
    const server = await startServer({ game: yard(10), args: ['--resume-lifetime', '1s'] });
    t.after(() => server.stop());
    const proxy = await startProxy(server.port);
    t.after(() => proxy.stop());
    const ada = await join(t, proxy.url);
    const { tick } = ada;
    await ada.until(() => ada.tick > tick + 25);
    proxy.cut();
    await assert.rejects(ada.until(() => false), { code: 'TOKEN_EXPIRED', retryable: false });
  });

  test('a signal gives up connecting', async (t) => {
    const attempt = new AbortController();
    const { url } = await startImpostor(t, { greet: () => attempt.abort() });
    await assert.rejects(logIn(url, { signal: attempt.signal }), { name: 'AbortError' });
  });

  test('bad options say what to do', async (t) => {
    const { url } = await startImpostor(t, {});
    await assert.rejects(logIn(url, { WebSocket: null }), /--experimental-websocket/);
    await assert.rejects(logIn('localhost:7800'), /url must be an http\(s\) or ws\(s\) address/);
    await assert.rejects(logIn([]), /at least one gateway/);
    await assert.rejects(logIn(url, { name: 7 }), /name must be a string, not 7/);
    await assert.rejects(logIn(url, { resumeFor: -1 }), /resumeFor must be/);
  });

  test('an address is a base or a socket', () => {
    const socketOf = (url) => addressOf(url).socket;
    assert.equal(socketOf('http://example.test:7800/?name=Ada#top'), 'ws://example.test:7800/ws');
    assert.equal(socketOf('ws://example.test'), 'ws://example.test/ws');
    assert.equal(socketOf('wss://example.test/door?key=1'), 'wss://example.test/door?key=1');
    assert.deepEqual(addressOf('https://example.test/game'), {
      socket: 'wss://example.test/game/ws',
      info: 'https://example.test/game/info',
    });
  });
});
