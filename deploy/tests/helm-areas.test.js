// Gateways by area: what the chart renders for them, and that clients get where they are sent.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { test } from 'node:test';
import { awaitRedirect, logIn } from './support/door.js';
import { find, ofKind, podsOf, render, selectedBy } from './support/kube-chart.js';
import { allows } from './support/kube-policies.js';
import { Release } from './support/kube-release.js';
import { byArea, EVERYTHING } from './support/kube-values.js';
import { scrape, total } from './support/metrics.js';
import { Network } from './support/network.js';

const gatewayOf = (objects) => podsOf(objects).find((pod) => pod.container.name === 'gateway');
const urlOf = (objects) => gatewayOf(objects).container.env.find((it) => it.name === 'MARCHLAND_PUBLIC_URL')?.value;

/** The Ingress's paths, each with its Service's name. */
const routesOf = (objects) =>
  ofKind(objects, 'Ingress')[0].spec.rules[0].http.paths.map(({ path, backend }) => [path, backend.service.name]);

test('an Ingress alone leaves gateways as they were', async () => {
  const objects = await render(EVERYTHING);
  assert.deepEqual([gatewayOf(objects).owner.kind, urlOf(objects)], ['Deployment', undefined]);
  assert.deepEqual(routesOf(objects), [['/', 'marchland-gateway']]);
});

test('with every option on', async (t) => {
  const gateway = { ...EVERYTHING.gateway, tlsSecretName: 'play', autoscaling: { enabled: true, maxReplicas: 11 } };
  const objects = await render({ ...EVERYTHING, gateway: { ...gateway, byArea: { enabled: true } } });
  const routes = routesOf(objects);

  await t.test("the URL has the Ingress's host and TLS", () => {
    assert.equal(urlOf(objects), 'wss://play.example.com/gateways/$(POD_INDEX)/ws');
  });

  await t.test('each pod that the autoscaler may add has a path to it alone, and no load balancer', () => {
    const shared = find(objects, 'Service', 'marchland-gateway');
    const pods = Array.from({ length: 11 }, (_, index) => `marchland-gateway-${index}`);
    assert.deepEqual(routes, [...pods.map((pod, index) => [`/gateways/${index}/`, pod]), ['/', shared.metadata.name]]);
    for (const pod of pods) {
      const { metadata, spec } = find(objects, 'Service', pod);
      const selector = { ...shared.spec.selector, 'statefulset.kubernetes.io/pod-name': pod };
      assert.deepEqual(spec, { type: 'ClusterIP', selector, ports: shared.spec.ports });
      assert.deepEqual(metadata.annotations, shared.metadata.annotations);
    }
  });

  await t.test('controllers are told of WebSockets and TLS on every path', () => {
    const { annotations } = ofKind(objects, 'Ingress')[0].metadata;
    const [paths, services] = [0, 1].map((at) => routes.map((route) => route[at]).join());
    assert.equal(annotations['projectcontour.io/websocket-routes'], paths);
    for (const kind of ['websocket', 'ssl']) assert.equal(annotations[`nginx.org/${kind}-services`], services);
  });

  await t.test('the autoscaler, the disruption budget and the policies hold for the StatefulSet', () => {
    const pod = gatewayOf(objects);
    const { kind, name } = find(objects, 'HorizontalPodAutoscaler', pod.name).spec.scaleTargetRef;
    assert.equal(find(objects, kind, name).spec.podManagementPolicy, 'Parallel');
    assert.equal(selectedBy(objects, find(objects, 'PodDisruptionBudget', name).spec.selector.matchLabels).owner, pod.owner);
    const isAllowed = (namespace) => allows(objects, { namespace, labels: {} }, pod, 7800);
    assert.deepEqual(['edge', 'shop'].map(isAllowed), [true, false]);
  });
});

test('more replicas replace no pod', async () => {
  const [two, three] = await Promise.all([2, 3].map((replicas) => render(byArea({}, { replicas }))));
  assert.equal(urlOf(two), 'ws://play.example.com/gateways/$(POD_INDEX)/ws');
  assert.deepEqual(gatewayOf(two).spec, gatewayOf(three).spec);
  assert.equal(routesOf(three).length, 4);
});

test('with no Ingress, each gateway has a Service and a URL by the pattern', async () => {
  const values = byArea({ url: 'wss://gateway-{index}.example.com/ws' });
  const objects = await render({ ...values, ingress: {}, service: { type: 'NodePort' } });
  assert.equal(urlOf(objects), 'wss://gateway-$(POD_INDEX).example.com/ws');
  assert.equal(find(objects, 'Service', 'marchland-gateway-1').spec.type, 'NodePort');
});

/** Stands in for a controller: passes each connection on by its first request's path, unchanged. */
async function startIngress(t, network, objects, address) {
  const server = createServer((client) => {
    client.on('error', () => {});
    client.once('data', (head) => {
      const [, service] = routesOf(objects).find(([path]) => String(head).split(' ')[1].startsWith(path));
      const backend = connect(7800, network.resolve(service)[0]).on('error', () => client.destroy());
      backend.write(head);
      client.pipe(backend).pipe(client);
    });
  });
  t.after(() => server.close());
  await once(server.listen(8080, address), 'listening');
}

test("the gateway's page is sent through the Ingress to the gateway of its area", async (t) => {
  const network = Network.during(t);
  const [address] = network.addHost('play.example.com');
  // Port 80 would need root.
  const values = byArea({ url: 'ws://play.example.com:8080/gateways/{index}/ws' });
  const objects = await render({ ...values, zone: { replicas: 1 }, physics: { replicas: 1 } });
  const release = new Release(network, objects);
  await Promise.all([release.install(), startIngress(t, network, objects, address)]);
  const origin = `http://${address}:8080`;

  const { url, resumeToken } = await awaitRedirect(t, `ws://${address}:8080/ws`, { origin });

  assert.equal(url, `ws://${address}:8080/gateways/1/ws`);
  assert.equal(await logIn(t, url, { hello: { resumeToken }, origin }), 'welcome');
  assert.equal(total(await scrape(release.running('gateway')[1], 7801), 'marchland_sessions'), 1);
});
