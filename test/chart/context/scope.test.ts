import { expect, test } from 'vitest';
import { evaluate } from '../support.ts';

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
