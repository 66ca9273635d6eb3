// A client at a gateway's door, and the issuer that it gets tokens from.

import { createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import WebSocket from 'ws';
import { createAuthority } from './kube-certificates.js';
import { until } from './wait.js';

export const ISSUER = 'https://login.example.com/';
export const JWKS_URL = 'https://issuer:8443/keys';
export const AUDIENCE = 'world';
export const HMAC_SECRET = 'a-secret-of-thirty-two-bytes-or-more';

const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
export const PUBLIC_KEY = publicKey.export({ type: 'spki', format: 'pem' });

const SIGNERS = {
  ES256: (text) => sign('sha256', Buffer.from(text), { key: privateKey, dsaEncoding: 'ieee-p1363' }),
  HS256: (text) => createHmac('sha256', HMAC_SECRET).update(text).digest(),
};

/** A JWT that is good for an hour, unless `claims` say otherwise. */
export function token(alg, claims) {
  const header = alg === 'ES256' ? { alg, kid: 'first' } : { alg };
  const payload = { iss: ISSUER, aud: AUDIENCE, sub: alg, exp: Math.floor(Date.now() / 1000) + 3600, ...claims };
  const text = [header, payload].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${text}.${SIGNERS[alg](text).toString('base64url')}`;
}

/**
 * Serves the public key at `JWKS_URL` until the test `t` ends, or 503 while `isAway` is set on what this resolves to.
 * Its `authority` is the certificate to trust.
 */
export async function startIssuer(t, network) {
  const [address] = network.addHost('issuer');
  const authority = await createAuthority(network.folder());
  const { cert, key } = await authority.issue('issuer', { address });
  const issuer = { isAway: false, authority: authority.text };
  const keys = [{ ...publicKey.export({ format: 'jwk' }), kid: 'first', alg: 'ES256', use: 'sig' }];
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (_, response) =>
    issuer.isAway ? response.writeHead(503).end() : response.end(JSON.stringify({ keys })),
  );
  await once(server.listen(new URL(JWKS_URL).port, address), 'listening');
  t.after(() => server.close().closeAllConnections());
  return issuer;
}

/**
 * Says `hello`, and resolves to `welcome`, the code of a goodbye, or the status that refused the upgrade. The other
 * options are those of `ws`. The connection lasts until the test `t` ends.
 */
export async function logIn(t, url, options) {
  const answer = await greet(t, url, options);
  return answer.status ?? answer.goodbye?.code.replace('ERROR_CODE_', '') ?? Object.keys(answer)[0];
}

/** Logs guests in until the gateway has so many that it sends one to another, and resolves to that redirect. */
export function awaitRedirect(t, url, options) {
  // A login that makes a new guest is never redirected.
  const logInOne = async () => {
    const { welcome } = await greet(t, url, options);
    return welcome ? greet(t, url, { ...options, hello: { token: welcome.token, followsRedirects: true } }) : {};
  };
  const logInSome = () => Promise.all(Array.from({ length: 8 }, logInOne));
  return until('a login is redirected', async () => (await logInSome()).find((it) => it.redirect)?.redirect);
}

/** Resolves to the first message, or to `{ status }`. */
function greet(t, url, { hello = {}, ...options } = {}) {
  const socket = new WebSocket(url, 'marchland.v1.json', options);
  t.after(() => socket.terminate());
  return new Promise((resolve, reject) => {
    socket.on('open', () => socket.send(JSON.stringify({ hello })));
    socket.once('message', (text) => resolve(JSON.parse(text)));
    socket.on('unexpected-response', (_, response) => resolve({ status: response.statusCode }));
    socket.on('error', reject).on('close', () => reject(new Error('The gateway closed without an answer')));
  });
}
