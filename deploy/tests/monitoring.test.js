// The rules and the dashboard, against the services and the Prometheus of docker-compose.yml.

import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { stringify } from 'yaml';
import { playBots } from './support/bots.js';
import { Compose, OURS } from './support/compose.js';
import { logIn } from './support/door.js';
import { readText, readYaml } from './support/files.js';
import { scrape } from './support/metrics.js';
import { dashboard, groupings, panelQueries, ruleQueries, rules, selectors } from './support/queries.js';
import { until } from './support/wait.js';

/** Prometheus adds these. */
const TARGET_LABELS = ['instance', 'namespace'];

/** What a query or a text names that no sample has. */
function unserved({ expr, shown = [] }, samples) {
  const missing = [];
  const labels = new Set(TARGET_LABELS);
  for (const { name, matchers } of selectors(expr)) {
    const series = samples.filter((sample) => sample.name === name);
    if (series.length === 0) missing.push(name);
    for (const sample of series) Object.keys(sample.labels).forEach((label) => labels.add(label));
    for (const [label, operator, value] of matchers.filter(([it]) => !TARGET_LABELS.includes(it))) {
      const wanted = operator.includes('~') ? value.split('|') : [value];
      const absent = wanted.filter((it) => !series.some((sample) => sample.labels[label] === it));
      missing.push(...absent.map((it) => `${name}{${label}="${it}"}`));
    }
  }
  return [...missing, ...[...groupings(expr), ...shown].filter((label) => !labels.has(label))];
}

/** Starts Prometheus with its configuration, but in a hurry, and with the addresses that Docker's DNS would give. */
async function startPrometheus(compose) {
  const folder = compose.network.folder();
  cpSync(compose.mounts('prometheus')['/etc/prometheus'], folder, { recursive: true });
  const file = path.join(folder, 'prometheus.yml');
  const config = readYaml(file);
  config.global = { scrape_interval: '1s', evaluation_interval: '1s' };
  const alerts = path.join(folder, 'alerts.yml');
  writeFileSync(alerts, stringify({ groups: readYaml(alerts).groups.map((group) => ({ ...group, interval: '1s' })) }));
  config.scrape_configs = config.scrape_configs.map(({ dns_sd_configs: [{ names, type, port }], ...job }) => {
    assert.equal(type, 'A');
    const targets = names.flatMap((name) => compose.network.resolve(name)).map((address) => `${address}:${port}`);
    return { ...job, static_configs: [{ targets }] };
  });
  writeFileSync(file, stringify(config));
  await compose.up('prometheus', { '/etc/prometheus': folder });

  return async (route, parameters) => {
    const url = `http://${compose.published('prometheus')}/api/v1/${route}?${new URLSearchParams(parameters)}`;
    const { status, error, data } = await (await fetch(url)).json();
    assert.equal(status, 'success', `${parameters?.query}: ${error}`);
    return data;
  };
}

/** As Grafana would send it. */
function interpolate(expr) {
  const { allValue } = dashboard.templating.list.find((variable) => variable.name === 'namespace');
  return expr.replaceAll('$namespace', allValue).replaceAll('$__rate_interval', '1m');
}

test('panels fill the grid without overlapping, and use the data sources that the viewer picks', () => {
  const cells = dashboard.panels.flatMap(({ gridPos: { x, y, w, h } }) =>
    Array.from({ length: w * h }, (_, cell) => (y + Math.floor(cell / w)) * 24 + x + (cell % w)),
  );
  assert.equal(new Set(cells).size, cells.length);
  assert.equal(Math.max(...cells) + 1, cells.length);
  for (const { title, datasource } of dashboard.panels.filter((panel) => panel.type !== 'row')) {
    const variable = dashboard.templating.list.find(({ name }) => datasource.uid === `\${${name}}`);
    assert.equal(variable?.query, datasource.type, title);
  }
});

test('on a running world', async (t) => {
  const env = { MARCHLAND_MAX_CONNECTIONS: '10' };
  const compose = await Compose.during(t, { env, profiles: ['metrics'], scale: { zone: 3 } });
  await compose.up();
  const served = {};
  for (const name of OURS) served[name] = await scrape(compose.network.running(name)[0], compose.adminPort(name));
  const api = await startPrometheus(compose);
  const query = async (expr) => (await api('query', { query: expr })).result;
  const alerts = async () => (await api('alerts')).alerts.map((alert) => alert.labels.alertname);

  await t.test('every metric and label that is named is served, before anyone has played', () => {
    const texts = [
      ...dashboard.templating.list.map((variable) => ({ title: variable.name, expr: variable.query })),
      { title: 'the runbook', expr: readText('docs/ops/runbook.md') },
    ];
    const samples = Object.values(served).flat();
    const missing = [...ruleQueries, ...panelQueries, ...texts].flatMap((it) =>
      unserved(it, samples).map((name) => `${it.title}: ${name}`),
    );
    assert.deepEqual(missing, []);
  });

  await t.test('each gauge by which a service is known is served by no other', () => {
    for (const [service, gauge] of Object.entries({
      gateway: 'slow_clients',
      zone: 'regions_waiting',
      physics: 'physics_scenes',
    })) {
      assert.deepEqual(
        OURS.filter((name) => served[name].some((sample) => sample.name === `marchland_${gauge}`)),
        [service],
      );
    }
  });

  await t.test('Prometheus scrapes every replica', async () => {
    await until(
      'all five are scraped twice',
      async () => (await query('count_over_time(marchland_ready[1m]) > 1')).length === 5,
    );
    // A scrape times out after its interval, which here is so short that one may fail now and then.
    await until('all are up', async () => {
      const counts = await query('sum by (job) (up)');
      const byJob = Object.fromEntries(counts.map(({ metric, value }) => [metric.job, Number(value[1])]));
      assert.deepEqual(byJob, { gateway: 1, zone: 3, physics: 1 });
      return true;
    });
  });

  await t.test('every query of the dashboard has an answer, with the labels of its legend', async () => {
    await playBots(compose.url);
    for (const { title, expr, shown } of panelQueries) {
      // These are rightly empty while nothing is wrong, and some panels hide the series that are zero.
      const result = await query(interpolate(expr));
      if (expr.startsWith('ALERTS')) continue;
      const series = expr.endsWith(' > 0') ? await query(interpolate(expr.slice(0, -4))) : result;
      assert.ok(series.length > 0, `${title} is empty: ${expr}`);
      for (const label of shown)
        assert.ok(
          series.every(({ metric }) => metric[label]),
          `${title} has no ${label}`,
        );
    }
  });

  await t.test('every rule is evaluated, and none says that a service is missing', async () => {
    const evaluated = (await api('rules')).groups.flatMap((group) => group.rules);
    assert.deepEqual(
      evaluated.map((rule) => `${rule.name} ${rule.health}`).sort(),
      rules.map((rule) => `${rule.alert} ok`).sort(),
    );
    assert.deepEqual(
      (await alerts()).filter((name) => /Absent|No[A-Zt]/.test(name)),
      [],
    );
  });

  await t.test('a client that finds the gateway full starts its alert', async (it) => {
    assert.ok(!(await alerts()).includes('MarchlandGatewayFull'));
    await until('it is full', async () => (await logIn(it, compose.url)) === 'FULL');
    await until('it is pending', async () => (await alerts()).includes('MarchlandGatewayFull'));
  });

  await t.test('a Redis that could lose data makes all unready, and starts the alert that nothing is saved', async () => {
    const configure = (value) => compose.network.running('redis')[0].exec(['redis-cli', 'config', 'set', 'appendfsync', value]);
    const isRaised = async () => (await alerts()).includes('MarchlandCannotSave');
    assert.ok(!(await isRaised()));
    await configure('everysec');
    await until('it is pending', isRaised, { timeout: 15_000 });
    await until('only physics is ready', async () => (await query('marchland_ready == 1')).length === 1);
    await configure('always');
    await until('all are ready', async () => (await query('marchland_ready == 1')).length === 5);
    await until('it has ended', async () => !(await isRaised()));
  });

  await t.test('stopping the zone nodes raises their alert, which the dashboard lists', async () => {
    await compose.stop('zone');
    const { expr } = panelQueries.find(({ title }) => title === 'Alerts');
    await until('it is listed', async () =>
      (await query(interpolate(expr))).some(({ metric }) => metric.alertname === 'MarchlandNoZoneNode'),
    );
    assert.ok(!(await alerts()).includes('MarchlandNoGateway'));
  });
});
