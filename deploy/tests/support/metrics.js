/** Resolves to what a container serves at /metrics, as a list of `{ name, labels, value }`. */
export async function scrape(container, port) {
  const { text } = await container.get(port, '/metrics');
  return [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    name,
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="([^"]*)"/g)].map((match) => match.slice(1))),
    value: Number(value),
  }));
}

/** The sum of the samples of `name` that have these labels. */
export function total(samples, name, labels = {}) {
  return samples
    .filter((sample) => sample.name === name)
    .filter((sample) => Object.entries(labels).every(([label, value]) => sample.labels[label] === value))
    .reduce((sum, sample) => sum + sample.value, 0);
}
