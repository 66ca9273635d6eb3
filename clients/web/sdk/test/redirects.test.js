import assert from 'node:assert/strict';
import { once } from 'node:events';
import { describe, test } from 'node:test';

import WebSocket from 'ws';

import { until } from '../../testing/wait.js';
import { connect } from '../src/index.js';
import { serverMessage } from '../src/wire/server.js';
import { ENCODINGS } from './support/encodings.js';
import { startImpostor } from './support/impostor.js';
import {
  assertNear, eastwards, flatChunk, namesOf, newSession, occupant, readWelcome, standing, uuid, WELCOME, ZONE,
} from './support/messages.js';
import { record } from './support/play.js';

/** A whole view, in which entity 2 is `x` metres east. Each connection has its own keys. */
const viewOf = (key, x = 0) => ({ statics: [flatChunk(key)], snapshots: [{ key, occupants: [occupant(0, 2, x)] }] });
const saying = (text) => ({ chat: [{ text }], scriptEvents: [{ name: text }] });
const heardIn = (reports) =>
  reports.filter(([name]) => name === 'chat' || name === 'scriptEvent').map(([, it]) => it.text || it.name);

/** A session that has shown tick 10, and has then been welcomed by another gateway. */
function movingSession() {
  const { session, tell, entity } = newSession();
  tell({ tick: 10, ready: true, view: viewOf(1), own: standing(0) });
  session.move(readWelcome());
  const trail = ({ view, ...update }) => session.handleTrailing(update.tick / 10, serverMessage({ update, view }));
  return { session, tell, trail, entity };
}

test('the old view moves on until the new is ready and later, and the swap does not show', () => {
  const { session, tell, trail, entity } = movingSession();
  const walker = entity(2);
  assert.deepEqual(namesOf(tell({ tick: 11, view: viewOf(7, 1), own: standing(3), ...saying('a') })), ['own', 'correction']);
  assert.deepEqual([session.tick, session.own.position.x, walker.position.x], [10, 3, 0]);

  const old = trail({ tick: 11, view: { motion: eastwards(1, 1) }, own: standing(9), ...saying('a') });
  assert.deepEqual([namesOf(old), session.tick, session.own.position.x], [['update', 'scriptEvent', 'chat'], 11, 3]);
  trail({ tick: 12, view: { motion: eastwards(1, 1) }, ...saying('b') });
  assert.deepEqual(tell({ tick: 12, ready: true, view: { motion: eastwards(7, 1) }, ...saying('b') }), []);

  assert.deepEqual(namesOf(tell({ tick: 13, view: { motion: eastwards(7, 1) } })), ['update']);
  assert.deepEqual([session.status, session.tick, session.isCatchingUp], ['ready', 13, false]);
  assert.equal(entity(2), walker);
  assertNear(session.interpolator.poseOf(walker, 1.35).position.x, 2.5, 0.1);
});

test('what only the new connection has told is heard at the swap', () => {
  const { tell, trail } = movingSession();
  const reports = [
    tell({ tick: 11, view: viewOf(7), ...saying('a') }),
    tell({ tick: 12, ...saying('b') }),
    trail({ tick: 11, ...saying('a') }),
    tell({ tick: 13, ready: true, ...saying('c') }),
  ];
  assert.deepEqual(reports.map(heardIn), [[], [], ['a', 'a'], ['b', 'b', 'c', 'c']]);
});

test('the view stands still once the old connection has brought a zone or rules', () => {
  const cellar = { ...ZONE, name: 'cellar' };
  for (const news of [{ zone: cellar }, { rules: { movement: WELCOME.movement } }]) {
    const { session, tell, trail } = movingSession();
    assert.deepEqual([trail({ tick: 11, ...news }), trail({ tick: 12, view: viewOf(1) })], [[], []]);
    tell({ tick: 12, ...news });
    assert.deepEqual([session.tick, session.status], [10, 'ready']);
    assert.equal(namesOf(tell({ tick: 13, ready: true, view: viewOf(7) })).includes('zone'), 'zone' in news);
    assert.deepEqual([session.tick, session.status], [13, 'ready']);
  }
});

/** `next` resolves with the next connection that has said hello. */
async function startGateway(t, { encode, decode }) {
  const calls = [];
  function greet(hello, _send, socket) {
    const heard = [];
    socket.on('message', (data) => heard.push(decode(data)));
    calls.push({
      hello,
      socket,
      closed: once(socket, 'close').then(([code]) => code),
      send: (...messages) => messages.forEach((message) => socket.send(encode(message))),
      commands: () => heard.flatMap((it) => it.commands ?? []).map(({ number }) => number),
    });
  }
  return { ...(await startImpostor(t, { greet, decode })), calls, next: () => until('a hello', () => calls.shift()) };
}

const RESUME = { resumeToken: 'resume', followsRedirects: true };
const GREETING = [
  { welcome: { ...WELCOME, token: '', catalogue: { assets: { 'wolf.gltf': 'abc.gltf' } } } },
  { update: { tick: '10', ready: true }, view: viewOf(1) },
];
const FULL = { goodbye: { code: 'ERROR_CODE_FULL' } };

for (const [name, { codec, ...encoding }] of Object.entries(ENCODINGS)) {
  describe(`in ${name}`, { timeout: 120_000 }, () => {
    /** The first gateway has heard the hello. */
    async function logIn(t, options) {
      const [first, second] = [await startGateway(t, encoding), await startGateway(t, encoding)];
      const connecting = connect(options?.url?.(first) ?? first.url, { codec, WebSocket: options?.WebSocket ?? WebSocket });
      connecting.then((client) => t.after(() => client.leave()), () => {});
      return { first, second, connecting, old: await first.next() };
    }

    /** The second gateway has heard the hello of a client that plays on the first. */
    async function redirectInPlay(t) {
      const { first, second, connecting, old } = await logIn(t);
      old.send(...GREETING);
      const client = await connecting;
      await client.ready();
      const statuses = record(client, 'status');
      old.send({ redirect: { url: second.url } });
      return { first, second, client, statuses, old, fresh: await second.next() };
    }

    const redirectTo = (url) => ({ redirect: { url, resumeToken: 'resume', token: 'guest' } });

    test('a login goes on where it is sent, and keeps its token and the URLs of assets', async (t) => {
      const { first, second, connecting, old } = await logIn(t);
      old.send(redirectTo(second.url));
      const fresh = await second.next();
      assert.deepEqual([old.hello.followsRedirects, fresh.hello], [true, RESUME]);
      fresh.send(...GREETING);
      const client = await connecting;
      assert.deepEqual([client.token, client.assetUrl('wolf.gltf')], ['guest', `${first.httpUrl}assets/abc.gltf`]);
    });

    test('a login goes on where it was, if the other gateway refuses, redirects or is no WebSocket', async (t) => {
      for (const answer of [FULL, redirectTo('ws://127.0.0.1/ws'), undefined]) {
        const { first, second, connecting, old } = await logIn(t);
        old.send(redirectTo(answer ? second.url : second.httpUrl));
        if (answer) (await second.next()).send(answer);
        const again = await first.next();
        again.send(...GREETING);
        assert.deepEqual([again.hello, (await connecting).token, second.calls], [RESUME, 'guest', []]);
      }
    });

    test('it does not go from wss to ws', async (t) => {
      const dialled = [];
      class Unencrypted extends WebSocket {
        constructor(url, protocols) {
          super(url.replace('wss:', 'ws:'), protocols);
          dialled.push(url.split(':')[0]);
        }
      }
      const options = { url: ({ url }) => url.replace('ws:', 'wss:'), WebSocket: Unencrypted };
      const { first, second, connecting, old } = await logIn(t, options);
      old.send(redirectTo(second.url));
      (await first.next()).send(...GREETING);
      await connecting;
      assert.deepEqual(dialled, ['wss', 'wss']);
    });

    test('in play, commands change connection at the welcome, and the old is dropped at ready', async (t) => {
      const { client, statuses, old, fresh } = await redirectInPlay(t);
      const [ticks, left] = [record(client, 'tick'), record(client, 'leave')];
      const answers = [client.cancelCast()];
      await until('the old gateway has it', () => old.commands().length > 0);
      fresh.send(GREETING[0], { update: { tick: '11' }, view: viewOf(7) });
      await until('it is sent again', () => fresh.commands().length > 0);
      answers.push(client.cancelCast());
      old.send({ update: { tick: '11' }, view: { motion: eastwards(1, 1) } });
      await client.until(() => client.replica.entities.get(uuid(2)).position.x === 1);
      await until('the new gateway has both', () => fresh.commands().length > 1);

      const notices = ['1', '2'].map((number) => ({ number, result: { command: number } }));
      fresh.send({ update: { tick: '12', ready: true, notices } });
      await Promise.all([...answers, old.closed]);
      assert.deepEqual([fresh.hello, old.commands(), fresh.commands()], [RESUME, ['1'], ['1', '2']]);
      assert.deepEqual([ticks, statuses, left], [[11, 12], [], []]);
    });

    test('it stays if the other gateway refuses, and follows a later redirect', async (t) => {
      const { second, client, statuses, old, fresh } = await redirectInPlay(t);
      fresh.send(FULL);
      await fresh.closed;
      old.send({ update: { tick: '11' } }, { redirect: { url: second.url } });
      (await second.next()).send(GREETING[0], { update: { tick: '12', ready: true } });
      await client.until(() => client.tick === 12);
      assert.deepEqual(statuses, []);
    });

    test('the old connection may die after the welcome', async (t) => {
      const { client, statuses, old, fresh } = await redirectInPlay(t);
      fresh.send(GREETING[0], { update: { tick: '11', own: standing(3) } });
      await client.until(() => client.own.position.x === 3);
      old.send(FULL);
      await old.closed;
      fresh.send({ update: { tick: '12', ready: true } });
      await client.until(() => client.tick === 12);
      assert.deepEqual(statuses, []);
    });

    test('if the connection in use dies, the other is dropped, and it resumes where it logged in', async (t) => {
      for (const isWelcomed of [false, true]) {
        const { first, client, statuses, old, fresh } = await redirectInPlay(t);
        if (isWelcomed) fresh.send(GREETING[0]);
        (isWelcomed ? fresh : old).socket.close();
        await Promise.all([old.closed, fresh.closed]);
        (await first.next()).send(...GREETING);
        await client.ready();
        assert.deepEqual(statuses, ['resuming', 'ready']);
      }
    });

    test('leaving during a redirect is said to the gateway that has the session', async (t) => {
      for (const answer of [GREETING[0], FULL]) {
        const { client, old, fresh } = await redirectInPlay(t);
        const leaving = client.leave();
        fresh.send(answer);
        await fresh.closed;
        if (answer === FULL) old.send({ update: { tick: '11' } });
        await leaving;
        assert.equal(await (answer === FULL ? old : fresh).closed, 1000);
        await old.closed;
      }
    });
  });
}
