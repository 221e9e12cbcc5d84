import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { lintCharts, render } from '../../src/index.ts';
import { encryptText } from '../../src/secrets/encrypt.ts';
import { useKey } from '../secrets/keys.ts';
import { scratch, scratchChart } from '../support/files.ts';
import { failureOf } from './support.ts';

useKey();

async function optionsFor(template, secret, file = 'templates/a.yaml') {
  const folder = scratch({ 's.yaml': await encryptText(`s: ${JSON.stringify(secret)}\n`, 's.yaml', {}) });
  return { chart: scratchChart({ [file]: template }), values: [join(folder, 's.yaml')] };
}

const TPL = '{{ tpl .Values.s . }}';

test.each([
  ['{{ semver .Values.s }}', 'hunter-two'],
  ['{{ semver .Values.s }}', 'hunter\u00a0two'],
  ['{{ semverCompare (print ">" .Values.s) "1" }}', 'hunter\x1btwo'],
  ['{{ fail (quote .Values.s) }}', 'hunter\x07two'],
  ['{{ mustToDate "2006-01-02" .Values.s }}', '2020hunter'],
  ['{{ mustToDate "2006" .Values.s }}', '2020hunt"er'],
  ['{{ mustRegexMatch .Values.s "" }}', 'pass\\p{hunter}word'],
  ['{{ include .Values.s . }}', 'hunter'.repeat(50)],
  ['{{ include (print "a." .Values.s) . }}', 'hunter'.repeat(50)],
  [TPL, 'pass{{hunter'],
  [TPL, 'pass{{hunt'],
  [TPL, 'pass{{7hunter'],
  [TPL, 'pass{{$hunter}}word'],
  [TPL, 'pass{{end hunter'],
  ['<%= JSON.parse(it.Values.s) %>', 'hunter two', 'templates/a.yaml.eta'],
])('the failure of %s does not quote %j', async (template, secret, file = undefined) => {
  const options = await optionsFor(template, secret, file);
  const error = await failureOf(render(options));
  expect(error.code).toBe('template');
  expect(inspect(error)).not.toContain('hunt');
  expect(JSON.stringify(await lintCharts([options.chart], options))).not.toContain('hunt');
});

test('what is no part of a secret is still quoted', async () => {
  const error = await failureOf(render(await optionsFor('{{ tpl (print .Values.s "{{ toYam }}") . }}', 'a function')));
  expect(error.message).toContain('function "toYam" not defined');
});
