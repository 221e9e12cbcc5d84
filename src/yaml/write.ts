import { checkBudget } from '../base/budget.ts';
import { DavitError } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { GoInt, GoObject, type Value, type ValueList } from '../base/value.ts';
import { tooDeep } from './errors.ts';
import { compareKeys } from './key-order.ts';
import { MAX_DEPTH, MAX_WRITTEN_CHARACTERS } from './limits.ts';
import { formatFloat } from './scalars.ts';
import { doubleQuoted, LINE_BREAK, writeString } from './write-string.ts';

type Data = Value | Json | undefined;

/** `toYaml` passes data through Go's JSON to go-yaml v2, and `toYamlPretty` gives it to v3. `exact` is v2 alone. */
type Dialect = 'toYaml' | 'toYamlPretty' | 'exact';

const MAX_SIMPLE_KEY_BYTES = 128;
const CHANGED_BY_JSON = /[\x7f-\x9f\ud800-\udfff\ufffe\uffff]/;

/** Helm's `toYaml`, with the final newline. Throws a `yaml` error where Helm's fails, as on NaN. */
export function writeYaml(value: Value): string {
  return new Writer('toYaml').document(value);
}

/** Helm's `toYamlPretty`, with the final newline. */
export function writeYamlPretty(value: Value): string {
  return new Writer('toYamlPretty').document(value);
}

/** Plain data in the layout of `toYaml` and kubectl. It always reads back the same. */
export function writeJsonAsYaml(json: Json): string {
  return new Writer('exact').document(json);
}

class Writer {
  private output = '';
  private readonly dialect: Dialect;
  private readonly version: 2 | 3;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
    this.version = dialect === 'toYamlPretty' ? 3 : 2;
  }

  document(data: Data): string {
    this.node(data, 0, 0, 0);
    return this.output;
  }

  /**
   * Writes data and ends its line. A collection's entries stand at `indent`. `keyEnd` is the column after `key:` if
   * that was just written, and otherwise 0, with the cursor at `indent`.
   */
  private node(given: Data, indent: number, keyEnd: number, depth: number): void {
    if (depth > MAX_DEPTH) throw tooDeep();
    if (this.output.length > MAX_WRITTEN_CHARACTERS) {
      throw new DavitError('limit', `the YAML is longer than ${MAX_WRITTEN_CHARACTERS} characters`, {
        hint: 'look for a value that is repeated within itself many times',
      });
    }
    const data = given instanceof GoObject ? given.toData() : given;
    const space = keyEnd ? ' ' : '';
    if (typeof data === 'string') {
      this.output += space;
      this.string(data, keyEnd ? keyEnd + 1 : indent, indent || 2);
    } else if (typeof data !== 'object' || data === null || data instanceof GoInt) {
      this.output += `${space}${this.scalar(data)}\n`;
    } else if (Array.isArray(data)) {
      if (data.length === 0) this.output += `${space}${this.isNull(data) ? 'null' : '[]'}\n`;
      else this.list(data, keyEnd && this.version === 2 ? indent - 2 : indent, keyEnd > 0, depth + 1);
    } else {
      const map = data instanceof Map ? data : new Map(Object.entries(data).filter(([, item]) => item !== undefined));
      if (map.size === 0) this.output += `${space}${this.isNull(map) ? 'null' : '{}'}\n`;
      else this.map(map, indent, keyEnd > 0, depth + 1);
    }
  }

  private list(items: readonly Data[], indent: number, afterKey: boolean, depth: number): void {
    checkBudget();
    const margin = ' '.repeat(indent);
    let lead = afterKey ? `\n${margin}` : '';
    for (const item of items) {
      this.output += `${lead}- `;
      this.node(item, indent + 2, 0, depth);
      lead = margin;
    }
  }

  private map(map: ReadonlyMap<string, Data>, indent: number, afterKey: boolean, depth: number): void {
    const { version, dialect } = this;
    checkBudget();
    const margin = ' '.repeat(indent);
    let lead = afterKey ? `\n${margin}` : '';
    for (const key of [...map.keys()].sort((a, b) => compareKeys(a, b, version))) {
      if (dialect === 'toYaml' && key.includes('\x85')) throw unwritable('a control character');
      const text = this.prepare(key);
      if (LINE_BREAK.test(text) || (text.length > 40 && Buffer.byteLength(text) > MAX_SIMPLE_KEY_BYTES)) {
        this.output += `${lead}? `;
        this.string(text, indent + 2, indent + 2);
        this.output += `${margin}: `;
        this.node(map.get(key), indent + 2, 0, depth);
      } else {
        const written =
          text === '<<' && dialect === 'exact'
            ? '"<<"'
            : writeString(text, { version, column: indent, indent, isSimpleKey: true });
        this.output += `${lead}${written}:`;
        this.node(map.get(key), indent + 2, indent + written.length + 1, depth);
      }
      lead = margin;
    }
  }

  private string(text: string, column: number, indent: number): void {
    // Readers disagree on whether these break a line, so they are escaped unless Helm's bytes are wanted.
    const write = this.dialect === 'exact' && /[\u2028\u2029]/.test(text) ? doubleQuoted : writeString;
    const written = write(this.prepare(text), { version: this.version, column, indent, isSimpleKey: false });
    this.output += LINE_BREAK.test(written.slice(-1)) ? written : `${written}\n`;
  }

  /** Go's JSON leaves these characters bare, and go-yaml then reads them: it folds U+0085 and refuses the others. */
  private prepare(text: string): string {
    if (this.dialect !== 'toYaml' || !CHANGED_BY_JSON.test(text)) return text;
    if (/[\x7f-\x84\x86-\x9f\ufffe\uffff]/.test(text)) throw unwritable('a control character');
    return text.toWellFormed().replace(/ *(?:\x85 *)+/g, (run) => '\n'.repeat(run.split('\x85').length - 2) || ' ');
  }

  private scalar(value: number | bigint | boolean | GoInt | null | undefined): string {
    if (value instanceof GoInt) return String(value.value);
    if (typeof value !== 'number') return String(value ?? null);
    if (this.version === 3) return formatFloat(value);
    if (this.dialect === 'toYaml' && !Number.isFinite(value)) throw unwritable(String(value));
    // In JSON a whole float has no point, so it is read back as an integer if it fits 64 bits.
    return Number.isInteger(value) && value > -(2 ** 63) && value < 2 ** 64 ? String(value) : formatFloat(value);
  }

  private isNull(empty: object): boolean {
    return this.dialect === 'toYaml' && (empty as ValueList).isNil === true;
  }
}

function unwritable(what: string): DavitError {
  return new DavitError('yaml', `cannot write ${what} as YAML`, { hint: 'encode the value first, as with b64enc' });
}
