import { describe, expect, test, vi } from 'vitest';
import { GoObject } from '../../src/base/value.ts';
import { valueFromJson } from '../../src/base/value-json.ts';
import { TemplateSet } from '../../src/template/template-set.ts';
import { ValueUsage } from '../../src/template/value-usage.ts';

function setOf(files, host = {}) {
  const set = new TemplateSet(host);
  for (const [name, text] of Object.entries(files)) set.add(name, text);
  return set;
}

const contextOf = (values) => valueFromJson({ Values: values }, 'float64');

function failureOf(files, values = {}) {
  try {
    setOf(files).execute('main', contextOf(values));
  } catch (error) {
    return error;
  }
  throw new Error('it did not fail');
}

test('the last definition wins, unless it is empty', () => {
  const define = (body) => `{{ define "n" }}${body}{{ end }}`;
  const set = setOf({ a: define('a'), b: define('b'), c: define(' {{/* none */}}\n'), main: '{{ template "n" }}' });
  expect(set.execute('main', null)).toBe('b');
});

test('actions of one shape each keep their own fields and strings', () => {
  const set = setOf({
    main: '{{ print .a.b "x" }} {{ print .a.cd "}}" }} {{ print .a.cd "yz" }} {{ print .a.b "}}" }}',
  });
  expect(set.execute('main', valueFromJson({ a: { b: 'B', cd: 'C' } }, 'float64'))).toBe('Bx C}} Cyz B}}');
});

test.each([
  '{{ print .a-b "x" }}',
  '{{ print .a "\\q" }}',
  '{{ print .a "x\n" }}',
  '{{ print .a. "x" }}',
  '{{ 1.ex }}',
])('%j is refused though it never runs and a like action is right', (text) => {
  expect(() => setOf({ good: '{{ print .a "x" }}{{ 1.e5 }}', bad: text })).toThrow('parse error at (bad:1)');
});

test('a method hides a key, gets its receiver, and has its arguments checked', () => {
  const methods = new Map([['Get', { params: ['string'], call: (self, key) => self.get(key) }]]);
  const files = Object.assign(new Map([['Get', 'key']]), { methods });
  const set = setOf({ good: '{{ .Get "Get" }} {{ "Get" | $.Get }} {{ index . "Get" }}', bad: '{{ .Get }}' });
  expect(set.execute('good', files)).toBe('key key key');
  expect(() => set.execute('bad', files)).toThrow('wrong number of args for Get');
});

test('an object may print differently in an action and as an argument', () => {
  class Version extends GoObject {
    toText = () => '{1 2}';
    toActionText = () => 'v1.2';
  }
  expect(setOf({ main: '{{ . }} {{ print . }}' }).execute('main', new Version())).toBe('v1.2 {1 2}');
});

describe('the host', () => {
  test('answers lookup', () => {
    const lookup = (...args) => new Map([['asked', args.join('/')]]);
    const set = setOf({ main: '{{ (lookup "v1" "Secret" "ns" "db").asked }}' }, { lookup });
    expect(set.execute('main', null)).toBe('v1/Secret/ns/db');
  });

  test('may take required and fail as warnings', () => {
    const warnings = [];
    const set = setOf({ main: 'a{{ required "one" .x }}{{ fail "two" }}b' }, { warn: (text) => warnings.push(text) });
    expect([set.execute('main', null), warnings]).toEqual(['ab', ['one', 'two']]);
  });

  test('gets random values that differ within a pass and repeat in the next', () => {
    const files = { a: '{{ randAlpha 20 }} {{ randAlpha 20 }}', b: '{{ randAlpha 20 }}' };
    const pass = (set) => `${set.execute('a', null)} ${set.execute('b', null)}`;
    const set = setOf(files);
    const first = pass(set);
    expect(new Set(first.split(' ')).size).toBe(3);
    set.startPass();
    expect(pass(set)).toBe(first);
    expect(pass(setOf(files))).not.toBe(first);
  });
});

describe('an error', () => {
  test('gives the position, the action, the calls and the unset value', () => {
    const files = {
      helpers:
        '{{ define "image" }}\n  {{ .image.tag }}{{ end }}{{ define "pod" }}{{ template "image" .web }}{{ end }}',
      main: 'a\nb: {{ include "pod" .Values }}',
    };
    expect(failureOf(files, { web: {} })).toMatchObject({
      code: 'template',
      message: 'nil pointer evaluating interface {}.tag',
      at: { file: 'helpers', line: 2, column: 6 },
      details: ['{{ .image.tag }}', 'in "image", called from helpers:2:49', 'in "pod", included from main:2:7'],
      hint: expect.stringContaining('.Values.web.image is not set'),
    });
  });

  test('from required is worded as by Helm', () => {
    const files = { h: '{{ define "a" }}{{ required "need x" .Values.x }}{{ end }}', main: '\n{{ include "a" . }}' };
    expect(failureOf(files)).toMatchObject({
      message: 'execution error at (main:2:3): need x',
      at: { file: 'h', line: 1, column: 20 },
      hint: 'set .Values.x',
    });
  });

  test('in a repeated action points at the one that failed', () => {
    const main = '{{ with .Values }}{{ .a.b }}{{ end }}\n{{ .a.b }}';
    expect(failureOf({ main }, { a: {} }).at).toEqual({ file: 'main', line: 2, column: 4 });
  });

  test('for a missing end points at the open block', () => {
    expect(failureOf({ main: 'a\n{{ if 1 }}\n{{ with 1 }}{{ end }}\n' })).toMatchObject({
      message: 'parse error at (main:2): unexpected EOF',
      at: { file: 'main', line: 2, column: 1 },
    });
  });

  test.each(['{{ "hunter2" | len | upper }}', '{{ "hunter2"'])('in tpl points at the call and hides %j', (text) => {
    const { at, message, details, hint } = failureOf({ main: '\n{{ tpl .Values.text . }}' }, { text });
    expect(at).toEqual({ file: 'main', line: 2, column: 4 });
    expect([message, ...details].join()).toContain('the text given to tpl');
    expect([message, hint, ...details].join()).not.toContain('hunter2');
  });
});

describe('limits', () => {
  const recursion = (call) => `{{ define "a" }}{{ ${call} }}{{ end }}{{ ${call} }}`;
  test.each([
    ['endless include', recursion('include "a" .'), 'includes itself'],
    ['endless template', recursion('template "a" .'), 'call one another'],
    ['endless tpl', '{{ tpl "{{ tpl . . }}" "{{ tpl . . }}" }}', 'call one another'],
    ['huge output', '{{ $s := repeat 1000000 "x" }}{{ range 1000 }}{{ $s }}{{ end }}', 'longer than'],
    ['a doubling string', '{{ $s := "x" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}', 'longer than'],
    ['a cyclic value', '{{ $d := dict }}{{ set $d "d" $d }}', 'contains itself'],
    ['deep parentheses', `{{ ${'('.repeat(1e5)}1${')'.repeat(1e5)} }}`, 'nested more than'],
    ['a huge action', `{{ list${' 1'.repeat(1e5)} }}`, 'operands'],
    ['a huge chain of fields', `{{ ${'.a'.repeat(1e7)} }}`, 'too long'],
    ['deep blocks', '{{ if 1 }}'.repeat(1e5), 'nested more than'],
  ])('%s gets a short refusal', (_, main, message) => {
    const error = failureOf({ main });
    expect(error).toMatchObject({ code: 'limit', message: expect.stringContaining(message), at: { file: 'main' } });
    expect(error.details.length).toBeLessThan(12);
  });

  test('a range without end is stopped by the clock', ({ onTestFinished }) => {
    let now = 0;
    vi.spyOn(Date, 'now').mockImplementation(() => (now += 5));
    vi.spyOn(process, 'cpuUsage').mockImplementation(() => ({ user: now * 1000, system: 0 }));
    onTestFinished(() => void vi.restoreAllMocks());
    expect(failureOf({ main: '{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}' }).message).toContain(
      'takes longer',
    );
  });

  test('recursion far deeper than the JavaScript stack works', () => {
    const main = '{{ define "a" }}{{ if . }}x{{ template "a" (sub . 1) }}{{ end }}{{ end }}{{ template "a" 50000 }}';
    expect(setOf({ main }).execute('main', null)).toHaveLength(50000);
  });
});

test('a trace follows output lines through include, nindent and tpl', () => {
  const set = setOf({
    helpers:
      '{{ define "labels" -}}\nsame: 1\n{{- if false }}\nskipped\n{{- end }}\nsame: 1\nlast: {{ .no }}x\n{{- end }}',
    main: '{{/* a\nb */ -}}\ntop:\n  {{- include "labels" . | nindent 2 }}\n{{ tpl "t: {{ 1 }}" . }}\n{{ "p: 1\\nq: 2" }}',
  });
  const trace = set.trace('main', new Map());
  expect(trace.text).toBe(set.execute('main', new Map()));
  const places = [1, 2, 3, 4, 5, 6, 7]
    .map((line) => trace.originOf(line).at)
    .map(({ file, line }) => `${file}:${line}`);
  expect(places).toEqual(['main:3', 'helpers:2', 'helpers:6', 'helpers:7', 'main:5', 'main:6', 'main:6']);
  expect(trace.originOf(2).details).toEqual(['in "labels", included from main:4:3']);
  expect(trace.originOf(99)).toBeUndefined();
});

test.each([
  ['{{ .Values.a.b }}', ['a.b']],
  ['{{ toYaml .Values.a }}', ['a.b', 'a.c']],
  ['{{ .Values }}', ['a.b', 'a.c', 'd']],
  ['{{ toJson (dict "x" (list .Values.a)) }}', ['a.b', 'a.c']],
  ['{{ index .Values "a" "c" }}{{ get .Values "d" }}', ['a.c', 'd']],
  ['{{ dig "a" "b" 0 .Values }}', ['a.b']],
  ['{{ range .Values.a }}{{ end }}', ['a.b', 'a.c']],
  ['{{ define "t" }}{{ .root.Values.d }}{{ end }}{{ include "t" (dict "root" $) }}{{ tpl "" . }}', ['d']],
  ['{{ (default dict .Values.a).b }}{{ $_ := set .Values "e" 1 }}', ['a.b']],
  ['{{ $d := dict }}{{ $d }}{{ set $d "k" .Values.a }}', ['a.b', 'a.c']],
])('%s uses the values %j', (main, used) => {
  const usage = new ValueUsage();
  const context = contextOf({ a: { b: 1, c: 2 }, d: 3 });
  setOf({ main }, { usage }).execute('main', context);
  expect(['a.b', 'a.c', 'd'].filter((path) => usage.wasUsed(context.get('Values'), path.split('.')))).toEqual(used);
});

test('uniq takes a long list of lists within the time limit', () => {
  const main = '{{ concat (chunk 1 (until 40000)) (chunk 1 (until 40001)) | uniq | len }}';
  expect(setOf({ main }).execute('main', null)).toBe('40001');
});
