import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { render } from '../../src/actions/render.ts';
import { isDavitError } from '../../src/base/errors.ts';
import { joinManifests, parseManifest } from '../../src/chart/manifest.ts';
import { helm4, realCharts } from '../support/tools.ts';
import { helmTemplate } from './support.ts';

const FLAGS = ['-n', 'demo', '--kube-version', '1.34.3', '--include-crds'];
const OPTIONS = { release: 'rel', namespace: 'demo', kubeVersion: '1.34.3', includeCrds: true };

const cases = (realCharts ? readFileSync(join(realCharts, 'cases.tsv'), 'utf8').trim().split('\n') : []).map((line) => {
  const [name, files, kind] = line.split('\t');
  const values = files === '-' ? [] : files.split(' ').map((file) => join(realCharts, file));
  return { title: `${name} ${files}`, chart: join(realCharts, `${name}.tgz`), values, isStable: kind === 'stable' };
});

/** The lines that differ, as a whole manifest is too long for a readable failure. */
function differences(actual, expected, isGenerated = (_line) => false) {
  const [ours, helms] = [actual.split('\n'), expected.split('\n')];
  return Array.from({ length: Math.max(ours.length, helms.length) }, (_, at) => ({
    at,
    davit: ours[at],
    helm: helms[at],
  }))
    .filter(({ at, davit, helm }) => davit !== helm && !(isGenerated(at) && keyOf(davit) === keyOf(helm)))
    .slice(0, 5);
}

const keyOf = (line = '') => /^\s*(?:- )?(?:[\w./-]+:(?= ))?/.exec(line)[0];

/** With `randomArgs`, generated text may differ: whatever differs between two runs of Helm. */
async function expectSameOutput(actual, expected, randomArgs) {
  if (actual === expected) return;
  const first = expected.split('\n');
  const second = randomArgs ? (await helmTemplate(randomArgs)).stdout.split('\n') : undefined;
  const isGenerated = (at) => second && first[at] !== second[at];
  expect(differences(actual, expected, isGenerated)).toEqual([]);
}

/** Values that these charts' own example files set, although no template of theirs can read them. */
const TRULY_UNUSED = new Set(['agents.kubelet']);

describe.skipIf(!helm4 || !realCharts)('real charts render as in Helm', () => {
  test.for(cases)('$title', async ({ chart, values, isStable }) => {
    const args = ['rel', chart, ...FLAGS, ...values.flatMap((file) => ['-f', file])];
    const started = helmTemplate(args);
    // Between Helm's two runs, so that if the clock has moved on, they differ too.
    if (!isStable) await started;
    const { output, warnings, manifests } = await render({ ...OPTIONS, chart, values });
    const helm = await started;
    expect(helm.code).toBe(0);
    const unused = warnings.filter((text) => !text.endsWith('is deprecated'));
    expect(unused.filter((text) => !TRULY_UNUSED.has(/^the value (\S+)/.exec(text)?.[1]))).toEqual([]);
    const stored = parseManifest(joinManifests(manifests));
    expect(stored.every(({ source, text }, at) => source === manifests[at].source && text === manifests[at].text)).toBe(
      true,
    );

    await expectSameOutput(output.toString(), helm.stdout, isStable ? undefined : args);
  });
});

const fixtures = realCharts && join(realCharts, 'helm-testdata');
const fixtureCharts = (fixtures ? readdirSync(fixtures, { recursive: true, encoding: 'utf8' }) : [])
  .filter((path) => /(?:\/Chart\.yaml|\.tgz|\.tar\.gz)$/.test(path))
  // Here a parent's null deletes a subchart's default, as in Helm 3.
  .filter((path) => path !== 'cmd/issue-9027/Chart.yaml')
  .map((path) => join(fixtures, path.endsWith('Chart.yaml') ? dirname(path) : path));

describe.skipIf(!helm4 || !realCharts)("Helm's own fixtures give its output, or fail where it fails", () => {
  test.for(fixtureCharts.map((chart) => [relative(fixtures, chart), chart]))('%s', async ([, chart]) => {
    const args = ['rel', chart, ...FLAGS];
    const started = helmTemplate(args);
    const result = await render({ ...OPTIONS, chart }).catch((error) => error);
    const helm = await started;
    if (helm.code === 0) await expectSameOutput(String(result.output ?? result), helm.stdout, args);
    else expect(isDavitError(result), helm.stderr).toBe(true);
  });
});
