// The chart against a real API server, which refuses much that `helm lint` lets through.

import assert from 'node:assert/strict';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { startApiServer } from './support/kube-api.js';
import { CHART, find, ofKind, parseObjects, podsOf, render, secretValues } from './support/kube-chart.js';
import { byArea, EVERYTHING, EXTERNAL, JWT, REPLICAS } from './support/kube-values.js';
import { Network } from './support/network.js';

const list = (items) => ({ apiVersion: 'v1', kind: 'List', items });
const objectOf = (keys) => ({ type: 'object', properties: keys });
const text = { type: 'string' };

/** The few fields of the Prometheus Operator's resource that the chart uses. */
const SERVICE_MONITOR = objectOf({
  spec: objectOf({
    jobLabel: text,
    selector: objectOf({ matchLabels: { type: 'object', additionalProperties: text } }),
    endpoints: { type: 'array', items: objectOf({ port: text, path: text, interval: text }) },
  }),
});

const PREREQUISITES = [
  {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'games', labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  },
  ...['default', 'world'].map((name) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } })),
  { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'games' }, value: 1000 },
  {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'servicemonitors.monitoring.coreos.com' },
    spec: {
      group: 'monitoring.coreos.com',
      scope: 'Namespaced',
      names: { kind: 'ServiceMonitor', plural: 'servicemonitors' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: SERVICE_MONITOR } }],
    },
  },
];

const isBundled = (object) => /-(nats|redis)$/.test(object.metadata.name);

const KINDS = 'deployments,statefulsets,services,ingresses,networkpolicies,hpa,pdb,servicemonitors';

test('a release in a namespace that enforces the restricted standard', async (t) => {
  const network = Network.during(t);
  const api = await startApiServer(network);
  await api.output(['kubectl', 'create', '--filename', '-'], list(PREREQUISITES));
  await api.output(['kubectl', 'wait', '--for', 'condition=Established', 'crd', '--all']);

  const helm = (verb, values, release = 'world') => api.output(['helm', verb, release, CHART, '--values', '-'], values);

  async function stored(release = 'world') {
    const selector = `app.kubernetes.io/instance=${release}`;
    return JSON.parse(await api.output(['kubectl', 'get', KINDS, '--selector', selector, '--output', 'json'])).items;
  }

  /** The standard is enforced on pods, and no controller is here to make them. So this asks for each. */
  async function admitPods(release = 'world') {
    const hooks = parseObjects(await api.output(['helm', 'get', 'hooks', release]));
    const pods = podsOf([...(await stored(release)), ...hooks]).map(({ name, labels, spec, owner }) => {
      const claims = (owner.spec.volumeClaimTemplates ?? []).map(({ metadata }) => ({
        name: metadata.name,
        persistentVolumeClaim: { claimName: metadata.name },
      }));
      const volumes = [...(spec.volumes ?? []), ...claims];
      return { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels }, spec: { ...spec, volumes } };
    });
    const admitted = await api.output(['kubectl', 'create', '--dry-run=server', '--filename', '-'], list(pods));
    return admitted.trim().split('\n').length;
  }

  async function passwords(release = 'world') {
    const command = ['kubectl', 'get', 'secrets', '--selector', `app.kubernetes.io/instance=${release}`, '-o', 'json'];
    return JSON.parse(await api.output(command)).items.map((it) => secretValues(it).password);
  }

  await t.test('installs with the defaults', async () => {
    assert.match(await helm('install', {}), /port-forward service\/world-marchland-gateway 7800:7800/);
    assert.equal(await admitPods(), 7);
  });

  await t.test('keeps its passwords over an upgrade and a rollback', async () => {
    const first = await passwords();
    assert.equal(first.length, 2);
    await helm('upgrade', { world: 'other' });
    assert.deepEqual(await passwords(), first);
    await api.output(['helm', 'rollback', 'world']);
    assert.deepEqual(await passwords(), first);
  });

  await t.test('gives passwords to a release that has none, and keeps them', async () => {
    const earlier = network.folder();
    cpSync(CHART, earlier, { recursive: true });
    rmSync(`${earlier}/templates/passwords.yaml`);
    const values = `${earlier}/values.yaml`;
    writeFileSync(values, readFileSync(values, 'utf8').replaceAll('passwordSecret: {}', ''));
    await api.output(['helm', 'install', 'early', earlier]);
    const upgrade = () => api.output(['helm', 'upgrade', 'early', CHART, '--reuse-values']).then(() => passwords('early'));
    assert.deepEqual(await passwords('early'), []);
    const made = await upgrade();
    assert.equal(made.length, 2);
    assert.deepEqual(await upgrade(), made);
  });

  await t.test('has a second `helm template` refused, which would change the passwords under running pods', async () => {
    const apply = async () => {
      const secrets = ofKind(await render({}, 'rendered'), 'Secret');
      return api.output(['kubectl', 'apply', '--namespace', 'default', '--filename', '-'], list(secrets));
    };
    await apply();
    await assert.rejects(apply(), /immutable/);
  });

  await t.test('upgrades to every option', async () => {
    assert.match(await helm('upgrade', EVERYTHING), /wss:\/\/play.example.com\/ws/);
    assert.equal(await admitPods(), 7);
    const objects = await stored();
    assert.equal(new Set(objects.map((object) => object.kind)).size, KINDS.split(',').length);
    const scaled = ofKind(objects, 'HorizontalPodAutoscaler').map(({ spec }) => spec.scaleTargetRef);
    assert.equal(scaled.map(({ kind, name }) => find(objects, kind, name)).length, 3);
  });

  await t.test('leaves the replicas to the autoscaler', async () => {
    await api.output(['kubectl', 'scale', 'deployment/world-marchland-zone', '--replicas', '5']);
    await helm('upgrade', { ...EVERYTHING, image: { tag: 'next' } });
    const { spec } = find(await stored(), 'Deployment', 'world-marchland-zone');
    assert.deepEqual([spec.replicas, spec.template.spec.containers[0].image], [5, 'marchland:next']);
  });

  await t.test('upgrades to a later chart without touching the bundled servers', async () => {
    const servers = async () => (await stored()).filter(isBundled).map((object) => object.spec);
    const before = await servers();
    const folder = network.folder();
    await api.output(['helm', 'package', CHART, '--version', '99.0.0', '--app-version', '99.0.0', '-d', folder]);
    await api.output(['helm', 'upgrade', 'world', `${folder}/marchland-99.0.0.tgz`, '--reuse-values']);
    assert.deepEqual(await servers(), before);
  });

  await t.test('upgrades to jwt, TLS and external servers, and drops the bundled ones', async () => {
    const gateway = { ...EVERYTHING.gateway, tlsSecretName: 'play' };
    assert.match(await helm('upgrade', { ...EVERYTHING, ...EXTERNAL, ...JWT, gateway }), /logs nobody in/);
    assert.equal(await admitPods(), 4);
    assert.ok(!(await stored()).some(isBundled));
    assert.deepEqual(await passwords(), []);
  });

  await t.test('takes a packed game as the manual makes it', async () => {
    const file = `${network.folder()}/game.tgz`;
    await api.output(['marchland', 'pack', 'crates/game/default', file]);
    const made = await api.output(['kubectl', 'create', 'configmap', 'game-1', '--from-file', file, '-o', 'json']);
    assert.deepEqual(JSON.parse(made).binaryData, { 'game.tgz': readFileSync(file, 'base64') });
    await helm('upgrade', { game: { volume: { configMap: { name: 'game-1' } }, path: 'game.tgz' } });
    assert.equal(await admitPods(), 7);
  });

  await t.test('installs beside it under the longest name, with ids left to the cluster', async () => {
    const values = {
      ...EVERYTHING,
      fullnameOverride: 'a'.repeat(46),
      podSecurityContext: { runAsUser: null, runAsGroup: null },
      redis: { bundled: { storage: { existingClaim: 'kept' } } },
    };
    assert.match(await helm('install', values, '2'), /the claim kept,/);
    assert.equal(await admitPods('2'), 7);
  });

  await t.test('turns gateways by area on and off, but never stops all gateways at once', async () => {
    const name = `${'a'.repeat(44)}-gateway`;
    const fullnameOverride = 'a'.repeat(44);
    const change = (values, verb = 'upgrade') => helm(verb, { ...values, fullnameOverride }, 'areas');
    const workloads = async () => ofKind(await stored('areas'), 'Deployment', 'StatefulSet');
    const kinds = async () => (await workloads()).filter((it) => it.metadata.name === name).map((it) => it.kind);
    await change({}, 'install');

    const refusal = await change(byArea()).catch((error) => error.message);
    await api.output(refusal.match(/would stop all gateways at once. First run `(.*)`/)[1].split(' '));
    assert.match(await change(byArea()), /send clients on to ws:\/\/play.example.com\/gateways\/\{index\}\/ws/);
    assert.deepEqual(await kinds(), ['Deployment', 'StatefulSet']);
    await api.output(['kubectl', 'delete', 'deployment', name]);
    assert.equal(await admitPods('areas'), 7);

    await assert.rejects(change({}), /annotate statefulset/);
    // Gateways that are stopped have nothing to lose.
    await api.output(['kubectl', 'scale', 'statefulset', name, '--replicas', '0']);
    await change({});
    assert.deepEqual(await kinds(), ['Deployment']);
  });

  await t.test('upgrades to three of each server in place, and refuses to go back to one Redis', async () => {
    const redis = async () => find(await stored(), 'StatefulSet', 'world-marchland-redis');
    const [before, first] = [await redis(), await passwords()];
    assert.match(await helm('upgrade', REPLICAS), /data-world-marchland-sentinel-0/);
    const after = await redis();
    assert.deepEqual([after.metadata.uid, after.spec.replicas, await passwords()], [before.metadata.uid, 3, first]);
    assert.equal(await admitPods(), 8);

    // No controller is here to make the claim.
    const [{ spec }] = find(await stored(), 'StatefulSet', 'world-marchland-sentinel').spec.volumeClaimTemplates;
    const claim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data-world-marchland-sentinel-0' }, spec };
    await api.output(['kubectl', 'create', '--filename', '-'], claim);
    await assert.rejects(helm('upgrade', EVERYTHING), /redis.bundled.replicas must stay 3/);
  });

  await t.test('has its pods refused once they may gain privileges', async () => {
    await helm('upgrade', { ...EVERYTHING, ...REPLICAS, securityContext: { allowPrivilegeEscalation: true } });
    await assert.rejects(admitPods(), /violates PodSecurity "restricted/);
  });

  await t.test('uninstalls', async () => {
    await api.output(['helm', 'uninstall', 'world']);
    assert.deepEqual(await stored(), []);
  });
});
