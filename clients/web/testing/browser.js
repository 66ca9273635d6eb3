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
/** Only WebGL goes through the emulated graphics processor: Chromium's own software paths cost far less. */
const SOFTWARE_WEBGL = [
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--disable-gpu-compositing',
  '--disable-gpu-rasterization',
];
/** Each would start a renderer for every new window, which costs as much as loading the page does. */
const PRELOADS = [
  'WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'PreloadTopChromeWebUI', 'SpareRendererForSitePerProcess',
];
/** Chromium heeds only the last `--disable-features`, so ours has to repeat Playwright's. */
const DISABLED_BY_PLAYWRIGHT = [
  'AimEnabled', 'AvoidCorsURLLoaderRestartOnRedirect', 'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose', 'HttpsFirstBalancedModeAutoEnable', 'HttpsUpgrades', 'LensOverlay',
  'MediaRouter', 'NetworkTimeServiceQuerying', 'OptimizationHints', 'PaintHolding', 'PreconnectToSearch',
  'SuppressFullscreenFromUnfocusedView', 'ThirdPartyStoragePartitioning',
];

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const found = process.env.CHROMIUM || onPath.find((path) => existsSync(path));
  if (!found) throw new Error('There is no chromium on PATH: run scripts/test-clients, or set CHROMIUM');
  return found;
}

/** A headless Chromium that draws in software, and so needs no graphics processor. */
export function launchBrowser() {
  const features = `--disable-features=${[...PRELOADS, ...DISABLED_BY_PLAYWRIGHT].join()}`;
  return chromium.launch({ executablePath: findChromium(), args: [...OFFLINE, ...SOFTWARE_WEBGL, features] });
}
