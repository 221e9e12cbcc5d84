import { expect, test } from 'vitest';
import { chartYaml, renderFiles } from '../support.ts';

const FILES = {
  'Chart.yaml': chartYaml('app', 'dependencies: [{name: s, version: 1.0.0, condition: useS}]'),
  'values.yaml':
    'replicaCount: 1\nimage: {tag: v1}\nlabels: {}\nresources: {cpu: 1}\ningress: {enabled: false}\nnote: ""',
  'templates/NOTES.txt': `{{ .Values.replicaCount }} {{ .Values.image.tag }} {{ .Values.optional }} {{ toYaml .Values.resources }}
    {{ if .Values.ingress.enabled }}{{ .Values.ingress.host }}{{ with .Values.ingress }}{{ .path }}{{ end }}{{ end }}
    {{ tpl .Values.note . }} {{ index .Values (print "com" "puted") }} {{ get (set .Values "k" 1) (print "vie" "wed") }}`,
  'charts/s/Chart.yaml': chartYaml('s'),
  'charts/s/values.yaml': 'size: 1',
  'charts/s/templates/NOTES.txt': '{{ .Values.size }} {{ .Values.extra }}',
};
const warningsFor = async (set) => (await renderFiles(FILES, { set: [set] })).warnings;

test.for([
  ['replicaCuont=3', 'replicaCuont', 'replicaCount'],
  ['image.Tag=v2', 'image.Tag', 'image.tag'],
  ['imgae.tag=v2', 'imgae', 'image'],
  ['tag=v2', 'tag', 'image.tag'],
  ['image.replicaCount=3', 'image.replicaCount', 'replicaCount'],
  ['s.sise=2', 's.sise', 's.size'],
])('%s gets the nearest key', async ([set, key, meant]) => {
  const start = `the value ${key} is not used: no template reads it and the chart has no default for it`;
  expect(await warningsFor(set)).toEqual([`${start}; did you mean ${meant}?`]);
});

test('a key that is like no other gets no guess', async () => {
  expect(await warningsFor('banana=1')).toEqual([expect.stringMatching(/default for it$/)]);
});

test.for([
  'optional=1',
  'labels.any=1',
  'resources.memory=1',
  'ingress.host=a,ingress.path=b',
  'mine=1,note=x{{ .Values.mine }}',
  'computed=1,viewed=1',
  's.extra=1',
  'useS=false,s.anything=1',
  'global.shared=1,tags.a=true',
  'x-anchor.a=1',
])('%s gets no warning', async (set) => {
  expect(await warningsFor(set)).toEqual([]);
});

test.for([
  'deepCopy .',
  'index (list 1 .) 1',
  'first (append list .)',
  'merge (dict "extra" 1) .',
  'mustMergeOverwrite (deepCopy .) (dict "Values" (deepCopy .Values))',
  'dict "Values" (mergeOverwrite (dict "image" (dict "a" 1) "probe" (dict "a" 1)) (omit .Values "other"))',
])('values are followed through %s', async (context) => {
  const files = {
    'values.yaml': 'image: {tag: v1}\nprobe: {port: 1}',
    'templates/NOTES.txt': `{{ with ${context} }}
      {{ index .Values.image (print "com" "puted") }} {{ toYaml .Values.probe }}{{ end }}`,
  };
  const { warnings } = await renderFiles(files, { set: ['typo=1,image.tga=1,image.computed=1,probe.path=x'] });
  expect(warnings.map((warning) => warning.split(' ')[2])).toEqual(['typo', 'image.tga']);
});
