// That the NetworkPolicies let through what the pods are told to reach, and little else.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ofKind, podsOf, portOf, render, selectedBy } from './support/kube-chart.js';
import { allows } from './support/kube-policies.js';
import { EVERYTHING, EXTERNAL, JWT, REPLICAS } from './support/kube-values.js';
import { IDENTIFIERS } from './support/mapping.js';

const USUAL_PORTS = { nats: 4222, tls: 4222, redis: 6379, rediss: 6379, http: 80, https: 443 };
const elsewhere = (namespace) => ({ namespace, labels: {} });
const named = (objects, name) => podsOf(objects).find((pod) => pod.container.name === name);

/** Every `{ from, to, port }` that a variable or an argument names, with Services followed to their pods. */
function connections(objects) {
  return podsOf(objects).flatMap((from) => {
    const { args = [], env = [] } = from.container;
    const values = env.filter(({ name }) => !IDENTIFIERS.includes(name)).map(({ value }) => value ?? '');
    const settings = [...args, ...values].flatMap((text) => text.split(','));
    return settings.flatMap((setting) => {
      const [, scheme, host, written] = setting.match(/^(?:([\w+]+):\/\/)?([a-z][\w.-]*)(?::(\d+))?(?:\/|$)/) ?? [];
      if (!scheme && !written) return [];
      const port = Number(written ?? USUAL_PORTS[scheme]);
      const service = ofKind(objects, 'Service').find((it) => it.metadata.name === host);
      if (!service) return { from, to: elsewhere(host), port };
      const ofItsKind = Object.entries(service.spec.selector).filter(([label]) => !label.endsWith('/pod-name'));
      const to = selectedBy(objects, Object.fromEntries(ofItsKind));
      return { from, to, port: portOf(to, service.spec.ports.find((it) => it.port === port).targetPort) };
    });
  });
}

const restricted = { networkPolicy: EVERYTHING.networkPolicy };
const CASES = {
  'the defaults': [{}, 7],
  'everything on': [EVERYTHING, 10],
  'external servers': [{ ...EXTERNAL, ...restricted }, 10],
  'three of each server': [{ ...REPLICAS, ...restricted }, 15],
  'external Sentinels': [{ ...restricted, redis: { external: { url: 'redis+sentinel://one:26379,two:5000/world' } } }, 9],
  'a JWKS URL': [{ ...JWT, ...restricted }, 7],
  'URLs without ports': [
    {
      ...restricted,
      nats: { external: { url: 'tls://one,tls://two:4223' } },
      redis: { external: { url: 'rediss://store/2' } },
      tracing: { endpoint: 'https://collector/otlp' },
    },
    12,
  ],
};

for (const [name, [values, count]] of Object.entries(CASES)) {
  test(`every named connection is allowed with ${name}`, async () => {
    const objects = await render(values);
    const all = connections(objects);
    assert.equal(all.length, count);
    for (const { from, to, port } of all) {
      assert.ok(allows(objects, from, to, port), `${from.name} cannot reach ${to.name ?? to.namespace}:${port}`);
      assert.ok(allows(objects, from, elsewhere('kube-system'), 53, 'UDP'), `${from.name} cannot look names up`);
    }
  });
}

/** The ports of the release that `from` can reach. */
function reachable(objects, from) {
  return podsOf(objects)
    .flatMap((pod) => (pod.container.ports ?? []).filter((port) => allows(objects, from, pod, port.containerPort)))
    .map((port) => port.containerPort)
    .sort();
}

test('by default, other pods reach only the client and admin ports', async () => {
  const objects = await render();
  const otherRelease = named(await render({}, 'other'), 'zone');
  for (const from of [elsewhere('edge'), otherRelease]) {
    assert.deepEqual(reachable(objects, from), [7800, 7801, 7811, 7821]);
  }
});

test('three servers reach each other, services reach Redis, and other pods reach none', async () => {
  const objects = await render({ ...REPLICAS, ...restricted });
  const expected = { nats: [6222], redis: [26379, 6379], sentinel: [26379, 6379], gateway: [26379, 4222, 6379] };
  for (const [name, ports] of Object.entries(expected)) {
    assert.deepEqual(reachable(objects, named(objects, name)), ports, name);
    assert.ok(allows(objects, named(objects, name), elsewhere('kube-system'), 53, 'UDP'), name);
  }
  assert.deepEqual(reachable(await render(REPLICAS), elsewhere('shop')), [7800, 7801, 7811, 7821]);
});

test('clientsFrom and adminFrom each open only their own ports', async () => {
  const objects = await render(EVERYTHING);
  assert.deepEqual(reachable(objects, elsewhere('edge')), [7800]);
  assert.deepEqual(reachable(objects, elsewhere('monitoring')), [7801, 7811, 7821]);
  assert.deepEqual(reachable(objects, elsewhere('shop')), []);
});

test('restrictEgress closes the ports that nothing names', async () => {
  const open = (objects) => [25, 8443].filter((port) => allows(objects, named(objects, 'zone'), elsewhere('shop'), port));
  assert.deepEqual(open(await render()), [25, 8443]);
  assert.deepEqual(open(await render(EVERYTHING)), [8443]);
});

test("only gateways may reach the issuer's port", async () => {
  const objects = await render({ ...JWT, ...restricted });
  const reaching = podsOf(objects).filter((pod) => allows(objects, pod, elsewhere('login'), 9443));
  assert.deepEqual(
    reaching.map((pod) => pod.container.name),
    ['gateway'],
  );
});
