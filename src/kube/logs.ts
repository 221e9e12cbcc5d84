import { refusalOf } from './faults.ts';
import { readLines } from './lines.ts';
import { resourcePath } from './paths.ts';
import type { Api } from './reads.ts';
import type { LogOptions } from './types.ts';
import { backoff } from './waiting.ts';

const PODS = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };
const FRUITLESS_TRIES = 5;
const SILENCE_MS = 30_000;

/** A cut stream is taken up again. The kubelet's timestamps tell which lines have been handed over already. */
export async function readLogs(
  { transport }: Api,
  pod: { namespace: string; name: string },
  onLine: (line: string) => void,
  { signal, container, previous, follow, tailLines, sinceTime }: LogOptions = {},
): Promise<void> {
  /** The last line's time, and how many lines had that very time. */
  let last = { time: '', count: 0 };
  let unstamped = false;
  try {
    for (let fruitless = 1; ; fruitless++) {
      const start = last.time ? { sinceTime: `${last.time.slice(0, 19)}Z` } : { tailLines, sinceTime };
      const query = { container, previous, follow, timestamps: true, ...start };
      const path = resourcePath(PODS, { ...pod, subresource: 'log' }, query);
      // A node that cannot be reached is a 500, and logs are not worth a long wait.
      const reply = await transport.send({ path, headers: { accept: '*/*' }, signal, streamed: true, serverErrors: 3 });
      if (reply.status === 204) return;
      if (!reply.stream) throw refusalOf(reply);

      let seen = last.time ? { ...last } : undefined;
      const handOver = (line: string): boolean => {
        const [stamp = '', seconds, fraction = ''] = /^(\d{4}-\d\d-\d\dT[\d:]{8})(?:\.(\d+))?Z ?/.exec(line) ?? [];
        const time = seconds ? `${seconds}.${fraction.padEnd(9, '0')}` : '';
        if (seen && (time < seen.time || (time === seen.time && seen.count-- > 0))) return true;
        seen = undefined;
        if (time) last = { time, count: time === last.time ? last.count + 1 : 1 };
        else unstamped = true;
        fruitless = 0;
        onLine(line.slice(stamp.length).replace(/\r$/, ''));
        return true;
      };
      const ended = await readLines(reply.stream, handOver, signal, follow ? undefined : SILENCE_MS);
      signal?.throwIfAborted();
      if (ended || (unstamped && !last.time) || fruitless >= FRUITLESS_TRIES) return;
      await transport.pause(backoff(fruitless + 1), signal);
    }
  } catch (error) {
    // Aborting is the ordinary way to stop following.
    if (!follow || !(signal?.aborted || transport.closed.aborted)) throw error;
  }
}
