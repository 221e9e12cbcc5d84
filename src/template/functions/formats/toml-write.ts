import { sortedKeys } from '../../../base/go-string.ts';
import { GoBytes, GoInt, GoObject, type Value, type ValueList, type ValueMap } from '../../../base/value.ts';
import { formatFloat } from '../../fmt/index.ts';
import { checkDepth, checkStringLength } from '../../limits.ts';
import { replaceEach } from '../limits.ts';
import { join } from '../strings.ts';
import { GoTime } from '../time/go-time.ts';
import { formatInstant, RFC3339_NANO } from '../time/layout.ts';

/** The layouts of TOML's times without an offset, by the names that Go's reader gives their zones. */
export const LOCAL_LAYOUTS: Readonly<Record<string, string>> = {
  'datetime-local': '2006-01-02T15:04:05.999999999',
  'date-local': '2006-01-02',
  'time-local': '15:04:05.999999999',
};

/** As BurntSushi/toml: plain keys first and sorted, nils left out, and nested tables indented. */
export function writeToml(given: Value): string {
  let output = '';

  function writeLine(depth: number, line: string): void {
    output += `${'  '.repeat(depth)}${line}\n`;
    checkStringLength(output.length);
  }

  function writeTable(table: ValueMap, path: readonly string[]): void {
    checkDepth(path.length);
    for (const [key, value] of entriesOf(table)) {
      if (isNil(value)) continue;
      const inner = [...path, formatKey(key)];
      if (!isTable(value)) {
        writeLine(path.length, `${formatKey(key)} = ${formatInline(value, path.length)}`);
        continue;
      }
      const isArray = Array.isArray(value);
      for (const member of isArray ? value : [value]) {
        if (output && (isArray || path.length === 0)) output += '\n';
        writeLine(path.length, isArray ? `[[${inner.join('.')}]]` : `[${inner.join('.')}]`);
        writeTable(toPlain(member) as ValueMap, inner);
      }
    }
  }

  const root = toPlain(given);
  if (root === null) throw new Error('cannot write nil as TOML');
  if (root instanceof Map) writeTable(root, []);
  else if (isTable(root)) throw new Error('toml: top-level values must be Go maps or structs');
  else return formatInline(root, 0);
  return output;
}

function toPlain(value: Value): Value {
  if (value instanceof GoBytes) return value.underlying();
  if (!(value instanceof GoObject) || value instanceof GoTime) return value;
  return value.goType === 'time.Duration' ? value.toText() : value.toData();
}

function isNil(value: Value): boolean {
  return value === null || ((value instanceof Map || Array.isArray(value)) && value.isNil === true);
}

/** A map, or a list of nothing but maps. */
function isTable(value: Value): value is ValueMap | ValueList {
  if (!Array.isArray(value)) return value instanceof Map && !isNil(value);
  refuseNils(value);
  return value.length > 0 && value.every((item) => toPlain(item) instanceof Map);
}

function refuseNils(items: ValueList): void {
  if (items.some(isNil)) throw new Error('toml: cannot encode array with nil element');
}

function entriesOf(table: ValueMap): [string, Value][] {
  const entries = sortedKeys(table).map((key): [string, Value] => [key, toPlain(table.get(key) as Value)]);
  return entries.sort(([, a], [, b]) => Number(isTable(a)) - Number(isTable(b)));
}

function formatInline(value: Value, depth: number): string {
  if (typeof value === 'string') return formatString(value);
  if (typeof value === 'number') return formatNumber(value);
  if (value instanceof GoTime) return formatInstant(value, LOCAL_LAYOUTS[value.zone.name] ?? RFC3339_NANO);
  checkDepth(depth);
  if (value instanceof Map) {
    // A nil that sorts last leaves a comma behind, as it does in Helm.
    const members = entriesOf(value).map(([key, member], at, all) =>
      isNil(member) ? '' : `${formatKey(key)} = ${formatInline(member, depth + 1)}${at < all.length - 1 ? ', ' : ''}`,
    );
    return `{${join(members, '')}}`;
  }
  if (!Array.isArray(value)) return String(value instanceof GoInt ? value.value : value);
  refuseNils(value);
  return `[${join(
    value.map((item) => formatInline(toPlain(item), depth + 1)),
    ', ',
  )}]`;
}

function formatKey(key: string): string {
  return /^[\w-]+$/.test(key) ? key : formatString(key);
}

function formatString(text: string): string {
  const escaped = replaceEach(text, /[^ !#-[\]-~\x80-\uffff]/g, (character) =>
    character === '\x7f' ? '\\u007f' : JSON.stringify(character).slice(1, -1),
  );
  return `"${escaped}"`;
}

function formatNumber(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value < 0 ? '-inf' : 'inf';
  const text = formatFloat(value);
  return /[.e]/.test(text) ? text : `${text}.0`;
}
