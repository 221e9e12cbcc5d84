import type { Sandbox, SandboxOptions } from './types.ts';

/**
 * Starts a throwaway control plane with simulated nodes, and resolves when it is ready. No container runs there.
 * Unless detached, it stops when this process ends.
 */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { start } = await import('./lifecycle.ts');
  return start(options);
}

/** Stops the detached sandbox in that folder and removes its files. False if there was none. */
export async function stopSandbox(options: Pick<SandboxOptions, 'dir'> = {}): Promise<boolean> {
  const { stopIn } = await import('./lifecycle.ts');
  return stopIn(options.dir);
}
