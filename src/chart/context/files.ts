import { bytesToString } from '../../base/go-string.ts';
import { GoBytes, type GoFunction, type Value, type ValueMap } from '../../base/value.ts';
import { stringList } from '../../template/functions/go-types.ts';
import { writeYaml } from '../../yaml/write.ts';
import { compileGlob } from '../files/glob.ts';
import type { ChartFile } from '../types.ts';

/** `.Files`. */
export function filesOf(files: readonly ChartFile[]): ValueMap {
  return asFiles(new Map(files.map(({ name, data }) => [name, new GoBytes(data)])));
}

function asFiles(files: ValueMap): ValueMap {
  files.goType = 'engine.files';
  files.methods = new Map<string, GoFunction>([
    ['Get', { params: ['string'], call: textOf }],
    ['GetBytes', { params: ['string'], call: bytesOf }],
    ['Glob', { params: ['string'], call: glob }],
    ['Lines', { params: ['string'], call: linesOf }],
    ['AsConfig', { params: [], call: (self: ValueMap) => asYaml(self, ({ bytes }) => bytesToString(bytes)) }],
    ['AsSecrets', { params: [], call: (self: ValueMap) => asYaml(self, (content) => content.toData()) }],
  ]);
  return files;
}

function bytesOf(files: ValueMap, name: string): GoBytes {
  return (files.get(name) as GoBytes | undefined) ?? new GoBytes(new Uint8Array());
}

function textOf(files: ValueMap, name: string): string {
  return bytesToString(bytesOf(files, name).bytes);
}

function linesOf(files: ValueMap, name: string): Value {
  const text = textOf(files, name);
  return stringList(text === '' ? [] : text.replace(/\n$/, '').split('\n'));
}

/** As in Helm, a malformed pattern matches every file. */
function glob(files: ValueMap, pattern: string): ValueMap {
  const matches = compileGlob(pattern, 'files');
  const found: ValueMap = new Map();
  for (const name of files.keys()) if (matches?.(name) ?? true) found.set(name, bytesOf(files, name));
  return asFiles(found);
}

function asYaml(files: ValueMap, encode: (content: GoBytes) => Value): string {
  const byBaseName = [...files.keys()].map((name): [string, Value] => [
    name.slice(name.lastIndexOf('/') + 1),
    encode(bytesOf(files, name)),
  ]);
  return writeYaml(new Map(byBaseName)).replace(/\n$/, '');
}
