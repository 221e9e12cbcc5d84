import { expect, test, vi } from 'vitest';
import { withLazySchemas } from '../../src/chart/crd-outline.ts';
import { parseDocument } from '../../src/chart/manifest.ts';

const HEAD = 'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: a.b.io\n';
const version = (name, schema = '        type: object', rest = '\n    served: true') =>
  `  - name: ${name}\n    schema:\n      openAPIV3Schema:\n${schema}${rest}`;
const crd = (...versions) => `${HEAD}spec:\n  versions:\n${versions.join('\n')}`;

function read(text) {
  const parse = vi.fn(() => parseDocument('crd.yaml', text));
  return { object: withLazySchemas(text, parse), parse };
}

const DEFERRED = {
  'one version': crd(version('v1')),
  'several versions': crd(version('v1'), version('v2', '        type: string')),
  'a schema that ends the text': crd(version('v1', '        description: |\n          last', '')),
  'comments and blank lines in a schema': crd(version('v1', '        type: object\n\n# note\n        title: a')),
  'a property of the same name': crd(
    version('v1', '        properties:\n          openAPIV3Schema:\n            a: b'),
  ),
};

const PARSED_AT_ONCE = {
  'another kind': `kind: ConfigMap\ndata:\n  crd: |\n${crd(version('v1')).replace(/^/gm, '    ')}`,
  'an alias into a schema': crd(version('v1', '        title: &title a', '\n    deprecationWarning: *title')),
  'a shared schema': crd(version('v1').replace('schema:', 'schema: &all'), '  - name: v2\n    schema: *all'),
  'a version without a schema': crd('  - name: v0', version('v1')),
  'a schema in flow style': crd('  - name: v1\n    schema:\n      openAPIV3Schema: { type: object }'),
  'a heading within text': crd(version('v1')).replace(
    'spec:',
    '  note: |\n    a\n    openAPIV3Schema:\n      b\nspec:',
  ),
  'Windows line ends': crd(version('v1')).replaceAll('\n', '\r\n'),
};

test.each(Object.entries(DEFERRED))('parses the schemas only when they are read: %s', (_, text) => {
  const { object, parse } = read(text);
  expect(object.spec.versions[0].name).toBe('v1');
  expect(parse).not.toHaveBeenCalled();
  expect(JSON.stringify(object)).toBe(JSON.stringify(parseDocument('', text)));
  expect(parse).toHaveBeenCalledOnce();
});

test.each(Object.entries(PARSED_AT_ONCE))('parses it all at once: %s', (_, text) => {
  const { object, parse } = read(text);
  expect(parse).toHaveBeenCalledOnce();
  expect(object).toEqual(parseDocument('', text));
});

test('reports a fault in a schema at its line', () => {
  const { object } = read(crd(version('v1', '        type: object\n        title: a: b')));
  expect(() => JSON.stringify(object)).toThrow(expect.objectContaining({ at: expect.objectContaining({ line: 11 }) }));
});
