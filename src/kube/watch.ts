import { digNumber, digString, isJsonObject } from '../base/json.ts';
import type { Endpoint } from './builtin-kinds.ts';
import { isPassing, refusalOf } from './faults.ts';
import { readLines } from './lines.ts';
import { acceptHeader, resourcePath } from './paths.ts';
import { type Api, listObjects, withKind } from './reads.ts';
import type { CallOptions, Collection, WatchEvent } from './types.ts';
import { backoff } from './waiting.ts';

/** The server ends each watch after this, so one that stays silent for longer is known to be dead. */
const WATCH_SECONDS = 30;
const SILENCE_MS = (WATCH_SECONDS + 5) * 1000;
const HEALTHY_MS = 1000;

type Options = CallOptions & { signal: AbortSignal; from?: string };

export async function watchCollection(
  api: Api,
  collection: Collection,
  onEvent: (event: WatchEvent) => void,
  options: Options,
): Promise<void> {
  const { signal } = options;
  let version = options.from;
  let failures = 0;
  try {
    for (;;) {
      const began = performance.now();
      const endpoint = await api.catalog.find(collection, signal);
      if (version === undefined) {
        const listing = endpoint && (await listObjects(api, endpoint, collection, options));
        signal.throwIfAborted();
        onEvent({ type: 'sync', objects: listing?.objects ?? [] });
        version = listing?.resourceVersion;
      }
      const from = version;
      version =
        endpoint && from !== undefined ? await follow(api, endpoint, collection, from, onEvent, options) : undefined;
      const progressed = (version !== undefined && version !== from) || performance.now() - began > HEALTHY_MS;
      failures = progressed ? 0 : failures + 1;
      if (failures > 0) await api.transport.pause(backoff(failures), signal);
    }
  } catch (error) {
    if (!signal.aborted && !api.transport.closed.aborted) throw error;
  }
}

/** Follows one stream to its end. Gives the version to go on from, or undefined if only a new list will do. */
async function follow(
  { transport }: Api,
  endpoint: Endpoint,
  { namespace, labelSelector, fieldSelector }: Collection,
  from: string,
  onEvent: (event: WatchEvent) => void,
  { signal, metadataOnly }: Options,
): Promise<string | undefined> {
  const query = { watch: true, allowWatchBookmarks: true, timeoutSeconds: WATCH_SECONDS, resourceVersion: from };
  const path = resourcePath(endpoint, { namespace }, { ...query, labelSelector, fieldSelector });
  // A version that the server has not reached, as after a restore, is a 504 for ever.
  const request = { path, headers: { accept: acceptHeader(metadataOnly) }, signal, streamed: true, serverErrors: 3 };
  const reply = await transport.send(request);
  if (!reply.stream) {
    if (reply.status === 404 || reply.status === 410 || isPassing(reply)) return undefined;
    throw refusalOf(reply);
  }
  let version: string | undefined = from;
  const onLine = (line: string): boolean => {
    const { type, object } = parseEvent(line);
    if (!isJsonObject(object)) return !line.trim();
    if (type === 'ERROR') {
      if (digNumber(object, 'code') !== 429) version = undefined;
      return false;
    }
    version = digString(object, 'metadata', 'resourceVersion') ?? version;
    if (type !== 'BOOKMARK')
      onEvent({ type: type === 'DELETED' ? 'deleted' : 'changed', object: withKind(object, endpoint) });
    return true;
  };
  await readLines(reply.stream, onLine, signal, SILENCE_MS);
  return version;
}

function parseEvent(line: string): { type?: string; object?: unknown } {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}
