// The Dockerfile, as far as that goes without building it.

import assert from 'node:assert/strict';
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { playBots } from './support/bots.js';
import { readText } from './support/files.js';
import { image, instructions, stages } from './support/image.js';
import { Network } from './support/network.js';
import { output, ROOT } from './support/programs.js';

const stage = (name) => stages().find((it) => it.name === name);
const manifest = readText('Cargo.toml');

/** A copy of what .dockerignore lets through. */
function buildContext(network) {
  const [everything, ...exceptions] = readText('.dockerignore').match(/^[^#\n].*$/gm);
  assert.equal(everything, '*');
  const folder = network.folder();
  for (const entry of exceptions.map((line) => line.slice(1))) {
    cpSync(path.join(ROOT, entry), path.join(folder, entry), { recursive: true });
  }
  return folder;
}

function contents(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => path.join(file.parentPath, file.name));
  return Object.fromEntries(paths.map((file) => [path.relative(folder, file), readFileSync(file, 'utf8')]));
}

async function outline(context) {
  for (const script of instructions(stage('outline'), 'RUN')) await output(['sh', '-c', script], { cwd: context });
  return contents(context);
}

/** The folders of the workspace's packages. */
function packages() {
  const members = manifest.match(/^members = \[(.*?)\]/ms)[1].match(/(?<=")[^"\s,]+(?=")/g);
  const expand = (parent) => readdirSync(path.join(ROOT, parent)).map((name) => path.join(parent, name));
  return ['.', ...members.flatMap((member) => (member.endsWith('/*') ? expand(path.dirname(member)) : member))];
}

test('the image is built with the Rust that the workspace asks for, on a pinned base', () => {
  const version = manifest.match(/^rust-version = "(.*)"$/m)[1];
  assert.match(stage('toolchain').base, new RegExp(`^rust:${version}\\.\\d+-`));
  assert.match(stages().at(-1).base, /@sha256:[0-9a-f]{64}$/);
});

test('the chart and the JavaScript SDK have the version of the image', () => {
  const version = manifest.match(/^version = "(.*)"$/m)[1];
  assert.equal(readText('helm/marchland/Chart.yaml').match(/^appVersion: (.*)$/m)[1], version);
  assert.equal(JSON.parse(readText('clients/web/sdk/package.json')).version, version);
});

test('the image runs as a numeric user who is not root', () => {
  assert.match(image().user, /^[1-9]\d*:[1-9]\d*$/);
});

test('the build context holds every file that the sources embed', (t) => {
  const context = buildContext(Network.during(t));
  const embedded = Object.entries(contents(context)).flatMap(([file, text]) =>
    [...text.matchAll(/include_(?:str|bytes)!\("(.*?)"\)/g)].map(([, name]) => path.join(path.dirname(file), name)),
  );
  assert.ok(embedded.includes('plugins/combat/src/classes.toml'));
  for (const file of embedded) assert.ok(existsSync(path.join(context, file)), file);
});

test('the dependency layer has every manifest, and a stub for every target', async (t) => {
  const files = await outline(buildContext(Network.during(t)));
  assert.equal(files['Cargo.lock'], readText('Cargo.lock'));
  for (const folder of packages()) {
    const text = readText(path.join(folder, 'Cargo.toml'));
    assert.equal(files[path.join(folder, 'Cargo.toml')], text, `the manifest of ${folder}`);
    const targets = [
      ...['src/lib.rs', 'src/main.rs', 'build.rs'].filter((file) => existsSync(path.join(ROOT, folder, file))),
      // Cargo does not look for an example that has a path until it builds that.
      ...[...text.matchAll(/(?<!\[\[example\]\]\nname = .*\n)^path = "(.*\.rs)"$/gm)].map(([, file]) => file),
      ...[...text.matchAll(/^\[\[bench\]\]\nname = "(.*)"$/gm)].map(([, name]) => `benches/${name}.rs`),
    ];
    for (const target of targets)
      assert.equal(files[path.join(folder, target)], 'pub fn main() {}\n', `${folder}/${target}`);
  }
});

test('edits to the sources leave the dependency layer cached', async (t) => {
  const network = Network.during(t);
  const [before, after] = [buildContext(network), buildContext(network)];
  appendFileSync(path.join(after, 'src/main.rs'), 'mod added;\n');
  writeFileSync(path.join(after, 'src/added.rs'), '');
  appendFileSync(path.join(after, 'crates/game/default/game.toml'), '# Edited.\n');
  assert.deepEqual(await outline(after), await outline(before));
});

test('with no command, the image runs a playable world that is kept in /data', async (t) => {
  const network = Network.during(t);
  const { entrypoint, cmd, env } = image();
  const data = network.folder();
  network.addHost('world');
  const world = network.start('world', { command: [...entrypoint, ...cmd], env, mounts: { '/data': data } });
  await world.until('is ready', async () => (await world.get(7801, '/readyz')).status === 200);

  await playBots(`ws://${world.address}:${instructions(stages().at(-1), 'EXPOSE')[0]}/ws`, { duration: '2s' });

  assert.equal(await world.stop(), 0);
  assert.notDeepEqual(readdirSync(data), []);
});
