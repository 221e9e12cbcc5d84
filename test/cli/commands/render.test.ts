import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { chartYaml, helmTemplate } from '../../chart/support.ts';
import { scratch, scratchChart } from '../../support/files.ts';
import { davit } from '../../support/run.ts';
import { helm4 } from '../../support/tools.ts';

const comments = (...actions) => actions.map((action) => `# {{ ${action} }}\n`).join('');
const hook = (name, event) => `kind: Pod\nmetadata:\n  name: ${name}\n  annotations: {helm.sh/hook: ${event}}\n\n`;

/** Every built-in object, and the quirks of Helm's that charts depend on. */
const CHART = {
  'Chart.yaml': chartYaml(
    'app',
    'maintainers: [{name: x}]\ndependencies: [{name: s, version: 1.x, alias: t, tags: [a]}]',
  ),
  'values.yaml': 'k: null\nm: {a: 1, b: 2}\ne: {a: 1}',
  'crds/a.yaml': '\ufeffkind: A\n',
  'crds/README.md': 'no CRD',
  'f/crlf.txt': '\ufeffa\r\nb\r\n',
  'f/deep/x.conf': 'x: 1\n',
  'f/binary': Buffer.from([0xff, 0, 0xc3]),
  'templates/objects.yaml': comments(
    'toJson .Chart',
    'toJson .Release',
    '.Template',
    'range .Subcharts }}{{ keys . | sortAlpha }}{{ end',
    'typeOf .Values }} {{ typeOf .Values.t }} {{ typeOf . }} {{ typeOf .Files',
    'dig "m" "a" 0 .Values.AsMap }} {{ .Values.PathValue "m.b"',
    '.Capabilities.KubeVersion }} {{ toJson .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.GitVersion',
    '.Capabilities.KubeVersion | quote',
    '.Capabilities.APIVersions }} {{ .Capabilities.APIVersions.Has "x/v1"',
    'semverCompare ">=4.2" .Capabilities.HelmVersion.Version',
  ),
  'templates/files.yaml': comments(
    '.Files.Lines "f/crlf.txt" | toJson }} {{ .Files.Get "nope" }} {{ .Files.Get "f/binary" | b64enc',
    '.Files.GetBytes "f/binary" }} {{ toJson .Files',
    '(.Files.Glob "f/**.{conf,txt}").AsConfig | quote }} {{ (.Files.Glob "f/[a-c]*").AsSecrets | quote',
    'range list "*" "**" "f/?rlf.*" "f/[!c]*" "[" "f/**/x.conf" "**/*.md" "{f,crds}/*" }}{{ len ($.Files.Glob .) }} {{ end',
  ),
  'templates/values.yaml': comments(
    'toJson .Values',
    '.Values.big }} {{ .Values.small }} {{ .Values.int }} {{ .Values.json',
    '.Values.missing }}<no value>{{ printf "%s" .Values.missing }} {{ default true false }} {{ include "n" .',
    'fromYaml "a: [" | keys',
  ),
  'templates/split.yaml':
    '\ufeff---\n---\nkind: C\nx: |\n  ---\n\n---\n{{- if true -}}\nkind: B\n{{ end }}\n--- # note\nkind: Secret  \n\n',
  'templates/hooks.yaml': `${hook('b', 'test')}---\n${hook('a', 'pre-install')}`,
  'charts/s/Chart.yaml': chartYaml('s'),
  'charts/s/crds/b.json': '{"kind": "B"}',
  'charts/s/templates/a.yaml': `{{ define "n" }}s{{ end }}${comments('.Template.Name }} {{ .Chart.IsRoot }} {{ typeOf .Values')}`,
  'charts/u/Chart.yaml': chartYaml('u', 'type: library'),
  'charts/u/templates/_n.tpl': '{{ define "n" }}u{{ end }}',
  'charts/u/templates/ignored.yaml': '{{ broken',
};

const QUIRKS = `\ufeffbig: 1234567\r\nsmall: 999999\r\nhuge: 9007199254740993
numbers: [0644, 0o17, 0089, 1_000, 1e3, 1.10]
words: [yes, 2024-01-02, 12:30]
pos: {y: 2}
twice: {a: 1}
twice: {b: 2}
base: &b {x: 1}
merged: {x: 2, <<: *b}
e: {}
---
crlf: |\r\n  a\r\n  b\r\nlast: |\n  text`;

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort()
    .map((path) => [path.slice(folder.length), readFileSync(path, 'utf8')]);

describe.skipIf(!helm4)('prints what helm template prints', () => {
  test.for([
    '',
    '-f - --set pos.y=9,m.a=null,zz=null,int=1234567 --set-json json=1234567 --set-file file=f/crlf.txt',
    '-f values.yaml,f/deep/x.conf --set tags.a=false --include-crds',
    '-n shop --is-upgrade --kube-version 1.31.2-gke.1 -a x/v1,y/v1 --skip-tests',
    '--no-hooks --create-namespace --skip-crds --include-crds',
    '--dry-run=client --wait --timeout 1m --atomic --labels a=b --server-side=true --take-ownership',
    '--include-crds -s templates/[hs]*.yaml -s crds/a.yaml -s charts/t/templates/a.yaml',
  ])('%s', async (flags) => {
    const args = ['web', '.', ...flags.split(' ').filter(Boolean)];
    const options = { cwd: scratchChart(CHART), input: QUIRKS };
    const [ours, helm] = await Promise.all([davit(['render', ...args], options), helmTemplate(args, options)]);
    expect([helm.code, ours.code], helm.stderr + ours.stderr).toEqual([0, 0]);
    expect(ours.stdout).toBe(helm.stdout);
  });

  test.for([{}, { 'crds/a.yaml': 'kind: A\n\n' }, { 'templates/a.yaml': hook('a', 'test') }])(
    'with no manifests: %o',
    async (files) => {
      const args = [scratchChart(files), '--include-crds'];
      expect((await davit(['render', ...args])).stdout).toBe((await helmTemplate(args)).stdout);
    },
  );

  test.for([['-g'], ['--dry-run'], ['--name-template', 'web-{{ add 1 2 }}']])('with no name: %j', async (flags) => {
    const args = [...flags, scratchChart({ 'templates/a.yaml': comments('.Release.Name') })];
    expect(await davit(['render', ...args])).toMatchObject({ code: 0, stdout: (await helmTemplate(args)).stdout });
  });

  test('--output-dir', async () => {
    const args = [scratchChart(CHART), '--include-crds', '--output-dir', 'out'];
    const [ours, helms] = [scratch(), scratch()];
    expect((await davit(['render', ...args], { cwd: ours })).stdout).toBe(
      (await helmTemplate(args, { cwd: helms })).stdout,
    );
    expect(filesIn(ours)).toEqual(filesIn(helms));
  });
});

test('a values file of exactly 4096 bytes without a final newline is read', async () => {
  const input = JSON.stringify({ a: 'x'.repeat(4088) });
  const chart = scratchChart({ 'templates/a.yaml': comments('len .Values.a') });
  expect((await davit(['render', chart, '-f', '-'], { input })).stdout).toContain('# 4088');
});

test("the namespace is the context's, and warnings go to stderr", async () => {
  const kubeconfig = join(
    scratch({ config: 'current-context: c\ncontexts: [{name: c, context: {namespace: shop}}]' }),
    'config',
  );
  const chart = scratchChart({ 'templates/a.yaml': comments('.Release.Name }} {{ .Release.Namespace') });
  expect(await davit(['render', chart, '--set', 'typo=1'], { env: { KUBECONFIG: kubeconfig } })).toMatchObject({
    code: 0,
    stdout: '---\n# Source: app/templates/a.yaml\n# release-name shop\n',
    stderr: expect.stringMatching(/^warning: the value typo is not used/),
  });
});

test('invalid YAML is printed only with --debug', async () => {
  const chart = scratchChart({ 'templates/a.yaml': 'a: b: c' });
  expect(await davit(['render', chart])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('app/templates/a.yaml:1'),
  });
  expect(await davit(['render', chart, '--debug'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('a: b: c'),
  });
});

test.for([
  [['-s', 'templates/none.yaml'], 'no output comes from a template named templates/none.yaml'],
  [['--kube-version', 'latest'], 'is not a Kubernetes version'],
  [['--patch', 'missing.yaml'], 'cannot read missing.yaml'],
  [['--dry-run=server'], 'davit plan'],
  [['--validate'], 'davit plan'],
  [['second', '--name-template', 'x'], '--name-template cannot be combined with the name'],
  [['--name-template', '{{ nope }}'], '--name-template:1'],
  [['-f', 'missing.yaml'], 'cannot read missing.yaml'],
])('refuses %j', async ([flags, message]) => {
  expect(await davit(['render', scratchChart(), ...flags])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('a post-renderer cannot make --output-dir write outside its folder', async () => {
  const cwd = scratch();
  const chart = scratchChart({ 'templates/a.yaml': 'kind: A\nmetadata:\n  name: a' });
  const flags = ['--output-dir', 'out', '--post-renderer', 'sed', '--post-renderer-args', 's,app/templates,..,'];
  expect(await davit(['render', chart, ...flags], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('leads out of'),
  });
  expect(filesIn(cwd)).toEqual([]);
});
