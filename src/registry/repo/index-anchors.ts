import { dig, isJsonObject, type Json, type JsonObject, stringifyJson } from '../../base/json.ts';
import { MAX_SHARED_CHARACTERS } from '../limits.ts';

const ANCHOR = /(?<=[\s[{,])&[\w-]+/g;
const ALIAS = /(?<=[\s[{,])\*[\w-]+/g;
/** Keys that no chart has, which take the anchors into a section and out of it. */
const IN = '.in';
const OUT = '.out';

function namesIn(section: Buffer, pattern: RegExp): string[] {
  return [...new Set(section.toString('latin1').match(pattern))].map((mark) => mark.slice(1));
}

/**
 * Parses the wanted sections of an index whose charts share YAML anchors, one at a time, so that memory stays small.
 * Gives false, and stops, if the anchors' values multiply.
 */
export function parseLinkedSections(
  sections: ReadonlyMap<string, Buffer>,
  isWanted: (name: string) => boolean,
  parse: (section: Buffer) => Json,
  onCharts: (charts: JsonObject) => void,
): boolean {
  const aliases = new Map([...sections].map(([name, section]) => [name, namesIn(section, ALIAS)]));
  const aliased = new Set([...aliases.values()].flat());
  const values = new Map<string, string>();
  let allowance = MAX_SHARED_CHARACTERS;

  for (const [name, section] of sections) {
    const given = namesIn(section, ANCHOR).filter((anchor) => aliased.has(anchor));
    if (given.length === 0 && !isWanted(name)) continue;
    const taken = [...(aliases.get(name) ?? []), ...given].filter((anchor) => values.has(anchor));
    const indent = ' '.repeat(section.findIndex((byte) => byte !== 0x20));
    const before = `${indent}${IN}: [${taken.map((anchor) => `&${anchor} ${values.get(anchor)}`).join(', ')}]\n`;
    const after = `${section.at(-1) === 0x0a ? '' : '\n'}${indent}${OUT}: [${given.map((anchor) => `*${anchor}`).join(', ')}]\n`;
    const parsed = parse(Buffer.concat([Buffer.from(before), section, Buffer.from(after)]));
    if (!isJsonObject(parsed)) return false;

    const { [IN]: _taken, [OUT]: out, ...charts } = parsed;
    for (const [place, anchor] of given.entries()) {
      const value = stringifyJson(dig(out, place));
      values.set(anchor, value);
      allowance -= value.length;
    }
    allowance -= before.length;
    if (allowance < 0) return false;
    if (isWanted(name)) onCharts(charts);
  }
  return true;
}
