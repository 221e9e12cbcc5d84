import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DavitError, messageOf } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';

export interface NewFile {
  /** Relative to the folder of the davit.yaml. */
  path: string;
  data: string | Buffer;
  isPrivate?: boolean;
}

/** YAML with the keys in the order given, where `toYaml` would sort them. */
function inOrder(map: JsonObject): string {
  const isSaid = ([, value]: [string, Json | undefined]): boolean =>
    value !== undefined && (typeof value !== 'object' || Object.keys(value ?? {}).length > 0);
  return Object.entries(map)
    .filter(isSaid)
    .map(([key, value]) => writeJsonAsYaml({ [key]: value }))
    .join('');
}

export function stackText(head: JsonObject, releases: readonly JsonObject[]): string {
  const items = releases.map((release) => `  - ${inOrder(release).replace(/\n(?=.)/g, '\n    ')}`);
  return `${inOrder(head)}releases:\n${items.join('')}`;
}

/** Writes the davit.yaml and the files beside it, or none of them. Gives their paths. */
export function writeNewFiles(file: string, text: string, beside: readonly NewFile[]): string[] {
  const files = [
    ...beside.map((one) => ({ ...one, path: join(dirname(file), one.path) })),
    { path: file, data: text, isPrivate: false },
  ];
  const written: string[] = [];
  try {
    const taken = files.findLast(({ path }) => lstatSync(path, { throwIfNoEntry: false }));
    if (taken) throw new Error(`${taken.path} exists`);
    for (const { path, data, isPrivate } of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, data, { flag: 'wx', mode: isPrivate ? 0o600 : 0o644 });
      written.push(path);
    }
    return written;
  } catch (cause) {
    for (const path of written) rmSync(path);
    throw new DavitError('file', `nothing was imported: ${messageOf(cause)}`, {
      hint: 'no file is ever overwritten; choose another place, as with --file imported/davit.yaml',
      cause,
    });
  }
}
