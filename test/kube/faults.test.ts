import { expect, test } from 'vitest';
import { isPassing, retryAfterMs } from '../../src/kube/faults.ts';

test.for([
  [429, 'too many requests', true],
  [500, 'etcdserver: leader changed', true],
  [504, 'request did not complete in time', true],
  [500, 'Internal error occurred: failed calling webhook "a.test": connection refused', false],
  [500, 'admission webhook "a.test" denied the request', false],
  [500, 'etcdserver: request is too large', false],
  [500, 'request to convert CR to an invalid group/version: a.test/v1', false],
  [500, 'errors:\n  .spec.a: expected list, got 1\n  .spec.b: field not declared in schema', false],
  [409, 'the object has been modified', false],
])('%i %s passes: %s', ([status, message, passing]) => {
  expect(isPassing({ status, body: { message } })).toBe(passing);
});

test.for([
  [{ 'retry-after': '2' }, '', 2000],
  [{ 'retry-after': '86400' }, '', 30_000],
  [{ 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }, '', 30_000],
  [{ 'retry-after': 'soon' }, '', 0],
  [{}, { details: { retryAfterSeconds: 1 } }, 1000],
])('%j %j asks for a pause of %i ms', ([headers, body, ms]) => {
  expect(retryAfterMs({ status: 429, headers, body })).toBe(ms);
});
