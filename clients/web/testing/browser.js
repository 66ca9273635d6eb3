import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { chromium } from 'playwright-core';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--host-resolver-rules=MAP *.localhost 127.0.0.1',
];
const SOFTWARE_WEBGL = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'];

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const found = process.env.CHROMIUM || onPath.find((path) => existsSync(path));
  if (!found) throw new Error('There is no chromium on PATH: run scripts/test-clients, or set CHROMIUM');
  return found;
}

/** A headless Chromium that draws in software, and so needs no graphics processor. */
export function launchBrowser() {
  return chromium.launch({ executablePath: findChromium(), args: [...OFFLINE, ...SOFTWARE_WEBGL] });
}
