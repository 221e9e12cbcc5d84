import { expect, test } from 'vitest';
import { chartYaml, evaluate, renderFiles } from '../support.ts';

test.for([
  ['.Values', 'common.Values'],
  ['(deepCopy .Values)', 'common.Values'],
  ['(mergeOverwrite .Values dict)', 'map[string]interface {}'],
  ['(mergeOverwrite .Values.defaults (omit .Values "defaults"))', 'map[string]interface {}'],
])('after a file sets the values to %s, later files see a %s', async ([replacement, type]) => {
  const files = {
    'values.yaml': 'defaults: {a: 1}',
    'templates/zzz.yaml': `{{ $_ := set $ "Values" ${replacement} }}`,
  };
  expect(await evaluate('{{ typeOf .Values }}', files)).toBe(type);
});

test('with an old copy of a subchart left in charts/, the listed one is its .Chart', async () => {
  const copy = (version) => ({
    [`charts/s-${version}/Chart.yaml`]: chartYaml('s', '', version),
    [`charts/s-${version}/templates/a.yaml`]: `template: ${version}\nchart: {{ .Chart.Version }}`,
  });
  const { manifests, warnings } = await renderFiles({
    'Chart.yaml': chartYaml('app', 'dependencies: [{name: s, version: 2.0.0}]'),
    ...copy('1.0.0'),
    ...copy('2.0.0'),
  });
  expect(manifests.map(({ object }) => object)).toEqual([{ template: '2.0.0', chart: '2.0.0' }]);
  expect(warnings).toEqual([expect.stringContaining('holds s 1.0.0 and 2.0.0')]);
});
