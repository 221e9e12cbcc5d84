import { expect, test } from 'vitest';
import { compileJsonPathTemplate } from '../../src/registry/json-path-template.ts';
import { archiveOf, newHome, succeeds } from './support.ts';

const VALUES = {
  a: { z: null, b: 'x', 'c.d': 1.5 },
  l: [
    { k: 1, v: ['a', 'b'] },
    { k: 2, v: ['}'] },
  ],
};

test.each([
  ['{.a}', '{"b":"x","c.d":1.5,"z":null}'],
  ['b={.a.b}, {.a.c\\.d} {.a.z}{.nope}', 'b=x, 1.5 null'],
  ['{.l[*].k}', '1 2'],
  ['{.l[?(@.v[0]=="}")].k}', '2'],
  ['{range .l[*]}{.k}:{range .v[*]}{@};{end}{"\\n"}{end}.', '1:a;b;\n2:};\n.'],
])('%s prints %j', (template, text) => expect(compileJsonPathTemplate(template)(VALUES)).toBe(text));

test.each(['.a', '{.a', '{end}', '{range .l[*]}', '{.l[x}'])('refuses %s', (template) => {
  expect(() => compileJsonPathTemplate(template)).toThrow('is not a JSONPath');
});

test('show values takes it', async () => {
  const home = newHome({ 'web.tgz': archiveOf('web', '1.0.0', { 'values.yaml': 'image: {tag: v1}' }) });
  expect(await succeeds(home.davit('show values web.tgz --jsonpath {.image.tag}'))).toBe('v1');
});
