import { defineConfig } from 'vitest/config';

/** As in the build, importing WebAssembly gives its bytes. */
const wasmBytes = {
  name: 'wasm-bytes',
  enforce: 'pre',
  load: (id) =>
    id.endsWith('.wasm') ? `import fs from 'node:fs'; export default fs.readFileSync(${JSON.stringify(id)});` : null,
};

/** Cluster tests mostly wait, so more run at once than there are cores. */
const withSandbox = {
  globalSetup: 'test/support/sandbox-setup.ts',
  maxWorkers: 4,
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

const clusterProjects = [
  { name: 'e2e', include: ['test/e2e/**/*.test.ts'], ...withSandbox },
  // Their APIServices and default classes would reach into every other test.
  { name: 'real-charts', include: ['test/e2e-real-charts/**/*.test.ts'], ...withSandbox },
  { name: 'webhooks', include: ['test/e2e-webhooks/**/*.test.ts'], ...withSandbox },
  { name: 'own-sandbox', include: ['test/e2e-own-sandbox/**/*.test.ts'], maxWorkers: 1, testTimeout: 300_000 },
];

const exclude = clusterProjects.flatMap(({ include }) => include);
const projects = [
  { name: 'unit', include: ['test/**/*.test.ts'], exclude, maxWorkers: '100%', testTimeout: 60_000 },
  ...clusterProjects,
];

export default defineConfig({
  plugins: [wasmBytes],
  test: {
    server: { deps: { inline: [/\.wasm$/] } },
    projects: projects.map((test, groupOrder) => ({ extends: true, test: { ...test, sequence: { groupOrder } } })),
  },
});
