import { DavitError } from '../base/errors.ts';
import { dig, isJsonObject } from '../base/json.ts';
import type { FieldTest } from './tracking-policy.ts';

type Key = string | number;

type Step =
  | { type: 'keys'; keys: readonly Key[] }
  | { type: 'children' }
  | { type: 'descendants' }
  | { type: 'slice'; start: number | undefined; end: number | undefined }
  | { type: 'filter'; path: JsonPath; test?: { equal: boolean; value: string } };

export type JsonPath = readonly Step[];

interface Match {
  path: Key[];
  value: unknown;
}

const MAX_PATH_LENGTH = 1024;
const NAME = /(?:\\.|[^\s.[\]{}()'"\\=,])+/y;
const QUOTED = /^(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")$/;

/** Reads a path as kubectl and annotations spell it: `$.a.b`, `.a.b`, `a.b` or `{.a.b}`. */
export function parseJsonPath(text: string): JsonPath {
  if (text.length > MAX_PATH_LENGTH) throw invalid(`${text.slice(0, 40)}…`, `it is over ${MAX_PATH_LENGTH} characters`);
  const bare = text.trim().replace(/^\{(.*)\}$/s, '$1');
  const steps = parseSteps(bare.trim().replace(/^\$(?=$|[.[])/, ''), text);
  if (steps.length === 0) throw invalid(text, 'it names no field');
  return steps;
}

/** The concrete paths in `root` that exist and match, each once. */
export function matchPaths(path: JsonPath, root: unknown): Key[][] {
  return select(path, root).map((match) => match.path);
}

/** Splits at the commas outside brackets and quotes. */
export function splitPathList(text: string): string[] {
  return splitOutside(text, ',')
    .map((part) => part.trim())
    .filter((part) => part !== '');
}

/** Reads `JSONPATH=VALUE`. */
export function parseFieldTest(text: string): FieldTest {
  const [path = '', ...rest] = splitOutside(text, '=');
  if (rest.length === 0 || /[!<>]$/.test(path)) {
    throw new DavitError('manifest', `${JSON.stringify(text)} is not of the form JSONPATH=VALUE`, {
      hint: 'write it like .status.phase=Ready',
    });
  }
  parseJsonPath(path);
  return { path: path.trim(), value: unquote(rest.join('=').replace(/^=/, '').trim()) };
}

/** The scalars that the path selects, as text. */
export function textsAt(path: JsonPath, root: unknown): string[] {
  return select(path, root).flatMap(({ value }) => (typeof value === 'object' && value !== null ? [] : String(value)));
}

function parseSteps(source: string, whole: string): Step[] {
  const steps: Step[] = [];
  let at = 0;
  while (at < source.length) {
    if (source.startsWith('..', at)) {
      steps.push({ type: 'descendants' });
      at += 2;
    } else if (source[at] === '.') {
      at += 1;
    } else if (at > 0 && source[at] !== '[') {
      throw invalid(whole, `${JSON.stringify(source[at])} is out of place`);
    }

    if (source[at] === '[') {
      const [inner = '', ...rest] = splitOutside(source.slice(at + 1), ']');
      if (rest.length === 0) throw invalid(whole, 'a bracket or quote is not closed');
      steps.push(parseBracket(inner.trim(), whole));
      at += inner.length + 2;
    } else {
      NAME.lastIndex = at;
      const name = NAME.exec(source)?.[0];
      if (name === undefined) throw invalid(whole, 'a field name is missing');
      steps.push(name === '*' ? { type: 'children' } : { type: 'keys', keys: [dropEscapes(name)] });
      at += name.length;
    }
  }
  return steps;
}

function parseBracket(inner: string, whole: string): Step {
  if (inner === '*') return { type: 'children' };
  if (inner.startsWith('?')) return parseFilter(inner.slice(1).trim(), whole);
  const slice = /^(-?\d+)?:(-?\d+)?$/.exec(inner);
  if (slice) {
    const [start, end] = slice.slice(1).map((bound) => (bound === undefined ? undefined : Number(bound)));
    return { type: 'slice', start, end };
  }
  const keys = splitOutside(inner, ',').map((part): Key => {
    const key = part.trim();
    if (/^-?\d+$/.test(key)) return Number(key);
    if (QUOTED.test(key)) return unquote(key);
    throw invalid(whole, `[${inner}] holds neither an index nor a quoted name`);
  });
  return { type: 'keys', keys };
}

function parseFilter(source: string, whole: string): Step {
  const condition = source.replace(/^\((.*)\)$/s, '$1').trim();
  const [left = '', ...rest] = splitOutside(condition, '=');
  if (!left.startsWith('@') || /[<>]/.test(left)) throw invalid(whole, 'a filter compares @.FIELD with == or !=');
  const path = parseSteps(left.slice(1).replace(/!$/, '').trim(), whole);
  if (rest.length === 0) return { type: 'filter', path };
  const value = rest.join('=').replace(/^=/, '').trim();
  if (!QUOTED.test(value) && !/^[\w./-]+$/.test(value)) throw invalid(whole, 'a filter compares with one value');
  return { type: 'filter', path, test: { equal: !left.endsWith('!'), value: unquote(value) } };
}

function select(path: JsonPath, root: unknown): Match[] {
  let matches: Match[] = [{ path: [], value: root }];
  for (const step of path) {
    // Without this, each further `..` would multiply the matches.
    const unique = new Map<string, Match>();
    for (const match of matches) for (const next of advance(step, match)) unique.set(JSON.stringify(next.path), next);
    matches = [...unique.values()];
  }
  return matches;
}

function advance(step: Step, from: Match): Match[] {
  const { value } = from;
  switch (step.type) {
    case 'children':
      return childrenOf(from);
    case 'descendants':
      return [from, ...childrenOf(from).flatMap((child) => advance(step, child))];
    case 'slice':
      return Array.isArray(value) ? childrenOf(from).slice(step.start, step.end) : [];
    case 'filter':
      return childrenOf(from).filter((child) =>
        step.test
          ? textsAt(step.path, child.value).includes(step.test.value) === step.test.equal
          : select(step.path, child.value).length > 0,
      );
    case 'keys':
      return step.keys.flatMap((key) => {
        if (!Array.isArray(value)) return childAt(from, String(key));
        const index = Number(key);
        return Number.isInteger(index) ? childAt(from, index < 0 ? index + value.length : index) : [];
      });
  }
}

function childrenOf(parent: Match): Match[] {
  const { value } = parent;
  const keys: Key[] = Array.isArray(value) ? [...value.keys()] : isJsonObject(value) ? Object.keys(value) : [];
  return keys.flatMap((key) => childAt(parent, key));
}

function childAt(parent: Match, key: Key): Match[] {
  const value = dig(parent.value, key);
  return value === undefined ? [] : [{ path: [...parent.path, key], value }];
}

/** Splits at each separator that is not escaped, quoted or inside brackets. */
function splitOutside(text: string, separator: string): string[] {
  const parts: string[] = [];
  let start = 0;
  let depth = 0;
  let quote = '';
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '\\') at++;
    else if (quote) quote = char === quote ? '' : quote;
    else if (char === separator && depth === 0) {
      parts.push(text.slice(start, at));
      start = at + 1;
    } else if (char === '"' || char === "'") quote = char;
    else if ('[{('.includes(char)) depth++;
    else if (']})'.includes(char)) depth--;
  }
  return [...parts, text.slice(start)];
}

function unquote(text: string): string {
  return QUOTED.test(text) ? dropEscapes(text.slice(1, -1)) : text;
}

function dropEscapes(text: string): string {
  return text.replace(/\\(.)/g, '$1');
}

function invalid(text: string, reason: string): DavitError {
  return new DavitError('manifest', `${JSON.stringify(text)} is not a JSONPath: ${reason}`, {
    hint: `write it like .spec.replicas, .data['app.conf'] or .status.conditions[?(@.type=="Ready")].status`,
  });
}
