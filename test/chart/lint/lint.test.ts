import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findRetiredApi } from '../../../src/chart/lint/retired-apis.ts';
import { lintCharts } from '../../../src/index.ts';
import { TemplateSet } from '../../../src/template/template-set.ts';
import { scratchChart } from '../../support/files.ts';
import { davit, run } from '../../support/run.ts';
import { helm4, realCharts } from '../../support/tools.ts';

const DEFINITION = 'apiVersion: v2\nname: app\nversion: 1.0.0\nicon: https://x.test/i.png\n';
const object = (apiVersion, kind, name, rest = '') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n${rest}`;
const configMap = (name, rest) => object('v1', 'ConfigMap', name, rest);
const chartWith = (files) =>
  scratchChart({ 'Chart.yaml': DEFINITION, 'values.yaml': '', 'templates/a.yaml': configMap('a'), ...files });
const template = (text) => ({ 'templates/b.yaml': text });
const defined = (text) => ({ 'Chart.yaml': DEFINITION + text });
const hook = (event) => configMap('h', `  annotations: {helm.sh/hook: ${event}}`);
const cronJob = template(object('batch/v1beta1', 'CronJob', 'b'));
const budget = (choices, api) =>
  template(object(`{{ ternary ${choices} (.Capabilities.APIVersions.Has "${api}") }}`, 'PodDisruptionBudget', 'b'));

test.each([
  ['nothing', {}, []],
  ['a number as appVersion', defined('appVersion: 1.10'), [/^error Chart.yaml:5 appVersion must be a string/]],
  ['a mistyped field', defined('maintainers: [{name: a, mail: b}]'), [/^warning Chart.yaml:5 unknown field "mail"/]],
  ['bad addresses', defined('sources: [x]\nmaintainers: [{name: a, email: b}]'), [/^error .* e-mail/, /^error .* URL/]],
  ['a missing dependency', defined('dependencies: [{name: db}]'), [/^warning charts\/ app depends on db/]],
  [
    'an unlisted subchart',
    { 'charts/db/Chart.yaml': 'name: db\nversion: 1.0.0' },
    [/^error Chart.yaml charts\/ holds db/],
  ],
  ['broken values', { 'values.yaml': 'a: 1\n b: 2' }, [/^error values.yaml:2 invalid YAML/]],
  ['values against the schema', { 'values.schema.json': '{"required": ["a"]}' }, [/^error templates\/ .*schema/]],
  ['a wrong extension', { 'templates/b.json': '' }, [/^error templates\/b.json /]],
  ['something else in crds/', { 'crds/a.yaml': configMap('a') }, [/^error crds\/a.yaml this is not a Custom/]],
  ['a required value', template('# {{ required "set x" .Values.x }}'), [/^info .*set x/]],
  [
    'two broken files',
    { ...template('\na: ['), 'templates/c.yaml': '- a' },
    [/^error templates\/b.yaml:2/, /^error templates\/c.yaml/],
  ],
  ['an indented start', template('\n  # a'), [/^warning templates\/b.yaml the output starts with an indented/]],
  ['a bad name', template(object('v1', 'Service', '1a')), [/^warning templates\/b.yaml "1a" is not a valid name/]],
  ['a colon in a role', template(object('rbac.authorization.k8s.io/v1', 'Role', 'a:b')), []],
  ['no selector', template(object('apps/v1', 'Deployment', 'b')), [/^error templates\/b.yaml .* no spec.selector/]],
  [
    'a duplicate',
    template(configMap('a', 'data: {a: b}')),
    [/^error .*defined more than once, in .*a.yaml and .*b.yaml/],
  ],
  [
    'names that differ by a required value',
    template(configMap('a{{ required "set x" .Values.x }}', 'data: {a: b}')),
    [/^info .*set x/, /^info .*defined more than once/],
  ],
  [
    'objects that differ only by a required value',
    template(configMap('a{{ required "set x" .Values.x }}')),
    [/^info .*set x/, /^info .*defined more than once/],
  ],
  ['one hook for two events', template(`${hook('pre-install')}\n---\n${hook('pre-upgrade')}`), []],
  [
    'a bad annotation',
    template(configMap('b', '  annotations: {davit.dev/weight: x}')),
    [/^error templates\/b.yaml .*weight/],
  ],
  ['a removed API', cronJob, [/^error templates\/b.yaml batch\/v1beta1 CronJob was removed in Kubernetes v1.25/]],
  [
    'a CRD of a removed API',
    { 'crds/a.yaml': object('apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 'a') },
    [/^error crds\/a.yaml .* was removed/],
  ],
  ['a choice of API by its kind', budget('"policy/v1" "policy/v1beta1"', 'policy/v1/PodDisruptionBudget'), []],
  ['a choice of API by its version', budget('"policy/v1beta1" "policy/v1"', 'policy/v1beta1'), []],
  ['an API removed in the target', cronJob, [/^error .* was removed/], { kubeVersion: '1.25' }],
  ['an API deprecated in the target', cronJob, [/^warning .* is deprecated/], { kubeVersion: 'v1.24.3-eks-1' }],
  ['an API that is fine in the target', cronJob, [], { kubeVersion: '1.20' }],
])('a chart with %s', async (_, files, expected, options = {}) => {
  const [{ findings, failed }] = await lintCharts([chartWith(files)], options);
  const lines = findings.map(
    ({ severity, file, line, message }) => `${severity} ${file}${line ? `:${line}` : ''} ${message}`,
  );
  expect(lines).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(failed).toBe(lines.some((line) => line.startsWith('error')));
});

test('the command: exit codes, --strict, --quiet and --with-subcharts', async () => {
  const cwd = chartWith({
    ...cronJob,
    ...defined('dependencies: [{name: db}]'),
    'charts/db/Chart.yaml': 'name: db\nversion: 1.0.0',
  });
  const lint = (...args) => davit(['lint', '--kube-version', '1.24', ...args], { cwd });
  const [plain, strict, deep, quiet] = await Promise.all([
    lint(),
    lint('--strict'),
    lint('--with-subcharts'),
    lint('--quiet', chartWith({})),
  ]);
  expect([plain, strict, deep, quiet].map(({ code }) => code)).toEqual([0, 1, 1, 0]);
  expect(plain.stdout).toMatch(
    /^==> Linting \.\n\[WARNING\] templates\/b.yaml: .*\n {2}hint: use batch\/v1\n\n1 chart/,
  );
  expect(deep.stdout).toContain('2 chart(s) linted, 1 chart(s) failed');
  expect(quiet.stdout).toBe('');
});

test.skipIf(!helm4)('knows of each removal that Helm knows of, by the same version', async () => {
  const kinds = {
    'extensions/v1beta1': 'Deployment Ingress NetworkPolicy',
    'apps/v1beta1': 'StatefulSet',
    'apps/v1beta2': 'DaemonSet',
    'admissionregistration.k8s.io/v1beta1': 'MutatingWebhookConfiguration ValidatingAdmissionPolicy',
    'apiextensions.k8s.io/v1beta1': 'CustomResourceDefinition',
    'certificates.k8s.io/v1beta1': 'CertificateSigningRequest',
    'coordination.k8s.io/v1beta1': 'Lease',
    'networking.k8s.io/v1beta1': 'Ingress',
    'rbac.authorization.k8s.io/v1beta1': 'Role',
    'scheduling.k8s.io/v1beta1': 'PriorityClass',
    'storage.k8s.io/v1beta1': 'CSIDriver CSINode CSIStorageCapacity StorageClass',
    'batch/v1beta1': 'CronJob',
    'discovery.k8s.io/v1beta1': 'EndpointSlice',
    'events.k8s.io/v1beta1': 'Event',
    'node.k8s.io/v1beta1': 'RuntimeClass',
    'policy/v1beta1': 'PodDisruptionBudget',
    'flowcontrol.apiserver.k8s.io/v1beta1': 'FlowSchema',
    'flowcontrol.apiserver.k8s.io/v1beta2': 'FlowSchema',
    'flowcontrol.apiserver.k8s.io/v1beta3': 'FlowSchema',
  };
  const objects = Object.entries(kinds).flatMap(([api, names]) =>
    names.split(' ').map((kind) => object(api, kind, 'b')),
  );
  const { stdout } = await run(helm4, ['lint', chartWith(template(objects.join('---\n')))]);
  const known = [...stdout.matchAll(/(\S+) (\w+) is deprecated in v1\.(\d+)\+, unavailable in v1\.(\d+)/g)];
  expect(known.length).toBeGreaterThan(20);
  for (const [line, api, kind, deprecated, removed] of known) {
    expect.soft(findRetiredApi(api, kind), line).toMatchObject({ deprecatedIn: +deprecated, removedIn: +removed });
  }
});

async function verdicts(paths, options = {}) {
  const { stdout } = await run(helm4, ['lint', ...paths]);
  const helm = stdout.split('==> Linting ').slice(1);
  return (await lintCharts(paths, options)).map(({ path, failed }, index) => ({
    path,
    failed,
    helmFailed: helm[index].includes('[ERROR]'),
  }));
}

test.skipIf(!helm4 || !realCharts)("agrees with Helm on Helm's own lint fixtures", async () => {
  const folder = join(realCharts, 'helm-testdata/lint');
  // Some use APIs that 1.22 removed, which Helm lets pass.
  const results = await verdicts(
    readdirSync(folder).map((name) => join(folder, name)),
    { kubeVersion: '1.21' },
  );
  expect(results.length).toBeGreaterThan(10);
  expect(results.filter(({ failed, helmFailed }) => failed !== helmFailed)).toEqual([]);
});

test.skipIf(!helm4 || !realCharts)('passes the real charts that Helm passes', async () => {
  const archives = readdirSync(realCharts).filter((name) => name.endsWith('.tgz'));
  const results = await verdicts(archives.map((name) => join(realCharts, name)));
  expect(results.length).toBeGreaterThan(10);
  expect(results.filter(({ failed, helmFailed }) => failed && !helmFailed)).toEqual([]);
});

test('finds the line in each of many broken templates with one more pass', async () => {
  // Each file is broken at a line that depends on how many have run before it.
  const count = '{{ $_ := set .Values "n" (add1 (.Values.n | default 0)) }}';
  const text = `${count}\n{{ if eq (mod .Values.n 3) 1 }}a: b: c\n{{ else if eq (mod .Values.n 3) 2 }}a: b: c{{ end }}`;
  const names = Array.from({ length: 60 }, (_, index) => `templates/t${100 + index}.yaml`);
  const execute = vi.spyOn(TemplateSet.prototype, 'execute');
  onTestFinished(() => execute.mockRestore());
  const [{ findings }] = await lintCharts([chartWith(Object.fromEntries(names.map((name) => [name, text])))]);
  expect(findings.map(({ file, line }) => [file, line])).toEqual(
    names.map((name, index) => [name, 4 - (index % 3)]).filter((_, index) => index % 3 > 0),
  );
  expect(execute.mock.calls.length).toBeLessThan(2 * names.length);
});
