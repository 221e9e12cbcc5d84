import { isDeepStrictEqual } from 'node:util';
import { dig, digObjects, digString, isJsonObject, type Json, type JsonObject } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';

/** Timestamps are in whole seconds, and the servers of one cluster differ a little. */
const CLOCK_SLACK_MS = 3000;

function isEmpty(value: unknown): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** Whether `live` has all of `sent`. The server adds defaults and drops empty values; null asks for absence. */
function holds(live: Json | undefined, sent: Json | undefined): boolean {
  if (sent === undefined) return true;
  if (sent === null) return live === undefined || live === null;
  if (isJsonObject(sent)) return Object.entries(sent).every(([key, value]) => holds(dig(live, key), value));
  if (live === undefined) return isEmpty(sent);
  if (!Array.isArray(sent)) return live === (typeof sent === 'bigint' ? Number(sent) : sent);
  return Array.isArray(live) && live.length === sent.length && sent.every((item, index) => holds(live[index], item));
}

/** Without what the server changes on each write, and with a Secret's `stringData` as it is stored. */
function asStored({ stringData, ...sent }: JsonObject): JsonObject {
  const serverSet = { resourceVersion: undefined, managedFields: undefined, generation: undefined };
  const stored: JsonObject = { ...sent, metadata: { ...(sent.metadata as JsonObject), ...serverSet } };
  if (!isJsonObject(stringData)) return stored;
  const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(String(text)).toString('base64')]);
  return { ...stored, data: { ...(sent.data as JsonObject), ...Object.fromEntries(encoded) } };
}

/** `since` is when the call began, by the server's clock. A spec is not compared, as admission may rewrite it. */
export function showsCreate(live: KubeObject, sent: KubeObject, manager: string | undefined, since: number): boolean {
  const { labels, annotations } = sent.metadata;
  const { data, binaryData } = asStored(sent);
  const { managedFields = [], creationTimestamp = '' } = live.metadata;
  return (
    !(Date.parse(creationTimestamp) < since - CLOCK_SLACK_MS) &&
    (!manager || managedFields.length === 0 || managedFields.some((entry) => entry.manager === manager)) &&
    holds(live, { metadata: { labels, annotations }, data, binaryData })
  );
}

export function showsReplace(live: KubeObject, sent: KubeObject, subresource: string | undefined): boolean {
  if (subresource === 'status') return live.metadata.uid === sent.metadata.uid && holds(live.status, sent.status);
  const stored = { ...asStored(sent), status: undefined };
  const keysAt = (object: JsonObject, path: readonly string[]): string[] =>
    Object.keys(dig(object, ...path) ?? {}).sort();
  // A replacement also removes what it leaves out.
  const removable = [['metadata', 'labels'], ['metadata', 'annotations'], ['metadata', 'finalizers'], ['data']];
  return holds(live, stored) && removable.every((path) => isDeepStrictEqual(keysAt(live, path), keysAt(stored, path)));
}

/** For a merge patch, a strategic one, an applied object, or a JSON patch. */
export function showsPatch(live: KubeObject, patch: Json): boolean {
  if (isJsonObject(patch)) {
    const fields = dig(patch, 'metadata', 'managedFields');
    return holds(live, asStored(patch)) && (!fields || isDeepStrictEqual(fields, live.metadata.managedFields));
  }
  return digObjects(patch).every((operation) => {
    const pointer = digString(operation, 'path') ?? '';
    if (operation.op === 'test' || pointer === '/metadata/resourceVersion') return true;
    const path = pointer
      .split('/')
      .slice(1)
      .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    if (operation.op === 'remove') return dig(live, ...path) === undefined;
    if (operation.op !== 'add' && operation.op !== 'replace') return false;
    if (path.at(-1) !== '-') return holds(dig(live, ...path), operation.value);
    const list = dig(live, ...path.slice(0, -1));
    return Array.isArray(list) && holds(list.at(-1), operation.value);
  });
}
