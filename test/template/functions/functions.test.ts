import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compareSync } from 'bcryptjs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { valueToJson } from '../../../src/base/value-json.ts';
import { readJson } from '../../../src/template/functions/formats/json-read.ts';
import { findFunction, functionNames, IMPURE_FUNCTIONS } from '../../../src/template/functions/index.ts';
import { formatInstant, RFC3339_NANO } from '../../../src/template/functions/time/layout.ts';
import { parseInstant } from '../../../src/template/functions/time/parse-time.ts';
import { findZone, fixedZone, UTC } from '../../../src/template/functions/time/zone.ts';
import { TemplateSet } from '../../../src/template/template-set.ts';
import { render } from '../oracle.ts';
import { damaged, mix, textPiece } from './arguments.ts';
import { jsonText, layoutText } from './cases.ts';
import { EXAMPLES } from './examples.ts';

test.each(EXAMPLES)('%s', (template, output) => expect(render(template)).toBe(output));

test.each([
  ['div 1 0', 'integer divide by zero'],
  ['divf 1 0', 'decimal division by 0'],
  ['first "a"', 'expected a list'],
  ['slice (list 1) 0 2', 'out of bounds'],
  ['substr 2 1 "abc"', 'out of range'],
  ['repeat -1 "a"', 'negative'],
  ['dig "a" "b" 1 (dict "a" 1)', 'is int, not map[string]interface {}'],
  ['set (fromJson "null") "a" 1', 'nil map'],
  ['regexFind "(" ""', 'missing closing )'],
  ['semverCompare ">>1" "1"', 'improper constraint: ">>1"'],
  ['mustToDate "2006" "x"', 'cannot parse "x" as "2006"'],
  ['mustToYaml (float64 "nan")', 'mustToYaml'],
  ['mustFromJson "[1"', 'unexpected end of JSON input'],
  ['urlParse "http://me:secret@a:b"', /^(?!.*secret).*invalid port/],
  ['decryptAES "key" "YQ=="', 'not the output of encryptAES'],
  ['env "HOME"', 'env'],
])('%s is an error with a position', (pipeline, message) => {
  const templates = new TemplateSet();
  const run = () => {
    templates.add('a.yaml', `{{ ${pipeline} }}`);
    templates.execute('a.yaml', new Map());
  };
  expect(run).toThrow(message);
  expect(run).toThrow(expect.objectContaining({ code: 'template', at: expect.objectContaining({ file: 'a.yaml' }) }));
});

describe('limits', () => {
  const doubling = (start, step) => `{{ $v := ${start} }}{{ range until 64 }}{{ $v = ${step} }}{{ end }}`;
  const cyclic = (use) => `{{ $v := dict }}{{ $_ := set $v "self" $v }}{{ ${use} }}`;
  test.each([
    '{{ until 1000000000 }}',
    '{{ untilStep 0 -1000000000 -1 }}',
    '{{ seq 1000000000 }}',
    '{{ repeat 1000000000 "a" }}',
    '{{ indent 1000000000 "a" }}',
    '{{ nindent 100000 (repeat 100000 "\\n") }}',
    '{{ randAlphaNum 1000000000 }}',
    '{{ randBytes 1000000000 }}',
    '{{ join (repeat 100000 "a") (until 100000) }}',
    '{{ splitList "" (repeat 3000000 "a") }}',
    '{{ snakecase (repeat 3000000 "a") }}',
    '{{ fromToml (repeat 3000000 " ") }}',
    '{{ regexReplaceAll "a" (repeat 100000 "a") (repeat 100000 "b") }}',
    '{{ regexMatch (repeat 100000 "(a)") "a" }}',
    '{{ regexMatch "(a|b)*.{1,900}$" (repeat 1000000 "a") }}',
    '{{ fromJson (repeat 100000 "[") }}',
    doubling('"a"', 'cat $v $v'),
    doubling('"aa"', 'replace "a" $v $v'),
    doubling('list 1', 'concat $v $v'),
    ...['toJson', 'toYaml', 'toToml', 'toString', 'deepCopy', 'merge $v'].map((name) => cyclic(`${name} $v`)),
  ])('%s', (template) => expect(() => render(template)).toThrow(expect.objectContaining({ code: 'limit' })));
});

test('keys and values are in the order of the keys', () => {
  expect(render('{{ keys .map (dict "A" 1) }} {{ values .map }}')).toBe('[Z a b é A] [4 1 2 3]');
});

test('set and merge give a plain map that shares its entries with a named one', () => {
  const named = Object.assign(new Map(), { goType: 'common.Values' });
  const templates = new TemplateSet();
  templates.add(
    'a',
    '{{ $m := merge . (dict "a" 1) }}{{ $_ := set $m "b" 2 }}{{ dig "a" 0 $m }} {{ toJson $m }} {{ .b }}',
  );
  expect(templates.execute('a', named)).toBe('1 {"a":1,"b":2} 2');
});

test('a bcrypt hash verifies', () => expect(compareSync('pé', render('{{ bcrypt "pé" }}'))).toBe(true));

test('each name is defined once, and documented', () => {
  const names = functionNames();
  const documented = new Set(
    readFileSync(join(import.meta.dirname, '../../../docs/functions.md'), 'utf8').match(/\w+/g),
  );
  const plainName = (name) => name.replace(/^must_?(.)/, (_, first) => first.toLowerCase());
  expect(new Set(names).size).toBe(names.length);
  expect(names.filter((name) => !documented.has(plainName(name)))).toEqual([]);
  expect([...IMPURE_FUNCTIONS].filter((name) => !findFunction(name))).toEqual([]);
  expect(findFunction('constructor')).toBeUndefined();
});

describe('parsers', () => {
  const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 2000 });
  /** Undefined if it refuses the input; any other kind of failure is thrown. */
  function attempt(work, refusal) {
    try {
      return work();
    } catch (error) {
      if (error.constructor !== refusal) throw error;
      return undefined;
    }
  }

  test('JSON is read as JSON.parse reads it', () => {
    const asGo = (_, value) => (typeof value === 'string' ? value.toWellFormed() : value);
    check(fc.oneof(jsonText, damaged(fc.json({ maxDepth: 3 }), textPiece)), (text) => {
      const read = attempt(() => JSON.stringify(valueToJson(readJson(text.toWellFormed()).value)), Error);
      expect(read).toBe(attempt(() => JSON.stringify(JSON.parse(text.toWellFormed()), asGo), SyntaxError));
    });
  });

  const nanoseconds = fc.bigInt({ min: -(10n ** 19n), max: 10n ** 20n });

  test('a time survives formatting and parsing', () => {
    check(nanoseconds, fc.integer({ min: -720, max: 840 }), (value, minutes) => {
      const text = formatInstant({ nanoseconds: value, zone: fixedZone('', minutes * 60) }, RFC3339_NANO);
      expect(parseInstant(RFC3339_NANO, text, UTC).nanoseconds).toBe(value);
    });
  });

  test('any layout and text give a time or a refusal', () => {
    check(damaged(layoutText, textPiece), nanoseconds, mix(textPiece, 1), (layout, value, extra) => {
      const text = formatInstant({ nanoseconds: value, zone: UTC }, layout) + extra;
      expect(attempt(() => parseInstant(layout, text, UTC).nanoseconds, Error) ?? 0n).toBeTypeOf('bigint');
    });
  });

  test.skipIf(!findZone('Europe/Berlin'))('zone files give the offsets that Intl gives', () => {
    for (const timeZone of ['Europe/Berlin', 'America/New_York', 'Australia/Lord_Howe', 'Asia/Kolkata']) {
      const intl = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
      check(fc.integer({ min: 0, max: 8e9 }), (seconds) => {
        const offset = formatInstant({ nanoseconds: BigInt(seconds) * 10n ** 9n, zone: findZone(timeZone) }, '-07:00');
        expect(intl.format(seconds * 1000)).toContain(offset);
      });
    }
  });

  test('the name of a zone cannot be a path', () => {
    expect(['/etc/localtime', '../zoneinfo/UTC', 'Europe/../UTC'].map(findZone)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });
});
