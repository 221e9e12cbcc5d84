import { describe, expect, test } from 'vitest';
import { DavitError } from '../../src/base/errors.ts';
import { joinManifests, parseManifest } from '../../src/chart/manifest.ts';
import { chartYaml, evaluate, failureOf, renderFiles } from './support.ts';

const object = (kind, name, rest = '') => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${rest}`;
const hook = (name, annotations) => object('Job', name, `  annotations: {${annotations}}`);

test('documents come in install order, then by path and place, and read back from a record', async () => {
  const { manifests } = await renderFiles({
    'templates/a.yaml': [
      object('Zebra', 'z'),
      object('Service', 's2'),
      '# only a comment',
      object('Service', 's1'),
    ].join('\n---\n'),
    'templates/b.yaml': `${object('Service', 's0')}---\n${object('Namespace', 'ns')}\n\n`,
    'templates/_partial.yaml': object('Secret', 'no'),
  });
  expect(manifests.map(({ object }) => object?.metadata.name)).toEqual(['ns', 's2', 's1', 's0', undefined, 'z']);
  expect(parseManifest(joinManifests(manifests))).toEqual(manifests);
});

test('a stored manifest without source lines is still split', () => {
  const documents = parseManifest(
    `${object('A', 'a')}---\n# Source: x/b.yaml\n${object('B', 'b')}---\n${object('C', 'c')}`,
  );
  expect(documents.map(({ source, object }) => [source, object.kind])).toEqual([
    ['', 'A'],
    ['x/b.yaml', 'B'],
    ['x/b.yaml', 'C'],
  ]);
});

test('blank lines that end a |+ scalar are kept, also in the record', async () => {
  const { manifests } = await renderFiles({ 'templates/a.yaml': 'kind: A\nx: |+\n  text\n\n\n---\nkind: B' });
  expect([manifests[0].object.x, parseManifest(joinManifests(manifests))[0].object.x]).toEqual([
    manifests[0].object.x,
    manifests[0].object.x,
  ]);
  expect(manifests[0].object.x).toBe('text\n\n\n');
});

test('hooks are split off, and one with an unknown event is dropped with a warning', async () => {
  const { manifests, hooks, warnings } = await renderFiles({
    'templates/a.yaml': hook(
      'a',
      'helm.sh/hook: " Pre-Install,test-success", helm.sh/hook-weight: -5, helm.sh/hook-delete-policy: "hook-failed, hook-succeeded"',
    ),
    'templates/b.yaml': hook('b', 'helm.sh/hook: pre-instal'),
  });
  expect(manifests).toEqual([]);
  expect(hooks).toMatchObject([
    {
      name: 'a',
      kind: 'Job',
      events: ['pre-install', 'test'],
      weight: -5,
      deletePolicies: ['hook-failed', 'hook-succeeded'],
    },
  ]);
  expect(warnings).toEqual([
    expect.stringContaining('app/templates/b.yaml: Job b is left out, as "pre-instal" is no hook event'),
  ]);
});

test("subcharts' notes come only on request", async () => {
  const files = { 'charts/s/Chart.yaml': chartYaml('s'), 'charts/s/templates/NOTES.txt': 'sub' };
  expect([await evaluate('top', files), await evaluate('top', files, { subchartNotes: true })]).toEqual([
    'top',
    'top\nsub',
  ]);
});

test('Eta templates render beside Go templates, with their definitions', async () => {
  const { manifests, notes } = await renderFiles({
    'values.yaml': 'count: 2',
    'templates/_helpers.tpl': '{{ define "name" }}{{ .Release.Name }}{{ end }}',
    'templates/a.yaml.eta': 'kind: A\nname: <%= include("name", it) %>-<%= it.Values.count + 1 %>',
    'templates/NOTES.txt.eta': '<%= it.Chart.Name %>',
  });
  expect([manifests[0].object, notes]).toEqual([{ kind: 'A', name: 'rel-3' }, 'app']);
});

describe('kubeVersion', () => {
  const files = { 'Chart.yaml': chartYaml('app', 'kubeVersion: ">=1.30"') };

  test("a provider's suffix does not fail the range", async () => {
    const kubeVersion = { gitVersion: 'v1.34.1-eks-1', major: '1', minor: '34+' };
    const template = '{{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.KubeVersion.Minor }}';
    expect(await evaluate(template, files, { kubeVersion })).toBe('v1.34.1-eks-1 34+');
  });

  test('an older cluster is refused', async () => {
    expect((await failureOf(renderFiles(files, { kubeVersion: '1.29' }))).message).toContain(
      'requires kubeVersion >=1.30',
    );
  });
});

describe('dependencies', () => {
  const wanting = (range, held) => ({
    'Chart.yaml': chartYaml('app', `dependencies: [{name: s, version: "${range}", condition: s.enabled}]`),
    ...(held && { 'charts/s/Chart.yaml': chartYaml('s', '', held) }),
  });

  test.for([
    [wanting('2.0.0'), 'does not hold it', 'davit dependency build'],
    [wanting('2.0.0', '1.0.0'), 'holds 1.0.0', 'davit dependency update'],
  ])('a missing or stale one is refused %#', async ([files, message, hint]) => {
    const error = await failureOf(renderFiles(files));
    expect(error).toMatchObject({ message: expect.stringContaining(message), hint: expect.stringContaining(hint) });
  });

  test.for([
    ['on request', wanting('2.0.0', '1.0.0'), { allowStaleSubcharts: true }, 1],
    ['when it is disabled', wanting('2.0.0', '1.0.0'), { set: ['s.enabled=false'] }, 1],
    ['for a pre-release', wanting('2.x', '2.1.0-rc.1'), {}, 1],
    ['without a range', wanting('', '1.0.0'), {}, 0],
  ])('another version is accepted %s', async ([, files, options, count]) => {
    expect((await renderFiles(files, options)).warnings).toHaveLength(count);
  });
});

describe('lookup', () => {
  function cluster(objects) {
    const asked = [];
    const lookup = async ({ name }) => {
      asked.push(name);
      if (name === 'forbidden') throw new DavitError('forbidden', 'you may not read it');
      return objects[name];
    };
    return { asked, lookup };
  }
  const get = (name) => `(lookup "v1" "Secret" "demo" ${name})`;

  test('is empty without a cluster', async () => {
    expect(await evaluate(`{{ ${get('"a"')} }}`)).toBe('map[]');
  });

  test('a chain of lookups is followed, past passes that fail for want of an answer', async () => {
    const { asked, lookup } = cluster({ a: { data: { next: 'b' } }, b: { data: { count: 1234567 } } });
    const template = `{{ $next := required "none" ${get('"a"')}.data.next }}{{ ${get('$next')}.data.count }}`;
    expect([await evaluate(template, {}, { lookup }), asked]).toEqual(['1234567', ['a', 'b']]);
  });

  test('each pass starts from fresh values, and keeps its random ones', async () => {
    const { asked, lookup } = cluster({ a: { found: true } });
    const template = `{{ $name := randAlpha 9 }}{{ $_ := ${get('$name')} }}{{ $_ := ${get('"a"')} }}{{ $_ := set .Values "n" (add1 .Values.n) }}{{ .Values.n }} {{ $name }}`;
    expect(await evaluate(template, { 'values.yaml': '"n": 1' }, { lookup })).toBe(`2 ${asked[0]}`);
    expect(asked).toHaveLength(2);
  });

  test('a refusal is an error, but not from a branch that is not taken in the end', async () => {
    const template = `{{ if ${get('"a"')} }}found{{ else }}{{ ${get('"forbidden"')} }}{{ end }}`;
    expect(await evaluate(template, {}, cluster({ a: { found: true } }))).toBe('found');
    const error = await failureOf(evaluate(template, {}, cluster({})));
    expect(error).toMatchObject({
      message: expect.stringContaining('you may not read it'),
      at: { file: 'app/templates/NOTES.txt' },
    });
  });

  test('a failure stands when the object is not there', async () => {
    const error = await failureOf(evaluate(`{{ required "make it first" ${get('"a"')}.data }}`, {}, cluster({})));
    expect(error.message).toContain('make it first');
  });

  test('an endless chain is refused', async () => {
    const lookup = async ({ name }) => ({ next: `${name}x` });
    const template = `{{ $name := "a" }}{{ range until 100 }}{{ $name = ${get('$name')}.next | default "a" }}{{ end }}`;
    expect(await failureOf(evaluate(template, {}, { lookup }))).toMatchObject({ code: 'limit' });
  });
});

describe('invalid output', () => {
  test('is traced to the template line, through includes, and is never quoted', async () => {
    const files = {
      'templates/_helpers.tpl': '{{- define "data" -}}\nuser: admin\npassword: {{ .Values.password }}\n{{- end }}',
      'templates/a.yaml':
        'kind: A\n---\n{{- /* a comment */}}\nkind: Secret\nstringData:\n  {{- include "data" . | nindent 2 }}',
    };
    const error = await failureOf(renderFiles(files, { setLiteral: ['password=hunter2: x: y'] }));
    expect(error).toMatchObject({ code: 'yaml', at: { file: 'app/templates/_helpers.tpl', line: 3 } });
    expect(error.details.join('\n')).toContain('app/templates/a.yaml:6');
    expect(JSON.stringify([error.message, error.details, error.hint, error.cause])).not.toContain('hunter2');
  });

  test.for([
    ['kind: A\n---\njust text', 'plain text', 3],
    ['kind: A\nmetadata:\n  annotations:\n    a: {b: 1}', 'metadata.annotations.a must be a string', 4],
    ['kind: A\nx: [1,\n\n', 'invalid YAML', 2],
  ])('%j', async ([text, message, line]) => {
    const error = await failureOf(renderFiles({ 'templates/a.yaml': text }));
    expect(error).toMatchObject({
      message: expect.stringContaining(message),
      at: { file: 'app/templates/a.yaml', line },
    });
  });

  test.for(['latin1', 'utf16le'])('a template saved as %s is refused by naming UTF-8', async (encoding) => {
    const text = `${encoding === 'latin1' ? '' : '\ufeff'}kind: A\nx: {{ "café" }}`;
    const error = await failureOf(renderFiles({ 'templates/a.yaml': Buffer.from(text, encoding) }));
    expect(`${error.message} ${error.hint}`).toContain('UTF-8');
  });
});
