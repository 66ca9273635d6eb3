// Does for rendered objects what a kubelet and cluster DNS would, with processes in place of containers.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { ofKind, podsOf, portOf, secretValues, selectedBy } from './kube-chart.js';
import { mapHosts } from './mapping.js';
import { run } from './programs.js';

const POD_NAME = 'statefulset.kubernetes.io/pod-name';

export class Release {
  #network;
  #pods;
  #existing;
  /** For each volume of Secrets or ConfigMaps, a function that fills it. */
  #projections = [];
  /** The folder of each claim, which outlives its pod. */
  #claims = {};

  /** `existing` is what the user has made: `{ secrets, configMaps }`, each as `{ NAME: { KEY: content } }`. */
  constructor(network, objects, existing = {}) {
    this.#network = network;
    this.#pods = podsOf(objects);
    const contents = (kind, read) => Object.fromEntries(ofKind(objects, kind).map((it) => [it.metadata.name, read(it)]));
    this.#existing = {
      secrets: { ...contents('Secret', secretValues), ...existing.secrets },
      configMaps: { ...contents('ConfigMap', (it) => it.data), ...existing.configMaps },
    };
    const services = ofKind(objects, 'Service');
    const shared = services.filter((service) => !service.spec.selector[POD_NAME]);
    for (const pod of this.#pods) {
      const own = shared.filter((service) => selectedBy(objects, service.spec.selector).name === pod.name);
      for (const { port, targetPort } of own.flatMap((service) => service.spec.ports)) {
        assert.equal(portOf(pod, targetPort), port, 'Nothing here forwards one port to another');
      }
      // A pod's own name must not resolve: only Services have names. Zone nodes get an address to surge to.
      const replicas = (pod.owner.spec.replicas ?? 1) + (pod.container.name === 'zone' ? 1 : 0);
      const addresses = network.addHost(hostOf(pod), { replicas, aliases: own.map((service) => service.metadata.name) });
      for (const [index, address] of addresses.entries()) {
        const service = services.find((it) => it.spec.selector[POD_NAME] === `${pod.name}-${index}`);
        if (service) network.addName(service.metadata.name, address);
      }
    }
  }

  /** A kind of pod, by its container's name. */
  pod(name) {
    return this.#pods.find((pod) => pod.container.name === name);
  }

  running(name) {
    return this.#network.running(hostOf(this.pod(name)));
  }

  /** Starts every replica at once, as Kubernetes keeps no order, and resolves when all are ready. */
  async install() {
    const workloads = this.#pods.filter((pod) => pod.owner.kind !== 'Pod');
    const names = workloads.flatMap((pod) => Array(pod.owner.spec.replicas).fill(pod.container.name));
    await Promise.all(names.map((name) => this.add(name)));
  }

  /** Starts one more replica, and resolves once it passes all its probes. */
  async add(name) {
    const container = this.#network.start(hostOf(this.pod(name)), this.process(name, this.running(name).length));
    for (const probe of ['startupProbe', 'livenessProbe', 'readinessProbe']) {
      if (this.pod(name).container[probe]) await container.until(probe, () => this.probe(name, container, probe));
    }
  }

  /** Resolves to whether the probe passes. */
  async probe(name, container, probe) {
    const pod = this.pod(name);
    const { httpGet, tcpSocket, exec } = pod.container[probe];
    if (httpGet) return (await container.get(portOf(pod, httpGet.port), httpGet.path)).status === 200;
    if (tcpSocket) return accepts(container.address, portOf(pod, tcpSocket.port));
    return (await container.exec(exec.command)).code === 0;
  }

  /** Resolves to the exit status of a pod that has what its preStop hook leaves of the grace period. */
  terminate(name, container) {
    const { spec, container: settings } = this.pod(name);
    const seconds = (spec.terminationGracePeriodSeconds ?? 30) - (settings.lifecycle?.preStop.sleep.seconds ?? 0);
    return container.stop({ grace: seconds * 1000 });
  }

  /** Running pods get the new contents in their volumes, and not in their variables. */
  changeSecret(name, contents) {
    this.#existing.secrets[name] = contents;
    for (const fill of this.#projections) fill();
  }

  /** Like `helm test`. Resolves to the exit status of each test, by name. */
  async test() {
    const statuses = {};
    for (const pod of this.#pods.filter((it) => it.owner.metadata.annotations?.['helm.sh/hook'] === 'test')) {
      // Unlike a zone node, a test takes one address for a name.
      const args = pod.container.args.map((arg) => mapHosts(arg, (host) => this.#network.resolve(host).slice(0, 1)));
      statuses[pod.container.name] = (await run(['marchland', ...args])).code;
    }
    return statuses;
  }

  /** What a kind of pod runs, as `{ command, env, mounts }`. */
  process(name, index = 0) {
    const pod = this.pod(name);
    const { command = ['marchland'], args = [], env = [], volumeMounts = [] } = pod.container;
    return {
      command: [...command, ...args],
      env: this.#variables(pod, index, env),
      mounts: Object.fromEntries(volumeMounts.map((it) => [it.mountPath, this.#volume(pod, it.name)])),
    };
  }

  #variables(pod, index, env) {
    const fields = { 'metadata.name': `${pod.name}-0`, 'metadata.namespace': 'default', 'spec.nodeName': 'node-0' };
    if (pod.owner.kind === 'StatefulSet') fields["metadata.labels['apps.kubernetes.io/pod-index']"] = `${index}`;
    const variables = {};
    for (const { name, value, valueFrom: { secretKeyRef, fieldRef } = {} } of env) {
      if (secretKeyRef) variables[name] = this.#existing.secrets[secretKeyRef.name][secretKeyRef.key];
      else if (fieldRef) variables[name] = fields[fieldRef.fieldPath];
      else variables[name] = value.replace(/\$\((\w+)\)/g, (written, earlier) => variables[earlier] ?? written);
      assert.equal(typeof variables[name], 'string', `${name} has no value`);
    }
    return variables;
  }

  #volume(pod, name) {
    if (pod.owner.spec.volumeClaimTemplates?.some((claim) => claim.metadata.name === name)) {
      return (this.#claims[`${name}-${pod.name}`] ??= this.#network.folder());
    }
    const folder = this.#network.folder();
    const { configMap, projected } = pod.spec.volumes.find((volume) => volume.name === name);
    const files = (source, kind) => {
      const keys = this.#existing[kind][source.name];
      return source.items?.map((it) => [it.path, keys[it.key]]) ?? Object.entries(keys);
    };
    const contents = () =>
      configMap ? files(configMap, 'configMaps') : projected.sources.flatMap(({ secret }) => files(secret, 'secrets'));
    const fill = () => project(folder, contents());
    this.#projections.push(fill);
    fill();
    return folder;
  }
}

const hostOf = (pod) => `${pod.name} pod`;

/** Lays files out as a kubelet does: behind two symbolic links, of which one is swapped to change them all. */
function project(folder, contents) {
  const version = mkdtempSync(path.join(folder, '..version'));
  for (const [file, content] of contents) {
    const target = path.join(version, file);
    mkdirSync(path.dirname(target), { recursive: true });
    writeFileSync(target, content);
  }
  symlinkSync(path.basename(version), path.join(folder, '..data_tmp'));
  renameSync(path.join(folder, '..data_tmp'), path.join(folder, '..data'));
  for (const top of new Set(contents.map(([file]) => file.split('/')[0]))) {
    if (!existsSync(path.join(folder, top))) symlinkSync(`..data/${top}`, path.join(folder, top));
  }
}

function accepts(host, port) {
  return new Promise((resolve) => {
    const socket = connect(port, host, () => resolve(Boolean(socket.destroy())));
    socket.on('error', () => resolve(false));
  });
}
