// The PromQL of the alert rules and the dashboard, and what it names.

import { readText, readYaml } from './files.js';

export const rules = readYaml('deploy/prometheus/alerts.yml').groups.flatMap((group) => group.rules);
export const dashboard = JSON.parse(readText('deploy/grafana/dashboards/marchland.json'));

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** Each as `{ title, expr, shown }`, where `shown` lists the labels that its text or legend prints. */
export const ruleQueries = rules.map((rule) => ({
  title: rule.alert,
  expr: rule.expr,
  shown: captures(rule.annotations.summary, /\$labels\.(\w+)/g),
}));
export const panelQueries = dashboard.panels
  .flatMap((panel) => [panel, ...(panel.panels ?? [])])
  .filter((panel) => panel.datasource?.type === 'prometheus')
  .flatMap(({ title, targets }) =>
    targets.map(({ expr, legendFormat = '' }) => ({ title, expr, shown: captures(legendFormat, /\{\{\s*(\w+)/g) })),
  );

/** The series that an expression selects, as `{ name, matchers }`, where a matcher is `[label, operator, value]`. */
export function selectors(expr) {
  return [...expr.matchAll(/\b(marchland_\w+)(?:\{([^}]*)\})?/g)].map(([, name, matchers = '']) => ({
    name,
    matchers: [...matchers.matchAll(/(\w+)(=~|!~|!=|=)"([^"]*)"/g)].map((match) => match.slice(1)),
  }));
}

/** The labels that an expression groups or joins by. */
export function groupings(expr) {
  const lists = captures(expr, /\b(?:by|without|on|ignoring|group_left|group_right)\s*\(([^)]*)\)/g);
  return lists.flatMap((list) => list.match(/\w+/g) ?? []);
}
