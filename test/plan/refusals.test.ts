import { expect, test } from 'vitest';
import { KubeError } from '../../src/kube/types.ts';
import { fallbackFor, isMissingRight } from '../../src/plan/refusals.ts';

// The sandbox's server no longer says these things. The words are those of Kubernetes 1.29 and 1.25.
test.for([
  ['configmaps "a" is forbidden: ', true],
  ['configmaps "a" is forbidden: exceeded quota: few', false],
])('%j is a missing right: %s', ([message, expected]) => {
  expect(isMissingRight(new KubeError(403, { message }))).toBe(expected);
});

test('an object whose fields the server could not track is patched, once', () => {
  const message = 'failed to create manager for existing fields: .secrets: duplicate entries for key [name="a"]';
  const error = new KubeError(500, { message });
  const fallback = fallbackFor(
    { resource: { object: { apiVersion: 'v1', kind: 'ServiceAccount' }, role: 'object' }, method: 'apply' },
    error,
  );
  expect(fallback.method).toBe('direct');
  expect(fallbackFor(fallback, error)).toBeUndefined();
});
