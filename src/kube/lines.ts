import { MAX_LINE_LENGTH } from './limits.ts';
import { onAbort } from './waiting.ts';
import type { Reply } from './wire.ts';

/**
 * Hands over each line of a streamed reply, until `onLine` returns false or the signal aborts.
 * Resolves to whether the stream came to its proper end; a last line is dropped if it did not.
 */
export async function readLines(
  stream: NonNullable<Reply['stream']>,
  onLine: (line: string) => boolean,
  signal: AbortSignal | undefined,
  silenceMs?: number,
): Promise<boolean> {
  const stop = (): void => {
    stream.cancel();
    stream.body.destroy();
  };
  const forget = onAbort(signal, stop);
  const silence = silenceMs ? setTimeout(stop, silenceMs) : undefined;
  const chunks: AsyncIterator<string> = stream.body.setEncoding('utf8')[Symbol.asyncIterator]();
  let partial = '';
  try {
    for (;;) {
      const next = await chunks.next().catch(() => undefined);
      if (!next || signal?.aborted) return false;
      if (next.done) return stream.complete() && (!partial || onLine(partial));
      silence?.refresh();
      const lines = next.value.split('\n');
      lines[0] = partial.length < MAX_LINE_LENGTH ? partial + lines[0] : partial;
      partial = lines.pop() ?? '';
      if (!lines.every((line) => !signal?.aborted && onLine(line))) return false;
    }
  } finally {
    clearTimeout(silence);
    forget();
    stop();
  }
}
