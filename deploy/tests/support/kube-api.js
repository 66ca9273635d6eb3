// A real API server. It validates, admits and stores objects, but there is nothing to run them.

import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { createAuthority } from './kube-certificates.js';
import { output } from './programs.js';

/** Resolves to `{ output }`, which runs kubectl or helm against it, with `input` as JSON on standard input. */
export async function startApiServer(network) {
  const home = network.folder();
  const [address] = network.addHost('api');
  const authority = await createAuthority(home);
  const serving = await authority.issue('api', { address });
  const admin = await authority.issue('admin', { group: 'system:masters' });

  network.addHost('etcd');
  network.start('etcd', {
    command: [
      ...['etcd', '--listen-client-urls', 'http://etcd:2379', '--advertise-client-urls', 'http://etcd:2379'],
      ...['--listen-peer-urls', 'http://etcd:2380', '--initial-advertise-peer-urls', 'http://etcd:2380'],
      ...['--initial-cluster', 'default=http://etcd:2380'],
    ],
  });
  const server = network.start('api', {
    command: [
      ...['kube-apiserver', '--etcd-servers', 'http://etcd:2379', '--service-cluster-ip-range', '10.96.0.0/16'],
      ...['--bind-address', address, '--advertise-address', address, '--endpoint-reconciler-type', 'none'],
      ...['--tls-cert-file', serving.cert, '--tls-private-key-file', serving.key, '--client-ca-file', authority.path],
      ...['--service-account-key-file', serving.cert, '--service-account-signing-key-file', serving.key],
      ...['--service-account-issuer', 'test'],
    ],
  });

  const env = { HOME: home, KUBECONFIG: path.join(home, 'kubeconfig') };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server: `https://${address}:6443`, 'certificate-authority': authority.path } }],
    users: [{ name: 'test', user: { 'client-certificate': admin.cert, 'client-key': admin.key } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: 'games' } }],
    'current-context': 'test',
  };
  writeFileSync(env.KUBECONFIG, JSON.stringify(config), { mode: 0o600 });

  const api = { output: (command, input) => output(command, { env, input: JSON.stringify(input) }) };
  await server.until('is ready', () => api.output(['kubectl', 'get', '--raw', '/readyz']));
  return api;
}
