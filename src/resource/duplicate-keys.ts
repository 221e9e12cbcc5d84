import { groupBy } from '../base/collections.ts';
import {
  digObjects,
  digString,
  type JsonObject,
  type JsonPathSteps,
  sameJson,
  stringifyJson,
  withPath,
} from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { CONTAINER_LISTS, podSpecPath } from './pod-spec.ts';

// The lists of a pod in which Kubernetes allows two items with one key, though server-side apply does not.
const POD_LIST_KEYS: Readonly<Record<string, string>> = { imagePullSecrets: 'name', hostAliases: 'ip' };
const CONTAINER_LIST_KEYS: Readonly<Record<string, string>> = { env: 'name', ports: 'containerPort' };

export interface Deduplicated {
  object: KubeObject;
  /** The environment variables that were set more than once. */
  repeatedVariables: string[];
  /** Some repeated items differ in a way that matters, such as two names for one port, and are all kept. */
  keptDuplicates: boolean;
}

function keyedLists(object: KubeObject): [JsonPathSteps, string][] {
  const spec = podSpecPath(object);
  if (!spec) return [];
  const under = (base: JsonPathSteps, keys: Readonly<Record<string, string>>): [JsonPathSteps, string][] =>
    Object.entries(keys).map(([list, key]) => [[...base, list], key]);
  const containers = CONTAINER_LISTS.flatMap((list) =>
    digObjects(object, ...spec, list).map((_, index) => [...spec, list, index]),
  );
  return [...under(spec, POD_LIST_KEYS), ...containers.flatMap((path) => under(path, CONTAINER_LIST_KEYS))];
}

/** Drops the repeated list items that have no effect. Of an environment variable, the last value counts. */
export function withoutDuplicateKeys(original: KubeObject): Deduplicated {
  const result: Deduplicated = { object: original, repeatedVariables: [], keptDuplicates: false };
  for (const [path, keyField] of keyedLists(original)) {
    const items = digObjects(original, ...path);
    const groups = groupBy(items, (item) => stringifyJson([item[keyField], item.protocol ?? 'TCP']));
    if (groups.size === items.length) continue;

    const isEnv = path.at(-1) === 'env';
    const survivors = new Map<JsonObject, JsonObject>();
    for (const group of groups.values()) {
      const [first, last] = [group[0] as JsonObject, group.at(-1) as JsonObject];
      const name = digString(last, 'name');
      // $(NAME) sees the variables before it, so there each of the values, and their order, can count.
      const expands = (item: JsonObject, text: string): boolean => digString(item, 'value')?.includes(text) ?? false;
      const allCount = isEnv
        ? expands(last, '$(') || items.some((item) => expands(item, `$(${name})`))
        : group.some((item) => !sameJson(item, first));
      if (group.length > 1 && allCount) {
        result.keptDuplicates = true;
        for (const item of group) survivors.set(item, item);
        continue;
      }
      if (group.length > 1 && isEnv) result.repeatedVariables.push(name ?? '');
      survivors.set(first, last);
    }
    const remaining = items.map((item) => survivors.get(item)).filter((item) => item !== undefined);
    result.object = withPath(result.object, path, remaining);
  }
  return result;
}
