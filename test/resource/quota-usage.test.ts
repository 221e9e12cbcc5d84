import { expect, test } from 'vitest';
import { excessesIn, parseQuantity, podUsageOf } from '../../src/resource/quota-usage.ts';

test.for([
  ['0', 0],
  [5, 5],
  ['2k', 2000],
  ['1.5Ki', 1536],
  ['1.1G', 1_100_000_000],
  ['1E', 1e18],
  ['1E3', 1000],
  ['.5Ti', 2 ** 39],
  ['3000m', 3],
  ['1GB', undefined],
  [undefined, undefined],
])('the quantity %s is %s', ([text, number]) => {
  expect(parseQuantity(text)).toBe(number);
});

test('a refusal gives what the quota lacks of each resource', () => {
  const refusal =
    'pods "a" is forbidden: exceeded quota: q, requested: limits.memory=2Gi,requests.cpu=600m, used: limits.memory=0,requests.cpu=610m, limited: limits.memory=1Gi,requests.cpu=1; more';
  expect(excessesIn(refusal)).toEqual([
    { name: 'limits.memory', shortfall: 2 ** 30 * 1000, isHopeless: true },
    { name: 'requests.cpu', shortfall: 210, isHopeless: false },
  ]);
  expect(excessesIn('failed quota: q: must specify cpu')).toEqual([]);
});

test("a pod takes what its containers and sidecars ask for, by any of a resource's names", () => {
  const asking = (cpu, more = {}) => ({ resources: { requests: { cpu }, limits: { 'example.com/gpu': 1 } }, ...more });
  const spec = {
    containers: [asking('100m'), asking(1)],
    initContainers: [asking(9), asking('5m', { restartPolicy: 'Always' })],
  };
  const names = ['cpu', 'requests.cpu', 'limits.cpu', 'limits.example.com/gpu', 'pods', 'requests.storage'];
  expect(names.map((name) => podUsageOf({ spec }, name))).toEqual([1105, 1105, 0, 3000, 1000, 0]);
});
