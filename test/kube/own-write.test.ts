import fc from 'fast-check';
import { expect, test } from 'vitest';
import { showsCreate, showsReplace } from '../../src/kube/own-write.ts';

const creationTimestamp = '2025-01-01T00:00:00Z';
const now = Date.parse(creationTimestamp);
const secret = (fields, metadata = {}) => ({ apiVersion: 'v1', kind: 'Secret', metadata, ...fields });

test('a replacement is recognised exactly when the data is the same', () => {
  const data = fc.dictionary(fc.constantFrom('a', 'b'), fc.constantFrom('', '1', '2'));
  const property = fc.property(data, data, (live, sent) => {
    const same = ['a', 'b'].every((key) => live[key] === sent[key]);
    const stored = secret({ data: live, type: 'Opaque' }, { resourceVersion: '2' });
    expect(showsReplace(stored, secret({ data: sent }, { resourceVersion: '1' }), undefined)).toBe(same);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a created object is not one's own if it is older, or another manager's", () => {
  const live = secret({ data: { a: btoa('1') } }, { creationTimestamp, managedFields: [{ manager: 'helm' }] });
  const sent = secret({ stringData: { a: '1' } });
  expect(showsCreate(live, sent, 'helm', now)).toBe(true);
  expect(showsCreate(live, sent, 'helm', now + 60_000)).toBe(false);
  expect(showsCreate(live, sent, 'other', now)).toBe(false);
});
