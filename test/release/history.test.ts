import fc from 'fast-check';
import { expect, test } from 'vitest';
import { beyondLimit, lastSuccess, markedAsDeployed, revisionsInEffect } from '../../src/release/history.ts';

const STATUSES = ['deployed', 'superseded', 'failed', 'uninstalled', 'uninstalling', 'pending-upgrade'];

/** From statuses, oldest first. */
const historyOf = (statuses) =>
  statuses.map((status, index) => ({ number: index + 1, status, holder: { metadata: {} } })).reverse();
const histories = fc.array(fc.constantFrom(...STATUSES)).map(historyOf);

test.for([
  ['', undefined],
  ['failed failed', undefined],
  ['superseded deployed failed', 2],
  ['deployed deployed', 2],
  ['deployed superseded failed', 1],
  ['superseded superseded failed', 2],
  ['superseded uninstalled failed', undefined],
])('the last success of "%s" is %s', ([statuses, number]) => {
  expect(lastSuccess(historyOf(statuses.split(' ').filter(Boolean)))?.number).toBe(number);
});

test('a revision whose uninstall broke off is still the last success', () => {
  const [latest, first] = historyOf(['superseded', 'failed']);
  expect(lastSuccess([{ ...latest, holder: markedAsDeployed(latest.holder) }, first]).number).toBe(2);
});

test('the revisions in effect are the newest ones, back to the last success and never past an uninstall', () => {
  const property = fc.property(histories, (history) => {
    const inEffect = revisionsInEffect(history);
    expect(inEffect).toEqual(history.slice(0, inEffect.length));
    expect(inEffect.map(({ status }) => status)).not.toContain('uninstalled');
    if (lastSuccess(history)) expect(inEffect.at(-1)).toBe(lastSuccess(history));
    else expect(history[inEffect.length]?.status ?? 'uninstalled').toBe('uninstalled');
  });
  fc.assert(property, { seed: 1 });
});

test('trimming takes the oldest, no more than it must, and none that is needed', () => {
  const property = fc.property(histories, fc.integer({ min: 1, max: 8 }), fc.nat(3), (history, limit, neededCount) => {
    const needed = history.slice(0, neededCount);
    const mayGo = (revision) => revision !== lastSuccess(history) && !needed.includes(revision);
    const expired = beyondLimit(history, limit, needed);
    const left = history.filter((revision) => !expired.includes(revision));
    expect(expired.every(mayGo)).toBe(true);
    expect(left.length).toBeGreaterThanOrEqual(Math.min(history.length, limit - 1));
    if (left.some(mayGo)) expect(left.length).toBeLessThan(limit);
    expect(left.filter(mayGo).every(({ number }) => expired.every((old) => old.number < number))).toBe(true);
    expect(beyondLimit(history, 0)).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});
