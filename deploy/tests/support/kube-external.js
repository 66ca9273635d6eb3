// What the EXTERNAL values name: servers that want TLS, a client certificate and a password, and a collector.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createAuthority } from './kube-certificates.js';

/** With characters that would not survive in a URL. */
export const PASSWORDS = { nats: 'n@ts/pa#1', redis: 'red:s/pa#2', admin: 'sixteen-characters', headers: 'tenant=7' };

/** Starts NATS and Redis, and resolves to the Secrets that let a release in. */
export async function startServers(network) {
  const authority = await createAuthority(network.folder());
  const bus = await authority.issue('bus', { address: network.addHost('bus')[0] });
  const store = await authority.issue('store', { address: network.addHost('store')[0] });
  const client = await authority.issue('client');

  network.start('bus', {
    command: [
      ...['nats-server', '--port', '4223', '--user', 'world', '--pass', PASSWORDS.nats],
      ...['--tlsverify', '--tlscacert', authority.path, '--tlscert', bus.cert, '--tlskey', bus.key],
    ],
  });
  network.start('store', {
    command: [
      ...['redis-server', '--port', '0', '--tls-port', '6380', '--appendonly', 'yes', '--appendfsync', 'always'],
      ...['--tls-ca-cert-file', authority.path, '--tls-cert-file', store.cert, '--tls-key-file', store.key],
      ...['--requirepass', 'another-password', '--user', 'world', 'on', `>${PASSWORDS.redis}`, '~*', '&*', '+@all'],
    ],
  });
  return {
    passwords: PASSWORDS,
    authority: { 'ca.crt': authority.text },
    client: { 'tls.crt': readFileSync(client.cert), 'tls.key': readFileSync(client.key) },
  };
}

/** Resolves to a list that fills with the `{ url, headers, body }` of each export until the test `t` ends. */
export async function startCollector(t, network) {
  const exports = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (body) exports.push({ url: request.url, headers: request.headers, body });
    response.end();
  });
  await once(server.listen(4318, network.addHost('collector')[0]), 'listening');
  t.after(() => server.close().closeAllConnections());
  return exports;
}
