import { afterEach, expect, test, vi } from 'vitest';
import { Budget, checkBudget } from '../../src/base/budget.ts';

afterEach(() => vi.restoreAllMocks());

/** Spends ten seconds by the clock, in which the process runs for `share` of the time. */
function spendTenSeconds(share, wrap = (_budget, work) => work()) {
  let now = 0;
  vi.spyOn(Date, 'now').mockImplementation(() => now);
  vi.spyOn(process, 'cpuUsage').mockImplementation(() => ({ user: now * share * 1000, system: 0 }));
  const budget = new Budget();
  budget.spendOn(() => {
    for (let second = 0; second < 10; second++) {
      wrap(budget, () => (now += 1000));
      checkBudget();
    }
  });
}

test('a long render is refused', () => {
  expect(() => spendTenSeconds(1)).toThrow('takes longer than 7 s');
});

test('time in which a busy machine runs other things does not count', () => {
  expect(() => spendTenSeconds(0.3)).not.toThrow();
});

test('work that is slow by design counts only in part', () => {
  expect(() => spendTenSeconds(1, (budget, work) => budget.discount(work))).not.toThrow();
});
