import js from '@eslint/js';
import globals from 'globals';

const PAGES = ['web/page/**', 'web/console/**', 'examples/three/src/**'];
const SDK = ['clients/web/sdk/src/**', 'clients/web/sdk/binary/**'];

export default [
  { ignores: ['target/', 'marchland-data/', 'examples/three/dist/'] },
  { ignores: ['clients/web/sdk/binary/generated/', 'clients/web/sdk/types/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { ignores: [...PAGES, ...SDK], languageOptions: { globals: globals.nodeBuiltin } },
  { files: SDK, languageOptions: { globals: globals['shared-node-browser'] } },
  // Tests and benches run in Node, and hand functions to a browser.
  {
    files: ['clients/web/**', 'web/**', 'benches/**', 'examples/three/**'],
    ignores: [...SDK, 'examples/three/art/**'],
    languageOptions: { globals: globals.browser },
  },
];
