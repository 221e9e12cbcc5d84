import { expect, test } from 'vitest';
import { managersOf } from '../../src/resource/managed-fields.ts';

test('the work for one field does not grow with the fields beside it', () => {
  const keys = Array.from({ length: 100 }, (_, index) => `key-${index}`);
  let listings = 0;
  const counted = new Proxy(Object.fromEntries(keys.map((key) => [`f:${key}`, {}])), {
    ownKeys(set) {
      listings++;
      return Reflect.ownKeys(set);
    },
  });
  const managedFields = [
    { manager: 'helm', fieldsV1: { 'f:data': counted } },
    { manager: 'other', fieldsV1: { 'f:data': { 'f:key-7': {} } } },
  ];
  const live = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { managedFields } };
  expect(keys.filter((key) => managersOf(live, ['data', key]).join() !== 'helm')).toEqual(['key-7']);
  expect(listings).toBeLessThan(5);
});
