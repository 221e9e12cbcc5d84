import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringToBytes } from '../../src/base/go-string.ts';
import { helm4 } from '../support/tools.ts';
import { acceptedByHelm, helmOutputs, tryRender } from './oracle.ts';

const seed = Number(process.env.DAVIT_TEST_SEED ?? 1);
const of = (words) => fc.constantFrom(...words.split(' '));
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const several = (part, maxLength, separator = '') => fc.array(part, { maxLength }).map((all) => all.join(separator));

const atom = of(
  '. $ $a $b $a.er $.s $.n $.list $.map $.holes $.none $.deep $.missing $.deep.er.est .s .er .missing 0 1 2 -1 1.5 "" "a" "er" true false nil',
);
const action = (...parts) => joined(of('{{ {{ {{-'), ' ', ...parts, ' ', of('}} }} -}}'));

const { body: templates } = fc.letrec((tie) => ({
  operand: fc.oneof({ maxDepth: 3 }, { arbitrary: atom, weight: 5 }, joined('(', tie('pipeline'), of(') ) ) ).er'))),
  command: fc.oneof(
    joined(of('not len typeOf toString html js urlquery upper'), ' ', tie('operand')),
    joined(of('and or eq ne lt le gt ge index print list default'), ' ', tie('operand'), ' ', tie('operand')),
    joined(of('and or print println list'), ' ', several(tie('operand'), 3, ' ')),
    joined('include "t" ', tie('operand')),
  ),
  pipeline: fc.oneof(
    { maxDepth: 3 },
    atom,
    tie('command'),
    joined(tie('operand'), ' | ', fc.oneof(of('not print typeOf'), joined(of('and or eq default print'), ' ', atom))),
  ),
  otherwise: fc.oneof(fc.constant(''), joined(action('else'), tie('body'))),
  statement: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('x', ' ', '\n', ' y '),
    action(tie('pipeline')),
    action(of('$a $b'), ' ', of(':= ='), ' ', tie('pipeline')),
    action('template "t" ', tie('pipeline')),
    ...['if', 'with'].map((keyword) =>
      joined(
        action(keyword, fc.constantFrom(' ', ' $a := ', ' $b = '), tie('pipeline')),
        tie('body'),
        several(joined(action(`else ${keyword} `, atom), tie('body')), 1),
        tie('otherwise'),
        action('end'),
      ),
    ),
    joined(
      action(
        'range',
        fc.constantFrom(' ', ' $a := ', ' $a, $b := ', ' $b, $a = '),
        of('$.list $.map $.holes $.none 2 $a'),
      ),
      tie('body'),
      several(joined(action('if ', atom), action(of('break continue')), action('end')), 1),
      tie('body'),
      tie('otherwise'),
      action('end'),
    ),
  ),
  body: several(tie('statement'), 3),
}));

const PROLOGUE = '{{ define "t" }}<{{ . }}>{{ end }}{{ $a := .deep }}{{ $b := 0 }}';

const TOKENS = String.raw`{{ }} }} {{- -}} ( ) | , := = . .s .a $ $a $b " "a" "\ ' 'a' \ / * /* */ - + 0 1 0x 1e _ e é {`;
const KEYWORDS = 'if else end range with define block template break continue nil true print and `';
const soup = joined(
  of('{{ {{ {{if {{range {{with'),
  several(joined(fc.constantFrom('', ' ', ' ', '\n'), of(`${TOKENS} ${KEYWORDS}`)), 4),
  fc.constantFrom('}}', ' }}', ' -}}', '}}{{end}}'),
);

const directive = joined(
  '%',
  several(fc.constantFrom('+', '-', '#', '0', ' '), 2),
  fc.constantFrom('', '', '', '', '1', '7', '12', '*', '[1]', '[2]', '[9]', '[x', '[2]*'),
  fc.constantFrom('', '', '', '', '.', '.0', '.1', '.3', '.20', '.*'),
  of('v v v s s d d q x X f f F e E g G b o O c U t T w z % é'),
);
const float = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.integer().map((n) => n / 8),
);
const printfOperand = fc.oneof(
  of(
    String.raw`0 7 -42 233 128512 55296 (int64|-9) 0.0 2.5 -0.125 1e6 1e21 "" "a\"b" "é😀\n\xff" "\u00ad" true nil .list .holes .map (until|2) (splitList|""|"ab") (float64|"NaN") (float64|"-Inf") (index|"a"|0)`,
  ).map((text) => text.replaceAll('|', ' ')),
  float.map((number) => number.toExponential()),
);
const printfCall = joined(
  '{{ printf "',
  directive,
  several(joined('|', directive), 1),
  of('" " " %"'),
  ' ',
  printfOperand,
  ' ',
  several(printfOperand, 1),
  ' }}',
);

async function expectSameAsHelm(texts, failuresToCheck) {
  const results = [...new Set(texts)].map((text) => [text, tryRender(text)]);
  const succeeded = results.filter(([, output]) => output !== undefined);
  const failed = results.filter(([, output]) => output === undefined).map(([text]) => text);
  expect(succeeded.length).toBeGreaterThan(50);

  const outputs = await helmOutputs(succeeded.map(([text]) => text));
  const differing = succeeded.flatMap(([text, davit], at) =>
    outputs[at].equals(stringToBytes(davit)) ? [] : [{ text, davit, helm: String(outputs[at]) }],
  );
  expect(differing.slice(0, 10)).toEqual([]);
  if (failuresToCheck > 0) expect(await acceptedByHelm(failed.slice(0, failuresToCheck))).toEqual([]);
}

test.skipIf(!helm4)('generated templates behave as in Helm', async () => {
  const texts = fc.sample(templates, { seed, numRuns: 1500 }).map((text) => PROLOGUE + text);
  await expectSameAsHelm(texts, 200);
});

test.skipIf(!helm4)('jumbled tokens are accepted and refused as in Helm', async () => {
  const texts = fc.sample(soup, { seed, numRuns: 4000 }).map((text) => PROLOGUE + text);
  await expectSameAsHelm(texts, 300);
});

test.skipIf(!helm4)('printf gives what it does in Helm', async () => {
  await expectSameAsHelm(fc.sample(printfCall, { seed, numRuns: 4000 }), 0);
});

test('a damaged template gives output or a template error, and nothing else', () => {
  const damaged = fc
    .tuple(templates, fc.nat(), fc.nat(4), fc.oneof(fc.string({ unit: 'binary', maxLength: 2 }), of(TOKENS)))
    .map(([text, at, cut, insert]) => {
      const where = at % (text.length + 1);
      return PROLOGUE + text.slice(0, where) + insert + text.slice(where + cut);
    });
  fc.assert(
    fc.property(damaged, (text) => ['string', 'undefined'].includes(typeof tryRender(text))),
    { seed, numRuns: 2000 },
  );
});
