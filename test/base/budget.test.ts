import { afterEach, expect, test, vi } from 'vitest';
import { Budget, checkBudget } from '../../src/base/budget.ts';

afterEach(() => vi.restoreAllMocks());

/** Spends those seconds by the clock, in which the process runs for `share` of the time. */
function spendSeconds(share, wrap = (_budget, work) => work(), seconds = 10) {
  let now = 0;
  vi.spyOn(Date, 'now').mockImplementation(() => now);
  vi.spyOn(process, 'cpuUsage').mockImplementation(() => ({ user: now * share * 1000, system: 0 }));
  const budget = new Budget();
  budget.spendOn(() => {
    for (let second = 0; second < seconds; second++) {
      wrap(budget, () => (now += 1000));
      checkBudget();
    }
  });
}

test('a long render is refused', () => {
  expect(() => spendSeconds(1)).toThrow('takes longer than 7 s');
});

test('time in which a busy machine runs other things does not count', () => {
  expect(() => spendSeconds(0.3)).not.toThrow();
});

test('work that is slow by design is free only the first few times', () => {
  const discounted = (budget, work) => budget.discount(work);
  expect(() => spendSeconds(1, discounted)).not.toThrow();
  expect(() => spendSeconds(1, discounted, 14)).toThrow('takes longer than 7 s');
});
