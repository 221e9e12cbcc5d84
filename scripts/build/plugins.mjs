import { copyFileSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, join, resolve } from 'node:path';

/** Small, or needed by nearly every run: each bundle takes the parts that it uses. */
const INLINED = /^(chalk|p-limit|valibot|.*\/wasm)$/;

/** Makes every other library a file of its own, read when the importing module first runs. Collects them by name. */
export function separateLibraries(libraries) {
  return {
    name: 'separate-libraries',
    setup(build) {
      build.onResolve({ filter: /^[^./#]/ }, ({ path, kind, importer }) => {
        if (kind === 'entry-point' || importer.includes('node_modules') || INLINED.test(path)) return undefined;
        if (isBuiltin(path)) return { path, external: true, sideEffects: false };
        const name = `lib-${path.replace(/^@|\.js$/g, '').replace(/\W/g, '-')}`;
        libraries.set(name, path);
        return { path: `./${name}.cjs`, external: true, sideEffects: false };
      });
    },
  };
}

/**
 * Points `import()` of those files, given by bundle name, at their own bundles. V8 spends time on every function in a
 * bundle, called or not.
 */
export function separateParts(parts) {
  const names = new Map(Object.entries(parts).map(([name, file]) => [resolve(file), name]));
  return {
    name: 'separate-parts',
    setup(build) {
      build.onResolve({ filter: /^\.\.?\// }, ({ path, kind, resolveDir }) => {
        const name = kind === 'dynamic-import' && names.get(resolve(resolveDir, path));
        return name ? { path: `./${name}.cjs`, external: true } : undefined;
      });
    },
  };
}

/** Points the command line's import of a command at that command's own bundle. */
export const separateCommands = {
  name: 'separate-commands',
  setup(build) {
    build.onLoad({ filter: /src[\\/]cli[\\/].*\.ts$/ }, ({ path }) => ({
      loader: 'ts',
      // Through a variable, or esbuild would bundle every file that fits the pattern.
      contents: readFileSync(path, 'utf8').replace(
        /import\(`\.\/commands\/(\$\{\w+\})\.ts`\)/g,
        '(async (file) => require(file))(`./command-$1.cjs`)',
      ),
    }));
  },
};

/** Ships WebAssembly as files. Importing one gives its bytes. */
export const separateWasm = {
  name: 'separate-wasm',
  setup(build) {
    build.onLoad({ filter: /\.wasm$/ }, ({ path }) => {
      copyFileSync(path, join(build.initialOptions.outdir, basename(path)));
      return { contents: `export default require('node:fs').readFileSync(__dirname + '/${basename(path)}')` };
    });
  },
};

/** A plugin that gives `contents` to the matching importers, in place of the modules that `filter` matches. */
export function replaceImport(name, filter, importers, contents) {
  return {
    name,
    setup(build) {
      build.onResolve({ filter }, ({ importer }) =>
        importers.test(importer) ? { path: 'unused', namespace: name } : undefined,
      );
      build.onLoad({ filter: /./, namespace: name }, () => ({ contents }));
    },
  };
}

/** commander loads child_process at every start, for subcommands that are separate programs. davit has none. */
export const slimCommander = replaceImport(
  'slim-commander',
  /^node:child_process$/,
  /commander[\\/]lib/,
  'module.exports = {}',
);

/** chalk loads tty and net to guess how many colours the terminal has. davit always tells it. */
export const slimChalk = replaceImport('slim-chalk', /^#supports-color$/, /chalk[\\/]source/, 'export default {}');

/** The schema validator builds Unicode tables for international host names as it loads. Hardly any schema needs them. */
export const deferHostNameTables = {
  name: 'defer-host-name-tables',
  setup(build) {
    build.onLoad({ filter: /@cfworker[\\/]json-schema[\\/]dist[\\/]esm[\\/]format\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        "import { idnHostname } from './idn-hostname.js';",
        "const idnHostname = (name) => require('./idn-hostname.js').idnHostname(name);",
      ),
    }));
  },
};
