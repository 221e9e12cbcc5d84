import { expect, onTestFinished, test, vi } from 'vitest';
import { showChartProgress } from '../../src/cli/download-progress.ts';

test('a log gets nothing for a short download, and a line now and then for a long one', () => {
  vi.useFakeTimers();
  vi.stubEnv('TERM', 'dumb');
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs().restoreAllMocks());
  const show = showChartProgress();
  for (const [source, seconds] of [
    ['short', 1],
    ['long', 8],
  ]) {
    for (let second = 1; second <= seconds; second++) {
      show({ type: 'download', source, received: second * 1e6, total: 8e6, done: false });
      vi.advanceTimersByTime(1000);
    }
  }
  expect(write.mock.calls.flat()).toEqual([
    'Downloading 2.0 MB of 8.0 MB: long\n',
    'Downloading 7.0 MB of 8.0 MB: long\n',
  ]);
});
