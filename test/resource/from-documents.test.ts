import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resourcesFrom } from '../../src/resource/from-documents.ts';

const read = (object, role = 'object') =>
  resourcesFrom([{ source: 'app/templates/a.yaml', text: '', object }], { role, namespace: 'shop' });
const policyOf = (annotations, role?) =>
  read({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', annotations } }, role)[0].policy;

test.each([
  [{ 'werf.io/weight': '1', 'davit.dev/weight': '2' }, { weight: 2 }],
  [{ 'werf.io/deploy-on': 'pre-delete, install' }, { deployOn: ['pre-uninstall', 'install'] }],
  [
    { 'davit.dev/resource-policy': 'skip-update', 'helm.sh/resource-policy': 'keep' },
    { forbids: ['update', 'delete'] },
  ],
  [
    { 'davit.dev/deploy-dependency-db': 'state=ready, kind=Job' },
    { deployAfter: [{ id: 'db', state: 'ready', selector: { kind: 'Job' } }] },
  ],
  [
    { 'davit.dev/external-dependency-x': 'data/deployment.v1.apps/db' },
    { externalDependencies: [{ namespace: 'data', type: 'deployment.v1.apps', name: 'db' }] },
  ],
  [
    { 'x.external-dependency.werf.io/resource': 'secret/s', 'x.external-dependency.werf.io/namespace': 'data' },
    { externalDependencies: [{ namespace: 'data', type: 'secret', name: 's' }] },
  ],
  [
    { 'davit.dev/log-regex': 'a', 'davit.dev/log-regex-skip-for-app': 'b', 'werf.io/no-activity-timeout': '1m' },
    { tracking: { showLines: { '*': 'a' }, hideLines: { app: 'b' }, noActivityTimeoutMs: 60_000 } },
  ],
])('reads %j', (annotations, expected) => expect(policyOf(annotations)).toMatchObject(expected));

test("reads Helm's hook annotations as loosely as Helm, and davit's over them", () => {
  const annotations = {
    'helm.sh/hook': 'Post-Delete,test-success',
    'helm.sh/hook-weight': 'x',
    'helm.sh/hook-delete-policy': 'hook-failed,odd',
  };
  expect(policyOf(annotations, 'hook')).toMatchObject({
    deployOn: ['post-uninstall', 'test'],
    weight: 0,
    deleteOn: ['failed'],
  });
  expect(
    policyOf({ ...annotations, 'werf.io/weight': '3', 'davit.dev/delete-policy': 'succeeded' }, 'hook'),
  ).toMatchObject({ weight: 3, deleteOn: ['succeeded'] });
});

test.each([
  ['weight', '1.5'],
  ['deploy-on', 'always'],
  ['ownership', 'me'],
  ['delete-policy', ''],
  ['resource-policy', 'hold'],
  ['delete-propagation', 'Sideways'],
  ['replicas-on-creation', '-1'],
  ['track-termination-mode', 'Never'],
  ['fail-mode', 'Panic'],
  ['no-activity-timeout', '5'],
  ['sensitive', 'yes'],
  ['sensitive-paths', '$.a['],
  ['log-regex', '('],
  ['ready-when', '.status'],
  ['deploy-dependency-a', 'name=db'],
  ['deploy-dependency-a', 'state=ready'],
  ['delete-dependency-a', 'state=ready,name=db'],
  ['external-dependency-a', 'db'],
])('refuses %s: %j, and names the template', (name, value) => {
  const expected = {
    code: 'manifest',
    at: { file: 'app/templates/a.yaml' },
    message: expect.stringContaining(`davit.dev/${name}`),
  };
  expect(() => policyOf({ [`davit.dev/${name}`]: value })).toThrow(expect.objectContaining(expected));
});

test('flattens nested and typed Lists, but not a named object whose kind ends in List', () => {
  const typed = { apiVersion: 'v1', kind: 'ConfigMapList', items: [{ metadata: { name: 'a' } }] };
  const allowList = { apiVersion: 'example.com/v1', kind: 'AllowList', metadata: { name: 'b' }, items: ['10.0.0.0/8'] };
  const resources = read({
    apiVersion: 'v1',
    kind: 'List',
    items: [typed, allowList, { apiVersion: 'v1', kind: 'List', items: null }],
  });
  expect(resources.map(({ key }) => key)).toEqual(['ConfigMap/shop/a', 'AllowList.example.com/shop/b']);
});

test('an object of any shape is read or refused with a clear error', () => {
  const keys = [
    'spec',
    'template',
    'containers',
    'env',
    'name',
    'labels',
    'annotations',
    'data',
    'stringData',
    'items',
    'namespace',
    'webhooks',
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, 1, 'a', true),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys), tie('value')),
    ),
  }));
  const kinds = fc.constantFrom('Secret', 'Pod', 'Deployment', 'List', 'ValidatingWebhookConfiguration');
  fc.assert(
    fc.property(kinds, value, value, (kind, metadata, rest) => {
      try {
        read({ ...Object(rest), apiVersion: 'v1', kind, metadata: { name: 'a', ...Object(metadata) } });
      } catch (error) {
        expect(error.name).toBe('DavitError');
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});
