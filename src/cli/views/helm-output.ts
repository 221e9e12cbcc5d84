import { type Json, type RevisionSummary, stringifyJson, writeJsonAsYaml } from '../../index.ts';
import type { OutputFormat } from '../table.ts';
import { plain, warn } from '../terminal.ts';

/** Go's `time.ANSIC`. */
export const SHORT_TIME = 'Mon Jan _2 15:04:05 2006';

/** Stored text: exact in a pipe or a file, and harmless on a terminal. */
export function printStored(text: string): void {
  process.stdout.write(process.stdout.isTTY ? plain(text.replaceAll('\r\n', '\n')) : text);
}

/** JSON with Go's escapes. */
export function printGoJson(json: string): void {
  const escaped = json.replace(
    /[<>&\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  printStored(`${escaped}\n`);
}

/** Prints `data` with the bytes that Helm would, or else the text that `table` gives. */
export function printLikeHelm(format: OutputFormat, data: object | null, table: () => string): void {
  if (format === 'json') printGoJson(stringifyJson(data));
  else printStored(format === 'yaml' ? writeJsonAsYaml(data as Json) : table());
}

export function linesOf(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

export function warnOfDamage(summaries: readonly RevisionSummary[]): void {
  for (const { damage } of summaries) if (damage) warn(damage);
}
