// Renders the chart, and reads the objects that come out.

import assert from 'node:assert/strict';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { output, ROOT } from './programs.js';

export const CHART = path.join(ROOT, 'helm/marchland');

/** The command that renders the chart with the values on its standard input. */
export const template = (release = 'marchland') => ['helm', 'template', release, CHART, '--values', '-'];

export function parseObjects(text) {
  // Kubernetes reads YAML 1.1, in which a bare `yes` is no string.
  return parseAllDocuments(text, { version: '1.1' })
    .map((document) => {
      assert.deepEqual(document.errors, []);
      return document.toJS();
    })
    .filter(Boolean);
}

export async function render(values = {}, release) {
  return parseObjects(await output(template(release), { input: JSON.stringify(values) }));
}

export const ofKind = (objects, ...kinds) => objects.filter((object) => kinds.includes(object.kind));

export function find(objects, kind, name) {
  const found = ofKind(objects, kind).find((object) => object.metadata.name === name);
  assert.ok(found, `There is no ${kind} called ${name}`);
  return found;
}

/** What a Secret holds, decoded, by key. */
export function secretValues({ data }) {
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

export function selects(wanted, labels) {
  return Object.entries(wanted).every(([label, value]) => labels[label] === value);
}

/** Each kind of pod, as `{ name, labels, spec, container, owner }`. The owner of a test's pod is itself. */
export function podsOf(objects) {
  return ofKind(objects, 'Deployment', 'StatefulSet', 'Pod').map((owner) => {
    const { metadata, spec } = owner.spec.template ?? owner;
    return { name: owner.metadata.name, labels: metadata.labels, spec, container: spec.containers[0], owner };
  });
}

/** The one kind of pod that a selector picks. */
export function selectedBy(objects, selector) {
  const pods = podsOf(objects).filter((pod) => selects(selector, pod.labels));
  assert.equal(pods.length, 1, `${JSON.stringify(selector)} selects ${pods.length} kinds of pod`);
  return pods[0];
}

/** The number of a port that a probe or a Service gives by name. */
export function portOf(pod, name) {
  const port = pod.container.ports.find((candidate) => candidate.name === name);
  assert.ok(port, `${pod.name} has no port called ${name}`);
  return port.containerPort;
}
