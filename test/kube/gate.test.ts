import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Gate } from '../../src/kube/gate.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function queue(gate, count) {
  const admitted = [];
  for (let index = 0; index < count; index++) gate.enter(undefined).then(() => admitted.push(index));
  return admitted;
}

test('one wave of 429s halves the requests in flight, and successes restore them', async () => {
  const gate = new Gate(8, 0, 100);
  gate.narrow();
  gate.narrow();
  const admitted = queue(gate, 20);
  await vi.advanceTimersByTimeAsync(0);
  expect(admitted).toEqual([0, 1, 2, 3]);
  for (let count = 0; count < 100; count++) gate.widen();
  gate.leave();
  await vi.advanceTimersByTimeAsync(0);
  expect(admitted).toHaveLength(9);
});

test('a rate holds once the burst is spent', async () => {
  const admitted = queue(new Gate(64, 10, 3), 20);
  await vi.advanceTimersByTimeAsync(550);
  expect(admitted).toHaveLength(8);
});
