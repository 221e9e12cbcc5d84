import type { TomlDate } from 'smol-toml';
import type { Value, ValueMap } from '../../../base/value.ts';
import { checkDepth } from '../../limits.ts';
import { typedList } from '../go-types.ts';
import { checkShortText } from '../limits.ts';
import { GoTime } from '../time/go-time.ts';
import { RFC3339_NANO } from '../time/layout.ts';
import { parseInstant } from '../time/parse-time.ts';
import { fixedZone, localZone } from '../time/zone.ts';
import { LOCAL_LAYOUTS } from './toml-write.ts';

/** With the Go types of BurntSushi/toml. */
export function readToml(text: string): ValueMap {
  checkShortText(text);
  const { parse } = require('smol-toml') as typeof import('smol-toml');
  // The parser does not say which lists were written as [[name]], and only those are lists of maps to Go.
  const headers = text.matchAll(/^[ \t]*\[\[(.*)\]\]/gm);
  const tableLists = new Set(Array.from(headers, ([, name = '']) => name.replace(/["']|\s/g, '')));

  function convert(data: unknown, path: string, depth: number): Value {
    if (typeof data !== 'object' || data === null) return data as Value;
    if (data instanceof Date) return toTime(data as TomlDate);
    checkDepth(depth);
    if (Array.isArray(data)) {
      const items = data.map((item) => convert(item, path, depth + 1));
      return tableLists.has(path.replace(/^\.|["']|\s/g, '')) ? typedList('[]map[string]interface {}', items) : items;
    }
    return new Map(Object.entries(data).map(([key, member]) => [key, convert(member, `${path}.${key}`, depth + 1)]));
  }

  return convert(parse(text, { integersAsBigInt: true }), '', 0) as ValueMap;
}

function toTime(date: TomlDate): GoTime {
  const name = date.isDate() ? 'date-local' : date.isTime() ? 'time-local' : date.isLocal() ? 'datetime-local' : '';
  const zone = name ? fixedZone(name, localZone().at(Date.now() / 1000).seconds) : localZone();
  return new GoTime(parseInstant(LOCAL_LAYOUTS[name] ?? RFC3339_NANO, date.toISOString(), zone));
}
