import fc from 'fast-check';
import { expect, test } from 'vitest';
import { functionNames } from '../../../src/template/functions/index.ts';
import { helm4 } from '../../support/tools.ts';
import { acceptedByHelm, helmOutputs, render } from '../oracle.ts';
import { GENERATED } from './cases.ts';
import { EXAMPLES } from './examples.ts';

// For a wider search: DAVIT_TEST_RUNS=300 DAVIT_TEST_SEED=2 npx vitest run --testTimeout 0 functions/differential
const RUNS = Number(process.env.DAVIT_TEST_RUNS ?? 40);
const SEED = Number(process.env.DAVIT_TEST_SEED ?? 1);
const BATCH = 2000;

/** Prints a value with the Go type of each of its parts, and marks nil maps and slices. */
const SHOW = `{{ define "show" }}{{ $v := first . }}{{ typeOf $v }}
  {{- if or (kindIs "map" $v) (kindIs "slice" $v) }}{{ if not $v }}{{ toJson $v }}{{ end -}}
    ({{ range $key, $item := $v }}{{ quote $key }}={{ template "show" list $item }};{{ end }})
  {{- else }}({{ print $v | quote }}){{ end }}{{ end }}`;

/** A case is a pipeline, which may follow some whole actions. */
function probe(source) {
  const at = source.startsWith('{{') ? source.lastIndexOf('}} ') + 2 : 0;
  return `${SHOW}${source.slice(0, at)}{{ template "show" list (${source.slice(at)}) }}`;
}

function outputOf(source) {
  try {
    return render(probe(source));
  } catch (error) {
    // A fault in davit must not pass for an error that Helm gives too.
    if (error.code !== 'template' || error.cause instanceof TypeError) throw new Error(source, { cause: error });
    return undefined;
  }
}

const sources = GENERATED.flatMap(({ sources, weight }, at) =>
  fc.sample(sources, { seed: SEED * 1000 + at, numRuns: RUNS * weight, unbiased: true }),
);

for (let start = 0; start < sources.length; start += BATCH) {
  test.skipIf(!helm4)(`generated calls from ${start} give Helm's values, types and errors`, async () => {
    const cases = sources.slice(start, start + BATCH).map((source) => ({ source, davit: outputOf(source) }));
    const refused = cases.filter(({ davit }) => davit === undefined).map(({ source }) => probe(source));
    const accepted = cases.filter(({ davit }) => davit !== undefined);
    expect(refused.length > 0 ? await acceptedByHelm(refused) : []).toEqual([]);

    const outputs = await helmOutputs(accepted.map(({ source }) => probe(source)));
    const compared = accepted.map((one, at) => ({ ...one, helm: String(outputs[at]) }));
    expect(compared.filter(({ davit, helm }) => davit !== helm)).toEqual([]);
  });
}

test.skipIf(!helm4)('Helm gives the results in the table of examples', async () => {
  const outputs = await helmOutputs(EXAMPLES.map(([template]) => template));
  expect(EXAMPLES.map(([template], at) => [template, String(outputs[at])])).toEqual(EXAMPLES);
});

test('every function is compared with Helm', () => {
  const covered = new Set([
    ...GENERATED.map(({ name }) => name),
    ...EXAMPLES.flatMap(([template]) => template.match(/\w+/g)),
  ]);
  expect(functionNames().filter((name) => !covered.has(name))).toEqual([]);
});
