import { DavitError } from '../base/errors.ts';
import { canonicalJson, dig, type Json } from '../base/json.ts';
import { matchPaths, parseJsonPath } from '../resource/json-path.ts';

const ACTION = /\{((?:[^{}'"]|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")*)\}/s;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

type Printer = (current: Json) => string;

/** Reads a template as `kubectl -o jsonpath` does: text with `{.path}`, `{"text"}` and `{range .path}…{end}`. */
export function compileJsonPathTemplate(template: string): Printer {
  const invalid = (reason: string): DavitError =>
    new DavitError('usage', `${JSON.stringify(template)} is not a JSONPath template: ${reason}`, {
      hint: `write it like '{.image.tag}' or '{range .hosts[*]}{.name}{"\\n"}{end}'`,
    });
  // Text and actions alternate.
  const parts = template.split(ACTION);
  if (parts.length === 1 && !template.includes('{')) throw invalid('it has no braces');
  let next = 0;

  function block(isInRange: boolean): Printer {
    const printers: Printer[] = [];
    const print: Printer = (current) => printers.map((printer) => printer(current)).join('');
    while (next < parts.length) {
      const text = parts[next++] ?? '';
      if (text.includes('{')) throw invalid('a brace or quote is not closed');
      printers.push(() => text);
      const action = parts[next++]?.trim();
      if (action === 'end') {
        if (isInRange) return print;
        throw invalid('{end} has no {range}');
      }
      if (action) printers.push(printerFor(action, () => block(true)));
    }
    if (isInRange) throw invalid('{range} has no {end}');
    return print;
  }
  return block(false);
}

function printerFor(action: string, readBody: () => Printer): Printer {
  if (/^['"]/.test(action)) return () => action.slice(1, -1).replace(/\\(.)/g, (_, mark) => ESCAPES[mark] ?? mark);
  const ranged = /^range\s+(.*)/s.exec(action)?.[1];
  const select = selectorFor(ranged ?? action);
  if (ranged === undefined) return (current) => select(current).map(textOf).join(' ');
  const body = readBody();
  return (current) => select(current).map(body).join('');
}

function selectorFor(source: string): (current: Json) => Json[] {
  if (/^[$@.]$/.test(source)) return (current) => [current];
  const path = parseJsonPath(source.replace(/^@/, ''));
  return (current) => matchPaths(path, current).map((keys) => dig(current, ...keys) ?? null);
}

function textOf(value: Json): string {
  return typeof value === 'string' ? value : canonicalJson(value);
}
