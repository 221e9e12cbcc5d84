// Builds dist/: the launcher, a bundle for each command, the library with its declarations, and the shared libraries.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { writeCodeCache } from './build/code-cache.mjs';
import { writeDeclarations } from './build/declarations.mjs';
import { writeNotices } from './build/notices.mjs';
import {
  deferHostNameTables,
  separateCommands,
  separateLibraries,
  separateParts,
  separateWasm,
  slimChalk,
  slimCommander,
} from './build/plugins.mjs';
import { quickUniqueItems } from './build/quick-unique-items.mjs';
import { slimKubeClient } from './build/slim-kube-client.mjs';

process.chdir(join(import.meta.dirname, '..'));

/** What most runs of a command never need. Each has its own copy of every class, so only plain data may pass. */
const PARTS = {
  'part-fetch': 'src/registry/fetch-chart.ts',
  'part-verify': 'src/registry/provenance/verify.ts',
  'part-dependencies': 'src/registry/dependency/update.ts',
  'part-http': 'src/base/http/request.ts',
  'part-decrypt': 'src/secrets/decrypt.ts',
  'part-release-template': 'src/actions/inspect/release-template.ts',
  'part-stack': 'src/cli/stack/commands.ts',
  'part-stack-render': 'src/stack/render.ts',
};

async function bundle(entryPoints, plugins) {
  const { outputFiles, metafile } = await build({
    entryPoints,
    plugins,
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    target: 'node20.20',
    format: 'cjs',
    // import() becomes require(): the launcher can serve that, and it spares starting Node's module loader.
    supported: { 'dynamic-import': false },
    external: ['#supervisor'],
    inject: ['scripts/build/import-meta.mjs'],
    // Names are kept for stack traces and profiles; shortening them gains nothing once the code is cached.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    logLevel: 'warning',
    metafile: true,
    write: false,
  });
  for (const { path, text } of outputFiles) {
    const hash = createHash('sha256').update(text).digest('hex').slice(0, 24);
    writeFileSync(path, `${text}//${hash}\n`);
  }
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

async function writeBundles() {
  const commands = readdirSync('src/cli/commands').filter((file) => file.endsWith('.ts'));
  const libraries = new Map();
  const plugins = [separateWasm, separateLibraries(libraries), slimChalk];
  const ownInputs = await Promise.all([
    bundle({ index: 'src/index.ts', supervisor: 'src/sandbox/supervisor.ts' }, plugins),
    bundle(
      {
        launcher: 'src/launcher/main.ts',
        cli: 'src/cli/main.ts',
        ...Object.fromEntries(commands.map((file) => [`command-${basename(file, '.ts')}`, `src/cli/commands/${file}`])),
        ...PARTS,
      },
      [separateCommands, separateParts(PARTS), ...plugins],
    ),
  ]);
  const libraryInputs = await bundle(Object.fromEntries(libraries), [
    slimCommander,
    slimKubeClient,
    deferHostNameTables,
    quickUniqueItems,
  ]);
  writeNotices([...ownInputs.flat(), ...libraryInputs], 'dist/THIRD-PARTY-NOTICES.txt');
}

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
await Promise.all([writeDeclarations('dist/types'), writeBundles().then(() => writeCodeCache('dist'))]);
