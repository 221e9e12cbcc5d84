import { describe, expect, test } from 'vitest';
import { helm4 } from '../support/tools.ts';
import { acceptedByHelm, helmOutputs, render } from './oracle.ts';

const OUTPUTS = [
  // Text, trimming and comments
  ['a }} { b', 'a }} { b'],
  ['a \n\t{{- .s -}} \r\n b', 'atextb'],
  ['a {{-3}} {{- 3 }} {{3 -}} b', 'a -33 3b'],
  ['a {{-\n3\n-}} b', 'a3b'],
  ['a {{/* }} */}} b {{- /* x\ny */ -}} c', 'a  bc'],
  ['\u00a0{{- 1 -}}\f', '\u00a01\f'],
  ['{{ "}}" }}{{ "}}" }}{{ `a}}\r\nb` }}', '}}}}a}}\nb'],
  ['<no value>{{ .missing }}|{{ print .missing }}', '|<nil>'],
  // Constants
  ['{{ 0x1F }} {{ 0o17 }} {{ 017 }} {{ 0b11 }} {{ 1_000 }} {{ +5 }} {{ -0 }}', '31 15 15 3 1000 5 0'],
  ['{{ 1.0 }} {{ 1e6 }} {{ .5 }} {{ 1. }} {{ 0x1.8p1 }} {{ 08.5 }} {{ 1e-5 }}', '1 1e+06 0.5 1 3 8.5 1e-05'],
  ['{{ 9223372036854775807 }} {{ -9223372036854775808 }}', '9223372036854775807 -9223372036854775808'],
  [String.raw`{{ 'a' }} {{ '\n' }} {{ 'é' }} {{ '\xff' }} {{ '\'' }} {{ '"' }}`, '97 10 233 255 39 34'],
  [String.raw`{{ "\x41\101\u00e9\U0001F600\xc3\xa9\t\"" }} {{ len "\xff" }}`, 'AAé😀é\t" 1'],
  ['{{ printf "%T %T %T %T" 1 1.0 \'a\' .n }}', 'int float64 int float64'],
  ['{{ repeat 2.0 "a" }} {{ repeat 1e0 "b" }} {{ 2 | until }}', 'aa b [0 1]'],
  // Fields and nil
  ['{{ .deep.er.est }} {{ (.deep).er.est }} {{ $.map.é }} {{ .big }}', 'x x 3 1.234567e+06'],
  ['{{ (.missing).a.b }}|{{ $x := .missing }}{{ $x.a.b }}|{{ ((.deep).no).such }}', '||'],
  ['{{ hasKey (.missing) "a" }}', 'false'],
  ['{{ (split "," "a,b")._5 | typeOf }} {{ index (split "," "a") "x" | typeOf }}', 'string string'],
  ['{{ .constructor }}{{ .__proto__ }}{{ .map.size }}{{ index . "toString" }}', ''],
  ['{{ .map }} {{ .holes }} {{ .none }}', 'map[Z:4 a:1 b:2 é:3] [<nil> 1] []'],
  ['{{ (semver "1.2.3").Minor }} {{ eq (semver "1.2.3").Major 1 }} {{ dict.a }}', '2 true '],
  ['{{ $v := semver "1.2.3" }}{{ semver "1.3.0" | $v.LessThan }} {{ (semver "2.0.0").Compare $v }}', 'true 1'],
  // Pipelines and variables
  ['{{ "a" | printf "%s%s" "b" | len }} {{ 1|print|print 2 }} {{ 1 | }}', '2 21 1'],
  ['{{ $a := 1 }}{{ if true }}{{ $a = 2 }}{{ $a := 3 }}{{ $a }}{{ end }}{{ $a }}', '32'],
  ['{{ $a:=1 }}{{ $a := print $a 2 }}{{ $a }} {{ ($b := 5) }}{{ $b }}', '1 2 55'],
  ['{{ $ = .deep }}{{ $.er.est }}{{ .s }}{{ $1 := 1 }}{{ $é := $1 }}{{ $é }}', 'xtext1'],
  ['{{ if $a := .empty }}{{ else if $b := 2 }}{{ $a }}{{ $b }}{{ end }}', '2'],
  ['{{ $a := 1 }}{{ if false }}{{ $a := 2 }}{{ else }}{{ $a }}{{ end }}', '1'],
  ['{{ $a := 0 }}{{ range $a := .list }}{{ $a }}{{ $a := 1 }}{{ $ := 2 }}{{ end }}{{ $a }}{{ $.s }}', 'abc0text'],
  // Blocks
  ['{{ if .f }}a{{ else if .none }}b{{ else if(.t) }}c{{ else }}d{{ end }}e', 'ce'],
  ['{{ with .empty }}a{{ else with .deep }}{{ .er }}{{ else }}c{{ end }}{{ .s }}', 'map[est:x]text'],
  ['{{ with .none }}a{{ else }}{{ .s }}{{ end }}{{ with $x := .s }}{{ . }}{{ $x }}{{ end }}', 'texttexttext'],
  ['{{ range $k, $v := .map }}{{ $k }}{{ $v }}{{ . }} {{ end }}', 'Z44 a11 b22 é33 '],
  [
    '{{ range $i, $v := .list }}{{ $i }}{{ $v }}{{ else }}no{{ end }}{{ range $v := .list }}{{ $v }}{{ end }}',
    '0a1b2cabc',
  ],
  ['{{ range .none }}a{{ else }}{{ .s }}{{ end }}{{ range .missing }}a{{ else }}b{{ end }}', 'textb'],
  [
    '{{ range 3 }}{{ . }}{{ end }} {{ range $i := int64 1 }}{{ typeOf $i }}{{ end }}{{ range -1 }}{{ else }}!{{ end }}',
    '012 int64!',
  ],
  ['{{ $i := 0 }}{{ $v := 0 }}{{ range $i, $v = .list }}{{ end }}{{ $i }}{{ $v }}', '2c'],
  [
    '{{ range 5 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ with eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}{{ .s }}',
    '02text',
  ],
  ['{{ range 2 }}{{ range 0 }}{{ else }}{{ break }}x{{ end }}{{ . }}{{ end }}', '01'],
  ['{{ range 2 }}a{{ range 0 }}{{ else }}{{ continue }}x{{ end }}{{ . }}{{ end }}', 'aa'],
  ['{{ range $k, $v := .map }}{{ $_ := set $.map "b" 9 }}{{ $_ := set $.map "c" 9 }}{{ $v }}{{ end }}', '4123'],
  // Templates
  [
    '{{ define "a" }}[{{ . }}{{ $ }}]{{ end }}{{ template "a" 1 }}{{ template "a" }}{{ include "a" .s }}',
    '[11][][texttext]',
  ],
  ['{{ block "a" .deep }}{{ .er.est }}{{ end }}{{ template `a` .deep }}', 'xx'],
  ['{{ define "a" }} {{ end }}{{ define "a" }}x{{ end }}{{ define "a" }}{{/**/}}{{ end }}{{ template "a" }}', 'x'],
  ['{{ define "a" }}{{ .x }}{{ end }}{{ include "a" nil | len }} {{ tpl "{{ .x }}" . | len }}', '10 0'],
  [
    '{{ define "a" }}1{{ end }}{{ define "b" }}{{ template "a" }}{{ end }}' +
      '{{ tpl `{{ define "a" }}2{{ end }}{{ include "b" . }}` . }}{{ include "b" . }}',
    '21',
  ],
  ['{{ define "a" }}1{{ end }}{{ tpl `{{ define "a" }} {{ end }}{{ include "a" . }}` . }}', '1'],
  ['{{ tpl "" . }}{{ tpl "{{ . }}" 5 }}{{ .deep | tpl "{{ .er.est }}" }}', '5x'],
  [
    '{{ define "r" }}{{ if . }}{{ include "r" (sub . 1) | trim }}{{ else }}done{{ end }}{{ end }}{{ include "r" 1000 }}',
    'done',
  ],
  // Built-in functions
  ['{{ and 1 0 (fail "x") }} {{ or 0 "a" (fail "x") }} {{ and 1 2 }} {{ or 0 "" }}|{{ or .missing }}', '0 a 2 |'],
  ['{{ 5 | and 1 }} {{ 5 | and 0 }} {{ 5 | or 0 }} {{ 5 | or 1 }} {{ 5 | or }} {{ not .missing }}', '5 0 5 1 5 true'],
  [
    '{{ eq 1 (int64 1) }} {{ eq .s "a" "text" }} {{ eq .missing "a" }} {{ eq .missing nil }} {{ ne .map nil }}',
    'true true false true true',
  ],
  ['{{ lt 1 2 }} {{ le .n 3.0 }} {{ gt "b" "a" }} {{ ge 1 2 }} {{ lt "\uffff" "😀" }}', 'true true true false true'],
  [
    '{{ len "é" }} {{ len .map }} {{ index .list 1 }} {{ index . "deep" "er" "est" }} {{ index "é" 0 }} {{ index .s }}',
    '2 4 b x 195 text',
  ],
  ['{{ print 1 2 "a" 3 nil true }}|{{ println 1 "a" }}', '1 2a3 <nil> true|1 a\n'],
  ['{{ html "<a href=\'x\'>&\\"" }} {{ html .missing }}', '&lt;a href=&#39;x&#39;&gt;&amp;&#34; &lt;no value&gt;'],
  [
    String.raw`{{ js "a'\"\\<=\n\u00a0é" }} {{ urlquery "a b/é~*" 1 }}`,
    String.raw`a\'\"\\\u003C\u003D\u000A\u00A0é a+b%2F%C3%A9~%2A1`,
  ],
  ['{{ required "m" false }} {{ required "m" .none }} {{ lookup "v1" "Secret" "a" "b" }}', 'false [] map[]'],
];

const ERRORS = [
  ['{{ .s', 'unclosed action'],
  ['{{ }}', 'missing value for command'],
  ['{{ if }}{{ end }}', 'missing value for if'],
  ['{{ () }}', 'missing value for parenthesized pipeline'],
  ['{{ (1 }}', 'unclosed left paren'],
  ['{{ 1) }}', 'unexpected ")"'],
  ['{{ "a }}', 'unterminated quoted string'],
  ['{{ `a }}', 'unterminated raw quoted string'],
  ['{{ "\\d" }}', 'invalid syntax'],
  ["{{ 'ab' }}", 'malformed character constant'],
  ['{{ 089 }}', 'illegal number syntax'],
  ['{{ 1a }}', 'illegal number syntax'],
  ['{{-.s }}', 'illegal number syntax'],
  ['{{ .s-}}', 'bad character U+002D'],
  ['{{ .a-b }}', 'bad character U+002D'],
  ['{{\u00a0.s }}', 'bad character U+00A0'],
  ['{{ $a := 1 }}{{ $a=2 }}', 'bad character U+003D'],
  ['{{ print"a" }}', 'in operand'],
  ['{{ .list.0 }}', 'in operand'],
  ['{{ "a".b }}', 'in operand'],
  ['{{ /* a */ }}', 'unexpected "/"'],
  ['{{/* a */ }}', 'comment ends before closing delimiter'],
  ['{{/* a }}', 'unclosed comment'],
  ['{{ if false }}{{ nope }}{{ end }}', 'function "nope" not defined'],
  ['{{ define "a" }}{{ env "HOME" }}{{ end }}', 'function "env" not defined'],
  ['{{ if true }}{{ $a := 1 }}{{ end }}{{ $a }}', 'undefined variable "$a"'],
  ['{{ $a := 1 }}{{ define "a" }}{{ $a }}{{ end }}', 'undefined variable "$a"'],
  ['{{ $a, $b := 1 }}', 'too many declarations'],
  ['{{ 1 | 2 }}', 'non executable command in pipeline stage 2'],
  ['{{ if true }}', 'unexpected EOF'],
  ['{{ define "a" }}', 'unexpected EOF'],
  ['{{ end }}', 'unexpected {{end}}'],
  ['{{ if 1 }}{{ end 1 }}', 'unexpected "1" in end'],
  ['{{ else }}', 'unexpected {{else}}'],
  ['{{ if 1 }}{{ else }}{{ else }}{{ end }}', 'expected end'],
  ['{{ with 1 }}{{ else if 1 }}{{ end }}', 'unexpected {{else if}} in with'],
  ['{{ range 1 }}{{ else }}{{ break }}{{ end }}', '{{break}} outside {{range}}'],
  ['{{ if 1 }}{{ define "a" }}{{ end }}{{ end }}', 'unexpected <define>'],
  ['{{ define "a" }}1{{ end }}{{ define "a" }}2{{ end }}', 'multiple definition'],
  ['{{ template .s }}', 'must be a quoted string'],
  ['{{ .missing.a }}', 'nil pointer evaluating interface {}.a'],
  ['{{ range .holes }}{{ .a }}{{ end }}', 'nil pointer evaluating interface {}.a'],
  ['{{ .s.a }}', "can't evaluate field a in type string"],
  ['{{ .list.length }}', "can't evaluate field length"],
  ['{{ .s 1 }}', 's is not a method but has arguments'],
  ['{{ 1 | .s }}', 's is not a method but has arguments'],
  ['{{ "a" 1 }}', "can't give argument to non-function"],
  ['{{ 1 | (print) }}', "can't give argument to non-function"],
  ['{{ nil }}', 'nil is not a command'],
  ['{{ 9223372036854775808 }}', 'overflows int'],
  ['{{ $a = 1 }}', 'undefined variable: $a'],
  ['{{ range .n }}{{ end }}', "range can't iterate over"],
  ['{{ range .empty }}{{ end }}', "range can't iterate over"],
  ['{{ range $a, $b := 2 }}{{ end }}', 'more than one variable'],
  ['{{ template "nope" }}', 'no template "nope"'],
  ['{{ tpl `{{ define "a" }}1{{ end }}` . }}{{ include "a" . }}', 'no template "a"'],
  ['{{ upper }}', 'wrong number of args for upper: want 1 got 0'],
  ['{{ and }}', 'want at least 1 got 0'],
  ['{{ upper 1 }}', 'expected string'],
  ['{{ upper .missing }}', 'wrong type for value; expected string; got interface {}'],
  ['{{ .missing | upper }}', 'invalid value; expected string'],
  ['{{ hasKey .missing "a" }}', 'expected map[string]interface {}; got interface {}'],
  ['{{ hasKey (split "," "a") "a" }}', 'got map[string]string'],
  ['{{ repeat .n "a" }}', 'expected int; got float64'],
  ['{{ repeat (add 1 1) "a" }}', 'expected int; got int64'],
  ['{{ repeat 1.5 "a" }}', 'expected int'],
  ['{{ 2.0 | until }}', 'expected int; got float64'],
  ['{{ eq .n 3 }}', 'incompatible types for comparison'],
  ['{{ eq .map .map }}', 'non-comparable type'],
  ['{{ eq 1 }}', 'missing argument for comparison'],
  ['{{ lt .missing 1 }}', 'invalid type for comparison'],
  ['{{ len .missing }}', 'len of nil pointer'],
  ['{{ len 1 }}', 'len of type int'],
  ['{{ index .missing "a" }}', 'index of untyped nil'],
  ['{{ index . "missing" "a" }}', 'index of nil pointer'],
  ['{{ index .list 3 }}', 'index out of range: 3'],
  ['{{ index .list .half }}', 'cannot index slice/array with type float64'],
  ['{{ index .map 1 }}', 'should be string'],
  ['{{ call .s }}', 'non-function'],
];

test.each(OUTPUTS)('%j gives %j', (text, output) => {
  expect(render(text)).toBe(output);
});

test.each(ERRORS)('%j fails with %j', (text, message) => {
  expect(() => render(text)).toThrow(message);
});

describe.skipIf(!helm4)('Helm', () => {
  test('gives the same outputs', async () => {
    const outputs = await helmOutputs(OUTPUTS.map(([text]) => text));
    expect(OUTPUTS.map(([text], at) => [text, String(outputs[at])])).toEqual(OUTPUTS);
  });

  test('fails in the same cases', async () => {
    expect(await acceptedByHelm(['{{ 1 }}', ...ERRORS.map(([text]) => text)])).toEqual(['{{ 1 }}']);
  });
});
