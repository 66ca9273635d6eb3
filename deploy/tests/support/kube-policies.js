// Judges connections as a network plugin would, for the kinds of rule that the chart writes.
//
// An end is a pod as `podsOf` gives it, or `{ namespace, labels }` for one in another namespace.

import { ofKind, selects } from './kube-chart.js';

export function allows(objects, from, to, port, protocol = 'TCP') {
  const passes = (pod, type, side, other) => {
    const policies = ofKind(objects, 'NetworkPolicy')
      .map((policy) => policy.spec)
      .filter((spec) => !pod.namespace && selects(spec.podSelector.matchLabels, pod.labels))
      .filter((spec) => spec.policyTypes.includes(type));
    const opens = (rule) =>
      anyOrNone(rule.ports, (open) => open.port === port && (open.protocol ?? 'TCP') === protocol) &&
      anyOrNone(rule[side], (peer) => isPeer(peer, other));
    return anyOrNone(policies, (spec) => spec[type.toLowerCase()]?.some(opens));
  };
  return passes(from, 'Egress', 'to', to) && passes(to, 'Ingress', 'from', from);
}

/** In a policy, an empty list restricts nothing. */
const anyOrNone = (list, matches) => !list?.length || list.some(matches);

function isPeer({ namespaceSelector, podSelector }, end) {
  const inNamespace = namespaceSelector
    ? selects(namespaceSelector.matchLabels, { 'kubernetes.io/metadata.name': end.namespace })
    : !end.namespace;
  return inNamespace && selects(podSelector?.matchLabels ?? {}, end.labels);
}
