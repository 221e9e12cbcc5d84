import { expect, onTestFinished, test, vi } from 'vitest';
import { isLiveTerminal } from '../../../src/cli/views/screen.ts';

test.for([
  [80, true],
  [0, false],
])('a terminal of %d columns gets a live view: %s', ([columns, isLive]) => {
  vi.stubEnv('CI', undefined).stubEnv('TERM', 'xterm');
  const stderr = vi.spyOn(process, 'stderr', 'get').mockReturnValue({ isTTY: true, columns });
  onTestFinished(() => {
    stderr.mockRestore();
    vi.unstubAllEnvs();
  });
  expect(isLiveTerminal()).toBe(isLive);
});
