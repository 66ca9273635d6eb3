// What the Dockerfile says of the image.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from './programs.js';

/** The Dockerfile's stages, each as `{ base, name, instructions }`, where an instruction is `[KEYWORD, rest]`. */
export function stages() {
  const text = readFileSync(path.join(ROOT, 'Dockerfile'), 'utf8').replaceAll('\\\n', '');
  const found = [];
  for (const [, keyword, rest] of text.matchAll(/^([A-Z]+) (.*)$/gm)) {
    if (keyword === 'FROM') {
      const [base, name] = rest.split(' AS ');
      found.push({ base, name, instructions: [] });
    } else {
      found.at(-1).instructions.push([keyword, rest]);
    }
  }
  return found;
}

/** The arguments of each of a stage's instructions of one kind. */
export function instructions(stage, keyword) {
  return stage.instructions.filter(([kind]) => kind === keyword).map(([, rest]) => rest);
}

/** How the image runs: `{ entrypoint, cmd, env, user }`. */
export function image() {
  const all = (keyword) => instructions(stages().at(-1), keyword);
  const variables = all('ENV').flatMap((line) => [...line.matchAll(/(\w+)=(?:"([^"]*)"|(\S*))/g)]);
  return {
    // Only the exec form parses, and only it lets SIGTERM reach the service.
    entrypoint: JSON.parse(all('ENTRYPOINT').at(-1)),
    cmd: JSON.parse(all('CMD').at(-1)),
    env: Object.fromEntries(variables.map(([, name, quoted, bare]) => [name, quoted ?? bare])),
    user: all('USER').at(-1),
  };
}
