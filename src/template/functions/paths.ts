import { posix } from 'node:path';
import { type FunctionTable, fixed } from './define.ts';
import { forShortText } from './limits.ts';

const base = fixed(['string'], (path: string): string => posix.basename(path) || (path ? '/' : '.'));
const dir = fixed(['string'], (path: string): string => cleanPath(path.slice(0, path.lastIndexOf('/') + 1)));
const clean = fixed(['string'], cleanPath);
const ext = fixed(['string'], (path: string): string => {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') ? path.slice(dot) : '';
});
const isAbs = fixed(['string'], posix.isAbsolute);

/** The `os` forms use slashes too, so that a chart renders the same everywhere. */
export const PATH_FUNCTIONS: FunctionTable = forShortText({
  base,
  dir,
  clean,
  ext,
  isAbs,
  osBase: base,
  osDir: dir,
  osClean: clean,
  osExt: ext,
  osIsAbs: isAbs,
});

function cleanPath(path: string): string {
  return posix.normalize(path).replace(/(?!^)\/$/, '');
}
