import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { findCycle, runGraph } from '../../src/base/graph.ts';

const graphOf = (needs) => [Object.keys(needs), (node) => needs[node]];

test('runs independent nodes at once, and each after what it needs', async () => {
  const log = [];
  await runGraph(...graphOf({ a: [], b: [], c: ['a', 'b'] }), async (node) => {
    log.push(`+${node}`);
    await sleep(1);
    log.push(`-${node}`);
  });
  expect(log).toEqual(['+a', '+b', '-a', '-b', '+c', '-c']);
});

test('after a failure starts nothing more, and lets what runs end', async () => {
  const done = [];
  const running = runGraph(...graphOf({ fails: [], slow: [], next: ['slow'] }), async (node) => {
    if (node === 'fails') throw new Error('broken');
    await sleep(5);
    done.push(node);
  });
  await expect(running).rejects.toThrow('broken');
  expect(done).toEqual(['slow']);
});

test('finds a cycle, without what merely waits for it', () => {
  expect(findCycle(...graphOf({ x: ['a'], a: ['b', 'y'], b: ['a'], y: [] }))).toEqual(['a', 'b']);
  expect(findCycle(...graphOf({ a: [], b: ['a'] }))).toBeUndefined();
});
