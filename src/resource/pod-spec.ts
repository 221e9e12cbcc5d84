import { dig, digObjects, isJsonObject, type JsonObject, type JsonPathSteps } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { isCrd, isCustom } from './resource.ts';

const POD_SPEC_PATHS = new Map<string, JsonPathSteps>([
  ['Pod', ['spec']],
  ['PodTemplate', ['template', 'spec']],
  ['CronJob', ['spec', 'jobTemplate', 'spec', 'template', 'spec']],
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'Job'].map(
    (kind): [string, JsonPathSteps] => [kind, ['spec', 'template', 'spec']],
  ),
]);

export const CONTAINER_LISTS: readonly string[] = ['initContainers', 'containers', 'ephemeralContainers'];

/** Where a built-in workload keeps its pod spec. */
export function podSpecPath(object: KubeObject): JsonPathSteps | undefined {
  return isCustom(object) ? undefined : POD_SPEC_PATHS.get(object.kind);
}

export function podSpecOf(object: KubeObject): JsonObject | undefined {
  const path = podSpecPath(object);
  const spec = path && dig(object, ...path);
  return isJsonObject(spec) ? spec : undefined;
}

export function containersOf(spec: JsonObject | undefined): JsonObject[] {
  return CONTAINER_LISTS.flatMap((list) => digObjects(spec, list));
}

/** The paths of all pod specs. A custom workload's are recognised by their containers. */
export function podSpecPaths(object: KubeObject): JsonPathSteps[] {
  if (!isCustom(object) || isCrd(object)) return [podSpecPath(object)].filter((path) => path !== undefined);
  const search = (value: unknown, path: JsonPathSteps): JsonPathSteps[] => {
    if (Array.isArray(value)) return value.flatMap((item, index) => search(item, [...path, index]));
    if (!isJsonObject(value)) return [];
    if (Array.isArray(value.containers)) return [path];
    return Object.entries(value).flatMap(([key, child]) => search(child, [...path, key]));
  };
  return search(object.spec, ['spec']);
}
