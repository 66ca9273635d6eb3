import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { ROOT } from './programs.js';

/** A file of the repository, as text. */
export function readText(file) {
  return readFileSync(path.resolve(ROOT, file), 'utf8');
}

export function readYaml(file) {
  return parse(readText(file));
}
